// Makes a linear cast in the quickest way that its shapes allow.
#include "pair/cast.h"
#include "pair/grid_cast.h"
#include "pair/nearest.h"

// A ray or a circle against one piece. The path is taken into the piece's own coordinates.
static bool cast_round(const Placed *a, Vec2 delta, const Placed *b, double tolerance,
                       Impact *impact) {
    const Transform *frame = &b->transform;
    double shrink = 1 / transform_scale(frame);
    Vec2 centre = vec_add(vec_sub(a->transform.position, frame->position),
                          transform_offset(&a->transform, a->shape->convex.points[0]));
    Path path =
        path_along(transform_local_offset(frame, centre), transform_local_offset(frame, delta));
    Piece piece = b->shape->convex;
    piece.radius += a->shape->convex.radius * transform_scale(&a->transform) * shrink;
    double rounding = rounding_between(a, b);
    RayMargins margins = {MAX(tolerance, rounding) * shrink, rounding * shrink,
                          shape_is_point(a->shape)};
    RayEntry entry;
    Range stretch;
    switch (ray_classify(&piece, &path, &margins, &entry)) {
    case RAY_CLEAR:
        return false;
    case RAY_NEAR:
        impact->grazed = margins.is_ray && ray_interval(&piece, &path, margins.tolerance, &stretch);
        return false;
    case RAY_INSIDE:
        impact->inside = true;
        break;
    case RAY_HIT:
        impact->fraction = path_fraction(&path, entry.distance);
        impact->normal = transform_direction(frame, entry.normal);
        impact->corner = entry.corner;
        impact->curved = entry.curved;
        break;
    }
    impact->part = b->shape->members->part;
    return true;
}

bool pair_cast(const Placed *a, Vec2 delta, const Placed *b, double tolerance, Impact *impact,
               Site *site, Work *work) {
    *impact = (Impact){0};
    bool known = a->shape->convex.count == 1 && b->shape->convex.count > 0 &&
                 transform_is_invertible(&b->transform);
    if (known) {
        bool hit = work_poll(work, 4 + b->shape->convex.count / 2) &&
                   cast_round(a, delta, b, tolerance, impact);
        if (!hit || !site) {
            return hit;
        }
    } else if (shape_is_one_mask(b->shape) && !box_is_empty(a->shape->box)) {
        GridResult result = grid_cast(a, delta, b, tolerance, impact, site, work);
        if (result != GRID_UNSURE) {
            return result == GRID_HIT;
        }
        *impact = (Impact){0};
    }
    ArenaMark mark = arena_mark(&work->scratch);
    ShapePair shapes;
    bool hit = shape_pair_init(&shapes, a, b, tolerance, work);
    if (hit && known) {
        *site = nearest_site(&shapes, vec_scale(delta, impact->fraction), impact->normal);
        site->point = impact->inside ? shapes.origin : site->point;
    } else if (hit) {
        hit = cast_by(&shapes, delta, impact, site);
    }
    arena_rewind(&work->scratch, mark);
    return hit;
}
