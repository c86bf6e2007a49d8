// A polygon's outline, rid of the points that are not corners.
#pragma once

#include "base/work.h"
#include "geom/piece.h"

typedef struct Ring {
    Vec2 *points;      // counterclockwise
    uint32_t *sources; // each one's index as uploaded
    uint32_t count;
    bool reversed; // the upload was clockwise
    double noise;  // a point this near to a line is on it
} Ring;

// In scratch memory. INVALID if the outline has no area, or one of its edges crosses another.
// It may touch itself, as an outline that reaches a hole through a slit does.
MUST_USE bool ring_init(Ring *ring, const Vec2 *points, uint32_t count, Work *work);

bool ring_is_convex(const Ring *ring);

// Whether the way from `a` through `b` to `c` bends to the left by more than the ring's noise.
bool ring_bends_left(const Ring *ring, Vec2 a, Vec2 b, Vec2 c);
