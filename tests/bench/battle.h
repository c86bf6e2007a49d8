// A whole match: 100 players who roam a level of rooms. A tick moves the doors and the players,
// finds who may see whom, judges 8 shots at a past time each, catches up 4 rockets, and steps with
// contacts. Every tenth tick digs a crater or fills the last one, so that the level lasts.
#pragma once

#include "game.h"

typedef enum BattleStyle {
    BATTLE_DIRECT,    // a command made for each question
    BATTLE_PIECEMEAL, // single moves, three rays a pair, a sweep a frame, and the level put again
} BattleStyle;

// Plays it until it has a past.
Game *battle_new(const Server *server, BattleStyle style);

// The same in a named world, with a tag on each shot.
Game *battle_new_named(const Server *server, BattleStyle style, char *world);

// It lasts until the link's next request.
char *battle_tag(Link *link, uint32_t shooter, uint32_t tick);
