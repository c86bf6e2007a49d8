// The game that `collide bench` plays: players of three parts circle among tiles. Each tick sets
// their poses, steps with contacts, and judges shots that were aimed a few frames ago.
#pragma once

#include "collide/world.h"

#define MATCH_SHOTS 8

// How many frames a shot looks back.
#define MATCH_LAG 6

typedef struct Match {
    CollideWorld *world;
    uint32_t players;
    uint32_t tick;
    CollideTicket shots[MATCH_SHOTS];
    size_t shot_count;
} Match;

void match_init(Match *match, const CollideOptions *options, uint32_t players);
void match_fini(Match *match);

// Notes the next tick in the match's world, for the caller to sync.
void match_add_tick(Match *match);

// After the sync: whether every shot was judged, and none said to have missed what it was aimed at.
bool match_check(const Match *match, CollideError *error);
