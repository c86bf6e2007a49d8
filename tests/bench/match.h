// A match: 64 players of three parts in a tile level. A tick sets their poses, steps with
// contacts, and judges 8 shots that were aimed 6 frames ago.
#pragma once

#include "link.h"
#include "scene.h"

#define MATCH_PLAYERS 64

typedef struct BenchMatch {
    const BenchScene *scene;
    Link *link;
    uint32_t tick;
    uint32_t ids[MATCH_PLAYERS];
    double x[MATCH_PLAYERS];
    double y[MATCH_PLAYERS];
} BenchMatch;

BenchScene scene_match(void);

// Uploads the level that a server's matches share.
void match_prepare_server(const Server *server, const BenchScene *scene);

// Plays it until its history is full. Without a server it has a level of its own.
void match_init(BenchMatch *match, const Server *server, const BenchScene *scene, uint32_t number);
void match_fini(BenchMatch *match);

// Adds the next tick's commands to the match's link.
void match_add_tick(BenchMatch *match);

// Every shot was aimed at its target's middle. Dies if one is said to have missed.
void match_check(BenchReply reply);

// A lap of a race; the context is a BenchMatch.
double match_tick(void *context);
