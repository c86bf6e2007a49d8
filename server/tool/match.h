// The game that `collide bench` plays: players of three parts circle among tiles. Each tick sets
// their poses, steps with contacts, and judges shots that were aimed a few frames ago.
#pragma once

#include "collide/world.h"

#define MATCH_SHOTS 8

// How many frames a shot looks back.
#define MATCH_LAG 6

typedef struct LoadMatch {
    CollideWorld *world;
    uint32_t players;
    uint32_t tick;
    CollideTicket shots[MATCH_SHOTS];
    size_t shot_count;
} LoadMatch;

// At its end, free its world.
void match_init(LoadMatch *match, const CollideOptions *options, uint32_t players);

// Notes the next tick in the match's world, for the caller to sync.
void match_add_tick(LoadMatch *match);

// After the sync: whether every shot was judged, and none said to have missed what it was aimed at.
bool match_check(const LoadMatch *match, CollideError *error);
