// The arithmetic of collide-and-slide. It knows no world: only a motion, and what is in its way.
#pragma once

#include "geom/piece.h"

typedef enum SurfaceKind {
    SURFACE_WALL,
    SURFACE_CEILING,
    // These hold a shape up:
    SURFACE_EDGE,  // of a ledge; too steep to climb
    SURFACE_STEP,  // a wall that is low enough to climb
    SURFACE_FLOOR, // no steeper than `max_slope`
} SurfaceKind;

// A contact plane.
typedef struct Surface {
    Vec2 normal;
    SurfaceKind kind;
} Surface;

static inline bool surface_holds(SurfaceKind kind) {
    return kind >= SURFACE_EDGE;
}

// The part of `v` that is level. With a zero `up`, all of it is.
static inline Vec2 vec_across(Vec2 v, Vec2 up) {
    return vec_advance(v, up, -vec_dot(v, up));
}

// Takes from `v` its part into a surface, if it has one.
static inline Vec2 vec_clip(Vec2 v, Vec2 normal) {
    double into = vec_dot(v, normal);
    return into < 0 ? vec_advance(v, normal, -into) : v;
}

static inline bool vec_presses(Vec2 v, Vec2 normal) {
    return vec_dot(v, normal) < -PARALLEL * (fabs(v.x) + fabs(v.y));
}

// The level direction into a surface.
static inline Vec2 surface_forward(Vec2 normal, Vec2 up) {
    return vec_cross(normal, up) > 0 ? vec_left(up) : vec_right(up);
}

// The direction up along a surface.
static inline Vec2 surface_uphill(Vec2 normal, Vec2 up) {
    return vec_cross(normal, up) > 0 ? vec_left(normal) : vec_right(normal);
}

typedef struct Slide {
    Vec2 motion;          // what the surfaces leave of it, without any rise that a climb adds
    const Surface *guide; // the one to go along; NULL if there is none
    bool climbs;          // the way leads uphill along the guide, and not along `motion`
    bool blocked;         // no way is open, and `motion` is zero
} Slide;

// What becomes of a motion, or a velocity, among surfaces that the shape touches all at once.
//
// Whatever holds it up takes its fall. Then it goes along a surface that leads into no other: up a
// floor or a step with its whole run, or along anything else with the part that is left.
Slide slide_solve(Vec2 motion, Vec2 up, const Surface *surfaces, uint32_t count);

// How far a climb goes on one convex obstacle.
typedef struct Ascent {
    double length; // uphill, along the tangent
    double run;    // how far across that brings it; on an arc, with a level stretch after it
} Ascent;

// `obstacle` is a Minkowski difference, which the origin touches with `normal`. The climb ends with
// that face, after `most_run`, or where an arc's normal has turned to `flattest`.
//
//            .--run-->_.---          An arc is climbed by its tangent, and then level. That way
//    length /    _.-'                never cuts into the arc, and ends exactly on it.
//          /  .-'
//         o .'
Ascent ascent_of(const Piece *obstacle, Vec2 normal, Vec2 up, Vec2 flattest, double most_run,
                 double tolerance);
