#include "base/limit.h"

bool limit_refuse(Limit limit, uint64_t amount, const char *things, const char *field,
                  Error *error) {
    return error_at(error, ERROR_LIMIT, field,
                    "%" PRIu64 " %s are more than %s allows (%" PRIu64 ")", amount, things,
                    limit.name, limit.most);
}
