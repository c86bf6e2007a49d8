// The one primitive: a convex polygon of one or more points, grown by a radius.
//
// A circle is one point, a capsule or a segment two. The offsets of a piece `a` at which it meets
// a piece `b` are a piece too, their difference. So every question about two pieces is one about
// a point, or a line, and a single piece.
#pragma once

#include <stdint.h>

#include "geom/transform.h"

// The points turn left, and no three lie on a line. Edge i runs from point i to the next, with
// the outward unit normal `normals[i]`. Two points have two edges, back to back; one has none.
typedef struct Piece {
    const Vec2 *points;
    const Vec2 *normals;
    double radius;
    uint32_t count;
} Piece;
