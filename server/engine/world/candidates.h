// The broadphase's pairs: bodies of a view whose boxes meet, and whose layers, groups and `fixed`
// allow a contact. The narrowphase, in pair/, tests them exactly.
#pragma once

#include "world/view.h"
#include "world/world.h"

typedef struct State State;
typedef struct Tree Tree;

// `a` is the one that is not fixed, else the one with the lower id.
typedef struct Candidate {
    Placed a;
    Placed b;
    uint32_t id_a;
    uint32_t id_b;
    bool sensor;    // either is one
    bool removed;   // in the past: either has been removed since
    bool newborn;   // in a Step: either was put since the last report
    bool has_paths; // in a Step: either is continuous, so they travel from these:
    Vec2 start_a;
    Vec2 start_b;
} Candidate;

typedef bool PairFilter(const void *context, const Body *a, const Body *b);

// Takes a batch. It stops the search by failing the work.
typedef void CandidateVisitor(void *context, const Candidate *candidates, uint32_t count,
                              Work *work);

typedef struct Candidates {
    const View *view;
    double margin;
    uint32_t movers; // the bodies that are not fixed
    uint32_t chunks;
    PairFilter *admits; // may be set, to leave out more pairs
    const void *admits_context;

    uint64_t newborn;  // the least birth that counts as new
    const State *last; // where paths start; NULL if there are none
    const Tree *starts;
    const uint32_t *continuous; // places in the dynamic tree
    uint32_t continuous_count;
} Candidates;

// Boxes that are `margin` apart still meet. The view must have been opened with SEARCH_EVERYWHERE.
void candidates_init(Candidates *candidates, const View *view, double margin);

// For a Step, where the view is the present of `world`: a pair with a continuous body is a
// candidate if they may have met at any time since the last frame.
MUST_USE bool candidates_prepare_step(Candidates *candidates, World *world, Work *work);

// Each pair is in one chunk. Chunks may run side by side.
void candidates_visit(const Candidates *candidates, uint32_t chunk, CandidateVisitor *visit,
                      void *context, Work *work);
