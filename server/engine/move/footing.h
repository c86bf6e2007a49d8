// What a mover touches where it is.
#pragma once

#include "move/mover.h"

// Each hit has only a body, a normal and a point. Its body is 0 if there is none.
typedef struct Footing {
    Hit floor;         // of the lowest id
    Hit slope;         // a wall that faces up
    uint32_t leans_on; // the lowest id that it touches from above, however steeply
} Footing;

Footing footing_of(const Mover *mover);

// The longest ascent_of among the pieces that it touches with this normal.
Ascent footing_ascent(const Mover *mover, Vec2 normal, Vec2 flattest, double most_run);
