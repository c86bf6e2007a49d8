#include "pair/touch.h"

#include "pair/walk.h"

Touch touch_of(const PiecePair *pieces, Vec2 offset, Gap gap, double slack) {
    const Piece *piece = &pieces->difference;
    Touch touch = {
        .shapes = pieces->shapes,
        .a = *pieces->region_a,
        .b = *pieces->region_b,
        .gap = gap,
        .sides = {gap.normal, gap.normal},
        .span = piece_pair_span(pieces, offset, gap.normal),
        .thin = piece_pair_is_thin(pieces),
        .flat = piece_is_thin(piece),
        .curved = piece->radius > 0 && gap.at_vertex,
    };
    uint32_t corner;
    if (piece->radius == 0 && !touch.flat &&
        piece_overshoot(piece, gap.edge, offset, &corner) >= -slack) {
        touch.sides[0] = piece->normals[piece_previous(piece, corner)];
        touch.sides[1] = piece->normals[corner];
    }
    return touch;
}

typedef struct TouchSearch {
    Touches *touches;
    Vec2 offset;
    uint32_t owner;
} TouchSearch;

static void gather(Walk *walk, const PiecePair *pieces) {
    const TouchSearch *search = walk->context;
    const ShapePair *shapes = pieces->shapes;
    Gap gap = piece_gap(&pieces->difference, search->offset, shapes->rounding);
    if (fabs(gap.distance) <= shapes->tolerance) {
        Touch touch = touch_of(pieces, search->offset, gap, shapes->tolerance);
        touch.owner = search->owner;
        if (!LIST_ADD_SCRATCH(search->touches, shapes->work, touch)) {
            walk_stop(walk);
        }
    }
}

static void touches_gather(Touches *touches, const ShapePair *shapes, Vec2 offset, uint32_t owner) {
    TouchSearch search = {touches, offset, owner};
    walk_around(&(Walk){gather, &search, .limit = shapes->tolerance}, shapes, offset);
}

void touches_between(Touches *touches, const Placed *a, const Placed *b, double tolerance,
                     Vec2 offset, uint32_t owner, Work *work) {
    ShapePair *shapes = scratch_alloc(work, 1, sizeof *shapes); // the touches point to it
    if (shapes && shape_pair_init(shapes, a, b, tolerance, work)) {
        touches_gather(touches, shapes, offset, owner);
    }
}

// Two sides that lie back to back are a seam to something thin, but the walls of a slot to anything
// else. An arc leaves a sliver of room beside whatever it is tangent to.
static bool can_seal(const Touch *touch) {
    return touch->thin && !touch->curved;
}

// Whether a cone holds the directions just outside a side, which runs `along` and faces `outward`.
static bool covers(const Touch *cone, const Touch *touch, Vec2 along, Vec2 outward) {
    for (int i = 0; i < 2; i++) {
        double lean = vec_dot(along, cone->sides[i]);
        // Where the two sides are parallel, this one is hidden if they lie back to back, or if it
        // is an arc that curves down into the cone, as a ball does that is sunk flush in a floor.
        bool hidden = vec_dot(outward, cone->sides[i]) < 0 ? can_seal(touch) : touch->curved;
        if (lean > PARALLEL || (lean >= -PARALLEL && !(hidden && can_seal(cone)))) {
            return false;
        }
    }
    return !cone->flat;
}

// The direction in which a side leaves the place of its touch.
static Vec2 side_direction(const Touch *touch, int side) {
    return side == 0 ? vec_right(touch->sides[0]) : vec_left(touch->sides[1]);
}

bool touches_expose(const Touches *touches, const Touch *touch, int side, Work *work) {
    Vec2 along = side_direction(touch, side);
    for (uint32_t i = 0; i < touches->count; i++) {
        if (!work_poll(work, 1) || covers(&touches->items[i], touch, along, touch->sides[side])) {
            return false;
        }
    }
    return true;
}

static bool faces(Vec2 outward, Vec2 motion) {
    return vec_is_zero(motion) || vec_dot(outward, motion) <= -PARALLEL;
}

// Turning left from the motion, and turning right, the first exposed side is the one that blocks
// it. A side beyond that belongs to something else, which the motion only passes.
static bool choose_side(const Touches *touches, uint32_t owner, Vec2 motion, Vec2 wanted,
                        Vec2 *normal, Work *work) {
    double nearest[2] = {-INFINITY, -INFINITY};
    for (uint32_t i = 0; i < 2 * touches->count; i++) {
        const Touch *touch = &touches->items[i / 2];
        int side = (int)(i % 2);
        double cosine = vec_dot(side_direction(touch, side), motion);
        if (faces(touch->sides[side], motion) && cosine > nearest[side] &&
            touches_expose(touches, touch, side, work)) {
            nearest[side] = cosine;
        }
    }
    double best = -INFINITY;
    for (uint32_t i = 0; i < 2 * touches->count; i++) {
        const Touch *touch = &touches->items[i / 2];
        int side = (int)(i % 2);
        Vec2 outward = touch->sides[side];
        if (!faces(outward, motion) ||
            vec_dot(side_direction(touch, side), motion) < nearest[side] - PARALLEL) {
            continue;
        }
        // Cosines differ by at most 2, so the owner's sides all rank above the others'.
        double rank = vec_dot(outward, wanted) + (touch->owner == owner ? 4 : 0);
        bool wins_tie = outward.y != normal->y ? outward.y < normal->y : outward.x < normal->x;
        if ((rank > best || (rank == best && wins_tie)) &&
            touches_expose(touches, touch, side, work)) {
            best = rank;
            *normal = outward;
        }
    }
    return best > -INFINITY;
}

void touches_choose_normal(Touches *touches, uint32_t owner, Vec2 motion, Vec2 wanted, Vec2 *normal,
                           Work *work) {
    if (choose_side(touches, owner, motion, wanted, normal, work)) {
        return;
    }
    // At the end of a slot, its walls hide every side that faces the motion.
    uint32_t kept = 0;
    for (uint32_t i = 0; i < touches->count; i++) {
        const Touch *touch = &touches->items[i];
        if (faces(touch->sides[0], motion) && faces(touch->sides[1], motion)) {
            touches->items[kept++] = *touch;
        }
    }
    touches->count = kept;
    choose_side(touches, owner, motion, wanted, normal, work);
}

Vec2 touch_surface_normal(const ShapePair *shapes, Vec2 offset, Vec2 motion, Vec2 wanted) {
    Touches touches = {0};
    touches_gather(&touches, shapes, offset, 0);
    touches_choose_normal(&touches, 0, motion, wanted, &wanted, shapes->work);
    return wanted;
}

static double distance_to(Span span, Vec2 point) {
    return vec_length(vec_sub(point, vec_nearest_between(span.first, span.last, point)));
}

static bool spans_meet(Span a, Span b, double tolerance) {
    return distance_to(a, b.first) <= tolerance || distance_to(a, b.last) <= tolerance ||
           distance_to(b, a.first) <= tolerance;
}

static bool is_closed_at(const Touches *touches, Span place, Touches *there, Work *work) {
    there->count = 0;
    for (uint32_t i = 0; i < touches->count && work_poll(work, 2); i++) {
        const Touch *touch = &touches->items[i];
        if (touch->thin && !touch->flat &&
            spans_meet(place, touch->span, touch->shapes->tolerance) &&
            !LIST_ADD_SCRATCH(there, work, *touch)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < 2 * there->count; i++) {
        if (touches_expose(there, &there->items[i / 2], (int)(i % 2), work)) {
            return false;
        }
    }
    return there->count > 0;
}

bool touches_pinch(const Touches *touches, Touches *blockers, Work *work) {
    for (uint32_t i = 0; i < touches->count && touches->count > 1 && work_ok(work); i++) {
        const Touch *touch = &touches->items[i];
        Span span = touch->span;
        // Two lines that lie along each other are one place from end to end: a polyline that
        // comes from one side and leaves by the other has crossed.
        bool closed =
            touch->flat
                ? is_closed_at(touches, span, blockers, work)
                : touch->thin &&
                      (is_closed_at(touches, (Span){span.first, span.first}, blockers, work) ||
                       is_closed_at(touches, (Span){span.last, span.last}, blockers, work));
        if (closed) {
            return true;
        }
    }
    blockers->count = 0;
    return false;
}
