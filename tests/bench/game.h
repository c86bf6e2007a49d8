// A client that plays a match, a tick at a time.
#pragma once

#include "link.h"

// The start of a block from `allocate`.
typedef struct Game Game;

struct Game {
    Link *link;
    void (*add_tick)(Game *game); // adds the next tick's commands to the link
    void (*take_reply)(Game *game, BenchReply reply);
};

void game_free(Game *game);

// A lap of a race; the context is a Game.
double game_tick(void *context);

// Among `count` players, the index of the one who is nearest to another.
uint32_t nearest_player(const double *x, const double *y, uint32_t count, uint32_t to);

// For shots that were aimed at their targets' middles. Dies if one is said to have missed.
void check_shots(BenchReply reply);
