// Whether a shape is free at one offset, and if not, which pieces are in its way.
//
// It is free if it is inside nothing, with two refinements. In a slot that is narrower by no more
// than the tolerance, it is free though slightly inside the walls. In a seam, a thin shape is not
// free though inside neither side.
#pragma once

#include "pair/touch.h"

// Zero is ready for use, and one may be used again and again. Its lists lie in scratch memory.
typedef struct OverlapTest {
    Touches blockers; // none if it is free
    double depth;     // in the deepest piece that was seen
    uint64_t steps;   // adds up
    Touches touches;
} OverlapTest;

// The pairs share shape a. With `thorough` it looks on a little for a deeper blocker.
bool overlap_test_is_free(OverlapTest *test, const ShapePair *pairs, uint32_t count, Vec2 offset,
                          bool thorough);
