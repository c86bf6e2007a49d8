#include "pair/nearest.h"

#include "pair/walk.h"

typedef struct NearestSearch {
    Vec2 offset;
    Vec2 wanted;  // ties go to the normal that is nearest to this,
    Vec2 heading; // or to the touch that comes first along this
    Touch *touch;
    double distance; // infinite until there is a touch
    double cost;
} NearestSearch;

// Of the normals that a touch has, the nearest to `wanted`.
static Vec2 normal_towards(const Touch *touch, Vec2 wanted) {
    if (touch->gap.distance > touch->shapes->rounding || vec_is_zero(wanted)) {
        return touch->gap.normal;
    }
    Vec2 first = touch->sides[0];
    Vec2 last = touch->flat ? vec_negate(first) : touch->sides[1];
    if (touch_is_corner(touch) && vec_cross(first, wanted) > 0 && vec_cross(wanted, last) > 0) {
        return wanted;
    }
    return vec_dot(first, wanted) >= vec_dot(last, wanted) ? first : last;
}

static Vec2 earlier_end(Span span, Vec2 heading) {
    return vec_dot(vec_sub(span.last, span.first), heading) < 0 ? span.last : span.first;
}

static bool has_earlier_parts(const Touch *a, const Touch *b) {
    uint32_t part = a->b.member->part;
    uint32_t other = b->b.member->part;
    return part != other ? part < other : a->a.member->part < b->a.member->part;
}

static void consider(Walk *walk, const PiecePair *pieces) {
    NearestSearch *nearest = walk->context;
    double rounding = pieces->shapes->rounding;
    Gap gap = piece_gap(&pieces->difference, nearest->offset, rounding);
    if (gap.distance > walk->limit) {
        return;
    }
    Touch touch = touch_of(pieces, nearest->offset, gap, rounding);
    double distance = MAX(gap.distance, 0);
    double cost = vec_dot(earlier_end(touch.span, nearest->heading), nearest->heading) -
                  vec_dot(normal_towards(&touch, nearest->wanted), nearest->wanted);
    if (distance < nearest->distance - rounding || cost < nearest->cost - PARALLEL ||
        (cost <= nearest->cost + PARALLEL && has_earlier_parts(&touch, nearest->touch))) {
        *nearest->touch = touch;
        nearest->cost = cost;
    }
    nearest->distance = MIN(nearest->distance, distance);
    walk->limit = MIN(walk->limit, distance + rounding);
}

static bool find(NearestSearch *nearest, const ShapePair *shapes, double limit) {
    nearest->distance = INFINITY;
    walk_around(&(Walk){consider, nearest, .limit = limit}, shapes, nearest->offset);
    return nearest->distance < INFINITY;
}

bool nearest_touch(const ShapePair *shapes, Vec2 offset, double limit, Vec2 wanted, Touch *touch) {
    return find(&(NearestSearch){.offset = offset, .wanted = wanted, .touch = touch}, shapes,
                limit);
}

Site touch_site(const Touch *touch, Vec2 offset, Vec2 normal) {
    PiecePair pieces = piece_pair_of(touch->shapes, &touch->a, &touch->b);
    Vec2 point = span_middle(piece_pair_span(&pieces, offset, normal));
    return piece_pair_site(&pieces, offset, normal, point);
}

Site nearest_site(const ShapePair *shapes, Vec2 offset, Vec2 wanted) {
    Touch touch;
    // A first try that expects a touch spares the walk its far branches.
    if (!nearest_touch(shapes, offset, shapes->tolerance, wanted, &touch) &&
        !nearest_touch(shapes, offset, INFINITY, wanted, &touch)) {
        return (Site){0};
    }
    return touch_site(&touch, offset, normal_towards(&touch, wanted));
}

static void stop_if_within(Walk *walk, const PiecePair *pieces) {
    Gap gap = piece_gap(&pieces->difference, (Vec2){0, 0}, pieces->shapes->rounding);
    if (gap.distance <= walk->limit) {
        walk_stop(walk);
    }
}

bool shape_pair_is_within(const ShapePair *shapes, double limit) {
    Walk walk = {.visit = stop_if_within, .limit = limit};
    walk_around(&walk, shapes, (Vec2){0, 0});
    return walk.limit < 0;
}

bool pair_approach(Vec2 start, Vec2 delta, const Placed *b, double tolerance, Approach *approach,
                   Work *work) {
    Path path = path_along(start, delta);
    Part segment = {.kind = PART_SEGMENT, .line = {.end = delta}};
    Placed a = {path.length > 0 ? shape_for_command(&segment, 1, work) : shape_point(),
                transform_at(start)};
    ArenaMark mark = arena_mark(&work->scratch);
    ShapePair shapes;
    Touch touch;
    bool found =
        a.shape && shape_pair_init(&shapes, &a, b, tolerance, work) &&
        find(&(NearestSearch){.heading = path.direction, .touch = &touch}, &shapes, INFINITY);
    if (found) {
        PiecePair pieces = piece_pair_of(&shapes, &touch.a, &touch.b);
        Vec2 point = earlier_end(touch.span, path.direction);
        double along = clamp(vec_dot(point, path.direction), 0, path.length);
        *approach = (Approach){
            .distance = touch.gap.distance > shapes.tolerance ? touch.gap.distance : 0,
            .fraction = along > 0 ? along / path.length : 0,
            .normal = touch.gap.normal,
            .site = piece_pair_site(&pieces, (Vec2){0, 0}, touch.gap.normal, point),
        };
    }
    arena_rewind(&work->scratch, mark);
    return found;
}
