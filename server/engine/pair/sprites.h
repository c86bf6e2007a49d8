// The commonest pair of masks in a pixel game: two sprites (Shape.is_sprite) as they were drawn, a
// whole number of pixels apart. They need none of the preparation that rows.h makes, and a Step
// with pairs_only among 1,000 sprites takes 30% fewer instructions for it.
#pragma once

#include "pair/pair.h"

// False if they are not such a pair.
MUST_USE bool sprites_judge(const Placed *a, const Placed *b, double tolerance, bool *overlap,
                            Work *work);
