#include "query/trace.h"

#include "base/sort.h"
#include "pair/nearest.h"
#include "pair/side_touch.h"

typedef struct Tracer {
    const Trace *trace;
    bool first_only;
    double limit; // the fraction beyond which nothing is wanted
    Hits hits;    // in scratch memory; with `first_only`, the caller's room for one
    Bodies grazed;
    Work *work;
} Tracer;

static bool is_ray(const Trace *trace) {
    return shape_is_point(trace->placed.shape);
}

static bool cast_at(const Trace *trace, const Body *body, Impact *impact, Hit *hit, Work *work) {
    Site site;
    Site *wanted = trace->brief ? NULL : &site;
    const Placed *a = &trace->placed;
    double tolerance = trace->selection->tolerance;
    if (trace->turn != 0 && !is_ray(trace)
            ? !pair_turn(a, trace->delta, trace->turn, &body->placed, tolerance, impact, wanted,
                         work)
            : !pair_cast(a, trace->delta, &body->placed, tolerance, impact, wanted, work)) {
        return false;
    }
    *hit = (Hit){
        .body = body->id,
        .flags = (impact->inside ? HIT_INSIDE : 0) | (body->removed ? HIT_REMOVED : 0),
        .fraction = impact->fraction,
        .normal = impact->normal,
        .feature.part = impact->part,
    };
    if (wanted) {
        hit->point = site.point;
        hit->feature = site.feature_b;
    }
    return true;
}

bool trace_body(const Trace *trace, const Body *body, Hit *hit, Work *work) {
    Impact impact;
    return cast_at(trace, body, &impact, hit, work);
}

// A hit on a corner takes the normal and feature of a side that no neighbouring body hides.
static void fix_seam_normal(const Trace *trace, const Body *struck, Hit *hit, Work *work) {
    const Selection *selection = trace->selection;
    ArenaMark mark = arena_mark(&work->scratch);
    Vec2 offset = vec_scale(trace->delta, hit->fraction);
    Placed there = trace->placed;
    there.transform.position = vec_add(there.transform.position, offset);
    Bodies bodies = {0};
    Touches touches = {0};
    bool found = selection_near(selection, &there, 0, &bodies, work);
    for (uint32_t i = 0; found && i < bodies.count; i++) {
        const Body *body = &bodies.items[i];
        // A sensor or a platform hides the sides of its own kind, but not those of a wall.
        bool hides = (!body->sensor || struck->sensor) &&
                     (!selection_is_one_way(selection, body) || !vec_is_zero(struck->one_way));
        if (hides) {
            touches_between(&touches, &trace->placed, &body->placed, selection->tolerance, offset,
                            body->id, work);
        }
    }
    Vec2 wanted = selection_is_one_way(selection, struck) ? vec_unit(struck->one_way) : trace->lean;
    Vec2 met = hit->normal;
    touches_choose_normal(&touches, struck->id, vec_unit(trace->delta),
                          vec_is_zero(wanted) ? met : wanted, &hit->normal, work);
    ShapePair shapes;
    if (!vec_equal(hit->normal, met) &&
        shape_pair_init(&shapes, &trace->placed, &struck->placed, selection->tolerance, work)) {
        hit->feature = nearest_site(&shapes, offset, hit->normal).feature_b;
    }
    arena_rewind(&work->scratch, mark);
}

static bool stops_at(const Selection *selection, const Body *body, Vec2 normal) {
    return !selection_is_one_way(selection, body) ||
           vec_dot(normal, vec_unit(body->one_way)) > PARALLEL;
}

static int compare_hits(const void *left, const void *right) {
    const Hit *a = left;
    const Hit *b = right;
    return a->fraction != b->fraction ? COMPARE(a->fraction, b->fraction)
                                      : COMPARE(a->body, b->body);
}

static bool is_wanted(const Tracer *tracer, const Hit *hit) {
    return !tracer->first_only || tracer->hits.count == 0 ||
           compare_hits(hit, tracer->hits.items) < 0;
}

static bool record(Tracer *tracer, const Hit *hit) {
    if (!tracer->first_only) {
        return LIST_ADD_SCRATCH(&tracer->hits, tracer->work, *hit);
    }
    if (is_wanted(tracer, hit)) {
        tracer->hits.items[0] = *hit;
        tracer->hits.count = 1;
        tracer->limit = hit->fraction;
    }
    return true;
}

static double visit(void *context, const Body *body) {
    Tracer *tracer = context;
    const Trace *trace = tracer->trace;
    if (!selection_admits(trace->selection, body)) {
        return tracer->limit;
    }
    Impact impact;
    Hit hit;
    bool met = cast_at(trace, body, &impact, &hit, tracer->work);
    if (UNLIKELY(impact.grazed) &&
        stops_at(trace->selection, body, vec_negate(vec_unit(trace->delta))) &&
        !LIST_ADD_SCRATCH(&tracer->grazed, tracer->work, *body)) {
        return -1;
    }
    // A ray's pinches are found afterwards, among all the bodies that it grazed.
    if (!met || (impact.inside && trace->skip_inside) || (impact.pinched && is_ray(trace)) ||
        !is_wanted(tracer, &hit)) {
        return tracer->limit;
    }
    if (UNLIKELY(impact.corner)) {
        fix_seam_normal(trace, body, &hit, tracer->work);
    }
    if (stops_at(trace->selection, body, hit.normal) && !record(tracer, &hit)) {
        return -1;
    }
    return tracer->limit;
}

// Whether the ray enters a solid at this place.
static bool enters_at(const Tracer *tracer, double place, double length) {
    for (uint32_t i = 0; i < tracer->hits.count; i++) {
        const Hit *hit = &tracer->hits.items[i];
        if (!(hit->flags & HIT_INSIDE) &&
            fabs(hit->fraction * length - place) <= tracer->trace->selection->tolerance) {
            return true;
        }
    }
    return false;
}

// The lowest id that touches the ray at `place`, and did not at the pinch before.
static const Body *owner_at(const Tracer *tracer, const SideTouches *touches, double place,
                            double before) {
    const Body *owner = NULL;
    double slack = tracer->trace->selection->tolerance;
    for (uint32_t i = 0; i < touches->count && touches->items[i].near.low <= place + slack; i++) {
        const SideTouch *touch = &touches->items[i];
        const Body *body = &tracer->grazed.items[touch->owner];
        if (touch->near.high >= place - slack && touch->near.low > before &&
            (!owner || body->id < owner->id)) {
            owner = body;
        }
    }
    return owner;
}

static bool record_pinch(Tracer *tracer, const Body *body, const Path *path, double place) {
    const Trace *trace = tracer->trace;
    for (uint32_t i = 0; i < tracer->hits.count; i++) {
        Hit *other = &tracer->hits.items[i];
        if (other->body == body->id) {
            if (other->fraction <= place / path->length) {
                return true;
            }
            *other = tracer->hits.items[--tracer->hits.count];
        }
    }
    Placed there = {trace->placed.shape, transform_at(path_point(path, place))};
    Separation separation;
    Site site = {0};
    pair_separation(&there, &body->placed, INFINITY, trace->selection->tolerance, &separation,
                    &site, tracer->work);
    Hit hit = {
        .body = body->id,
        .flags = body->removed ? HIT_REMOVED : 0,
        .fraction = place / path->length,
        .point = there.transform.position,
        .normal = vec_negate(path->direction),
        .feature = site.feature_b,
    };
    return record(tracer, &hit);
}

static bool find_pinches(Tracer *tracer) {
    const Trace *trace = tracer->trace;
    Work *work = tracer->work;
    Bodies *bodies = &tracer->grazed;
    double tolerance = trace->selection->tolerance;
    Path path = path_along(trace->placed.transform.position, trace->delta);
    if (path.length == 0 || !bodies_sort(bodies, work)) {
        return work_ok(work);
    }
    SideTouches touches = {0};
    for (uint32_t i = 0; i < bodies->count && work_ok(work); i++) {
        side_touches_gather(&touches, path.start, trace->delta, &bodies->items[i].placed, tolerance,
                            i, work);
    }
    Pinches pinches = {0};
    if (!side_touches_pinch(&touches, path.length, tolerance, &pinches, work)) {
        return false;
    }
    double before = -INFINITY;
    for (uint32_t i = 0; i < pinches.count; i++) {
        double place = pinches.items[i].low;
        if (place > tracer->limit * path.length + tolerance ||
            !work_poll(work, 1 + (touches.count + tracer->hits.count) / 4)) {
            break;
        }
        const Body *owner = owner_at(tracer, &touches, place, before);
        if (place > before && owner && !enters_at(tracer, place, path.length) &&
            !record_pinch(tracer, owner, &path, place)) {
            return false;
        }
        before = MAX(before, place + tolerance);
    }
    return work_ok(work);
}

static void visit_bodies(const Trace *trace, BodyVisitor *visitor, void *context, Work *work) {
    const Placed *placed = &trace->placed;
    Box box = placed_box(placed);
    if (box_is_empty(box)) {
        return;
    }
    if (trace->turn != 0) {
        box = box_grow(box_of_point(placed->transform.position),
                       placed->shape->reach * transform_scale(&placed->transform));
    }
    double margin = selection_margin(trace->selection, box_union(box, box_move(box, trace->delta)));
    view_trace(trace->selection->view, box_grow(box, margin), trace->delta, 1, visitor, context,
               work);
}

static bool run(Tracer *tracer) {
    visit_bodies(tracer->trace, visit, tracer, tracer->work);
    return tracer->grazed.count == 0 ? work_ok(tracer->work) : find_pinches(tracer);
}

bool trace_first(const Trace *trace, Hit *hit, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Tracer tracer = {
        .trace = trace, .first_only = true, .limit = 1, .hits = {hit, 0, 1}, .work = work};
    bool found = run(&tracer) && tracer.hits.count > 0;
    arena_rewind(&work->scratch, mark);
    return found;
}

bool trace_all(const Trace *trace, Hits *hits, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Tracer tracer = {.trace = trace, .limit = 1, .work = work};
    bool going =
        run(&tracer) && sort(tracer.hits.items, tracer.hits.count, sizeof(Hit), compare_hits, work);
    for (uint32_t i = 0; going && i < tracer.hits.count; i++) {
        going = LIST_ADD(hits, work, tracer.hits.items[i]);
    }
    arena_rewind(&work->scratch, mark);
    return going;
}

typedef struct Listing {
    const Trace *trace;
    Ids *ids;
    Work *work;
} Listing;

static double list_if_hit(void *context, const Body *body) {
    const Listing *listing = context;
    Hit hit;
    bool failed = selection_admits(listing->trace->selection, body) &&
                  trace_body(listing->trace, body, &hit, listing->work) &&
                  !LIST_ADD(listing->ids, listing->work, body->id);
    return failed ? -1 : 1;
}

bool trace_each(const Trace *trace, Ids *ids, Work *work) {
    visit_bodies(trace, list_if_hit, &(Listing){trace, ids, work}, work);
    return work_ok(work);
}
