#include "query/shot.h"

#include "query/trace.h"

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

// A shot that did not meet its target is judged where it came nearest.
static Shot judge_miss(const Trace *trace, const Claim *claim, const Body *target, Work *work) {
    Selection blockers = *trace->selection;
    blockers.always = 0;
    Approach approach;
    if (!pair_approach(claim->start, trace->delta, &target->placed, blockers.tolerance, &approach,
                       work)) {
        return (Shot){.verdict = VERDICT_MISS};
    }
    double distance = approach.distance - claim->radius;
    distance = distance > blockers.tolerance ? distance : 0;
    if (claim->forgiveness - distance <= blockers.tolerance) {
        return (Shot){.verdict = VERDICT_MISS, .miss_distance = distance};
    }
    Trace past_blockers = *trace;
    past_blockers.selection = &blockers;
    Hit hit;
    if (trace_first(&past_blockers, &hit, work) && comes_before(trace, &hit, approach.fraction)) {
        return (Shot){.verdict = VERDICT_BLOCKED, .hit = hit};
    }
    Vec2 place = vec_advance(claim->start, trace->delta, approach.fraction);
    if (blocks_line(&blockers, place, approach.site.point, &hit, work)) {
        hit.fraction = approach.fraction;
        return (Shot){.verdict = VERDICT_BLOCKED, .hit = hit};
    }
    hit = (Hit){
        .body = target->id,
        .flags = target->removed ? HIT_REMOVED : 0,
        .fraction = approach.fraction,
        .point = approach.site.point,
        .normal = approach.normal,
        .feature = approach.site.feature_b,
    };
    return (Shot){.verdict = VERDICT_HIT, .hit = hit};
}

static Shot judge(const View *seen, const Claim *claim, const Filter *filter, Work *work) {
    Body target;
    if (claim->target != 0 &&
        (!view_find(seen, claim->target, &target) || (filter->skip_removed && target.removed))) {
        return (Shot){.verdict = VERDICT_ABSENT};
    }
    Selection selection = blockers_in(seen, claim, filter);
    selection.always = claim->target;
    Trace trace = {&selection,
                   {shape_round(claim->radius, work), transform_at(claim->start)},
                   .delta = vec_sub(claim->end, claim->start)};
    if (!work_ok(work)) {
        return (Shot){0};
    }
    Hit first;
    bool meets_any = trace_first(&trace, &first, work);
    if (meets_any && (claim->target == 0 || first.body == claim->target)) {
        return (Shot){.verdict = VERDICT_HIT, .hit = first};
    }
    if (claim->target == 0) {
        return (Shot){.verdict = VERDICT_MISS};
    }
    Hit on_target;
    if (!meets_any || !trace_body(&trace, &target, &on_target, work)) {
        return judge_miss(&trace, claim, &target, work);
    }
    return comes_before(&trace, &first, on_target.fraction)
               ? (Shot){.verdict = VERDICT_BLOCKED, .hit = first}
               : (Shot){.verdict = VERDICT_HIT, .hit = on_target};
}

bool query_shot(const View *present, const View *seen, const Claim *claim, const Filter *filter,
                Shot *shot, Work *work) {
    bool checks_origin = claim->shooter && claim->reach >= 0;
    *shot = checks_origin && !origin_is_good(present, claim, filter, work)
                ? (Shot){.verdict = VERDICT_BAD_ORIGIN}
                : judge(seen, claim, filter, work);
    return work_ok(work);
}
