#include "query/mover.h"

#include "pair/passage.h"
#include "pair/touch.h"

Mover mover_of(const View *view, const Probe *probe, const Filter *filter, const Move *move,
               Work *work) {
    Mover mover = {
        .solids = selection_of(view, filter, probe),
        .placed = probe->placed,
        .up = vec_unit(move->up),
        .floor_cosine = trig_rotation(move->max_slope > 0 ? MIN(move->max_slope, PI) : PI / 4).x,
        .work = work,
    };
    mover.solids.sensors = mover.solids.one_way = false;
    mover.blockers = mover.solids;
    mover.blockers.one_way = !move->drop_through;
    return mover;
}

Surface mover_surface(const Mover *mover, Vec2 normal) {
    double lean = vec_dot(normal, mover->up);
    if (fabs(lean) <= PARALLEL || fabs(lean) < mover->floor_cosine - PARALLEL) {
        return SURFACE_WALL;
    }
    return lean > 0 ? SURFACE_FLOOR : SURFACE_CEILING;
}

bool mover_travel(Mover *mover, const Selection *bodies, Vec2 delta, Hit *hit) {
    Trace trace = {bodies, mover->placed, delta, .skip_inside = true};
    if (vec_is_zero(delta) || !trace_first(&trace, hit, mover->work)) {
        mover_shift(mover, delta);
        return false;
    }
    mover_shift(mover, vec_scale(delta, hit->fraction));
    if (hit->flat) {
        // A point on a line is on neither side of it, and its next move would pass through.
        double rounding = ROUNDING * box_magnitude(box_of_point(mover_position(mover)));
        double margin = MAX(on_line_margin(bodies->tolerance), rounding);
        mover_shift(mover, vec_scale(hit->normal, 4 * margin));
    }
    return true;
}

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
static Vec2 push_from(const Mover *mover, const Bodies *bodies, double reach) {
    Box box = placed_box(&mover->placed);
    Placed *others = work_take(mover->work, bodies->count, sizeof *others);
    uint32_t count = 0;
    for (uint32_t i = 0; others && i < bodies->count; i++) {
        const Placed *other = &bodies->items[i].placed;
        if (box_distance(box_difference(placed_box(other), box), (Vec2){0, 0}) <=
            reach + mover->solids.tolerance) {
            others[count++] = *other;
        }
    }
    return pair_push_from_all(&mover->placed, others, count, mover->solids.tolerance, mover->work);
}

Vec2 mover_way_out(const Mover *mover) {
    Work *work = mover->work;
    ArenaMark mark = arena_mark(&work->scratch);
    Bodies bodies = {0};
    Vec2 push = {0, 0};
    double reach = 0;
    bool going = selection_near(&mover->solids, &mover->placed, reach, &bodies, work) &&
                 overlaps_any(mover, &bodies);
    // The way out may lead into bodies further off, which must then be counted too.
    while (going) {
        push = push_from(mover, &bodies, reach);
        going = vec_length(push) > reach;
        reach = 2 * vec_length(push);
        going = going && selection_near(&mover->solids, &mover->placed, reach, &bodies, work);
    }
    arena_rewind(&work->scratch, mark);
    return push;
}

// Comes down onto the platform from as far out as the margin allows.
static Vec2 lift_by(const Mover *mover, const Body *platform, double margin) {
    double tolerance = mover->blockers.tolerance;
    Vec2 rise = vec_scale(vec_unit(platform->one_way), margin);
    Placed above = mover->placed;
    above.transform.position = vec_add(above.transform.position, rise);
    Impact impact;
    bool lifts =
        pair_meets(&mover->placed, &platform->placed, WITHIN_OVERLAP, tolerance, mover->work) &&
        pair_cast(&above, vec_negate(rise), &platform->placed, tolerance, &impact, NULL,
                  mover->work) &&
        !impact.inside;
    return vec_scale(rise, lifts ? 1 - impact.fraction : 0);
}

Vec2 mover_lift(const Mover *mover, double margin) {
    Work *work = mover->work;
    ArenaMark mark = arena_mark(&work->scratch);
    Bodies bodies = {0};
    Vec2 longest = {0, 0};
    bool found = margin > 0 && selection_near(&mover->blockers, &mover->placed, 0, &bodies, work);
    for (uint32_t i = 0; found && i < bodies.count && work_poll(work, 10); i++) {
        if (!vec_is_zero(bodies.items[i].one_way)) {
            Vec2 lift = lift_by(mover, &bodies.items[i], margin);
            longest = vec_length(lift) > vec_length(longest) ? lift : longest;
        }
    }
    arena_rewind(&work->scratch, mark);
    return longest;
}

// Whether the shape rests on this touch. One corner that only meets another holds nothing up.
static bool is_floor(const Mover *mover, const Touches *touches, const Touch *touch, Vec2 one_way) {
    bool is_corner = touch_is_corner(touch);
    for (int side = 0; side < 2; side++) {
        Vec2 normal = touch->sides[side];
        bool holds = !is_corner || vec_dot(touch->sides[1 - side], mover->up) > PARALLEL ||
                     (touch->thin && touches->count > 1);
        if (holds && mover_surface(mover, normal) == SURFACE_FLOOR &&
            (vec_is_zero(one_way) || vec_dot(normal, vec_unit(one_way)) > PARALLEL) &&
            (!is_corner || touches_expose(touches, touch, side, mover->work))) {
            return true;
        }
    }
    return false;
}

Footing mover_footing(const Mover *mover) {
    Work *work = mover->work;
    double tolerance = mover->blockers.tolerance;
    ArenaMark mark = arena_mark(&work->scratch);
    Bodies bodies = {0};
    Touches touches = {0};
    Couple *couples = !vec_is_zero(mover->up) &&
                              selection_near(&mover->blockers, &mover->placed, 0, &bodies, work)
                          ? work_take(work, bodies.count, sizeof *couples)
                          : NULL;
    for (uint32_t i = 0; couples && i < bodies.count; i++) {
        const Body *body = &bodies.items[i];
        bool passes = !vec_is_zero(body->one_way) &&
                      pair_meets(&mover->placed, &body->placed, WITHIN_OVERLAP, tolerance, work);
        if (!passes && couple_init(&couples[i], &mover->placed, &body->placed, tolerance, work)) {
            touches_gather(&touches, &couples[i], (Vec2){0, 0}, i);
        }
    }
    Footing footing = {0, -INFINITY};
    for (uint32_t i = 0; i < touches.count; i++) {
        const Touch *touch = &touches.items[i];
        const Body *body = &bodies.items[touch->owner];
        if (is_floor(mover, &touches, touch, body->one_way)) {
            Vec2 point = vec_add(mover_position(mover), span_middle(touch->span));
            footing.body = footing.body != 0 ? footing.body : body->id;
            footing.height = MAX(footing.height, vec_dot(point, mover->up));
        }
    }
    arena_rewind(&work->scratch, mark);
    return footing;
}
