#include "query/mover.h"

#include "pair/touch.h"

// The heights within the margin at which a way out of a platform is looked for.
#define LIFT_STEPS 16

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

static bool is_on_a_line(const Mover *mover, const Bodies *bodies, Vec2 offset, double margin) {
    Placed there = mover->placed;
    there.transform.position = vec_add(there.transform.position, offset);
    for (uint32_t i = 0; i < bodies->count && work_poll(mover->work, 1); i++) {
        const Placed *other = &bodies->items[i].placed;
        if (other->shape->is_thin && pair_meets(&there, other, 0, margin, mover->work)) {
            return true;
        }
    }
    return false;
}

// A point on a line is on neither side of it, and its next move would pass through. So it backs
// off along the `way` that it came: further after a hit, so that it can then slide along the line.
// Gives the share of the way that it keeps.
static double stay_off_lines(const Mover *mover, const Selection *selection, Vec2 way, bool hit) {
    Work *work = mover->work;
    ArenaMark mark = arena_mark(&work->scratch);
    double rounding = ROUNDING * box_magnitude(box_of_point(mover_position(mover)));
    double least = MAX(on_line_margin(selection->tolerance), rounding) * LINE_CLEARANCE;
    double margin = hit ? LINE_BACKOFF * least : least;
    Path back = path_along((Vec2){0, 0}, vec_negate(way));
    Bodies bodies = {0};
    double share = 1;
    if (selection_near(selection, &mover->placed, 0, &bodies, work) &&
        is_on_a_line(mover, &bodies, back.start, margin) &&
        !is_on_a_line(mover, &bodies, vec_negate(way), least / 2)) {
        double distance = margin;
        while (distance < back.length &&
               is_on_a_line(mover, &bodies, path_point(&back, distance), margin)) {
            distance *= LINE_BACKOFF;
        }
        share = distance < back.length ? 1 - distance / back.length : 0;
    }
    arena_rewind(&work->scratch, mark);
    return share;
}

bool mover_travel(Mover *mover, const Selection *bodies, Vec2 delta, Hit *hit) {
    if (vec_is_zero(delta)) {
        return false;
    }
    // A corner counts as a floor, or as the side that opposes least, so a ramp's tip is no wall.
    Vec2 lean = vec_is_zero(mover->up) ? vec_unit(delta) : mover->up;
    Trace trace = {bodies, mover->placed, delta, .skip_inside = true, .lean = lean};
    bool met = trace_first(&trace, hit, mover->work);
    Vec2 way = vec_scale(delta, met ? hit->fraction : 1);
    Mover arrived = *mover;
    mover_shift(&arrived, way);
    double share = mover->placed.shape->is_thin ? stay_off_lines(&arrived, bodies, way, met) : 1;
    mover_shift(mover, vec_scale(way, share));
    if (met) {
        hit->fraction *= share;
    }
    return met;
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
    Placed *others = scratch_alloc(mover->work, bodies->count, sizeof *others);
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

Vec2 mover_depenetrate(const Mover *mover) {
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
        reach = PUSH_REACH_GROWTH * vec_length(push);
        going = going && selection_near(&mover->solids, &mover->placed, reach, &bodies, work);
    }
    arena_rewind(&work->scratch, mark);
    return push;
}

// Comes down onto the platform from just outside it. From further out it might land on another
// shelf of the same body.
static Vec2 lift_by(const Mover *mover, const Body *platform, double margin) {
    const Placed *shelves = &platform->placed;
    double tolerance = mover->blockers.tolerance;
    if (!pair_meets(&mover->placed, shelves, WITHIN_OVERLAP, tolerance, mover->work)) {
        return (Vec2){0, 0};
    }
    for (int step = 1; step <= LIFT_STEPS; step++) {
        Vec2 rise = vec_scale(vec_unit(platform->one_way), margin * step / LIFT_STEPS);
        Placed above = mover->placed;
        above.transform.position = vec_add(above.transform.position, rise);
        Impact impact;
        if (pair_cast(&above, vec_negate(rise), shelves, tolerance, &impact, NULL, mover->work) &&
            !impact.inside && (impact.fraction > 0 || step == LIFT_STEPS)) {
            return vec_scale(rise, 1 - impact.fraction);
        }
    }
    return (Vec2){0, 0};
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

// What it touches, in scratch memory. A touch's owner is an index into `bodies`.
static Touches touches_around(const Mover *mover, Bodies *bodies) {
    Work *work = mover->work;
    double tolerance = mover->blockers.tolerance;
    Touches touches = {0};
    bool found = selection_near(&mover->blockers, &mover->placed, 0, bodies, work);
    for (uint32_t i = 0; found && i < bodies->count; i++) {
        const Body *body = &bodies->items[i];
        bool passes = !vec_is_zero(body->one_way) &&
                      pair_meets(&mover->placed, &body->placed, WITHIN_OVERLAP, tolerance, work);
        if (!passes) {
            touches_between(&touches, &mover->placed, &body->placed, tolerance, VEC_ZERO, i, work);
        }
    }
    return touches;
}

Footing mover_footing(const Mover *mover) {
    ArenaMark mark = arena_mark(&mover->work->scratch);
    Bodies bodies = {0};
    Touches touches = vec_is_zero(mover->up) ? (Touches){0} : touches_around(mover, &bodies);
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
    arena_rewind(&mover->work->scratch, mark);
    return footing;
}

double mover_crest(const Mover *mover, Vec2 slope) {
    ArenaMark mark = arena_mark(&mover->work->scratch);
    Bodies bodies = {0};
    Touches touches = touches_around(mover, &bodies);
    double crest = 0;
    for (uint32_t i = 0; i < touches.count && work_poll(mover->work, 20); i++) {
        const Touch *touch = &touches.items[i];
        if (MAX(vec_dot(touch->sides[0], slope), vec_dot(touch->sides[1], slope)) > 1 - PARALLEL) {
            PiecePair pieces = piece_pair_of(touch->shapes, &touch->a, &touch->b);
            double top = piece_extent(&pieces.difference, mover->up).high;
            crest = MAX(crest, top);
        }
    }
    arena_rewind(&mover->work->scratch, mark);
    return crest;
}
