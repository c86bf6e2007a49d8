#include "pair/grid_cast.h"

#include "pair/cast.h"
#include "shape/swath.h"

typedef struct GridCast {
    const Placed *a;
    Vec2 delta;
    const Placed *b;
    double tolerance;
    Swath swath; // a ray's half size is its margin
    Impact *impact;
    Site *site;
    GridResult result;
    Work *work;
} GridCast;

// A ray and a square along one axis, in squares, as if the ray went forwards.
typedef struct AxisApproach {
    double gap; // from the start to the near side
    double run;
    double clearance;
} AxisApproach;

static AxisApproach approach_of(double start, double delta, double half, uint32_t square) {
    return (AxisApproach){delta < 0 ? start - square - 1 : square - start, fabs(delta), 2 * half};
}

static bool is_clear_of_sides(AxisApproach axis, double fraction) {
    double within = axis.run * fraction - axis.gap;
    return within > axis.clearance && within < 1 - axis.clearance;
}

// Whether it comes in by the near side of `face`, and gets deep inside, all well between the
// others.
static bool enters_cleanly(AxisApproach face, AxisApproach other) {
    double rate = 1 / face.run;
    return face.gap > face.clearance && face.gap + face.clearance < face.run &&
           face.clearance < 0.5 && is_clear_of_sides(other, face.gap * rate) &&
           is_clear_of_sides(other, (face.gap + face.clearance) * rate);
}

static RayResult try_piece(const GridCast *cast, const Region *region) {
    ArenaMark mark = arena_mark(&cast->work->scratch);
    ShapePair shapes;
    Path path = path_along(VEC_ZERO, cast->delta);
    RayResult result = shape_pair_init(&shapes, cast->a, cast->b, cast->tolerance, cast->work)
                           ? cast_on_piece(&shapes, &path, region, cast->impact, cast->site)
                           : RAY_NEAR;
    arena_rewind(&cast->work->scratch, mark);
    return result;
}

static GridResult settle_plain(const GridCast *cast, AxisApproach x, AxisApproach y, uint32_t i,
                               uint32_t j) {
    const Shape *shape = cast->b->shape;
    if (!cast->site && is_clear_of_sides(x, 0) && is_clear_of_sides(y, 0)) {
        *cast->impact = (Impact){.part = shape->members->part, .inside = true};
        return GRID_HIT;
    }
    bool is_column = x.gap * y.run > y.gap * x.run;
    if (!enters_cleanly(is_column ? x : y, is_column ? y : x)) {
        return GRID_UNSURE;
    }
    Region block = region_of_square(shape, shape->members, i, j);
    return try_piece(cast, &block) == RAY_HIT ? GRID_HIT : GRID_UNSURE;
}

static GridResult settle_smooth(const GridCast *cast, AxisApproach x, AxisApproach y, uint32_t i,
                                uint32_t j) {
    Region region = region_of_square(cast->b->shape, cast->b->shape->members, i, j);
    RayResult result = region.is_cut ? try_piece(cast, &region) : RAY_NEAR;
    if (result == RAY_CLEAR) {
        return GRID_MISS;
    }
    double fraction = cast->impact->fraction;
    bool is_clean =
        result == RAY_HIT && is_clear_of_sides(x, fraction) && is_clear_of_sides(y, fraction);
    return is_clean ? GRID_HIT : GRID_UNSURE;
}

static bool settle_ray(void *context, uint32_t i, uint32_t j) {
    GridCast *cast = context;
    const Swath *swath = &cast->swath;
    AxisApproach x = approach_of(swath->start.x, swath->delta.x, swath->half.x, i);
    AxisApproach y = approach_of(swath->start.y, swath->delta.y, swath->half.y, j);
    cast->result = cast->b->shape->members->mask->smooth ? settle_smooth(cast, x, y, i, j)
                                                         : settle_plain(cast, x, y, i, j);
    return cast->result == GRID_MISS;
}

GridResult grid_cast(const Placed *a, Vec2 delta, const Placed *b, double tolerance, Impact *impact,
                     Site *site, Work *work) {
    GridCast cast = {a, delta, b, tolerance, .impact = impact, .site = site, GRID_MISS, work};
    bool is_ray = shape_is_point(a->shape) && vec_is_zero(a->shape->convex.points[0]);
    if (is_ray && !site && grid_suits_rays(b)) {
        GridRay ray = {a->transform.position, delta, .result = GRID_UNSURE};
        grid_walk_rays(&ray, 1, b, tolerance, work);
        if (ray.result != GRID_UNSURE) {
            *impact = ray.impact;
            return ray.result;
        }
    }
    Transform near = a->transform;
    near.position = vec_sub(near.position, b->transform.position);
    Grid grid = grid_of(b, b->shape->members);
    double margin = GRID_MARGIN * MAX(tolerance, rounding_between(a, b));
    if (!swath_init(&cast.swath, &grid, transform_box(&near, a->shape->box), delta, margin)) {
        return GRID_UNSURE;
    }
    const Mask *mask = b->shape->members->mask;
    if (!is_ray) {
        return swath_is_clear(&cast.swath, mask, work) ? GRID_MISS : GRID_UNSURE;
    }
    swath_scan(&cast.swath, mask, settle_ray, &cast, work);
    return cast.result;
}
