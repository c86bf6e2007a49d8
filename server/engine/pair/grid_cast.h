// The casts against a mask that a scan of its rows can settle: any that passes no solid square, and
// a ray that goes cleanly into one, well away from its corners. The answers are the general way's,
// to the bit.
#pragma once

#include "pair/grid_ray.h"

// As pair_cast, for a `b` that is one mask.
GridResult grid_cast(const Placed *a, Vec2 delta, const Placed *b, double tolerance, Impact *impact,
                     Site *site, Work *work);
