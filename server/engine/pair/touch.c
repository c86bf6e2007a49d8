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
    if (piece->radius > 0 || touch.flat) {
        return touch;
    }
    Vec2 along = vec_left(piece->normals[gap.edge]);
    uint32_t next = piece_next(piece, gap.edge);
    double from_start = vec_dot(vec_sub(offset, piece->points[gap.edge]), along);
    double from_end = vec_dot(vec_sub(piece->points[next], offset), along);
    if (MIN(from_start, from_end) <= slack) {
        uint32_t corner = from_start < from_end ? gap.edge : next;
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

void touches_gather(Touches *touches, const ShapePair *shapes, Vec2 offset, uint32_t owner) {
    TouchSearch search = {touches, offset, owner};
    walk_around(&(Walk){gather, &search, shapes->tolerance, 0, 0}, shapes, offset);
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
        // An arc bends away behind a straight side that faces the way it does.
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

// On each hand, the first real surface that is met by turning away from the motion is the one in
// its way. One beyond that belongs to something else, which it only passes.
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
