#include "query/passage.h"

#include "base/sort.h"
#include "pair/shape_pair.h"

Placed trace_probe_at(const Trace *trace, double fraction) {
    Placed probe = trace->placed;
    transform_move(&probe.transform, vec_scale(trace->delta, fraction), trace->turn * fraction);
    return probe;
}

typedef struct IdSearch {
    const Selection *selection;
    Ids ids;
    Work *work;
} IdSearch;

static double note_id(void *context, const Body *body) {
    IdSearch *search = context;
    bool failed = selection_admits(search->selection, body) &&
                  !LIST_ADD(&search->ids, search->work, body->id);
    return failed ? -1 : 1;
}

// `box` is the trace's, or NULL to keep far passages too.
static bool follow(const Trace *trace, uint32_t id, const Box *box, Passages *passages,
                   Work *work) {
    const Selection *selection = trace->selection;
    uint32_t kept = passages->count;
    if (!timeline_follow(selection->timeline, id, passages, work)) {
        return false;
    }
    for (uint32_t i = kept; i < passages->count; i++) {
        const Passage *passage = &passages->items[i];
        const Body *body = &passage->body;
        // Even a body that always counts may have an earlier life that does not.
        bool counts = selection_admits(selection, body) &&
                      !(selection->filter->skip_removed && body->removed);
        if (counts && box) {
            Box swept = box_union(box_move(*box, vec_scale(trace->delta, passage->span.low)),
                                  box_move(*box, vec_scale(trace->delta, passage->span.high)));
            counts = box_meets(passage_box(passage), swept);
        }
        if (counts) {
            passages->items[kept++] = *passage;
        }
    }
    passages->count = kept;
    return true;
}

bool passages_find(const Trace *trace, Passages *passages, Work *work) {
    Box box = trace_box(trace);
    if (box_is_empty(box)) {
        return true;
    }
    IdSearch search = {.selection = trace->selection, .work = work};
    timeline_trace(trace->selection->timeline, selection_kinds(trace->selection), box, trace->delta,
                   note_id, &search, work);
    const Ids *ids = &search.ids;
    bool going = work_ok(work) && sort_ids(ids->items, ids->count, work);
    for (uint32_t i = 0; going && i < ids->count; i++) {
        bool repeated = i > 0 && ids->items[i] == ids->items[i - 1];
        going = repeated || follow(trace, ids->items[i], &box, passages, work);
    }
    return going;
}

bool passages_find_body(const Trace *trace, uint32_t id, Passages *passages, Work *work) {
    return follow(trace, id, NULL, passages, work);
}

// How the probe's position moves at `fraction`, as the body sees it: in lengths per passage.
static Vec2 heading_at(const Passage *passage, const Trace *trace, double fraction) {
    Transform frame = passage_body_at(passage, fraction).placed.transform;
    Vec2 arm = vec_sub(trace_probe_at(trace, fraction).transform.position, frame.position);
    Vec2 heading = vec_advance(passage_closing(passage, trace), vec_left(arm), -passage->turn);
    double scale = MAX(transform_scale(&frame), LEAST_LENGTH);
    return vec_advance(heading, arm, -passage->growth / scale);
}

// The direction in which the probe came to where it is at the start of a passage, however long it
// has rested there. Zero if the body has just come near.
static Vec2 arrival_at(const Passages *passages, uint32_t index, const Trace *trace, Work *work) {
    for (; index > 0 && work_poll(work, 4); index--) {
        const Passage *before = &passages->items[index - 1];
        const Passage *after = &passages->items[index];
        if (before->birth != after->birth || before->span.high != after->span.low) {
            break;
        }
        Vec2 heading = heading_at(before, trace, before->span.high);
        if (vec_length(heading) > on_line_margin(trace->selection->tolerance)) {
            return vec_unit(heading);
        }
    }
    return VEC_ZERO;
}

// A path that ends or starts on a line does not cross it, so neither of two passages sees a
// crossing exactly at the frame between them. This casts a short way over that frame.
static bool crosses_at_start(const Passages *passages, uint32_t index, const Trace *trace,
                             Impact *impact, Site *site, Work *work) {
    const Passage *passage = &passages->items[index];
    double tolerance = trace->selection->tolerance;
    Placed a = trace_probe_at(trace, passage->span.low);
    Placed b = passage->body.placed;
    Vec2 heading = heading_at(passage, trace, passage->span.low);
    if (!(a.shape->is_thin || b.shape->is_thin) ||
        vec_length(heading) <= on_line_margin(tolerance) ||
        !pair_meets(&a, &b, 0, tolerance, work)) {
        return false;
    }
    Vec2 leaving = vec_unit(heading);
    Vec2 arriving = arrival_at(passages, index, trace, work);
    arriving = vec_is_zero(arriving) ? leaving : arriving;
    double reach = MAX(tolerance / 2, CROSSING_ROUNDINGS * rounding_between(&a, &b));
    // Far from the origin, so short a way would be lost in the rounding of a position.
    Vec2 origin = a.transform.position;
    a.transform.position = vec_scale(arriving, -reach);
    b.transform.position = vec_sub(b.transform.position, origin);
    Vec2 delta = vec_scale(vec_add(arriving, leaving), reach);
    if (!pair_cast(&a, delta, &b, tolerance, impact, site, work) || impact->inside) {
        return false;
    }
    impact->fraction = passage->span.low;
    site->point = vec_add(site->point, origin);
    return true;
}

bool passages_cast(const Passages *passages, uint32_t index, const Trace *trace, Impact *impact,
                   Site *site, Work *work) {
    const Passage *passage = &passages->items[index];
    Range span = passage->span;
    Placed probe = trace_probe_at(trace, span.low);
    Motion motion = {passage_closing(passage, trace), trace->turn * (span.high - span.low),
                     passage->turn, passage->growth};
    bool hit = pair_sweep(&probe, &motion, &passage->body.placed, trace->selection->tolerance,
                          impact, site, work);
    if (hit) {
        site->point = vec_advance(site->point, passage->travel, impact->fraction);
        impact->fraction = MIN(span.low + impact->fraction * (span.high - span.low), span.high);
    }
    Impact crossing;
    Site there;
    if (span.low > 0 && (!hit || impact->fraction > span.low) &&
        crosses_at_start(passages, index, trace, &crossing, &there, work)) {
        crossing.grazed |= impact->grazed;
        *impact = crossing;
        *site = there;
        return true;
    }
    return hit;
}
