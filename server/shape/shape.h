// A shape: the union of its parts, cut into pieces that a tree of boxes holds.
//
// It never changes, so any thread that retains it may read it.
#pragma once

#include <stdatomic.h>

#include "geom/piece.h"
#include "shape/part.h"

typedef struct Shape {
    Box box;      // empty if it is made of masks with no solid cell
    Piece convex; // the whole shape if it is one piece and no mask; else its count is 0
    double reach; // from its origin to its furthest point
    const Part *parts;
    uint32_t part_count;
    atomic_uint references;
} Shape;

// A shape at a pose.
typedef struct Placed {
    const Shape *shape;
    Transform transform;
} Placed;

// Copies `parts`, whose numbers the caller has found finite and in range. Fails with INVALID, at a
// field such as "parts[1].circle.radius", for no parts, a negative size, no extent, or an outline
// that crosses itself.
MUST_USE const Shape *shape_new(const Part *parts, uint32_t count, Budget *budget, Work *work);

// The same for one command's use: it lies in the work's results, and is not retained or released.
MUST_USE const Shape *shape_for_command(const Part *parts, uint32_t count, Work *work);

// The single point (0, 0), which has no parts. Not retained or released.
const Shape *shape_point(void);

const Shape *shape_retain(const Shape *shape);
void shape_release(const Shape *shape);

// Empty for an empty shape. Tight for a convex one, and exact but for rounding.
Box placed_box(const Placed *placed);
