// A shape: the union of its parts, cut into pieces that a BVH holds.
//
// It never changes, so any thread that retains it may read it.
#pragma once

#include <stdatomic.h>

#include "base/prefetch.h"
#include "geom/piece.h"
#include "shape/bvh.h"
#include "shape/decompose.h"

// A leaf of a shape's tree: a piece, or a mask with a solid cell.
typedef struct Member {
    Piece piece;
    const Mask *mask;       // a mask's
    const EdgeRange *edges; // a polygon's, one for each point of the piece
    uint32_t part;
    uint32_t element; // a polyline's edge
} Member;

// One block of memory, but for its masks' tiles. What a tick reads comes first, and the pieces'
// points follow at once.
typedef struct Shape {
    Box box;                // empty if it is made of masks with no solid cell
    Piece convex;           // the whole shape if it is one piece and no mask; else its count is 0
    bool is_box;            // it is one upright rectangle
    bool is_sprite;         // it is one plain mask of unit cells, some of them solid
    bool is_thin;           // it has a piece with no inside
    uint32_t largest_piece; // in points
    double reach;           // from its origin to its furthest point
    const Member *members;
    const BvhNode *tree;
    const Part *parts;
    uint32_t part_count;
    atomic_uint references; // 0 for a shape that is not counted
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

// A circle about the origin for one command's use, or with radius 0 the point.
MUST_USE const Shape *shape_round(double radius, Work *work);

static inline bool shape_is_point(const Shape *shape) {
    return shape->convex.count == 1 && shape->convex.radius == 0;
}

// With a solid cell, and nothing else.
static inline bool shape_is_one_mask(const Shape *shape) {
    return !box_is_empty(shape->box) && shape->tree->children == 0 && shape->members->mask;
}

// Starts to fetch its box and its reach.
static inline void shape_prefetch_outline(const Shape *shape) {
    prefetch(shape, offsetof(Shape, members));
}

// Starts to fetch the shape, and a circle's centre with it.
static inline void shape_prefetch(const Shape *shape) {
    prefetch(&shape->convex, sizeof *shape - offsetof(Shape, convex) + sizeof(Vec2));
}

// Once that has come, the points and normals of a small convex one.
static inline void shape_prefetch_points(const Shape *shape) {
    const char *points = (const char *)(shape + 1);
    size_t quarter = sizeof(Vec2) / 2 * shape->convex.count;
    for (size_t part = 1; part <= 4; part++) {
        prefetch(points + part * quarter - 1, 1);
    }
}

const Shape *shape_retain(const Shape *shape);
void shape_release(const Shape *shape);

// Empty for an empty shape. Tight for a small convex one, and exact but for rounding.
Box placed_box(const Placed *placed);

// The same, but as tight for every shape but a turned mask. It visits each piece, and after a
// failure gives a box that may be too small.
Box placed_tight_box(const Placed *placed, Work *work);
