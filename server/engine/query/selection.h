// The bodies that one query sees: a view, through the client's filter and the query's own rules.
#pragma once

#include "base/list.h"
#include "query/filter.h"
#include "world/timeline.h"

typedef struct Selection {
    const View *view;
    const Timeline *timeline; // if set, casts search this, which starts with `view`
    const Filter *filter;
    double tolerance;
    uint64_t layers;
    Asker askers[2];
    bool solids;
    bool sensors;
    bool one_way;    // one-way bodies count; only casts ever leave them out
    uint32_t always; // a body that counts, and is solid, whatever else is said
    uint32_t never;
} Selection;

// As a cast of this probe sees the world.
Selection selection_of(const View *view, const Filter *filter, const Probe *probe);

static inline bool selection_is_one_way(const Selection *selection, const Body *body) {
    return !vec_is_zero(body->one_way) && body->id != selection->always;
}

static inline bool asker_ignores(Asker asker, const Body *body) {
    return body->id == asker.id || (body->group != 0 && body->group == asker.group);
}

static inline bool selection_admits(const Selection *selection, const Body *body) {
    if (body->id == selection->always) {
        return true;
    }
    return (selection->layers >> body->layer & 1) && body->id != selection->never &&
           (body->sensor ? selection->sensors : selection->solids) &&
           (selection->one_way || vec_is_zero(body->one_way)) &&
           !asker_ignores(selection->askers[0], body) &&
           !asker_ignores(selection->askers[1], body) && !filter_ignores(selection->filter, body);
}

// What to search the view for: at least the bodies that it admits.
static inline Kinds selection_kinds(const Selection *selection) {
    return selection->always ? ALL_KINDS
                             : (Kinds){selection->layers, selection->solids, selection->sensors};
}

// The margin by which a probe's box must grow to meet the box of every body that it touches.
static inline double selection_margin(const Selection *selection, Box box) {
    return 2 * selection->tolerance + box_magnitude(box) * ROUNDING;
}

typedef LIST_OF(Body) Bodies;

// By id.
MUST_USE bool bodies_sort(Bodies *bodies, Work *work);

// The selected bodies whose boxes are within `reach` of the probe's, by id, in scratch memory.
MUST_USE bool selection_near(const Selection *selection, const Placed *placed, double reach,
                             Bodies *bodies, Work *work);
