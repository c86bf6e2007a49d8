#include "query/shot.h"

#include "query/approach.h"
#include "query/passage.h"

static Selection blockers_in(const View *view, const Claim *claim, const Filter *filter) {
    Selection blockers = selection_of(view, filter, &(Probe){.asker = claim->from_body});
    if (claim->shooter) {
        blockers.askers[1] = (Asker){claim->shooter->id, claim->shooter->group};
    }
    blockers.sensors = false;
    blockers.never = claim->target;
    return blockers;
}

static bool blocks_line(const Selection *blockers, Vec2 from, Vec2 to, Hit *hit, Work *work) {
    Trace line = {blockers, {shape_point(), transform_at(from)}, .delta = vec_sub(to, from)};
    return trace_first(&line, hit, work);
}

// A start exactly on a line, or in the joint of two tiles, is on neither side: the way to it does
// not cross, and nor does the shot. `outward` is the direction of that way.
static bool slips_through(const Selection *blockers, const Claim *claim, Vec2 outward, Work *work) {
    double tolerance = blockers->tolerance;
    Path shot = path_along(claim->start, vec_sub(claim->end, claim->start));
    Vec2 before = vec_advance(claim->start, outward, -tolerance / 2);
    Vec2 after = path_point(&shot, MIN(tolerance / 2, shot.length));
    Hit hit;
    return blocks_line(blockers, before, after, &hit, work) &&
           !(blocks_line(blockers, claim->start, claim->end, &hit, work) &&
             hit.fraction * shot.length <= tolerance);
}

static bool origin_is_good(const View *present, const Claim *claim, const Filter *filter,
                           Work *work) {
    Selection blockers = blockers_in(present, claim, filter);
    Placed start = {shape_point(), transform_at(claim->start)};
    const Placed *shooter = &claim->shooter->placed;
    if (pair_meets(&start, shooter, WITHIN_OVERLAP, blockers.tolerance, work)) {
        return true;
    }
    Separation gap;
    Site site;
    Hit hit;
    return pair_separation(&start, shooter, claim->reach, blockers.tolerance, &gap, &site, work) &&
           (gap.distance == 0 || !blocks_line(&blockers, site.point, claim->start, &hit, work)) &&
           !slips_through(&blockers, claim, gap.normal, work);
}

// Two bodies with one surface are hit together, though rounding may part their fractions.
static bool comes_before(const Trace *trace, const Hit *blocker, double fraction) {
    double length = vec_length(trace->delta);
    double rounding = ROUNDING * (length + box_magnitude(box_of_point(blocker->point)));
    return (fraction - blocker->fraction) * length > rounding;
}

// Makes the selection show the world as it is at that fraction of the shot's way.
static bool freeze(Selection *selection, double fraction, bool just_before, Work *work) {
    if (!selection->timeline) {
        return true;
    }
    selection->timeline = timeline_freeze(selection->timeline, fraction, just_before, work);
    selection->view = selection->timeline ? timeline_view(selection->timeline) : NULL;
    return work_ok(work);
}

static Shot landed(Verdict verdict, Hit hit, const Trace *trace, Work *work) {
    Selection then = *trace->selection;
    return freeze(&then, hit.fraction, false, work) ? (Shot){verdict, hit, .then = then.view}
                                                    : (Shot){0};
}

// A shot that did not meet its target is judged where it came nearest.
static Shot judge_miss(const Trace *trace, const Claim *claim, const Passages *target, Work *work) {
    Selection blockers = *trace->selection;
    blockers.always = 0;
    Selection then = blockers;
    NearMiss miss;
    const Approach *approach = &miss.approach;
    if (!approach_passages(trace, target, &miss, work) ||
        !freeze(&then, approach->fraction, miss.just_before, work)) {
        return (Shot){.verdict = VERDICT_MISS};
    }
    double distance = approach->distance - claim->radius;
    distance = distance > blockers.tolerance ? distance : 0;
    if (claim->forgiveness - distance <= blockers.tolerance) {
        return (Shot){.verdict = VERDICT_MISS, .miss_distance = distance, .then = then.view};
    }
    Trace past_blockers = *trace;
    past_blockers.selection = &blockers;
    Hit hit;
    if (trace_first(&past_blockers, &hit, work) && comes_before(trace, &hit, approach->fraction)) {
        return landed(VERDICT_BLOCKED, hit, trace, work);
    }
    Vec2 place = vec_advance(claim->start, trace->delta, approach->fraction);
    if (blocks_line(&then, place, approach->site.point, &hit, work)) {
        hit.fraction = approach->fraction;
        return (Shot){VERDICT_BLOCKED, hit, .then = then.view};
    }
    hit = (Hit){
        .body = claim->target,
        .flags = miss.removed ? HIT_REMOVED : 0,
        .fraction = approach->fraction,
        .point = approach->site.point,
        .normal = approach->normal,
        .feature = approach->site.feature_b,
    };
    return (Shot){VERDICT_HIT, hit, .then = then.view};
}

// Finds none if the target is absent all the while.
static bool find_target(const Trace *trace, uint32_t id, Passages *target, Work *work) {
    const Selection *selection = trace->selection;
    if (selection->timeline) {
        return passages_find_body(trace, id, target, work);
    }
    Body body;
    return !view_find(selection->view, id, &body) ||
           (selection->filter->skip_removed && body.removed) ||
           LIST_ADD_SCRATCH(target, work, passage_at_rest(&body));
}

static Shot judge(const View *seen, const Claim *claim, const Filter *filter, Work *work) {
    Selection selection = blockers_in(seen, claim, filter);
    selection.always = claim->target;
    selection.timeline = claim->timeline;
    Trace trace = {&selection,
                   {shape_round(claim->radius, work), transform_at(claim->start)},
                   .delta = vec_sub(claim->end, claim->start)};
    Passages target = {0};
    if (!work_ok(work) ||
        (claim->target != 0 && !find_target(&trace, claim->target, &target, work))) {
        return (Shot){0};
    }
    if (claim->target != 0 && target.count == 0) {
        return (Shot){.verdict = VERDICT_ABSENT};
    }
    Hit first;
    bool meets_any = trace_first(&trace, &first, work);
    if (meets_any && (claim->target == 0 || first.body == claim->target)) {
        return landed(VERDICT_HIT, first, &trace, work);
    }
    if (claim->target == 0) {
        return (Shot){.verdict = VERDICT_MISS};
    }
    Hit on_target;
    if (!meets_any || !trace_passages(&trace, &target, &on_target, work)) {
        return judge_miss(&trace, claim, &target, work);
    }
    return comes_before(&trace, &first, on_target.fraction)
               ? landed(VERDICT_BLOCKED, first, &trace, work)
               : landed(VERDICT_HIT, on_target, &trace, work);
}

bool query_shot(const View *present, const View *seen, const Claim *claim, const Filter *filter,
                Shot *shot, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    bool checks_origin = claim->shooter && claim->reach >= 0;
    *shot = checks_origin && !origin_is_good(present, claim, filter, work)
                ? (Shot){.verdict = VERDICT_BAD_ORIGIN}
                : judge(seen, claim, filter, work);
    shot->then = shot->then ? shot->then : seen;
    shot->hit.time = claim->timeline ? view_time(shot->then) : 0;
    arena_rewind(&work->scratch, mark);
    return work_ok(work);
}
