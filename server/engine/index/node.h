// A BVH node: eight boxes ("lanes") as a structure of arrays, so that SIMD tests them all at once.
//
// They are floats, rounded outwards. An index only proposes candidates, so that costs a few more
// exact tests and never changes an answer.
#pragma once

#include <float.h>
#include <stddef.h>
#include <stdint.h>

#include "geom/box.h"

#define LANES 8

// Four times a float's rounding error: enough for a conversion and two sums.
#define FLOAT_SLACK 0x1p-22F

typedef struct Bounds {
    float min_x;
    float min_y;
    float max_x;
    float max_y;
} Bounds;

// Meets nothing, and adds nothing to a union.
#define BOUNDS_EMPTY ((Bounds){INFINITY, INFINITY, -INFINITY, -INFINITY})

typedef struct Node {
    float min_x[LANES];
    float min_y[LANES];
    float max_x[LANES];
    float max_y[LANES];
} Node;

static inline bool bounds_are_empty(Bounds bounds) {
    return bounds.min_x > bounds.max_x;
}

// At least `value`, which is not negative, with room for a few roundings; and finite.
static inline float float_above(double value) {
    value = value * (1 + 4.0 * FLOAT_SLACK) + FLT_MIN;
    return (float)MIN(value, FLT_MAX);
}

// Measured from `origin`. The box must not be empty. Whatever rounding went into it, in doubles, is
// covered too.
static inline Bounds bounds_around(Box box, Vec2 origin) {
    box = box_grow(box_move(box, vec_negate(origin)), box_magnitude(box) * 0x1p-40 + FLT_MIN);
    return (Bounds){(float)(box.min.x - fabs(box.min.x) * FLOAT_SLACK),
                    (float)(box.min.y - fabs(box.min.y) * FLOAT_SLACK),
                    (float)(box.max.x + fabs(box.max.x) * FLOAT_SLACK),
                    (float)(box.max.y + fabs(box.max.y) * FLOAT_SLACK)};
}

// `extent` comes from bounds_around, or is empty.
static inline Bounds bounds_moved(Bounds extent, float x, float y) {
    float slack_x = fabsf(x) * FLOAT_SLACK;
    float slack_y = fabsf(y) * FLOAT_SLACK;
    return (Bounds){x - slack_x + extent.min_x, y - slack_y + extent.min_y,
                    x + slack_x + extent.max_x, y + slack_y + extent.max_y};
}

// Rounding keeps order, so a box that was within `margin` meets the result.
static inline Bounds bounds_grow(Bounds bounds, float margin) {
    return (Bounds){bounds.min_x - margin, bounds.min_y - margin, bounds.max_x + margin,
                    bounds.max_y + margin};
}

static inline Bounds bounds_union(Bounds a, Bounds b) {
    return (Bounds){MIN(a.min_x, b.min_x), MIN(a.min_y, b.min_y), MAX(a.max_x, b.max_x),
                    MAX(a.max_y, b.max_y)};
}

static inline Bounds node_get(const Node *node, size_t lane) {
    return (Bounds){node->min_x[lane], node->min_y[lane], node->max_x[lane], node->max_y[lane]};
}

static inline void node_put(Node *node, size_t lane, Bounds bounds) {
    node->min_x[lane] = bounds.min_x;
    node->min_y[lane] = bounds.min_y;
    node->max_x[lane] = bounds.max_x;
    node->max_y[lane] = bounds.max_y;
}

// `positions` holds x and y for each lane.
static inline void node_move(Node *restrict node, const Node *restrict extents,
                             const float *restrict positions) {
    for (size_t lane = 0; lane < LANES; lane++) {
        Bounds moved =
            bounds_moved(node_get(extents, lane), positions[2 * lane], positions[2 * lane + 1]);
        node_put(node, lane, moved);
    }
}

// In a row of nodes, place p is lane p % LANES of node p / LANES.
static inline Bounds row_get(const Node *row, uint32_t place) {
    return node_get(&row[place / LANES], place % LANES);
}

static inline void row_put(Node *row, uint32_t place, Bounds bounds) {
    node_put(&row[place / LANES], place % LANES, bounds);
}

// How many nodes hold that many places.
static inline uint32_t row_width(uint32_t places) {
    return (places + LANES - 1) / LANES;
}
