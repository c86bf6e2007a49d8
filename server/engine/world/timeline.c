#include "world/timeline.h"

#include "base/search.h"
#include "world/history.h"
#include "world/timeline_private.h"

#define FOLLOW_COST 8

static double scale_after(const Passage *passage, double share) {
    double scale = transform_scale(&passage->body.placed.transform);
    return MAX(scale + passage->growth * share, scale * ROUNDING);
}

Body passage_body_at(const Passage *passage, double fraction) {
    Range span = passage->span;
    double share = span.low < span.high ? (fraction - span.low) / (span.high - span.low) : 0;
    Body body = passage->body;
    Transform *transform = &body.placed.transform;
    transform_move(transform, vec_scale(passage->travel, share), passage->turn * share);
    transform_resize(transform, scale_after(passage, share));
    return body;
}

Box passage_box(const Passage *passage) {
    const Placed *placed = &passage->body.placed;
    double scale = MAX(scale_after(passage, 0), scale_after(passage, 1));
    Box box =
        passage->turn == 0 && passage->growth == 0
            ? placed_box(placed)
            : box_grow(box_of_point(placed->transform.position), placed->shape->reach * scale);
    return box_union(box, box_move(box, passage->travel));
}

// The last leg that starts before `fraction`, or unless `just_before` at it; else the first.
static const Leg *leg_at(const Timeline *timeline, double fraction, bool just_before) {
    const Leg *later = timeline->legs + 1;
    uint32_t i;
    LOWER_BOUND(i, timeline->count - 1,
                just_before ? later[i].span.low < fraction : later[i].span.low <= fraction);
    return &timeline->legs[i];
}

double timeline_time(const Timeline *timeline, double fraction) {
    const Leg *leg = leg_at(timeline, fraction, false);
    if (fraction == leg->span.low) {
        return leg->view.time;
    }
    double time = time_between(timeline->legs->view.time, timeline->end, fraction);
    return clamp(time, leg->view.time, timeline->end);
}

static View view_at(const Timeline *timeline, double fraction, bool just_before) {
    const Leg *leg = leg_at(timeline, fraction, just_before);
    View view = leg->view;
    view.time = timeline_time(timeline, fraction);
    if (fraction > leg->span.low) {
        double share = (fraction - leg->span.low) / (leg->span.high - leg->span.low);
        view.blend += (leg->end_blend - view.blend) * share;
    }
    return view;
}

const Timeline *timeline_freeze(const Timeline *timeline, double fraction, bool just_before,
                                Work *work) {
    Timeline *frozen = timeline_new(1, work);
    if (frozen) {
        View view = view_at(timeline, fraction, just_before);
        frozen->end = view.time;
        frozen->legs[frozen->count++] = (Leg){view, view.blend, {0, 1}};
    }
    return frozen;
}

bool timeline_find(const Timeline *timeline, double fraction, uint32_t id, Body *body) {
    View view = view_at(timeline, fraction, false);
    return view_find(&view, id, body);
}

const View *timeline_view(const Timeline *timeline) {
    return &timeline->legs->view;
}

// A leg's view finds its bodies anywhere between its two frames.
void timeline_trace(const Timeline *timeline, Kinds kinds, Box box, Vec2 delta, BodyVisitor *visit,
                    void *context, Work *work) {
    for (uint32_t i = 0; i < timeline->count && work_poll(work, FOLLOW_COST); i++) {
        Range span = timeline->legs[i].span;
        Box start = box_move(box, vec_scale(delta, span.low));
        Vec2 way = vec_scale(delta, span.high - span.low);
        view_trace(&timeline->legs[i].view, kinds, start, way, 1, visit, context, work);
    }
}

static Passage passage_in(const Leg *leg, Slot slot) {
    View end = leg->view;
    end.blend = leg->end_blend;
    BlendedPose from = view_blend(&leg->view, slot);
    BlendedPose to = view_blend(&end, slot);
    Passage passage = {.span = leg->span,
                       .travel = vec_sub(to.position, from.position),
                       .turn = to.angle - from.angle,
                       .growth = to.scale - from.scale,
                       .birth = state_props(end.state, slot)->birth};
    view_read(&leg->view, slot, &passage.body);
    return passage;
}

static bool is_at_rest(const Passage *passage) {
    return vec_is_zero(passage->travel) && passage->turn == 0 && passage->growth == 0;
}

static bool is_unchanged(const Passage *last, const Passage *next) {
    const Body *a = &last->body;
    const Body *b = &next->body;
    const Transform *from = &a->placed.transform;
    const Transform *to = &b->placed.transform;
    return last->birth == next->birth && is_at_rest(last) && is_at_rest(next) &&
           a->placed.shape == b->placed.shape && vec_equal(from->position, to->position) &&
           vec_equal(from->rotation, to->rotation) && vec_equal(from->stretch, to->stretch) &&
           vec_equal(a->one_way, b->one_way) && a->group == b->group && a->layer == b->layer &&
           a->sensor == b->sensor;
}

bool timeline_follow(const Timeline *timeline, uint32_t id, Passages *passages, Work *work) {
    uint32_t first = passages->count;
    for (uint32_t i = 0; i < timeline->count && work_poll(work, FOLLOW_COST); i++) {
        const Leg *leg = &timeline->legs[i];
        Slot slot = state_find(leg->view.state, id);
        if (slot == NO_SLOT) {
            continue;
        }
        Passage next = passage_in(leg, slot);
        if (passages->count > first && is_unchanged(&passages->items[passages->count - 1], &next)) {
            passages->items[passages->count - 1].span.high = next.span.high;
        } else if (!LIST_ADD_SCRATCH(passages, work, next)) {
            return false;
        }
    }
    return work_ok(work);
}
