// Watertight walls across bodies: the places where two bodies touch a ray from both sides at once.
// A seam within one body is no joint, but part of that body's own hit.
#pragma once

#include "query/trace.h"

typedef struct Joint {
    Hit hit;      // on the lowest id that has only now come to touch the ray
    double slack; // the tolerance, as a fraction
} Joint;

typedef LIST_OF(Joint) Joints;

// Those up to the fraction `limit`, in order, in scratch memory. Sorts `grazed`.
MUST_USE bool joints_find(const Trace *trace, Passages *grazed, double limit, Joints *joints,
                          Work *work);
