// How two shapes stand: by a closed form, by rows, or in general.
#include "pair/convex.h"
#include "pair/nearest.h"
#include "pair/rows.h"
#include "pair/sprites.h"

static const Vec2 HERE = {0, 0};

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

static Separation separation_of_escape(Escape escape) {
    Path push = path_along(HERE, escape.push);
    return (Separation){push.direction, push.length, 0, escape.approximate};
}

static bool find_overlap(const Couple *couple, const Placed *a, const Placed *b,
                         Separation *separation) {
    Rows rows;
    if (rows_init(&rows, a, b, couple->work) && rows_can_judge(&rows, couple->tolerance)) {
        if (!rows_overlap(&rows, couple->tolerance)) {
            return false;
        }
        *separation = separation_of_escape(rows_escape(&rows, INFINITY));
        return true;
    }
    Survey survey = {0};
    if (survey_is_free(&survey, couple, 1, HERE, true)) {
        return false;
    }
    double depth = survey.depth;
    *separation = separation_of_escape(escape_find(&survey, couple, 1, INFINITY));
    return MAX(depth, separation->depth) > couple->tolerance;
}

static bool find_distance(const Couple *couple, double within, Separation *separation, Site *site) {
    Touch touch;
    if (!nearest_touch(couple, HERE, within + couple->tolerance, HERE, &touch)) {
        return false;
    }
    *separation = separation_of_gap(touch.gap, couple->tolerance);
    bool touching = touch.gap.distance <= couple->rounding;
    if (touching) {
        Touches touches = {0};
        touches_gather(&touches, couple, HERE, 0);
        touches_choose_normal(&touches, 0, HERE, touch.gap.normal, &separation->normal,
                              couple->work);
    }
    if (site) {
        *site = touching ? nearest_site(couple, HERE, separation->normal)
                         : touch_site(&touch, HERE, touch.gap.normal);
    }
    return true;
}

// `known` is set if a closed form has given the separation, and only its site is wanted.
static bool separate(const Placed *a, const Placed *b, double within, double tolerance, bool known,
                     Separation *separation, Site *site, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Couple couple;
    bool found = couple_init(&couple, a, b, tolerance, work);
    if (found && (known || find_overlap(&couple, a, b, separation))) {
        if (site) {
            Vec2 push = vec_scale(separation->normal, separation->depth);
            *site = nearest_site(&couple, push, separation->normal);
        }
    } else if (found) {
        found = within >= 0 && find_distance(&couple, within, separation, site);
    }
    arena_rewind(&work->scratch, mark);
    return found;
}

bool pair_separation(const Placed *a, const Placed *b, double within, double tolerance,
                     Separation *separation, Site *site, Work *work) {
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
    return (known && !site) || separate(a, b, within, tolerance, known, separation, site, work);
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
    Couple couple;
    bool meets;
    if (within >= 0) {
        meets = couple_init(&couple, a, b, tolerance, work) &&
                couple_is_within(&couple, within + tolerance);
    } else if (rows_init(&rows, a, b, work) && rows_can_judge(&rows, tolerance)) {
        meets = rows_overlap(&rows, tolerance);
    } else {
        meets = couple_init(&couple, a, b, tolerance, work) && couple_overlaps(&couple, HERE);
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

Vec2 pair_push_from_all(const Placed *a, const Placed *others, uint32_t count, double tolerance,
                        Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Couple *couples = scratch_alloc(work, count, sizeof *couples);
    uint32_t made = 0;
    for (uint32_t i = 0; i < count && work_poll(work, 4); i++) {
        made += couple_init(&couples[made], a, &others[i], tolerance, work);
    }
    Survey survey = {0};
    Vec2 push = HERE;
    if (made > 0 && !survey_is_free(&survey, couples, made, HERE, true)) {
        push = escape_find(&survey, couples, made, INFINITY).push;
    }
    arena_rewind(&work->scratch, mark);
    return push;
}

bool pair_area(const Placed *a, const Placed *b, double *area, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Rows rows;
    bool has_area = rows_init(&rows, a, b, work);
    *area = has_area ? rows_area(&rows) : 0;
    arena_rewind(&work->scratch, mark);
    return has_area;
}
