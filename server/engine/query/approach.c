// As a body that turns or grows sees it, the path is a curve. Branch and bound halves the passage,
// and takes the curve's chord for it, until no part is left that could come nearer.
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

// Where the probe is at `fraction` relative to the body, if the body stood at `frame`.
static Vec2 seen_from(const ApproachSearch *search, const Transform *frame, double fraction) {
    Transform then = passage_body_at(search->passage, fraction).placed.transform;
    return transform_point(frame, transform_local_point(&then, position_at(search, fraction)));
}

// How far the curve strays from its chord: an eighth of a bound on its second derivative.
static double sagitta(const ApproachSearch *search, Range span, const Transform *middle,
                      double least_scale) {
    const Passage *passage = search->passage;
    double share = (span.high - span.low) / (passage->span.high - passage->span.low);
    double speed = vec_length(passage_closing(passage, search->trace)) * share;
    double rate = (fabs(passage->turn) + 2 * fabs(passage->growth) / least_scale) * share;
    Vec2 arm = vec_sub(position_at(search, (span.low + span.high) / 2), middle->position);
    double bend = rate * rate * (vec_length(arm) + speed / 2) + 2 * rate * speed;
    return bend / 8 * transform_scale(middle) / least_scale;
}

static double scale_at(const ApproachSearch *search, double fraction) {
    Body body = passage_body_at(search->passage, fraction);
    return transform_scale(&body.placed.transform);
}

static void try_curve(const ApproachSearch *search, Range span, int halvings) {
    double middle = (span.low + span.high) / 2;
    Body body = passage_body_at(search->passage, middle);
    const Transform *frame = &body.placed.transform;
    Vec2 start = seen_from(search, frame, span.low);
    Vec2 end = seen_from(search, frame, span.high);
    // To a body of almost no size, the path is too far away for a double.
    Approach chord = {0};
    if (vec_length(start) + vec_length(end) < 1 / LEAST_LENGTH &&
        !pair_approach(start, vec_sub(end, start), &body.placed,
                       search->trace->selection->tolerance, &chord, search->work)) {
        return;
    }
    double fraction = MIN(span.low + chord.fraction * (span.high - span.low), span.high);
    try_line(search, (Range){fraction, fraction}, VEC_ZERO, VEC_ZERO);

    double least_scale = MIN(scale_at(search, span.low), scale_at(search, span.high));
    double bound = (chord.distance - sagitta(search, span, frame, least_scale)) * least_scale /
                   transform_scale(frame);
    double precision = MAX(APPROACH_PRECISION, 2 * search->trace->selection->tolerance);
    if (MAX(bound, 0) < search->nearest->approach.distance - precision &&
        halvings < MOST_HALVINGS && work_poll(search->work, 100)) {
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
