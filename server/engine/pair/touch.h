// The pieces that touch at one offset, and which of their sides are real surfaces.
//
// Seen from that offset, each touch forbids a cone of directions: a half plane on a face, less at
// a corner. A side of a cone that lies against another cone is a seam.
#pragma once

#include "base/list.h"
#include "pair/shape_pair.h"

typedef struct Touch {
    const ShapePair *shapes;
    Region a;
    Region b;
    Gap gap;
    Vec2 sides[2]; // the cone's outward normals, turning left; equal unless at a corner
    Span span;
    uint32_t owner; // the caller's name for shape b
    bool thin;      // one of the pieces has no inside
    bool flat;      // neither has, and they lie along one line: the cone is empty
    bool curved;
} Touch;

typedef LIST_OF(Touch) Touches;

// A corner counts as one from up to `slack` away.
Touch touch_of(const PiecePair *pieces, Vec2 offset, Gap gap, double slack);

static inline bool touch_is_corner(const Touch *touch) {
    return !touch->flat && !vec_equal(touch->sides[0], touch->sides[1]);
}

// Adds, in scratch memory, the pieces that are within the tolerance of touching at `offset`.
void touches_between(Touches *touches, const Placed *a, const Placed *b, double tolerance,
                     Vec2 offset, uint32_t owner, Work *work);

// Whether one side of a touch is a real surface among `touches`.
bool touches_expose(const Touches *touches, const Touch *touch, int side, Work *work);

// Makes `normal` that of a real surface which faces `motion` (any, if that is zero): the owner's
// if it has one, and the nearest to `wanted`. Leaves it alone if there is none. Uses up `touches`.
void touches_choose_normal(Touches *touches, uint32_t owner, Vec2 motion, Vec2 wanted, Vec2 *normal,
                           Work *work);

// The same among the touches of two shapes at `offset`. Gives `wanted` if there is none.
Vec2 touch_surface_normal(const ShapePair *shapes, Vec2 offset, Vec2 motion, Vec2 wanted);

// Whether something thin lies in a seam: the touches at one place leave it no direction. If so,
// `blockers` are those touches, in scratch memory.
bool touches_pinch(const Touches *touches, Touches *blockers, Work *work);
