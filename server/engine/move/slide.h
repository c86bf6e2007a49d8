// Collide and slide: cast, gather the surfaces that stop the shape, solve for its motion, and
// repeat.
#pragma once

#include "move/mover.h"

// Goes along the move's delta. Adds to `moved` its hits, and changes its velocity.
void slide(Mover *mover, Moved *moved);
