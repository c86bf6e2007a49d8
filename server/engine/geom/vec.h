// Points and directions in the plane.
#pragma once

#include <math.h>
#include <stdbool.h>

#include "base/macros.h"

typedef struct Vec2 {
    double x;
    double y;
} Vec2;

#define VEC_ZERO ((Vec2){0, 0})

static inline double clamp(double value, double low, double high) {
    value = MAX(value, low);
    return MIN(value, high);
}

static inline Vec2 vec_add(Vec2 a, Vec2 b) {
    return (Vec2){a.x + b.x, a.y + b.y};
}

static inline Vec2 vec_sub(Vec2 a, Vec2 b) {
    return (Vec2){a.x - b.x, a.y - b.y};
}

static inline Vec2 vec_scale(Vec2 v, double factor) {
    return (Vec2){v.x * factor, v.y * factor};
}

static inline Vec2 vec_negate(Vec2 v) {
    return (Vec2){-v.x, -v.y};
}

// start + step * times
static inline Vec2 vec_advance(Vec2 start, Vec2 step, double times) {
    return (Vec2){start.x + step.x * times, start.y + step.y * times};
}

// Axis by axis.
static inline Vec2 vec_times(Vec2 a, Vec2 b) {
    return (Vec2){a.x * b.x, a.y * b.y};
}

static inline double vec_dot(Vec2 a, Vec2 b) {
    return a.x * b.x + a.y * b.y;
}

// Positive if `b` is turned from `a` as +y is from +x: "to the left", with y drawn upwards.
static inline double vec_cross(Vec2 a, Vec2 b) {
    return a.x * b.y - a.y * b.x;
}

static inline Vec2 vec_left(Vec2 v) {
    return (Vec2){-v.y, v.x};
}

static inline Vec2 vec_right(Vec2 v) {
    return (Vec2){v.y, -v.x};
}

// `rotation` is (cosine, sine).
static inline Vec2 vec_rotate(Vec2 v, Vec2 rotation) {
    return (Vec2){rotation.x * v.x - rotation.y * v.y, rotation.y * v.x + rotation.x * v.y};
}

static inline double vec_length_squared(Vec2 v) {
    return vec_dot(v, v);
}

static inline double vec_length(Vec2 v) {
    return sqrt(vec_dot(v, v));
}

static inline bool vec_equal(Vec2 a, Vec2 b) {
    return a.x == b.x && a.y == b.y;
}

static inline bool vec_is_zero(Vec2 v) {
    return v.x == 0 && v.y == 0;
}

// Zero stays zero. A vector too short to square is lengthened first.
static inline Vec2 vec_unit(Vec2 v) {
    if (UNLIKELY(vec_dot(v, v) < 0x1p-900)) {
        if (vec_is_zero(v)) {
            return v;
        }
        v = vec_scale(v, 0x1p600);
    }
    double length = vec_length(v);
    return (Vec2){v.x / length, v.y / length};
}

// The point of the segment from `a` to `b` that is nearest to `point`.
static inline Vec2 vec_nearest_between(Vec2 a, Vec2 b, Vec2 point) {
    Vec2 edge = vec_sub(b, a);
    double along = vec_dot(vec_sub(point, a), edge);
    double whole = vec_length_squared(edge);
    if (along <= 0) {
        return a;
    }
    return along >= whole ? b : vec_advance(a, edge, along / whole);
}
