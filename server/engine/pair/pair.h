// The narrowphase: one whole placed shape, `a`, against another, `b`.
//
// `tolerance` is the world's. A failure (the deadline, memory) stays in `work`, and the answer
// then means nothing. Each function leaves the scratch arena as it found it.
#pragma once

#include "shape/region.h"

// Where two shapes meet, or come closest.
typedef struct Site {
    Vec2 point; // on b, in the world
    Feature feature_a;
    Feature feature_b;
} Site;

// The push, or minimum translation vector, is normal * depth.
typedef struct Separation {
    Vec2 normal;     // unit length, from b towards a
    double depth;    // positive if and only if they overlap
    double distance; // 0 if they touch or overlap
    bool approximate;
    uint32_t steps; // that the search for the push took; 0 if there was none
} Separation;

// For `within`: not even shapes that touch.
#define WITHIN_OVERLAP (-1.0)

// Whether they overlap or, if `within` is not negative, are at most that far apart.
bool pair_meets(const Placed *a, const Placed *b, double within, double tolerance, Work *work);

// The counted budget of the search for one push, in steps of about 10 ns. If that runs out, a
// fallback may take nearly as many again.
#define PUSH_STEPS 4000000

// The same, and if so how. `site` may be NULL, which is quicker. `within` may be infinite. With no
// steps, a push that needs a search leads out of the other shape's box.
bool pair_separation_for(uint32_t most_steps, const Placed *a, const Placed *b, double within,
                         double tolerance, Separation *separation, Site *site, Work *work);

static inline bool pair_separation(const Placed *a, const Placed *b, double within,
                                   double tolerance, Separation *separation, Site *site,
                                   Work *work) {
    return pair_separation_for(PUSH_STEPS, a, b, within, tolerance, separation, site, work);
}

// The time of impact of a moving shape, as a fraction of its way.
typedef struct Impact {
    double fraction;
    Vec2 normal;   // unit length, out of b; zero if `inside`
    uint32_t part; // of b
    bool inside;   // they overlap at the start
    bool curved;   // they meet on an arc, as a round shape meets a corner
    // For those who cast against several bodies:
    bool corner;  // `normal` may be that of a seam with another body
    bool pinched; // it stopped in a seam of b
    bool grazed;  // a ray touched b in passing; set for a miss too
} Impact;

// Whether `a` would overlap `b` anywhere on its way along `delta`. `site` may be NULL.
bool pair_cast(const Placed *a, Vec2 delta, const Placed *b, double tolerance, Impact *impact,
               Site *site, Work *work);

// What two shapes do during a cast, all of it evenly. Each turns and grows about its own position.
typedef struct Motion {
    Vec2 delta; // of a; b keeps its position
    double turn_a;
    double turn_b;
    double growth_b; // of its scale
} Motion;

// The same for shapes that turn or grow on the way. The fraction is never late.
bool pair_turn(const Placed *a, const Motion *motion, const Placed *b, double tolerance,
               Impact *impact, Site *site, Work *work);

// By the closed form, if there is one.
static inline bool pair_sweep(const Placed *a, const Motion *motion, const Placed *b,
                              double tolerance, Impact *impact, Site *site, Work *work) {
    bool is_linear = (motion->turn_a == 0 || shape_is_point(a->shape)) && motion->turn_b == 0 &&
                     motion->growth_b == 0;
    return is_linear ? pair_cast(a, motion->delta, b, tolerance, impact, site, work)
                     : pair_turn(a, motion, b, tolerance, impact, site, work);
}

// Where a straight path first comes nearest to a shape that it does not enter.
typedef struct Approach {
    double distance;
    double fraction;
    Vec2 normal; // out of b
    Site site;
} Approach;

// False if `b` is empty.
bool pair_approach(Vec2 start, Vec2 delta, const Placed *b, double tolerance, Approach *approach,
                   Work *work);

typedef struct Depenetration {
    Vec2 push;
    bool approximate; // it separates them, but the search for the shortest was cut short
    uint32_t steps;
} Depenetration;

// The shortest move that takes `a` out of several shapes at once.
Depenetration pair_push_from_all(const Placed *a, const Placed *others, uint32_t count,
                                 double tolerance, Work *work);

// The area that two unrotated plain masks of one part, with equal cells, share. False for others.
bool pair_area(const Placed *a, const Placed *b, double *area, Work *work);
