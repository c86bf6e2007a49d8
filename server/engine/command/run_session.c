// The commands about sessions and named worlds, as an engine answers them that stands alone. A
// host that has such things answers these itself.
#include "command/command.h"
#include "message/write_info.h"

bool run_describe(Call *call, const PbCommand *command) {
    (void)command;
    PbWorldInfo world = world_message(world_summary(call->world), view_cache_rules(call->cache),
                                      world_budget(call->world));
    world.has_writer = true;
    write_info(call->writer, &world, NULL, false);
    write_limits(call->writer, call->limits);
    return true;
}

#define NEEDS_SERVER(name)                                                                         \
    bool run_##name(Call *call, const PbCommand *command) {                                        \
        (void)command;                                                                             \
        return error_set(call->error, ERROR_UNSUPPORTED,                                           \
                         "this needs a server: an engine is one world, with one user");            \
    }

NEEDS_SERVER(open)
NEEDS_SERVER(drop)
NEEDS_SERVER(list_worlds)
NEEDS_SERVER(await_frame)
