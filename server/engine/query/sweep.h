// Shape casts and ray casts. A ray is the sweep of `shape_point`.
#pragma once

#include "query/filter.h"
#include "query/result.h"
#include "world/timeline.h"

typedef struct Sweep {
    Vec2 delta;
    double turn;
    uint32_t max_hits; // at least 1
    bool skip_inside;
    Limit max_results;
    bool pierce;              // for a ray with no timeline
    const Timeline *timeline; // what the world does meanwhile, or NULL; it starts with the view
} Sweep;

// By fraction, then id.
MUST_USE bool query_sweep(const View *view, const Probe *probe, const Filter *filter,
                          const Sweep *sweep, Hits *hits, Work *work);

typedef struct Rays {
    uint32_t count;
    const double *start_x;
    const double *start_y;
    const double *end_x;
    const double *end_y;
    Vec2 origin; // what those are offsets from
    Asker asker;
    double radius;
    bool skip_inside;
} Rays;

// An entry for each ray, as in the protocol.
typedef struct PackedHits {
    uint32_t *body;
    double *fraction;
    double *normal_x;
    double *normal_y;
    uint32_t *part;
    uint8_t *flags;
} PackedHits;

MUST_USE bool query_rays(const View *view, const Rays *rays, const Filter *filter, PackedHits *hits,
                         Work *work);
