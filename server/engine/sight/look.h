// Which targets each of many eyes sees.
#pragma once

#include "query/filter.h"
#include "query/result.h"
#include "sight/eye.h"

// The bits of the protocol's flags.
enum SightingFlag {
    SIGHTING_BY_MARGIN = 1,
    SIGHTING_REMOVED = 16,
};

// As the protocol's Look. An array that was not sent is NULL.
typedef struct Eyes {
    uint32_t count;
    const uint32_t *bodies;
    const double *x;
    const double *y;
    const double *facing;
    double half_angle;
    double range;
    double margin;
    Filter targets;
    Filter blockers;
    bool exposure;
    Limit max_results;
} Eyes;

// Parallel arrays in the work's results, by eye and then by target.
typedef struct Sightings {
    uint32_t count;
    uint32_t *eye;
    uint32_t *target;
    double *distance;
    double *exposure; // NULL unless it was asked for
    uint8_t *flags;
} Sightings;

// False if the eye's body is missing.
bool eyes_gaze(const Eyes *eyes, uint32_t index, const View *present, Gaze *gaze);

MUST_USE bool query_look(ViewPair views, const Eyes *eyes, Sightings *sightings, Work *work);
