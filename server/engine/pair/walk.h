// Traverses both shapes' BVHs together, to the pairs of pieces that may matter.
#pragma once

#include "pair/shape_pair.h"

typedef struct Walk Walk;

// May lower the walk's limit or its last step.
typedef void PiecePairVisitor(Walk *walk, const PiecePair *pieces);

// Each pair of regions is scored by the Minkowski difference of its boxes. The lowest goes first.
struct Walk {
    PiecePairVisitor *visit;
    void *context;
    double limit;       // higher scores are left out
    uint64_t steps;     // a count of the work done, which depends on the input alone
    uint64_t last_step; // if not 0, the walk ends there
    bool is_budgeted;   // an answer depends on its steps, or on how many pairs it visits
};

// The score is the distance from `offset`, negative inside. No piece in the box has a lower one.
void walk_around(Walk *walk, const ShapePair *shapes, Vec2 offset);

// The score is how far along `path` the box, grown by `margin`, begins.
void walk_along(Walk *walk, const ShapePair *shapes, const Path *path, double margin);

static inline void walk_stop(Walk *walk) {
    walk->limit = -INFINITY;
}
