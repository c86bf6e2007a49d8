// Any stretch, flip, turn or projection. A body's pose cannot say these, so they go into its parts.
#pragma once

#include "geom/trig.h"

// Takes the point (x, y) to origin + x * across + y * down.
typedef struct Affine {
    Vec2 across;
    Vec2 down;
    Vec2 origin;
} Affine;

static inline Affine affine_shift(Vec2 by) {
    return (Affine){{1, 0}, {0, 1}, by};
}

// Clockwise, as Tiled turns things.
static inline double radians_of(double degrees) {
    return fmod(degrees, 360) / 180 * PI;
}

static inline Affine affine_turn(double degrees, Vec2 then_shift) {
    Vec2 rotation = trig_rotation(radians_of(degrees));
    return (Affine){rotation, vec_left(rotation), then_shift};
}

static inline Vec2 affine_vector(Affine affine, Vec2 vector) {
    return vec_advance(vec_scale(affine.across, vector.x), affine.down, vector.y);
}

static inline Vec2 affine_point(Affine affine, Vec2 point) {
    return vec_add(affine.origin, affine_vector(affine, point));
}

// The point that it takes to this one.
static inline Vec2 affine_undo(Affine affine, Vec2 point) {
    Vec2 offset = vec_sub(point, affine.origin);
    double area = vec_cross(affine.across, affine.down);
    return (Vec2){vec_cross(offset, affine.down) / area, vec_cross(affine.across, offset) / area};
}

static inline Affine affine_then(Affine first, Affine second) {
    return (Affine){affine_vector(second, first.across), affine_vector(second, first.down),
                    affine_point(second, first.origin)};
}

static inline Affine affine_in_place(Affine affine) {
    return (Affine){affine.across, affine.down, {0, 0}};
}

// From the units of an isometric map's objects, in which a cell is a square, to the screen.
static inline Affine affine_isometric(Vec2 cell, double rows) {
    double slant = cell.x / (2 * cell.y);
    return (Affine){{slant, 0.5}, {-slant, 0.5}, {rows * cell.x / 2, 0}};
}
