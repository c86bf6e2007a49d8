#include "message/read_open.h"

#include "message/lease.h"

bool check_open(const PbOpen *open, Error *error) {
    return (!open->world[0] || check_world_name(open->world, "world", error)) &&
           (!open->copy_of[0] || check_world_name(open->copy_of, "copy_of", error)) &&
           check_lease_use(open, error) &&
           (!open->with_history || open->copy_of[0] ||
            error_at(error, ERROR_INVALID, "with_history", "needs `copy_of`, the world to copy"));
}
