// Two placed shapes, in coordinates whose origin is a's position, so that answers far from the
// world's origin are as good as near it. An *offset* is a move of `a` from there.
#pragma once

#include "pair/pair.h"

typedef struct Couple {
    Placed a;
    Placed b;
    Vec2 origin;
    double rounding;  // lengths below this are noise
    double tolerance; // the world's, and at least the rounding
    Vec2 *room;       // for one Meeting at a time
    Work *work;
} Couple;

// Takes scratch memory. False if that fails, or if either shape is empty.
MUST_USE bool couple_init(Couple *couple, const Placed *a, const Placed *b, double tolerance,
                          Work *work);

// How much rounding there may be in lengths between two shapes.
static inline double rounding_between(const Placed *a, const Placed *b) {
    Vec2 apart = vec_sub(b->transform.position, a->transform.position);
    return ROUNDING *
           (fabs(apart.x) + fabs(apart.y) + a->shape->reach * transform_scale(&a->transform) +
            b->shape->reach * transform_scale(&b->transform));
}

// Points and segments do not close the other shape's seams, as anything with an inside does.
static inline bool couple_is_thin(const Couple *couple) {
    return couple->a.shape->is_thin || couple->b.shape->is_thin;
}

// Holds every offset at which the shapes meet.
Box couple_box(const Couple *couple);

// A piece of each shape.
typedef struct Meeting {
    const Couple *couple;
    const Region *region_a;
    const Region *region_b;
    Piece a;
    Piece b;
    Piece offsets; // at which they meet
} Meeting;

// Its pieces last until the couple's next meeting.
Meeting couple_meet(const Couple *couple, const Region *a, const Region *b);

static inline bool meeting_is_thin(const Meeting *meeting) {
    return piece_is_thin(&meeting->a) || piece_is_thin(&meeting->b);
}

// A stretch of b's surface, from its right end to its left as the normal points. Often one point.
typedef struct Span {
    Vec2 first;
    Vec2 last;
} Span;

// Where b faces a, when a is at `offset` and `normal` leads from b to it.
Span meeting_span(const Meeting *meeting, Vec2 offset, Vec2 normal);

// For a point of that span.
Site meeting_site(const Meeting *meeting, Vec2 offset, Vec2 normal, Vec2 point);

static inline Vec2 span_middle(Span span) {
    return vec_scale(vec_add(span.first, span.last), 0.5);
}
