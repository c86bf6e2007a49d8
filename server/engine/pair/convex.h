// Closed forms for the pairs that most ticks are made of: one small convex piece each.
#pragma once

#include "pair/pair.h"

// The signed distance from b to a, and its direction. If they are further apart than `limit`, the
// distance is only known to be more than that. False for a pair that has no closed form here.
bool convex_gap(const Placed *a, const Placed *b, double limit, Gap *gap, const Work *work);
