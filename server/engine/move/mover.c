#include "move/mover.h"

Mover mover_of(const View *view, const Probe *probe, const Filter *filter, const Move *move,
               Work *work) {
    Mover mover = {
        .move = move,
        .solids = selection_of(view, filter, probe),
        .placed = probe->placed,
        .up = vec_unit(move->up),
        .max_slope = trig_rotation(move->max_slope > 0 ? move->max_slope : PI / 4),
        .walks = move->mode == MOVE_SLIDE && !vec_is_zero(move->up),
        .work = work,
    };
    mover.solids.sensors = mover.solids.one_way = false;
    mover.blockers = mover.solids;
    mover.blockers.one_way = !move->drop_through;
    (void)LIST_ADD(&mover.corners, work, mover_position(&mover));
    return mover;
}

SurfaceKind mover_classify(const Mover *mover, Vec2 normal) {
    double lean = vec_dot(normal, mover->up);
    if (fabs(lean) <= PARALLEL || fabs(lean) < mover->max_slope.x - PARALLEL) {
        return SURFACE_WALL;
    }
    return lean > 0 ? SURFACE_FLOOR : SURFACE_CEILING;
}

// A walker lands on what is as flat as a floor, or on any face if it falls.
Landing mover_landing(const Mover *mover, Vec2 delta) {
    double floor = mover->walks ? MAX(mover->max_slope.x - 2 * PARALLEL, 0) : 0;
    return (Landing){.on_face = vec_dot(delta, mover->up) < 0 ? 0 : floor, .on_arc = floor};
}

void mover_shift(Mover *mover, Vec2 delta) {
    Vec2 there = vec_add(mover_position(mover), delta);
    if (!vec_equal(there, mover_position(mover)) && LIST_ADD(&mover->corners, mover->work, there)) {
        mover->placed.transform.position = there;
    }
}

static bool is_on_a_line(Placed there, Vec2 offset, const Bodies *bodies, double margin,
                         Work *work) {
    there.transform.position = vec_add(there.transform.position, offset);
    for (uint32_t i = 0; i < bodies->count && work_poll(work, 1); i++) {
        const Placed *other = &bodies->items[i].placed;
        if (other->shape->is_thin && pair_meets(&there, other, 0, margin, work)) {
            return true;
        }
    }
    return false;
}

// A point on a line is on neither side of it, and its next move would pass through. So it backs
// off from the end of its `way`: further after a hit, so that it can then slide along the line.
// Gives the share of the way that it keeps.
static double stay_off_lines(const Mover *mover, const Selection *selection, Vec2 way, bool hit) {
    Work *work = mover->work;
    ArenaMark mark = arena_mark(&work->scratch);
    Placed end = mover->placed;
    end.transform.position = vec_add(end.transform.position, way);
    double rounding = ROUNDING * box_magnitude(box_of_point(end.transform.position));
    double least = MAX(on_line_margin(selection->tolerance), rounding) * LINE_CLEARANCE;
    double margin = hit ? LINE_BACKOFF * least : least;
    Path back = path_along((Vec2){0, 0}, vec_negate(way));
    Bodies bodies = {0};
    double share = 1;
    if (selection_near(selection, &end, 0, &bodies, work) &&
        is_on_a_line(end, back.start, &bodies, margin, work) &&
        !is_on_a_line(end, vec_negate(way), &bodies, least / 2, work)) {
        double distance = margin;
        while (distance < back.length &&
               is_on_a_line(end, path_point(&back, distance), &bodies, margin, work)) {
            distance *= LINE_BACKOFF;
        }
        share = distance < back.length ? 1 - distance / back.length : 0;
    }
    arena_rewind(&work->scratch, mark);
    return share;
}

bool mover_travel(Mover *mover, const Selection *bodies, Vec2 delta, Hit *hit) {
    if (vec_is_zero(delta)) {
        return false;
    }
    // A corner counts as a floor, or as the side that opposes least, so a ramp's tip is no wall.
    Vec2 lean = vec_is_zero(mover->up) ? vec_unit(delta) : mover->up;
    Trace trace = {bodies,       mover->placed,
                   delta,        .skip_inside = true,
                   .lean = lean, .landing = mover_landing(mover, delta)};
    bool met = trace_first(&trace, hit, mover->work);
    Vec2 way = vec_scale(delta, met ? hit->fraction : 1);
    double share = mover->placed.shape->is_thin ? stay_off_lines(mover, bodies, way, met) : 1;
    mover_shift(mover, vec_scale(way, share));
    if (met) {
        hit->fraction *= share;
    }
    return met;
}

// The cast goes further than the climb, to find a steeper face that begins where this one ends.
bool mover_climb(Mover *mover, Vec2 normal, double length, Hit *hit) {
    Vec2 uphill = surface_uphill(normal, mover->up);
    double slack = mover_slack(mover);
    double reach = length + CLIMB_TOLERANCES * slack;
    Mover trial = *mover;
    if (mover_travel(&trial, &trial.blockers, vec_scale(uphill, reach), hit) &&
        hit->fraction * reach <= length + slack) {
        *mover = trial;
        hit->fraction *= length > 0 ? reach / length : 0;
        return true;
    }
    mover_shift(mover, vec_scale(uphill, length));
    return false;
}

// Goes along `way`, which leads down, and must be stopped no lower than `bottom`.
static bool sink(Mover *mover, Vec2 way, double bottom, Hit *hit) {
    double slack = mover_slack(mover);
    double reach = DROP_DEPTHS * MAX(mover_height(mover) - bottom, 0) + DROP_TOLERANCES * slack;
    double fall = -vec_dot(way, mover->up);
    return fall > PARALLEL &&
           mover_travel(mover, &mover->blockers, vec_scale(way, reach / fall), hit) &&
           mover_height(mover) >= bottom - slack;
}

bool mover_drop(Mover *mover, double depth, Hit *hit) {
    return sink(mover, vec_negate(mover->up), mover_height(mover) - depth, hit);
}

bool mover_descend(Mover *mover, double depth) {
    double bottom = mover_height(mover) - depth;
    Vec2 down = vec_negate(mover->up);
    Slide slide = {.motion = down};
    Surface walls[MOST_HITS];
    uint32_t count = 0;
    Hit hit;
    for (int hits = 0; hits < MOST_HITS && !slide.blocked; hits++) {
        double height = mover_height(mover);
        if (!sink(mover, slide.motion, bottom, &hit)) {
            return false;
        }
        if (mover_classify(mover, hit.normal) == SURFACE_FLOOR) {
            return true;
        }
        count = height - mover_height(mover) > mover_slack(mover) ? 0 : count;
        walls[count++] = (Surface){hit.normal, SURFACE_WALL};
        slide = slide_solve(down, mover->up, walls, count);
    }
    return slide.blocked;
}

bool moved_add_hit(Moved *moved, const Hit *hit, SurfaceKind kind, Work *work) {
    moved->hit_wall |= kind == SURFACE_WALL;
    moved->hit_ceiling |= kind == SURFACE_CEILING;
    return LIST_ADD(&moved->hits, work, *hit) && moved->hits.count < MOST_HITS;
}
