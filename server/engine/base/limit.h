// The most of something that a client may ask for.
#pragma once

#include <inttypes.h>

#include "base/error.h"

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

// Errors quote the name, so whoever sets the limit calls it what its own users do.
typedef struct Limit {
    uint64_t most;
    const char *name;
} Limit;

#define NO_LIMIT ((Limit){UINT64_MAX, "the machine"})

// Fails with LIMIT, at `field`. Returns false.
bool limit_refuse(Limit limit, uint64_t amount, const char *things, const char *field,
                  Error *error);

MUST_USE static inline bool limit_check(Limit limit, uint64_t amount, const char *things,
                                        const char *field, Error *error) {
    return LIKELY(amount <= limit.most) || limit_refuse(limit, amount, things, field, error);
}
