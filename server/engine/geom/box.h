// Axis-aligned bounding boxes (AABBs). They include their edges.
#pragma once

#include "geom/vec.h"

typedef struct Box {
    Vec2 min;
    Vec2 max;
} Box;

// Meets nothing, and adds nothing to a union.
#define BOX_EMPTY ((Box){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}})

static inline bool box_is_empty(Box box) {
    return box.min.x > box.max.x;
}

static inline Box box_of_point(Vec2 point) {
    return (Box){point, point};
}

static inline Box box_union(Box a, Box b) {
    return (Box){{MIN(a.min.x, b.min.x), MIN(a.min.y, b.min.y)},
                 {MAX(a.max.x, b.max.x), MAX(a.max.y, b.max.y)}};
}

static inline Box box_grow(Box box, double margin) {
    return (Box){{box.min.x - margin, box.min.y - margin},
                 {box.max.x + margin, box.max.y + margin}};
}

static inline Box box_move(Box box, Vec2 delta) {
    return (Box){vec_add(box.min, delta), vec_add(box.max, delta)};
}

static inline Vec2 box_size(Box box) {
    return vec_sub(box.max, box.min);
}

static inline Vec2 box_centre(Box box) {
    return vec_scale(vec_add(box.min, box.max), 0.5);
}

static inline bool box_meets(Box a, Box b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y;
}

// Of boxes that meet.
static inline Box box_intersection(Box a, Box b) {
    return (Box){{MAX(a.min.x, b.min.x), MAX(a.min.y, b.min.y)},
                 {MIN(a.max.x, b.max.x), MIN(a.max.y, b.max.y)}};
}

// The Minkowski difference: the offsets of `a` at which it meets `b`.
static inline Box box_difference(Box b, Box a) {
    return (Box){vec_sub(b.min, a.max), vec_sub(b.max, a.min)};
}

// From the box to the point; inside it, the depth as a negative number.
static inline double box_distance(Box box, Vec2 point) {
    double x = MAX(box.min.x - point.x, point.x - box.max.x);
    double y = MAX(box.min.y - point.y, point.y - box.max.y);
    return x > 0 && y > 0 ? sqrt(x * x + y * y) : MAX(x, y);
}

// The greatest absolute coordinate.
static inline double box_magnitude(Box box) {
    double x = MAX(-box.min.x, box.max.x);
    double y = MAX(-box.min.y, box.max.y);
    return MAX(x, y);
}

// From the origin to its furthest corner.
static inline double box_furthest(Box box) {
    return vec_length((Vec2){MAX(-box.min.x, box.max.x), MAX(-box.min.y, box.max.y)});
}

// The greatest dot product of a direction with a point of the box.
static inline double box_support(Box box, Vec2 direction) {
    return MAX(box.min.x * direction.x, box.max.x * direction.x) +
           MAX(box.min.y * direction.y, box.max.y * direction.y);
}
