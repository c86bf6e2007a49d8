// As a body that turns sees it, the path is a curve. Branch and bound halves the passage, taking
// each part's chord for the curve and its middle for the scale, until no part could come nearer.
#include "query/approach.h"

#include "query/passage.h"

// By then a span is lost in the rounding of a fraction.
#define MOST_HALVINGS 48

typedef struct ApproachSearch {
    const Trace *trace;
    const Passage *passage;
    NearMiss *nearest; // infinitely far until there is one
    Work *work;
} ApproachSearch;

static Vec2 position_at(const ApproachSearch *search, double fraction) {
    return trace_probe_at(search->trace, fraction).transform.position;
}

// Along a straight line relative to the body, over a span in which that keeps its angle and scale.
static void try_line(const ApproachSearch *search, Range span, Vec2 closing, Vec2 travel) {
    double tolerance = search->trace->selection->tolerance;
    Body body = passage_body_at(search->passage, span.low);
    Approach found;
    if (pair_approach(position_at(search, span.low), closing, &body.placed, tolerance, &found,
                      search->work) &&
        found.distance < search->nearest->approach.distance - tolerance) {
        Range whole = search->passage->span;
        found.site.point = vec_advance(found.site.point, travel, found.fraction);
        found.fraction = MIN(span.low + found.fraction * (span.high - span.low), span.high);
        *search->nearest =
            (NearMiss){found, found.fraction == whole.high && whole.low < whole.high, body.removed};
    }
}

// From the body's position to the probe's at `fraction`, turned back by as much as the body turns
// from `middle` until then.
static Vec2 arm_at(const ApproachSearch *search, double middle, double fraction) {
    const Passage *passage = search->passage;
    double turn = passage->turn * (middle - fraction) / (passage->span.high - passage->span.low);
    Vec2 pivot = passage_body_at(passage, fraction).placed.transform.position;
    return vec_rotate(vec_sub(position_at(search, fraction), pivot), trig_rotation(turn));
}

// How much nearer than the chord the probe may come, if it is at most `arm` from the body's
// position. A curve strays from its chord by at most an eighth of its second derivative.
static double chord_error(const ApproachSearch *search, Range span, double arm) {
    const Passage *passage = search->passage;
    double share = (span.high - span.low) / (passage->span.high - passage->span.low);
    double speed = vec_length(passage_closing(passage, search->trace)) * share;
    double turn = fabs(passage->turn) * share;
    double swelling = passage->body.placed.shape->reach * fabs(passage->growth) * share / 2;
    return (turn * turn * arm + 2 * turn * speed) / 8 + swelling;
}

static void try_curve(const ApproachSearch *search, Range span, int halvings) {
    double tolerance = search->trace->selection->tolerance;
    double middle = (span.low + span.high) / 2;
    Body body = passage_body_at(search->passage, middle);
    Vec2 first = arm_at(search, middle, span.low);
    Vec2 last = arm_at(search, middle, span.high);
    Approach chord;
    if (!work_poll(search->work, 100) ||
        !pair_approach(vec_add(body.placed.transform.position, first), vec_sub(last, first),
                       &body.placed, tolerance, &chord, search->work)) {
        return;
    }
    double fraction = MIN(span.low + chord.fraction * (span.high - span.low), span.high);
    try_line(search, (Range){fraction, fraction}, VEC_ZERO, VEC_ZERO);

    double bound =
        chord.distance - chord_error(search, span, MAX(vec_length(first), vec_length(last)));
    double precision = MAX(APPROACH_PRECISION, 2 * tolerance);
    if (MAX(bound, 0) < search->nearest->approach.distance - precision &&
        halvings < MOST_HALVINGS) {
        try_curve(search, (Range){span.low, middle}, halvings + 1);
        try_curve(search, (Range){middle, span.high}, halvings + 1);
    }
}

bool approach_passages(const Trace *trace, const Passages *passages, NearMiss *miss, Work *work) {
    *miss = (NearMiss){.approach.distance = INFINITY};
    for (uint32_t i = 0; i < passages->count && work_poll(work, 10); i++) {
        const Passage *passage = &passages->items[i];
        ApproachSearch search = {trace, passage, miss, work};
        if ((passage->turn == 0 && passage->growth == 0) ||
            passage->span.low == passage->span.high) {
            try_line(&search, passage->span, passage_closing(passage, trace), passage->travel);
        } else {
            try_curve(&search, passage->span, 0);
        }
    }
    return miss->approach.distance < INFINITY;
}
