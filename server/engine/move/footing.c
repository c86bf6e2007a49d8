#include "move/footing.h"

#include "pair/touch.h"

// Leaves out the touches from `first` on that would not stop a fall onto their one-way body.
static void keep_landings(const Mover *mover, const Body *platform, Touches *touches,
                          uint32_t first) {
    Landing landing = mover_landing(mover, vec_negate(mover->up));
    uint32_t kept = first;
    for (uint32_t i = first; i < touches->count; i++) {
        const Touch *touch = &touches->items[i];
        if (landing_stops(landing, platform, touch->sides[0], touch->curved) ||
            landing_stops(landing, platform, touch->sides[1], touch->curved)) {
            touches->items[kept++] = *touch;
        }
    }
    touches->count = kept;
}

// In scratch memory, by body. A touch's owner is an index into `bodies`.
static Touches touches_around(const Mover *mover, Bodies *bodies) {
    Work *work = mover->work;
    double tolerance = mover->blockers.tolerance;
    Touches touches = {0};
    bool found = selection_near(&mover->blockers, &mover->placed, 0, bodies, work);
    for (uint32_t i = 0; found && i < bodies->count; i++) {
        const Body *body = &bodies->items[i];
        bool is_one_way = !vec_is_zero(body->one_way);
        uint32_t first = touches.count;
        if (!is_one_way ||
            !pair_meets(&mover->placed, &body->placed, WITHIN_OVERLAP, tolerance, work)) {
            touches_between(&touches, &mover->placed, &body->placed, tolerance, VEC_ZERO, i, work);
        }
        if (is_one_way) {
            keep_landings(mover, body, &touches, first);
        }
    }
    return touches;
}

// Whether this side is a real surface that the shape could rest on. One corner that only meets
// another holds nothing up, unless it is a point on a seam.
static bool bears(const Mover *mover, const Touches *touches, const Touch *touch, int side) {
    return touches_expose(touches, touch, side, mover->work) &&
           (!touch_is_corner(touch) || vec_dot(touch->sides[1 - side], mover->up) > PARALLEL ||
            (touch->thin && touches->count > 1));
}

Footing footing_of(const Mover *mover) {
    Work *work = mover->work;
    ArenaMark mark = arena_mark(&work->scratch);
    Bodies bodies = {0};
    Touches touches = vec_is_zero(mover->up) ? (Touches){0} : touches_around(mover, &bodies);
    Footing footing = {0};
    for (uint32_t i = 0; i < 2 * touches.count && footing.floor.body == 0; i++) {
        const Touch *touch = &touches.items[i / 2];
        const Body *body = &bodies.items[touch->owner];
        int side = (int)(i % 2);
        Hit hit = {
            .body = body->id,
            .point = vec_add(mover_position(mover), span_middle(touch->span)),
            .normal = touch->sides[side],
        };
        if (vec_dot(hit.normal, mover->up) <= PARALLEL ||
            (!vec_is_zero(body->one_way) &&
             !landing_stops((Landing){0}, body, hit.normal, false))) {
            continue;
        }
        footing.leans_on = footing.leans_on != 0 ? footing.leans_on : body->id;
        // The middle of a floor is one even if walls close it off at both ends.
        bool is_floor = mover_classify(mover, hit.normal) == SURFACE_FLOOR;
        Hit *found = is_floor ? &footing.floor : &footing.slope;
        if (found->body == 0 &&
            ((is_floor && !touch_is_corner(touch)) || bears(mover, &touches, touch, side))) {
            *found = hit;
        }
    }
    arena_rewind(&work->scratch, mark);
    return footing;
}

Ascent footing_ascent(const Mover *mover, Vec2 normal, Vec2 flattest, double most_run) {
    ArenaMark mark = arena_mark(&mover->work->scratch);
    Bodies bodies = {0};
    Touches touches = touches_around(mover, &bodies);
    Ascent longest = {0};
    for (uint32_t i = 0; i < touches.count && work_poll(mover->work, 20); i++) {
        const Touch *touch = &touches.items[i];
        if (MAX(vec_dot(touch->sides[0], normal), vec_dot(touch->sides[1], normal)) >
            1 - PARALLEL) {
            PiecePair pieces = piece_pair_of(touch->shapes, &touch->a, &touch->b);
            Ascent ascent = ascent_of(&pieces.difference, normal, mover->up, flattest, most_run,
                                      mover_slack(mover));
            longest = ascent.length > longest.length ? ascent : longest;
        }
    }
    arena_rewind(&mover->work->scratch, mark);
    return longest;
}
