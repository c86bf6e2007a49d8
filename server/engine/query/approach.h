// Where a shot's path comes nearest to a body that it misses, while that body moves.
#pragma once

#include "query/trace.h"

typedef struct NearMiss {
    Approach approach; // whose fraction is of the whole way
    bool just_before;  // it is at a frame, but with the body as it was before that frame
    bool removed;
} NearMiss;

// The first of the nearest, for the probe's position alone. Where the body turns or grows, the
// distance is within APPROACH_PRECISION of the least. False if its shape is always empty.
bool approach_passages(const Trace *trace, const Passages *passages, NearMiss *miss, Work *work);
