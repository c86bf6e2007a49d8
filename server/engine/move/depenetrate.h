// The ways out of bodies that a mover overlaps. Each is zero if there is none.
#pragma once

#include "move/mover.h"

// The shortest push out of all solids at once.
Depenetration depenetrate_solids(const Mover *mover);

// The shortest push along `most`, and no longer than it, that frees the mover from one body.
Vec2 depenetrate_along(const Mover *mover, const Placed *body, Vec2 most);

// The longest rise, of at most `margin`, that takes it out of a one-way body by the solid side.
Vec2 depenetrate_platforms(const Mover *mover, double margin);
