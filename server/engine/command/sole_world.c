#include "command/sole_world.h"

#include <stdio.h>

bool sole_world_init(SoleWorld *sole, const char *name, const Limits *limits, Error *error) {
    WorldLimits world_limits = {limits->bodies, limits->history_frames};
    *sole = (SoleWorld){.budget = budget_new(NULL, limits->world_bytes, error)};
    (void)snprintf(sole->name, sizeof sole->name, "%s", name);
    sole->world = sole->budget ? world_new(&world_limits, sole->budget, error) : NULL;
    sole->cache = sole->world ? view_cache_new(sole->world, false, NULL, error) : NULL;
    if (!sole->cache) {
        sole_world_fini(sole);
    }
    return sole->cache != NULL;
}

void sole_world_fini(SoleWorld *sole) {
    view_cache_free(sole->cache);
    world_free(sole->world);
    budget_release(sole->budget);
    *sole = (SoleWorld){0};
}
