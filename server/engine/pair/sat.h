// The separating axis theorem (SAT), for two small polygons.
#pragma once

#include "pair/pair.h"

// The side of `b` that `a` is furthest out of, and how far; of equal ones, the first. If some side
// has `a` beyond `limit`, it may be any of those.
Gap sat_max_separation(const Placed *a, const Placed *b, double limit, const Work *work);
