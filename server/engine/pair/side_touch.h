// Watertight walls: a path that is touched from both sides at one place stops there, though it
// enters nothing.
#pragma once

#include "base/list.h"
#include "pair/pair.h"
#include "pair/ray.h"

typedef enum Flank {
    FLANK_LEFT,
    FLANK_RIGHT,
    FLANK_NEITHER, // the piece lies along the path
} Flank;

// A piece that a path touches in passing. Intervals are distances along the path.
typedef struct SideTouch {
    Range near;    // within the tolerance
    Range closest; // where the piece itself is nearest, not blurred by the tolerance
    Flank flank;
    uint32_t owner; // the caller's name for the shape
} SideTouch;

typedef LIST_OF(SideTouch) SideTouches;
typedef LIST_OF(Range) Intervals;

// For a piece that is RAY_NEAR. False if the path does not touch it after all.
bool side_touch_of(const Piece *piece, const Path *path, const RayMargins *margins,
                   SideTouch *touch);

// Adds every side touch of a ray on `b`, in scratch memory.
void side_touches_gather(SideTouches *touches, Vec2 start, Vec2 delta, const Placed *b,
                         double tolerance, uint32_t owner, Work *work);

// Sorts the touches, adds the pinches to the list in scratch memory, and sorts that. One at the
// very start or end of the path does not count.
MUST_USE bool side_touches_pinch(SideTouches *touches, double length, double tolerance,
                                 Intervals *pinches, Work *work);
