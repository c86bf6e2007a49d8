// A cast through the world. Rays, sweeps, moves and shots are all made of this, so the rules that
// span several bodies are here: watertight walls, normals at seams, and one-way sides.
#pragma once

#include "pair/grid_ray.h"
#include "query/ground.h"
#include "query/result.h"
#include "query/selection.h"

// A one-way body stops a hit whose normal has a greater cosine with its solid side than this.
typedef struct Landing {
    double on_face;
    double on_arc;
} Landing;

static inline bool landing_stops(Landing landing, const Body *platform, Vec2 normal, bool curved) {
    return vec_dot(normal, vec_unit(platform->one_way)) >
           (curved ? landing.on_arc : landing.on_face) + PARALLEL;
}

typedef struct Trace {
    const Selection *selection;
    Placed placed;
    Vec2 delta;
    double turn;
    bool skip_inside;
    bool brief;  // of a hit's point and feature, only the part is wanted
    bool pierce; // a ray in a world at rest hits each stretch of a body, and not only the first
    Vec2 lean;   // if set, a hit near a corner takes the side whose normal is nearest to this
    Landing landing;
} Trace;

// The hit with the least (fraction, body). False for a miss, or if the work has failed.
bool trace_first(const Trace *trace, Hit *hit, Work *work);

// trace_first, for up to MOST_TOGETHER copies of a brief trace at the origin, each with another
// start and delta. They neither turn nor have a timeline, and only points may have a ground. A miss
// is body 0 at fraction 1.
void trace_first_together(const Trace *model, const Ground *ground, GridRay *rays, uint32_t count,
                          Hit *hits, Work *work);

// One hit for each body, or each stretch, in that order.
MUST_USE bool trace_all(const Trace *trace, Hits *hits, Work *work);

// The hit on one body, as if it were alone and solid.
bool trace_body(const Trace *trace, const Body *body, Hit *hit, Work *work);

// The same for a body that moves.
bool trace_passages(const Trace *trace, const Passages *passages, Hit *hit, Work *work);

// Adds the id of each body that would be hit in that way, in no order.
MUST_USE bool trace_each(const Trace *trace, Ids *ids, Work *work);
