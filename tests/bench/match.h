// A match: 64 players of three parts in a tile level. A tick sets their poses, steps with
// contacts, and judges 8 shots that were aimed 6 frames ago.
#pragma once

#include "game.h"
#include "scene.h"

BenchScene scene_match(void);

// Uploads the level that a server's matches share.
void match_prepare_server(const Server *server, const BenchScene *scene);

// Plays it until its history is full. Without a server it has a level of its own.
Game *match_new(const Server *server, const BenchScene *scene, uint32_t number);
