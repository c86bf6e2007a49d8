// A cast against bodies that move meanwhile. In each passage it is a cast relative to that body.
#pragma once

#include "query/trace.h"

static inline Box trace_grow_box(const Trace *trace, Box box) {
    Box swept = box_union(box, box_move(box, trace->delta));
    return box_grow(box, selection_margin(trace->selection, swept));
}

// A box at the probe's start that, moved along with it, meets every body that the probe touches.
static inline Box trace_box(const Trace *trace) {
    const Placed *placed = &trace->placed;
    Box box = placed_box(placed);
    if (box_is_empty(box)) {
        return box;
    }
    if (trace->turn != 0) {
        box = box_grow(box_of_point(placed->transform.position),
                       placed->shape->reach * transform_scale(&placed->transform));
    }
    return trace_grow_box(trace, box);
}

// The passages in the selection's timeline that the probe may touch, by id and then in order, in
// scratch memory.
MUST_USE bool passages_find(const Trace *trace, Passages *passages, Work *work);

// The same for one id, whether they are near the probe or not.
MUST_USE bool passages_find_body(const Trace *trace, uint32_t id, Passages *passages, Work *work);

// The probe at a fraction of its way.
Placed trace_probe_at(const Trace *trace, double fraction);

// How far the probe's position goes during a passage, less how far the body's does.
static inline Vec2 passage_closing(const Passage *passage, const Trace *trace) {
    return vec_sub(vec_scale(trace->delta, passage->span.high - passage->span.low),
                   passage->travel);
}

// As pair_cast, for the passage at `index`. The fraction is of the probe's whole way.
bool passages_cast(const Passages *passages, uint32_t index, const Trace *trace, Impact *impact,
                   Site *site, Work *work);
