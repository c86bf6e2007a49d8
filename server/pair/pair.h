// One placed shape, `a`, against another, `b`: whole shapes, whatever they are made of.
//
// `tolerance` is the world's. A failure (the deadline, memory) stays in `work`, and the answer
// then means nothing. Each function leaves the scratch arena as it found it.
#pragma once

#include "shape/shape.h"

// Where on a shape; see the protocol's Feature.
typedef struct Feature {
    const char *name; // the part's, which lives as long as the shape; NULL or "" if it has none
    uint32_t part;
    uint32_t element;
} Feature;

// Where two shapes meet, or come closest.
typedef struct Site {
    Vec2 point; // on b, in the world
    Feature feature_a;
    Feature feature_b;
} Site;

// How two shapes stand. The push is normal * depth.
typedef struct Separation {
    Vec2 normal;     // unit length, from b towards a
    double depth;    // positive if and only if they overlap
    double distance; // 0 if they touch or overlap
    bool approximate;
} Separation;

// For `within`: not even shapes that touch.
#define WITHIN_OVERLAP (-1.0)

// Whether they overlap or, if `within` is not negative, are at most that far apart.
bool pair_meets(const Placed *a, const Placed *b, double within, double tolerance, Work *work);

// The same, and if so how. `site` may be NULL, which is quicker. `within` may be infinite.
bool pair_separation(const Placed *a, const Placed *b, double within, double tolerance,
                     Separation *separation, Site *site, Work *work);

// The first touch of a moving shape.
typedef struct Impact {
    double fraction;
    Vec2 normal; // unit length, out of b; zero if `inside`
    bool inside; // they overlap at the start
} Impact;

// Whether `a` would overlap `b` anywhere on its way along `delta`. `site` may be NULL.
bool pair_cast(const Placed *a, Vec2 delta, const Placed *b, double tolerance, Impact *impact,
               Site *site, Work *work);

// The area that two unrotated one-part masks with equal cells share. False for any other shapes.
bool pair_area(const Placed *a, const Placed *b, double *area, Work *work);
