// Two placed shapes, in coordinates whose origin is a's position, so that answers far from the
// world's origin are as good as near it. An *offset* is a move of `a` from there.
#pragma once

#include "pair/pair.h"

typedef struct ShapePair {
    Placed a;
    Placed b;
    Vec2 origin;
    double rounding;  // lengths below this are noise
    double tolerance; // the world's, and at least the rounding
    Vec2 *room;       // for one PiecePair at a time
    Work *work;
} ShapePair;

// Takes scratch memory. False if that fails, or if either shape is empty.
MUST_USE bool shape_pair_init(ShapePair *shapes, const Placed *a, const Placed *b, double tolerance,
                              Work *work);

// How much rounding there may be in lengths between two shapes.
static inline double rounding_between(const Placed *a, const Placed *b) {
    Vec2 apart = vec_sub(b->transform.position, a->transform.position);
    return ROUNDING *
           (fabs(apart.x) + fabs(apart.y) + a->shape->reach * transform_scale(&a->transform) +
            b->shape->reach * transform_scale(&b->transform));
}

// A point or a segment can lie in a seam of the other shape; anything with an inside is too wide.
static inline bool shape_pair_is_thin(const ShapePair *shapes) {
    return shapes->a.shape->is_thin || shapes->b.shape->is_thin;
}

// Holds every offset at which the shapes meet.
Box shape_pair_box(const ShapePair *shapes);

// A piece of each shape.
typedef struct PiecePair {
    const ShapePair *shapes;
    const Region *region_a;
    const Region *region_b;
    Piece a;
    Piece b;
    Piece difference; // Minkowski's, b - a: the offsets at which they meet
} PiecePair;

// Its pieces last until the next call for these shapes.
PiecePair piece_pair_of(const ShapePair *shapes, const Region *a, const Region *b);

static inline bool piece_pair_is_thin(const PiecePair *pieces) {
    return piece_is_thin(&pieces->a) || piece_is_thin(&pieces->b);
}

// A contact manifold on b's surface, from right to left as the normal points. Often one point.
typedef struct Span {
    Vec2 first;
    Vec2 last;
} Span;

// Where b faces a, when a is at `offset` and `normal` leads from b to it.
Span piece_pair_span(const PiecePair *pieces, Vec2 offset, Vec2 normal);

// For a point of that span.
Site piece_pair_site(const PiecePair *pieces, Vec2 offset, Vec2 normal, Vec2 point);

static inline Vec2 span_middle(Span span) {
    return vec_scale(vec_add(span.first, span.last), 0.5);
}
