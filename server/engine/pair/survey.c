#include "pair/survey.h"

#include "pair/walk.h"

// Steps spent looking for a deeper culprit. A deep one rules out more offsets.
#define PATIENCE 48

// The walls of a slot face each other: their normals' cosine is below this. A V that is open by
// more than 26 degrees is no slot.
#define FACING (-0.9)

// A large tolerance must not make slots of the gaps among small cells, so a shape may be in a
// wall by no more than this share of the two pieces' width.
#define DEEPEST_SHARE 0.125

typedef struct Surveyor {
    Survey *survey;
    Vec2 offset;
    bool thorough;
} Surveyor;

bool depth_is_decisive(const Couple *couple, const Piece *offsets, Gap gap) {
    double depth = -gap.distance;
    return depth > couple->tolerance ||
           (depth > couple->rounding && depth > DEEPEST_SHARE * piece_width(offsets, gap.normal));
}

// How far a touch reaches. Parts that are within the tolerance of each other have a seam.
static double reach_of(const Couple *couple) {
    return couple_is_thin(couple) ? MAX(couple->tolerance / 2, couple->rounding) : couple->rounding;
}

static void note(Walk *walk, const Meeting *meeting) {
    const Surveyor *surveyor = walk->context;
    const Couple *couple = meeting->couple;
    Survey *survey = surveyor->survey;
    Gap gap = piece_gap(&meeting->offsets, surveyor->offset, couple->rounding);
    if (gap.distance > walk->limit) {
        return;
    }
    survey->depth = MAX(survey->depth, -gap.distance);
    bool noted;
    if (depth_is_decisive(couple, &meeting->offsets, gap)) {
        Touch culprit = {.couple = couple, .a = *meeting->region_a, .b = *meeting->region_b};
        survey->culprits.count = 0;
        noted = LIST_ADD_SCRATCH(&survey->culprits, couple->work, culprit) && surveyor->thorough;
        walk->limit = gap.distance - 2 * couple->rounding;
        walk->last_step = walk->last_step ? walk->last_step : walk->steps + PATIENCE;
    } else {
        Touch touch = touch_of(meeting, surveyor->offset, gap, couple->rounding);
        noted = LIST_ADD_SCRATCH(&survey->touches, couple->work, touch);
    }
    if (!noted) {
        walk_stop(walk);
    }
}

// Whether two touches are the walls of a slot: they face each other, across some of each shape.
static bool is_slot(const Touch *wall, const Touch *other) {
    Vec2 normal = wall->gap.normal;
    double squeeze = -wall->gap.distance - other->gap.distance;
    double across_b = vec_dot(vec_sub(other->span.first, wall->span.first), normal);
    double across_a = across_b + squeeze;
    return vec_dot(normal, other->gap.normal) < FACING &&
           other->gap.distance <= other->couple->rounding && squeeze <= wall->couple->tolerance &&
           MIN(fabs(across_a), fabs(across_b)) > squeeze;
}

// The deepest touch that is inside its piece, and no wall of a slot.
static const Touch *unexcused(const Touches *touches, uint64_t *steps, Work *work) {
    const Touch *deepest = NULL;
    for (uint32_t i = 0; i < touches->count; i++) {
        const Touch *touch = &touches->items[i];
        if (touch->gap.distance >= (deepest ? deepest->gap.distance : -touch->couple->rounding)) {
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

bool survey_is_free(Survey *survey, const Couple *couples, uint32_t count, Vec2 offset,
                    bool thorough) {
    Work *work = couples->work;
    survey->culprits.count = survey->touches.count = 0;
    survey->depth = 0;
    for (uint32_t i = 0; i < count; i++) {
        Walk walk = {note, &(Surveyor){survey, offset, thorough}, reach_of(&couples[i]), 0, 0};
        walk_around(&walk, &couples[i], offset);
        survey->steps += walk.steps;
        if (survey->culprits.count > 0) {
            return false;
        }
    }
    const Touch *culprit = unexcused(&survey->touches, &survey->steps, work);
    if (culprit) {
        return !LIST_ADD_SCRATCH(&survey->culprits, work, *culprit);
    }
    return !touches_pinch(&survey->touches, &survey->culprits, work);
}
