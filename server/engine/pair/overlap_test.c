#include "pair/overlap_test.h"

#include "pair/walk.h"

// Steps spent looking for a deeper blocker. A deep one rules out more offsets.
#define PATIENCE 48

typedef struct OverlapVisit {
    OverlapTest *test;
    Vec2 offset;
    bool thorough;
} OverlapVisit;

// Whether a depth is more than any slot could allow.
static bool depth_is_decisive(const ShapePair *shapes, const Piece *difference, Gap gap) {
    double depth = -gap.distance;
    return depth > shapes->tolerance ||
           (depth > shapes->rounding &&
            depth > SLOT_DEPTH_SHARE * piece_width(difference, gap.normal));
}

// How far a touch reaches. Parts that are within the tolerance of each other have a seam.
static double reach_of(const ShapePair *shapes) {
    return shape_pair_is_thin(shapes) ? MAX(shapes->tolerance / 2, shapes->rounding)
                                      : shapes->rounding;
}

static void note(Walk *walk, const PiecePair *pieces) {
    const OverlapVisit *visit = walk->context;
    const ShapePair *shapes = pieces->shapes;
    OverlapTest *test = visit->test;
    Gap gap = piece_gap(&pieces->difference, visit->offset, shapes->rounding);
    if (gap.distance > walk->limit) {
        return;
    }
    test->depth = MAX(test->depth, -gap.distance);
    bool noted;
    if (depth_is_decisive(shapes, &pieces->difference, gap)) {
        Touch blocker = {.shapes = shapes, .a = *pieces->region_a, .b = *pieces->region_b};
        test->blockers.count = 0;
        noted = LIST_ADD_SCRATCH(&test->blockers, shapes->work, blocker) && visit->thorough;
        walk->limit = gap.distance - 2 * shapes->rounding;
        walk->last_step = walk->last_step ? walk->last_step : walk->steps + PATIENCE;
    } else {
        Touch touch = touch_of(pieces, visit->offset, gap, shapes->rounding);
        noted = LIST_ADD_SCRATCH(&test->touches, shapes->work, touch);
    }
    if (!noted) {
        walk_stop(walk);
    }
}

// Whether two touches are the walls of a slot: they face each other, with the shape between them.
static bool is_slot(const Touch *wall, const Touch *other) {
    Vec2 normal = wall->gap.normal;
    double squeeze = -wall->gap.distance - other->gap.distance;
    double across_b = vec_dot(vec_sub(other->span.first, wall->span.first), normal);
    double across_a = across_b + squeeze;
    return vec_dot(normal, other->gap.normal) < SLOT_COSINE &&
           other->gap.distance <= other->shapes->rounding && squeeze <= wall->shapes->tolerance &&
           MIN(fabs(across_a), fabs(across_b)) > squeeze;
}

// The deepest touch that is inside its piece, and no wall of a slot.
static const Touch *deepest_penetration(const Touches *touches, uint64_t *steps, Work *work) {
    const Touch *deepest = NULL;
    for (uint32_t i = 0; i < touches->count; i++) {
        const Touch *touch = &touches->items[i];
        if (touch->gap.distance >= (deepest ? deepest->gap.distance : -touch->shapes->rounding)) {
            continue;
        }
        uint32_t other = 0;
        while (other < touches->count && !is_slot(touch, &touches->items[other])) {
            other++;
        }
        deepest = other == touches->count ? touch : deepest;
        *steps += other;
        if (!work_poll(work, other)) {
            break;
        }
    }
    return deepest;
}

bool overlap_test_is_free(OverlapTest *test, const ShapePair *pairs, uint32_t count, Vec2 offset,
                          bool thorough) {
    Work *work = pairs->work;
    test->blockers.count = test->touches.count = 0;
    test->depth = 0;
    for (uint32_t i = 0; i < count; i++) {
        Walk walk = {note, &(OverlapVisit){test, offset, thorough}, reach_of(&pairs[i]),
                     .is_budgeted = thorough};
        walk_around(&walk, &pairs[i], offset);
        test->steps += walk.steps;
        if (test->blockers.count > 0) {
            return false;
        }
    }
    const Touch *blocker = deepest_penetration(&test->touches, &test->steps, work);
    if (blocker) {
        return !LIST_ADD_SCRATCH(&test->blockers, work, *blocker);
    }
    return !touches_pinch(&test->touches, &test->blockers, work);
}
