// Overlap, push and distance: by a closed form, by rows of bits, or in general.
#include "pair/convex.h"
#include "pair/nearest.h"
#include "pair/rows.h"
#include "pair/sprites.h"

// The greatest signed distance that `within` admits.
static inline double limit_of(double within, double tolerance) {
    return within < 0 ? -tolerance : within + tolerance;
}

static inline bool is_within(double distance, double within, double tolerance) {
    return within < 0 ? distance < -tolerance : distance <= within + tolerance;
}

static inline Separation separation_of_gap(Gap gap, double tolerance) {
    return (Separation){.normal = gap.normal,
                        .depth = gap.distance < -tolerance ? -gap.distance : 0,
                        .distance = gap.distance > tolerance ? gap.distance : 0};
}

static Separation separation_of_push(Depenetration result) {
    Path push = path_along(VEC_ZERO, result.push);
    return (Separation){push.direction, push.length, 0, result.approximate, result.steps};
}

static bool find_overlap(const ShapePair *shapes, const Placed *a, const Placed *b,
                         uint32_t most_steps, Separation *separation) {
    Rows rows;
    if (rows_init(&rows, a, b, shapes->work) && rows_can_judge(&rows, shapes->tolerance)) {
        if (!rows_overlap(&rows, shapes->tolerance)) {
            return false;
        }
        *separation = separation_of_push(rows_depenetrate(&rows, INFINITY, most_steps));
        return true;
    }
    OverlapTest test = {0};
    if (overlap_test_is_free(&test, shapes, 1, VEC_ZERO, most_steps > 0)) {
        return false;
    }
    double depth = test.depth;
    *separation = separation_of_push(depenetrate(&test, shapes, 1, INFINITY, most_steps));
    return depth > shapes->tolerance ||
           (separation->approximate ? shape_pair_overlaps(shapes, VEC_ZERO)
                                    : separation->depth > shapes->tolerance);
}

static bool find_distance(const ShapePair *shapes, double within, Separation *separation,
                          Site *site) {
    Touch touch;
    if (!nearest_touch(shapes, VEC_ZERO, within + shapes->tolerance, VEC_ZERO, &touch)) {
        return false;
    }
    *separation = separation_of_gap(touch.gap, shapes->tolerance);
    bool touching = touch.gap.distance <= shapes->rounding;
    if (touching) {
        separation->normal = touch_surface_normal(shapes, VEC_ZERO, VEC_ZERO, touch.gap.normal);
    }
    if (site) {
        *site = touching ? nearest_site(shapes, VEC_ZERO, separation->normal)
                         : touch_site(&touch, VEC_ZERO, touch.gap.normal);
    }
    return true;
}

// On the first two pieces that are found to overlap, which takes no search.
static Site any_site(const ShapePair *shapes, Vec2 push, Vec2 normal) {
    OverlapTest test = {0};
    overlap_test_is_free(&test, shapes, 1, VEC_ZERO, false);
    return test.blockers.count > 0 ? touch_site(&test.blockers.items[0], push, normal)
                                   : nearest_site(shapes, push, normal);
}

// `known` is set if a closed form has given the separation, and only its site is wanted.
static bool separate(const Placed *a, const Placed *b, double within, double tolerance, bool known,
                     uint32_t most_steps, Separation *separation, Site *site, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    ShapePair shapes;
    bool found = shape_pair_init(&shapes, a, b, tolerance, work);
    if (found && (known || find_overlap(&shapes, a, b, most_steps, separation))) {
        if (site) {
            Vec2 push = vec_scale(separation->normal, separation->depth);
            *site = known || most_steps > 0 ? nearest_site(&shapes, push, separation->normal)
                                            : any_site(&shapes, push, separation->normal);
        }
    } else if (found) {
        found = within >= 0 && find_distance(&shapes, within, separation, site);
    }
    arena_rewind(&work->scratch, mark);
    return found;
}

bool pair_separation_for(uint32_t most_steps, const Placed *a, const Placed *b, double within,
                         double tolerance, Separation *separation, Site *site, Work *work) {
    double rounding = rounding_between(a, b);
    tolerance = MAX(tolerance, rounding);
    Gap gap;
    bool known = convex_gap(a, b, limit_of(within, tolerance), &gap, work);
    if (known) {
        if (!is_within(gap.distance, within, tolerance)) {
            return false;
        }
        *separation = separation_of_gap(gap, tolerance);
    }
    return (known && !site) ||
           separate(a, b, within, tolerance, known, most_steps, separation, site, work);
}

NEVER_INLINE static bool meet(const Placed *a, const Placed *b, double within, double tolerance,
                              Work *work) {
    double rounding = rounding_between(a, b);
    tolerance = MAX(tolerance, rounding);
    Gap gap;
    if (convex_gap(a, b, limit_of(within, tolerance), &gap, work)) {
        return is_within(gap.distance, within, tolerance);
    }
    ArenaMark mark = arena_mark(&work->scratch);
    Rows rows;
    ShapePair shapes;
    bool meets;
    if (within >= 0) {
        meets = shape_pair_init(&shapes, a, b, tolerance, work) &&
                shape_pair_is_within(&shapes, within + tolerance);
    } else if (rows_init(&rows, a, b, work) && rows_can_judge(&rows, tolerance)) {
        meets = rows_overlap(&rows, tolerance);
    } else {
        meets = shape_pair_init(&shapes, a, b, tolerance, work) &&
                shape_pair_overlaps(&shapes, VEC_ZERO);
    }
    arena_rewind(&work->scratch, mark);
    return meets;
}

bool pair_meets(const Placed *a, const Placed *b, double within, double tolerance, Work *work) {
    bool overlap;
    if (a->shape->is_sprite && b->shape->is_sprite && within < 0 &&
        sprites_judge(a, b, tolerance, &overlap, work)) {
        return overlap;
    }
    return meet(a, b, within, tolerance, work);
}

Depenetration pair_push_from_all(const Placed *a, const Placed *others, uint32_t count,
                                 double tolerance, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    ShapePair *pairs = scratch_alloc(work, count, sizeof *pairs);
    uint32_t made = 0;
    for (uint32_t i = 0; i < count && work_poll(work, 4); i++) {
        made += shape_pair_init(&pairs[made], a, &others[i], tolerance, work);
    }
    OverlapTest test = {0};
    Depenetration out = {0};
    if (made > 0 && !overlap_test_is_free(&test, pairs, made, VEC_ZERO, true)) {
        out = depenetrate(&test, pairs, made, INFINITY, PUSH_STEPS);
    }
    arena_rewind(&work->scratch, mark);
    return out;
}

bool pair_area(const Placed *a, const Placed *b, double *area, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Rows rows;
    bool has_area = rows_init(&rows, a, b, work);
    *area = has_area ? rows_area(&rows) : 0;
    arena_rewind(&work->scratch, mark);
    return has_area;
}
