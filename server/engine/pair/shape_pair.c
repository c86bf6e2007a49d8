#include "pair/shape_pair.h"

bool shape_pair_init(ShapePair *shapes, const Placed *a, const Placed *b, double tolerance,
                     Work *work) {
    if (box_is_empty(a->shape->box) || box_is_empty(b->shape->box)) {
        return false;
    }
    double rounding = rounding_between(a, b);
    size_t points = (size_t)a->shape->largest_piece + b->shape->largest_piece;
    *shapes = (ShapePair){
        .a = *a,
        .b = *b,
        .origin = a->transform.position,
        .rounding = rounding,
        .tolerance = MAX(tolerance, rounding),
        .room = scratch_alloc(work, 4 * points, sizeof(Vec2)),
        .work = work,
    };
    shapes->a.transform.position = (Vec2){0, 0};
    shapes->b.transform.position = vec_sub(b->transform.position, a->transform.position);
    return shapes->room != NULL;
}

Box shape_pair_box(const ShapePair *shapes) {
    return box_difference(transform_box(&shapes->b.transform, shapes->b.shape->box),
                          transform_box(&shapes->a.transform, shapes->a.shape->box));
}

PiecePair piece_pair_of(const ShapePair *shapes, const Region *a, const Region *b) {
    PiecePair pieces = {.shapes = shapes, .region_a = a, .region_b = b};
    PieceRoom made;
    Vec2 *room = shapes->room;
    Piece local = region_piece(a, &made);
    pieces.a = piece_place(&local, &shapes->a.transform, room);
    room += 2 * (size_t)local.count;
    local = region_piece(b, &made);
    pieces.b = piece_place(&local, &shapes->b.transform, room);
    room += 2 * (size_t)local.count;
    pieces.difference = minkowski_difference(&pieces.b, &pieces.a, room);
    return pieces;
}

// The support edge, or vertex, along `outward`, without the radius and in order along `tangent`.
static Span outermost(const Piece *piece, Vec2 outward, Vec2 tangent, double rounding) {
    double top = piece_extent(piece, outward).high - piece->radius;
    Span span = {piece->points[0], piece->points[0]};
    Range extent = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < piece->count; i++) {
        Vec2 point = piece->points[i];
        if (vec_dot(point, outward) < top - rounding) {
            continue;
        }
        double along = vec_dot(point, tangent);
        span.first = along < extent.low ? point : span.first;
        span.last = along > extent.high ? point : span.last;
        extent = (Range){MIN(along, extent.low), MAX(along, extent.high)};
    }
    return span;
}

// The point of a span that is level with `point` along the tangent, or else its nearer end.
static Vec2 level_with(Span span, Vec2 point, Vec2 tangent) {
    double past_first = vec_dot(vec_sub(point, span.first), tangent);
    if (past_first <= 0) {
        return span.first;
    }
    bool past_last = vec_dot(vec_sub(point, span.last), tangent) >= 0;
    return past_last ? span.last : vec_advance(span.first, tangent, past_first);
}

Span piece_pair_span(const PiecePair *pieces, Vec2 offset, Vec2 normal) {
    Vec2 tangent = vec_left(normal);
    double rounding = pieces->shapes->rounding;
    Span on_b = outermost(&pieces->b, normal, tangent, rounding);
    Span on_a = outermost(&pieces->a, vec_negate(normal), tangent, rounding);
    Vec2 first = level_with(on_b, vec_add(on_a.first, offset), tangent);
    Vec2 last = level_with(on_b, vec_add(on_a.last, offset), tangent);
    return (Span){vec_advance(first, normal, pieces->b.radius),
                  vec_advance(last, normal, pieces->b.radius)};
}

static Feature feature_at(const Placed *placed, const Region *region, Vec2 point, Vec2 outward) {
    const Transform *transform = &placed->transform;
    Vec2 direction = vec_scale(outward, transform_scale(transform));
    return region_feature(placed->shape, region, transform_local_point(transform, point),
                          transform_local_offset(transform, direction));
}

Site piece_pair_site(const PiecePair *pieces, Vec2 offset, Vec2 normal, Vec2 point) {
    const ShapePair *shapes = pieces->shapes;
    Vec2 on_a = vec_sub(point, offset);
    on_a = vec_advance(on_a, normal, piece_extent(&pieces->a, normal).low - vec_dot(on_a, normal));
    return (Site){
        .point = vec_add(shapes->origin, point),
        .feature_a = feature_at(&shapes->a, pieces->region_a, on_a, vec_negate(normal)),
        .feature_b = feature_at(&shapes->b, pieces->region_b, point, normal),
    };
}
