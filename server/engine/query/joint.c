#include "query/joint.h"

#include "base/sort.h"
#include "pair/side_touch.h"
#include "query/passage.h"

// Places are fractions of the ray times `length`. Where nothing moves, they are distances along it.
typedef struct JointSearch {
    const Trace *trace;
    const Passages *grazed;
    double length;
    double tolerance;
    SideTouches touches;  // whose owners are indexes into `grazed`
    uint32_t passed;      // the touches before this one have ended
    uint32_t *last_pinch; // for each of `grazed`, the number of the last pinch that it was at
    Work *work;
} JointSearch;

static int compare_passages(const void *left, const void *right) {
    const Passage *a = left;
    const Passage *b = right;
    return a->body.id != b->body.id ? COMPARE(a->body.id, b->body.id)
                                    : COMPARE(a->span.low, b->span.low);
}

// The ray's length for the body that it passes fastest.
static double greatest_length(const Trace *trace, const Passages *grazed) {
    double length = 0;
    for (uint32_t i = 0; i < grazed->count; i++) {
        Range span = grazed->items[i].span;
        Path path = path_along(VEC_ZERO, passage_closing(&grazed->items[i], trace));
        length = span.low < span.high ? MAX(length, path.length / (span.high - span.low)) : length;
    }
    return length;
}

// From distances along a passage's path, which is `length` long, to places.
static Range as_places(Range distances, double length, Range places) {
    double scale = (places.high - places.low) / length;
    return (Range){places.low + clamp(distances.low, 0, length) * scale,
                   places.low + clamp(distances.high, 0, length) * scale};
}

static void gather(JointSearch *search, uint32_t owner) {
    const Trace *trace = search->trace;
    const Passage *passage = &search->grazed->items[owner];
    Vec2 closing = passage_closing(passage, trace);
    double length = path_along(VEC_ZERO, closing).length;
    if (length == 0) {
        return;
    }
    uint32_t first = search->touches.count;
    side_touches_gather(&search->touches,
                        trace_probe_at(trace, passage->span.low).transform.position, closing,
                        &passage->body.placed, search->tolerance, owner, search->work);
    Range places = {passage->span.low * search->length, passage->span.high * search->length};
    // Left and right are as the first body sees them. One that overtakes the ray sees them swapped.
    bool swapped = vec_dot(closing, passage_closing(search->grazed->items, trace)) < 0;
    for (uint32_t i = first; i < search->touches.count; i++) {
        SideTouch *touch = &search->touches.items[i];
        touch->near = as_places(touch->near, length, places);
        touch->closest = as_places(touch->closest, length, places);
        if (swapped && touch->flank != FLANK_NEITHER) {
            touch->flank = touch->flank == FLANK_LEFT ? FLANK_RIGHT : FLANK_LEFT;
        }
    }
}

// The bodies that touch the ray at a pinch.
typedef struct Parties {
    const Passage *owner; // the lowest id among the newcomers, or NULL
    bool several;
} Parties;

// A body is no newcomer if it was at the pinch numbered `continued`.
static Parties parties_at(JointSearch *search, double place, uint32_t number, uint32_t continued) {
    const SideTouches *touches = &search->touches;
    Parties parties = {0};
    uint32_t some_id = 0;
    for (uint32_t i = search->passed;
         i < touches->count && touches->items[i].near.low <= place + search->tolerance &&
         work_poll(search->work, 1);
         i++) {
        uint32_t owner = touches->items[i].owner;
        const Passage *passage = &search->grazed->items[owner];
        if (touches->items[i].near.high < place - search->tolerance) {
            search->passed += i == search->passed;
            continue;
        }
        // A segment along the ray may carry a touch over from another body or passage.
        parties.several |= touches->items[i].flank == FLANK_NEITHER;
        if (search->last_pinch[owner] == number) {
            continue;
        }
        if (search->last_pinch[owner] != continued && (!parties.owner || passage < parties.owner)) {
            parties.owner = passage;
        }
        search->last_pinch[owner] = number;
        parties.several |= some_id != 0 && passage->body.id != some_id;
        some_id = passage->body.id;
    }
    return parties;
}

// Whether the ray is inside one of the bodies at that pinch, whose own seams are what touch it.
static bool is_buried(const JointSearch *search, double fraction, uint32_t number) {
    Placed point = trace_probe_at(search->trace, fraction);
    work_spend(search->work, search->grazed->count / 4);
    for (uint32_t i = 0; i < search->grazed->count; i++) {
        if (search->last_pinch[i] == number) {
            Body body = passage_body_at(&search->grazed->items[i], fraction);
            if (pair_meets(&point, &body.placed, WITHIN_OVERLAP, search->tolerance, search->work)) {
                return true;
            }
        }
    }
    return false;
}

static Joint joint_at(const JointSearch *search, const Passage *owner, double place) {
    const Trace *trace = search->trace;
    double fraction = place / search->length;
    Body body = passage_body_at(owner, fraction);
    Placed point = trace_probe_at(trace, fraction);
    Separation separation;
    Site site = {0};
    pair_separation(&point, &body.placed, INFINITY, search->tolerance, &separation, &site,
                    search->work);
    Hit hit = {
        .body = body.id,
        .flags = body.removed ? HIT_REMOVED : 0,
        .fraction = fraction,
        .point = point.transform.position,
        .normal = vec_negate(vec_unit(passage_closing(owner, trace))),
        .feature = site.feature_b,
    };
    return (Joint){hit, search->tolerance / search->length};
}

bool joints_find(const Trace *trace, Passages *grazed, double limit, Joints *joints, Work *work) {
    JointSearch search = {
        .trace = trace,
        .grazed = grazed,
        .length = greatest_length(trace, grazed),
        .tolerance = trace->selection->tolerance,
        .last_pinch = scratch_alloc(work, grazed->count, sizeof *search.last_pinch),
        .work = work,
    };
    if (!work_ok(work) ||
        !sort(grazed->items, grazed->count, sizeof *grazed->items, compare_passages, work)) {
        return false;
    }
    for (uint32_t i = 0; i < grazed->count && work_ok(work); i++) {
        search.last_pinch[i] = 0;
        gather(&search, i);
    }
    Intervals pinches = {0};
    if (!side_touches_pinch(&search.touches, search.length, search.tolerance, &pinches, work)) {
        return false;
    }
    double pinched_until = -INFINITY;
    for (uint32_t i = 0; i < pinches.count && work_poll(work, 1); i++) {
        double place = pinches.items[i].low;
        if (place > limit * search.length + search.tolerance) {
            break;
        }
        // Pinches are numbered from 1. A seam is one joint, however many cells line it.
        uint32_t continued = place <= pinched_until + search.tolerance ? i : UINT32_MAX;
        Parties parties = parties_at(&search, place, i + 1, continued);
        pinched_until = MAX(pinched_until, pinches.items[i].high);
        if (parties.owner && parties.several && !is_buried(&search, place / search.length, i + 1) &&
            !LIST_ADD_SCRATCH(joints, work, joint_at(&search, parties.owner, place))) {
            return false;
        }
    }
    return work_ok(work);
}
