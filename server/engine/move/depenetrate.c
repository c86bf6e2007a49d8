#include "move/depenetrate.h"

// The heights within the margin at which a way out of a platform is looked for.
#define LIFT_STEPS 16

static bool overlaps_any(const Mover *mover, const Bodies *bodies) {
    for (uint32_t i = 0; i < bodies->count && work_poll(mover->work, 10); i++) {
        if (pair_meets(&mover->placed, &bodies->items[i].placed, WITHIN_OVERLAP,
                       mover->solids.tolerance, mover->work)) {
            return true;
        }
    }
    return false;
}

// Leaves out bodies whose own boxes are further off: the index's loose ones must not count.
static Depenetration push_from(const Mover *mover, const Bodies *bodies, double reach) {
    Box box = placed_box(&mover->placed);
    Placed *others = scratch_alloc(mover->work, bodies->count, sizeof *others);
    uint32_t count = 0;
    for (uint32_t i = 0; others && i < bodies->count; i++) {
        const Placed *other = &bodies->items[i].placed;
        if (box_distance(box_difference(placed_box(other), box), VEC_ZERO) <=
            reach + mover->solids.tolerance) {
            others[count++] = *other;
        }
    }
    return pair_push_from_all(&mover->placed, others, count, mover->solids.tolerance, mover->work);
}

Depenetration depenetrate_solids(const Mover *mover) {
    Work *work = mover->work;
    ArenaMark mark = arena_mark(&work->scratch);
    Bodies bodies = {0};
    Depenetration out = {0};
    double reach = 0;
    bool going = selection_near(&mover->solids, &mover->placed, reach, &bodies, work) &&
                 overlaps_any(mover, &bodies);
    // The way out may lead into bodies further off, which must then be counted too.
    while (going) {
        out = push_from(mover, &bodies, reach);
        going = vec_length(out.push) > reach;
        reach = PUSH_REACH_GROWTH * vec_length(out.push);
        going = going && selection_near(&mover->solids, &mover->placed, reach, &bodies, work);
    }
    arena_rewind(&work->scratch, mark);
    return out;
}

// It comes down onto the body from just outside it. From further out it might land on another
// shelf of the same body.
Vec2 depenetrate_along(const Mover *mover, const Placed *body, Vec2 most) {
    double tolerance = mover->blockers.tolerance;
    if (!pair_meets(&mover->placed, body, WITHIN_OVERLAP, tolerance, mover->work)) {
        return VEC_ZERO;
    }
    for (int step = 1; step <= LIFT_STEPS; step++) {
        Vec2 rise = vec_scale(most, (double)step / LIFT_STEPS);
        Placed above = mover->placed;
        above.transform.position = vec_add(above.transform.position, rise);
        Impact impact;
        if (pair_cast(&above, vec_negate(rise), body, tolerance, &impact, NULL, mover->work) &&
            !impact.inside && (impact.fraction > 0 || step == LIFT_STEPS)) {
            return vec_scale(rise, 1 - impact.fraction);
        }
    }
    return VEC_ZERO;
}

Vec2 depenetrate_platforms(const Mover *mover, double margin) {
    Work *work = mover->work;
    ArenaMark mark = arena_mark(&work->scratch);
    Bodies bodies = {0};
    Vec2 longest = {0, 0};
    bool found = margin > 0 && selection_near(&mover->blockers, &mover->placed, 0, &bodies, work);
    for (uint32_t i = 0; found && i < bodies.count && work_poll(work, 10); i++) {
        const Body *body = &bodies.items[i];
        if (!vec_is_zero(body->one_way)) {
            Vec2 lift =
                depenetrate_along(mover, &body->placed, vec_scale(vec_unit(body->one_way), margin));
            longest = vec_length(lift) > vec_length(longest) ? lift : longest;
        }
    }
    arena_rewind(&work->scratch, mark);
    return longest;
}
