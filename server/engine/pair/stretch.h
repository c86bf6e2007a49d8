// The stretches of a shape that a ray passes through.
#pragma once

#include "base/list.h"
#include "pair/pair.h"

typedef struct Stretch {
    Impact entry;
    Site site;   // of the entry
    double exit; // a fraction of the ray, as the entry's is
} Stretch;

typedef LIST_OF(Stretch) Stretches;

// Adds them in order, in scratch memory. `a` is a point, and the first entry is pair_cast's.
// Returns whether the ray grazes `b` anywhere.
bool stretches_find(Stretches *stretches, const Placed *a, Vec2 delta, const Placed *b,
                    double tolerance, Work *work);
