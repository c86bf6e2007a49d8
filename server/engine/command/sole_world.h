// The world of an engine that stands alone: it has no other, and one user, who is its writer.
#pragma once

#include "message/lease.h"
#include "message/read_value.h"
#include "world/view_cache.h"

typedef struct SoleWorld {
    char name[MAX_WORLD_NAME + 1]; // empty if it is private
    Budget *budget;
    World *world;
    ViewCache *cache;
    WorldLease lease;
    uint64_t revision;
    uint64_t awaited; // the serial of the last frame that AwaitFrame gave
} SoleWorld;

// An empty world. `name` has been checked. After a failure there is nothing to free.
MUST_USE bool sole_world_init(SoleWorld *sole, const char *name, const Limits *limits,
                              Error *error);
void sole_world_fini(SoleWorld *sole);
