// The ways out of bodies that a mover overlaps. Each is zero if there is none.
#pragma once

#include "move/mover.h"

// The shortest push out of all solids at once.
Depenetration escape_solids(const Mover *mover);

// The first way out of one body that is a part of `most`.
Vec2 escape_along(const Mover *mover, const Placed *shelves, Vec2 most);

// The longest rise, of at most `margin`, that takes it out of a one-way body by the solid side.
Vec2 escape_platforms(const Mover *mover, double margin);
