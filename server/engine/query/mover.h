// A shape on its way through a Move, and what it can find out about the place where it is.
#pragma once

#include "query/move.h"
#include "query/trace.h"

typedef struct Mover {
    Selection blockers; // solids, and platforms unless it drops through them
    Selection solids;
    Placed placed;
    Vec2 up;             // unit length, or zero
    double floor_cosine; // of the steepest floor
    Work *work;
} Mover;

typedef enum Surface {
    SURFACE_WALL,
    SURFACE_FLOOR,
    SURFACE_CEILING,
} Surface;

Mover mover_of(const View *view, const Probe *probe, const Filter *filter, const Move *move,
               Work *work);

static inline Vec2 mover_position(const Mover *mover) {
    return mover->placed.transform.position;
}

static inline void mover_shift(Mover *mover, Vec2 delta) {
    mover->placed.transform.position = vec_add(mover_position(mover), delta);
}

Surface mover_surface(const Mover *mover, Vec2 normal);

// Goes along `delta` until the first of `bodies` that it does not start in. True if there is one.
bool mover_travel(Mover *mover, const Selection *bodies, Vec2 delta, Hit *hit);

// The shortest push out of all solids at once; zero if it overlaps none.
Vec2 mover_depenetrate(const Mover *mover);

// The longest rise, of at most `margin`, that takes it out of a platform by the solid side.
Vec2 mover_lift(const Mover *mover, double margin);

typedef struct Footing {
    uint32_t body; // the lowest id among the floors that it touches, or 0
    double height; // along `up`, of the highest place where it touches one
} Footing;

Footing mover_footing(const Mover *mover);

// How far it must rise to get over the pieces that it touches with the normal `slope`.
double mover_crest(const Mover *mover, Vec2 slope);
