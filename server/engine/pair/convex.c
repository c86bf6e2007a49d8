#include "pair/convex.h"

#include "pair/sat.h"
#include "pair/shape_pair.h"

// SAT costs the product of the point counts, and a Minkowski difference only their sum.
#define MOST_POINTS 12

// From b's position to the centre of circle a.
static inline Vec2 centre_from(const Placed *a, const Placed *b) {
    Vec2 apart = vec_sub(a->transform.position, b->transform.position);
    return vec_add(apart, transform_offset(&a->transform, a->shape->convex.points[0]));
}

static inline double radius_of(const Placed *placed) {
    return placed->shape->convex.radius * transform_scale(&placed->transform);
}

static Gap circle_to_circle(const Placed *a, const Placed *b) {
    Vec2 centre = transform_offset(&b->transform, b->shape->convex.points[0]);
    Path away = path_along(centre, vec_sub(centre_from(a, b), centre));
    return (Gap){.distance = away.length - (radius_of(a) + radius_of(b)), .normal = away.direction};
}

// Brings the centre to the piece, which is cheaper than placing the piece.
static Gap circle_to_piece(const Placed *a, const Placed *b) {
    double scale = transform_scale(&b->transform);
    Vec2 centre = transform_local_offset(&b->transform, centre_from(a, b));
    double rounding = ROUNDING * (fabs(centre.x) + fabs(centre.y) + b->shape->reach);
    Gap gap = piece_gap(&b->shape->convex, centre, rounding);
    gap.distance = gap.distance * scale - radius_of(a);
    gap.normal = transform_direction(&b->transform, gap.normal);
    return gap;
}

static inline bool is_upright_box(const Placed *placed) {
    Vec2 rotation = placed->transform.rotation;
    return placed->shape->is_box && (rotation.y == 0 || rotation.x == 0);
}

static inline Box turned_box(const Placed *placed) {
    Box box = placed->shape->box;
    return box_union(box_of_point(transform_offset(&placed->transform, box.min)),
                     box_of_point(transform_offset(&placed->transform, box.max)));
}

static Gap box_to_box(const Placed *a, const Placed *b) {
    Vec2 apart = vec_sub(b->transform.position, a->transform.position);
    Box difference = box_difference(box_move(turned_box(b), apart), turned_box(a));
    Vec2 gaps = {MAX(difference.min.x, -difference.max.x),
                 MAX(difference.min.y, -difference.max.y)};
    Vec2 signs = {difference.min.x > -difference.max.x ? -1 : 1,
                  difference.min.y > -difference.max.y ? -1 : 1};
    if (gaps.x > 0 && gaps.y > 0) {
        Path away = path_along(apart, (Vec2){gaps.x * signs.x, gaps.y * signs.y});
        return (Gap){.distance = away.length, .normal = away.direction};
    }
    return gaps.x > gaps.y ? (Gap){.distance = gaps.x, .normal = {signs.x, 0}}
                           : (Gap){.distance = gaps.y, .normal = {0, signs.y}};
}

static inline Gap reversed(Gap gap) {
    gap.normal = vec_negate(gap.normal);
    return gap;
}

// SAT gives a depth exactly, but only a lower bound on a distance.
static bool polygon_to_polygon(const Placed *a, const Placed *b, double limit, Gap *gap,
                               const Work *work) {
    *gap = sat_max_separation(a, b, limit, work);
    if (gap->distance <= limit) {
        Gap other = sat_max_separation(b, a, limit, work);
        *gap = other.distance > gap->distance ? reversed(other) : *gap;
    }
    return gap->distance > limit || gap->distance < -rounding_between(a, b);
}

static inline bool is_small_polygon(const Piece *piece) {
    return piece->count >= 3 && piece->count <= MOST_POINTS;
}

bool convex_gap(const Placed *a, const Placed *b, double limit, Gap *gap, const Work *work) {
    const Piece *piece_a = &a->shape->convex;
    const Piece *piece_b = &b->shape->convex;
    if (piece_a->count - 1 >= MOST_POINTS || piece_b->count - 1 >= MOST_POINTS ||
        !transform_is_invertible(&a->transform) || !transform_is_invertible(&b->transform)) {
        return false;
    }
    if (piece_a->count == 1) {
        *gap = piece_b->count == 1 ? circle_to_circle(a, b) : circle_to_piece(a, b);
        return true;
    }
    if (piece_b->count == 1) {
        *gap = reversed(circle_to_piece(b, a));
        return true;
    }
    if (is_upright_box(a) && is_upright_box(b)) {
        *gap = box_to_box(a, b);
        return true;
    }
    return is_small_polygon(piece_a) && is_small_polygon(piece_b) &&
           polygon_to_polygon(a, b, limit, gap, work);
}
