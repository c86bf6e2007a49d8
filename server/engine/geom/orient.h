// The exact orientation predicate: a floating-point filter, then Shewchuk's expansions.
#pragma once

#include "geom/vec.h"

// 1 if `c` lies to the left of the line from `a` to `b`, -1 to the right, 0 on it.
int orient(Vec2 a, Vec2 b, Vec2 c);
