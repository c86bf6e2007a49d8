// Moving platforms: the body of a Move's `ride` carries the mover before it goes its own way.
#pragma once

#include "move/mover.h"

typedef struct Carry {
    Vec2 delta;  // how the point of the body under the mover has moved
    bool seated; // the mover stood on the body
} Carry;

Carry ride_carry(const Mover *mover);

// The mover, blind to the body that it rides.
Mover ride_mount(const Mover *mover);

// Carries it as far as other solids allow.
void ride_take(Mover *mover, const Carry *carry);
