#include "query/trace.h"

#include <assert.h>

#include "base/sort.h"
#include "pair/nearest.h"
#include "pair/stretch.h"
#include "query/joint.h"
#include "query/passage.h"

static_assert(MOST_TOGETHER <= MOST_GRID_RAYS, "a group of rays walks a grid at once");

typedef struct Tracer {
    const Trace *trace;
    bool first_only;
    double limit;      // the fraction beyond which nothing is wanted
    Hits hits;         // in scratch memory; with `first_only`, the caller's room for one
    Passages passages; // in a timeline, all that are near the way
    Passages grazed;
    uint32_t settled; // a body that has been tried already, or 0
    Work *work;
} Tracer;

// `site` may be NULL.
static Hit hit_on(const Body *body, const Impact *impact, const Site *site) {
    Hit hit = {
        .body = body->id,
        .flags = (impact->inside ? HIT_INSIDE : 0) | (body->removed ? HIT_REMOVED : 0),
        .fraction = impact->fraction,
        .normal = impact->normal,
        .feature.part = impact->part,
    };
    if (site) {
        hit.point = site->point;
        hit.feature = site->feature_b;
    }
    return hit;
}

static inline bool cast_at(const Trace *trace, const Body *body, Impact *impact, Site *site,
                           Work *work) {
    return pair_sweep(&trace->placed, &(Motion){trace->delta, .turn_a = trace->turn}, &body->placed,
                      trace->selection->tolerance, impact, trace->brief ? NULL : site, work);
}

bool trace_body(const Trace *trace, const Body *body, Hit *hit, Work *work) {
    Impact impact;
    Site site;
    bool met = cast_at(trace, body, &impact, &site, work);
    if (met) {
        *hit = hit_on(body, &impact, trace->brief ? NULL : &site);
    }
    return met;
}

bool trace_passages(const Trace *trace, const Passages *passages, Hit *hit, Work *work) {
    for (uint32_t i = 0; i < passages->count && work_poll(work, 10); i++) {
        Impact impact;
        Site site;
        if (passages_cast(passages, i, trace, &impact, &site, work)) {
            *hit = hit_on(&passages->items[i].body, &impact, &site);
            return true;
        }
    }
    return false;
}

// At least those that touch the probe at `fraction`, as they are then, by id, in scratch memory.
static bool find_neighbours(const Tracer *tracer, double fraction, Bodies *bodies) {
    const Trace *trace = tracer->trace;
    if (!trace->selection->timeline) {
        Placed there = trace_probe_at(trace, fraction);
        return selection_near(trace->selection, &there, 0, bodies, tracer->work);
    }
    for (uint32_t i = 0; i < tracer->passages.count && work_poll(tracer->work, 1); i++) {
        const Passage *passage = &tracer->passages.items[i];
        Range span = passage->span;
        if (span.low <= fraction && (fraction < span.high || span.high == 1) &&
            !LIST_ADD_SCRATCH(bodies, tracer->work, passage_body_at(passage, fraction))) {
            return false;
        }
    }
    return work_ok(tracer->work);
}

// A hit on a corner takes the normal and feature of a side that no neighbouring body hides.
// `closing` is the probe's motion relative to the body that it struck.
static void fix_seam_normal(const Tracer *tracer, const Body *struck, Vec2 closing, Hit *hit) {
    const Trace *trace = tracer->trace;
    Work *work = tracer->work;
    const Selection *selection = trace->selection;
    ArenaMark mark = arena_mark(&work->scratch);
    Vec2 offset = vec_scale(trace->delta, hit->fraction);
    Bodies bodies = {0};
    Touches touches = {0};
    bool found = find_neighbours(tracer, hit->fraction, &bodies);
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
    touches_choose_normal(&touches, struck->id, vec_unit(closing),
                          vec_is_zero(wanted) ? met : wanted, &hit->normal, work);
    ShapePair shapes;
    if (!vec_equal(hit->normal, met) &&
        shape_pair_init(&shapes, &trace->placed, &struck->placed, selection->tolerance, work)) {
        hit->feature = nearest_site(&shapes, offset, hit->normal).feature_b;
    }
    arena_rewind(&work->scratch, mark);
}

static bool stops_at(const Trace *trace, const Body *body, Vec2 normal, bool curved) {
    return !selection_is_one_way(trace->selection, body) ||
           landing_stops(trace->landing, body, normal, curved);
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

// Whether a hit counts, once it has the normal of a real surface.
static bool confirm(const Tracer *tracer, const Body *body, Vec2 closing, const Impact *impact,
                    Hit *hit) {
    if (UNLIKELY(impact->corner)) {
        fix_seam_normal(tracer, body, closing, hit);
    }
    return stops_at(tracer->trace, body, hit->normal, impact->curved);
}

static bool note_graze(Tracer *tracer, Passage passage) {
    Vec2 normal = vec_negate(vec_unit(passage_closing(&passage, tracer->trace)));
    return !stops_at(tracer->trace, &passage.body, normal, false) ||
           LIST_ADD_SCRATCH(&tracer->grazed, tracer->work, passage);
}

static double visit(void *context, const Body *body) {
    Tracer *tracer = context;
    const Trace *trace = tracer->trace;
    if (body->id == tracer->settled || !selection_admits(trace->selection, body)) {
        return tracer->limit;
    }
    Impact impact;
    Site site;
    bool met = cast_at(trace, body, &impact, &site, tracer->work);
    if (UNLIKELY(impact.grazed) && !note_graze(tracer, passage_at_rest(body))) {
        return -1;
    }
    if (!met || impact.fraction > tracer->limit || (impact.inside && trace->skip_inside)) {
        return tracer->limit;
    }
    Hit hit = hit_on(body, &impact, trace->brief ? NULL : &site);
    bool counts = is_wanted(tracer, &hit) && confirm(tracer, body, trace->delta, &impact, &hit);
    return counts && !record(tracer, &hit) ? -1 : tracer->limit;
}

static double visit_stretches(void *context, const Body *body) {
    Tracer *tracer = context;
    const Trace *trace = tracer->trace;
    Stretches stretches = {0};
    if (selection_admits(trace->selection, body) &&
        stretches_find(&stretches, &trace->placed, trace->delta, &body->placed,
                       trace->selection->tolerance, tracer->work) &&
        !note_graze(tracer, passage_at_rest(body))) {
        return -1;
    }
    for (uint32_t i = 0; i < stretches.count; i++) {
        const Stretch *stretch = &stretches.items[i];
        Hit hit = hit_on(body, &stretch->entry, &stretch->site);
        hit.exit_fraction = stretch->exit;
        if (!(stretch->entry.inside && trace->skip_inside) &&
            confirm(tracer, body, trace->delta, &stretch->entry, &hit) && !record(tracer, &hit)) {
            return -1;
        }
    }
    return tracer->limit;
}

// Each id gets the hit of the first of its passages that has one.
static bool visit_passages(Tracer *tracer) {
    const Trace *trace = tracer->trace;
    const Passages *passages = &tracer->passages;
    uint32_t struck = 0;
    const Passage *skipped = NULL;
    for (uint32_t i = 0; i < passages->count && work_poll(tracer->work, 10); i++) {
        const Passage *passage = &passages->items[i];
        if (passage->body.id == struck || passage->span.low > tracer->limit ||
            (skipped && passage->birth == skipped->birth)) {
            continue;
        }
        Impact impact;
        Site site;
        bool met = passages_cast(passages, i, trace, &impact, &site, tracer->work);
        if (impact.grazed && !note_graze(tracer, *passage)) {
            return false;
        }
        if (!met) {
            continue;
        }
        Body body = passage_body_at(passage, impact.fraction);
        Hit hit = hit_on(&body, &impact, &site);
        if (impact.inside && impact.fraction == 0 && trace->skip_inside) {
            skipped = passage;
        } else if (confirm(tracer, &body, passage_closing(passage, trace), &impact, &hit)) {
            struck = body.id;
            if (!record(tracer, &hit)) {
                return false;
            }
        }
    }
    return work_ok(tracer->work);
}

// A joint is a hit unless the ray enters a solid there, or has the joint's body as a hit already.
static bool record_joint(Tracer *tracer, const Joint *joint) {
    bool pierce = tracer->trace->pierce;
    Hit hit = joint->hit;
    hit.exit_fraction = pierce ? hit.fraction : 0;
    Hit *later = NULL;
    for (uint32_t i = 0; i < tracer->hits.count; i++) {
        Hit *other = &tracer->hits.items[i];
        double until = pierce ? other->exit_fraction + joint->slack : INFINITY;
        bool enters =
            !(other->flags & HIT_INSIDE) && fabs(other->fraction - hit.fraction) <= joint->slack;
        if (enters ||
            (other->body == hit.body && other->fraction <= hit.fraction && hit.fraction <= until)) {
            return true;
        }
        later = other->body == hit.body && !pierce ? other : later;
    }
    if (later) {
        *later = tracer->hits.items[--tracer->hits.count];
    }
    return record(tracer, &hit);
}

static bool record_joints(Tracer *tracer) {
    if (LIKELY(tracer->grazed.count < 2)) {
        return work_ok(tracer->work);
    }
    Joints joints = {0};
    bool going = joints_find(tracer->trace, &tracer->grazed, tracer->limit, &joints, tracer->work);
    for (uint32_t i = 0; going && i < joints.count; i++) {
        going = work_poll(tracer->work, 1 + tracer->hits.count / 4) &&
                record_joint(tracer, &joints.items[i]);
    }
    return going;
}

static void visit_bodies(const Trace *trace, BodyVisitor *visitor, void *context, Work *work) {
    Box box = trace_box(trace);
    if (!box_is_empty(box)) {
        view_trace(trace->selection->view, selection_kinds(trace->selection), box, trace->delta, 1,
                   visitor, context, work);
    }
}

static bool run(Tracer *tracer) {
    const Trace *trace = tracer->trace;
    if (!trace->selection->timeline) {
        visit_bodies(trace, trace->pierce ? visit_stretches : visit, tracer, tracer->work);
    } else if (!passages_find(trace, &tracer->passages, tracer->work) || !visit_passages(tracer)) {
        return false;
    }
    return record_joints(tracer);
}

bool trace_first(const Trace *trace, Hit *hit, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Tracer tracer = {
        .trace = trace, .first_only = true, .limit = 1, .hits = {hit, 0, 1}, .work = work};
    bool found = run(&tracer) && tracer.hits.count > 0;
    arena_rewind(&work->scratch, mark);
    return found;
}

void trace_first_together(const Trace *model, const Ground *ground, GridRay *rays, uint32_t count,
                          Hit *hits, Work *work) {
    const Selection *selection = model->selection;
    if (ground->body.id != 0) {
        grid_walk_rays(rays, count, &ground->body.placed, selection->tolerance, work);
    }
    Trace traces[MOST_TOGETHER];
    Tracer tracers[MOST_TOGETHER];
    BoxCast casts[MOST_TOGETHER];
    Box box = placed_box(&model->placed);
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        const GridRay *ray = &rays[i];
        bool is_settled = ground->body.id != 0 && ray->result != GRID_UNSURE;
        bool is_hit =
            is_settled && ray->result == GRID_HIT && !(ray->impact.inside && model->skip_inside);
        hits[i] = is_hit ? hit_on(&ground->body, &ray->impact, NULL) : (Hit){.fraction = 1};
        if (is_settled && ground->is_alone) {
            continue;
        }
        Trace *trace = &traces[left];
        *trace = *model;
        trace->placed.transform.position = ray->start;
        trace->delta = ray->delta;
        tracers[left] = (Tracer){trace,
                                 .first_only = true,
                                 .limit = hits[i].fraction,
                                 .hits = {&hits[i], is_hit, 1},
                                 .settled = is_settled ? ground->body.id : 0,
                                 .work = work};
        casts[left] = (BoxCast){trace_grow_box(trace, box_move(box, ray->start)), ray->delta,
                                hits[i].fraction, &tracers[left]};
        left++;
    }
    ArenaMark mark = arena_mark(&work->scratch);
    view_trace_together(selection->view, selection_kinds(selection), casts, left, visit, work);
    for (uint32_t i = 0; i < left && record_joints(&tracers[i]); i++) {
    }
    arena_rewind(&work->scratch, mark);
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
