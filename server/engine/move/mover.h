// A shape on its way through a Move. A copy is a trial: it can go anywhere, and then be dropped or
// take the place of the original.
#pragma once

#include "move/move.h"
#include "move/solver.h"
#include "query/trace.h"

// After this many hits, the shape stays where it is.
#define MOST_HITS 16

typedef struct Mover {
    const Move *move;
    Selection blockers; // solids, and platforms unless it drops through them
    Selection solids;
    Placed placed;
    Corners corners;
    Vec2 up;        // unit length, or zero
    Vec2 max_slope; // (cosine, sine)
    bool walks;     // it is a SLIDE with `up`
    bool climbed;   // it has risen with a floor or a step,
    Vec2 foothold;  // and the last stretch of that began here
    Work *work;
} Mover;

Mover mover_of(const View *view, const Probe *probe, const Filter *filter, const Move *move,
               Work *work);

static inline Vec2 mover_position(const Mover *mover) {
    return mover->placed.transform.position;
}

static inline double mover_height(const Mover *mover) {
    return vec_dot(mover_position(mover), mover->up);
}

static inline bool mover_jumps(const Mover *mover) {
    return vec_dot(mover->move->delta, mover->up) > 0;
}

// A jump is never snapped down.
static inline double mover_snap(const Mover *mover) {
    return mover_jumps(mover) ? 0 : mover->move->snap;
}

// A way that is no longer than this leaves it where it was.
static inline double mover_slack(const Mover *mover) {
    return mover->blockers.tolerance +
           ROUNDING * box_magnitude(box_of_point(mover_position(mover)));
}

// How much the steepest floor rises for each unit across.
static inline double mover_gradient(const Mover *mover) {
    return mover->max_slope.y / MAX(mover->max_slope.x, 1 / STEEPEST_GRADIENT);
}

// A wall, a floor or a ceiling.
SurfaceKind mover_classify(const Mover *mover, Vec2 normal);

// Which hits stop it on a one-way body, as it goes along `delta`.
Landing mover_landing(const Mover *mover, Vec2 delta);

// Goes straight there, whatever is in the way.
void mover_shift(Mover *mover, Vec2 delta);

// Goes along `delta` until the first of `bodies` that it does not start in. True if there is one.
bool mover_travel(Mover *mover, const Selection *bodies, Vec2 delta, Hit *hit);

// Goes `length` uphill along a surface that it touches. True if it meets another on the way, and
// then the hit's fraction is of that length, which it may pass by the tolerance.
bool mover_climb(Mover *mover, Vec2 normal, double length, Hit *hit);

// Goes straight down, by at most `depth`. False if nothing is there, and then it has gone too far.
bool mover_drop(Mover *mover, double depth, Hit *hit);

// The same, but it slides down walls. True if it comes to rest, on a floor or wedged.
bool mover_descend(Mover *mover, double depth);

// Lists a hit. False if that was the last that a move may have.
bool moved_add_hit(Moved *moved, const Hit *hit, SurfaceKind kind, Work *work);
