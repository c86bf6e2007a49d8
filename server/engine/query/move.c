#include "query/move.h"

#include "base/sort.h"
#include "query/mover.h"

#define MOST_HITS 16

static const Vec2 LEVEL = {0, 0};

// What the surfaces have left of a move.
typedef struct Remainder {
    Vec2 left;
    Vec2 velocity;
    Vec2 slope; // if `left` rises only because a floor does, that floor's normal
} Remainder;

typedef struct MoveState {
    Mover mover;
    const Move *move;
    Moved *moved;
    Remainder motion;
} MoveState;

// Every straight stretch ends with this, so that the corners tell the whole way.
static void mark_corner(MoveState *state) {
    Vec2 position = mover_position(&state->mover);
    Moved *moved = state->moved;
    if (moved->corners.count == 0 ||
        !vec_equal(moved->corners.items[moved->corners.count - 1], position)) {
        (void)LIST_ADD(&moved->corners, state->mover.work, position);
    }
}

static bool travel(MoveState *state, Hit *hit) {
    Mover *mover = &state->mover;
    bool met = mover_travel(mover, &mover->blockers, state->motion.left, hit);
    state->motion.left = vec_scale(state->motion.left, met ? 1 - hit->fraction : 0);
    mark_corner(state);
    return met;
}

static bool record(MoveState *state, const Hit *hit) {
    Moved *moved = state->moved;
    Surface surface = mover_surface(&state->mover, hit->normal);
    moved->hit_wall |= surface == SURFACE_WALL;
    moved->hit_ceiling |= surface == SURFACE_CEILING;
    return LIST_ADD(&moved->hits, state->mover.work, *hit) && moved->hits.count < MOST_HITS;
}

// Takes from `v` its part into the surface, if it has one.
static Vec2 clip(Vec2 v, Vec2 normal) {
    double into = vec_dot(v, normal);
    return into < 0 ? vec_advance(v, normal, -into) : v;
}

static Vec2 across(Vec2 v, Vec2 up) {
    return vec_advance(v, up, -vec_dot(v, up));
}

static void stop(MoveState *state, Vec2 delta) {
    state->motion.left = delta;
    Hit hit;
    if (travel(state, &hit)) {
        record(state, &hit);
        state->motion.velocity = clip(state->motion.velocity, hit.normal);
    }
}

static Vec2 mirror(const Move *move, Vec2 v, Vec2 normal) {
    double into = vec_dot(v, normal);
    if (into >= 0) {
        return v;
    }
    return vec_advance(vec_scale(clip(v, normal), 1 - move->friction), normal,
                       -into * move->restitution);
}

static void bounce(MoveState *state) {
    Remainder *motion = &state->motion;
    Hit hit;
    for (bool going = true; going && travel(state, &hit);) {
        going = record(state, &hit);
        motion->left = mirror(state->move, motion->left, hit.normal);
        motion->velocity = mirror(state->move, motion->velocity, hit.normal);
    }
}

// Slides along a wall, but rises no more than `rise`.
static Vec2 along_wall(Vec2 v, Vec2 normal, Vec2 up, double rise) {
    Vec2 slid = clip(v, normal);
    double lift = vec_dot(slid, up);
    return lift > MAX(rise, 0) ? vec_scale(slid, MAX(rise, 0) / lift) : slid;
}

// Whether nothing holds it up where it touches a wall.
static bool can_slip(Mover trial, Vec2 normal, double distance) {
    double tolerance = trial.blockers.tolerance;
    double reach = distance + SLIP_PROBE * tolerance;
    Vec2 downhill = vec_unit(clip(vec_negate(trial.up), normal));
    Hit hit;
    return !mover_travel(&trial, &trial.blockers, vec_scale(downhill, reach), &hit) ||
           hit.fraction * reach > tolerance;
}

static Remainder deflect(const Mover *mover, Remainder motion, Vec2 normal) {
    Vec2 up = mover->up;
    Surface surface = mover_surface(mover, normal);
    if (surface == SURFACE_FLOOR) {
        Vec2 level = across(motion.left, up);
        double rise = -vec_dot(level, normal) / vec_dot(up, normal);
        return (Remainder){vec_advance(level, up, MAX(rise, 0)), clip(motion.velocity, up),
                           rise > 0 ? normal : LEVEL};
    }
    double rise = vec_is_zero(motion.slope) ? vec_dot(motion.left, up) : 0;
    double speed = vec_dot(motion.velocity, up);
    Vec2 velocity = along_wall(motion.velocity, normal, up, speed);
    // One that presses against a steep slope keeps its fall, or it would hang there for ever.
    if (speed < 0 && vec_is_zero(velocity) && can_slip(*mover, normal, vec_length(motion.left))) {
        velocity = vec_scale(up, speed);
    }
    return (Remainder){along_wall(motion.left, normal, up, rise), velocity, LEVEL};
}

// Feels for a floor just past a hit's point, coming down between two heights above that point.
static bool find_floor_past(const MoveState *state, const Hit *hit, Range heights, Hit *top) {
    Mover probe = state->mover;
    Vec2 up = probe.up;
    double reach = state->move->step_height * LEDGE_PROBE;
    Vec2 past = vec_advance(hit->point, vec_unit(across(state->motion.left, up)), reach);
    probe.placed =
        (Placed){shape_point(), transform_at(vec_advance(past, up, heights.high + 2 * reach))};
    Vec2 down = vec_scale(up, heights.low - heights.high - 4 * reach);
    return mover_travel(&probe, &probe.blockers, down, top) &&
           mover_surface(&probe, top->normal) == SURFACE_FLOOR;
}

// A round shape meets the edge of a ledge at a slant, and would never get onto it in small steps.
static bool is_edge_of_ledge(const MoveState *state, const Hit *hit) {
    Hit top;
    return vec_dot(hit->normal, state->mover.up) > PARALLEL &&
           find_floor_past(state, hit, (Range){0, 0}, &top);
}

// Tries the way up by `height`, over and down, onto a floor no higher along `up` than `highest`.
static bool step_over(MoveState *state, double height, double highest) {
    Mover trial = state->mover;
    Remainder *motion = &state->motion;
    Vec2 up = trial.up;
    Vec2 ahead = across(motion->left, up);
    Hit hit;
    height *= mover_travel(&trial, &trial.blockers, vec_scale(up, height), &hit) ? hit.fraction : 1;
    Mover raised = trial;
    double share = mover_travel(&trial, &trial.blockers, ahead, &hit) ? hit.fraction : 1;
    Mover over = trial;
    if (share * vec_length(ahead) <= trial.blockers.tolerance) {
        return false;
    }
    if (mover_travel(&trial, &trial.blockers, vec_scale(up, -height), &hit) &&
        (vec_dot(hit.point, up) > highest ||
         (mover_surface(&trial, hit.normal) != SURFACE_FLOOR && !is_edge_of_ledge(state, &hit)))) {
        return false;
    }
    // A jump goes on to its full height.
    double climbed = vec_dot(vec_sub(mover_position(&trial), mover_position(&state->mover)), up);
    double jump = vec_is_zero(motion->slope) ? vec_dot(motion->left, up) - climbed : 0;
    const Mover way[] = {raised, over, trial};
    for (unsigned i = 0; i < COUNT_OF(way); i++) {
        state->mover = way[i];
        mark_corner(state);
    }
    *motion = (Remainder){vec_advance(vec_scale(ahead, 1 - share), up, MAX(jump, 0)),
                          clip(motion->velocity, up), LEVEL};
    return true;
}

// Climbs the wall that has stopped it, if that is a ledge.
static bool step_up(MoveState *state, const Hit *wall) {
    const Mover *mover = &state->mover;
    Vec2 up = mover->up;
    double height = state->move->step_height;
    Vec2 ahead = across(state->motion.left, up);
    if (height <= 0 || vec_is_zero(up) || vec_dot(ahead, wall->normal) >= 0) {
        return false;
    }
    Footing footing = mover_footing(mover);
    if (footing.body == 0) {
        // Half way up a ledge, a round shape stands on its edge alone.
        Box box = placed_tight_box(&mover->placed);
        footing.height =
            MIN(box.min.x * up.x, box.max.x * up.x) + MIN(box.min.y * up.y, box.max.y * up.y);
        if (vec_dot(state->move->delta, up) > 0 || !is_edge_of_ledge(state, wall)) {
            return false;
        }
    }
    double highest = footing.height + height + mover->blockers.tolerance;
    if (step_over(state, height, highest)) {
        return true;
    }
    // The whole height may be too much, as for a hole in a wall.
    double level = vec_dot(wall->point, up);
    Hit top;
    if (!find_floor_past(state, wall, (Range){footing.height - level, highest - level}, &top)) {
        return false;
    }
    double least = vec_dot(top.point, up) - footing.height;
    return least > mover->blockers.tolerance && step_over(state, MIN(least, height), highest);
}

// Travels, but rises with a floor only as far as that floor goes, so that a crest is no ramp.
static bool climb(MoveState *state, Hit *hit) {
    Mover *mover = &state->mover;
    Remainder *motion = &state->motion;
    while (!vec_is_zero(motion->slope) && work_ok(mover->work)) {
        Vec2 whole = motion->left;
        double crest = mover_crest(mover, motion->slope);
        double share = crest / vec_dot(whole, mover->up);
        if (!(share < 1)) {
            break;
        }
        if (crest <=
            mover->blockers.tolerance + ROUNDING * box_magnitude(placed_box(&mover->placed))) {
            *motion = (Remainder){across(whole, mover->up), motion->velocity, LEVEL};
            break;
        }
        motion->left = vec_scale(whole, share);
        bool met = travel(state, hit);
        hit->fraction = met ? hit->fraction * share : share;
        motion->left = vec_scale(whole, 1 - hit->fraction);
        if (met) {
            return true;
        }
    }
    return travel(state, hit);
}

// Whether it has met this surface before, among the hits from `first` on.
static bool was_met(const Hits *hits, uint32_t first, Vec2 normal) {
    for (uint32_t i = first; i < hits->count; i++) {
        if (vec_dot(hits->items[i].normal, normal) > 1 - PARALLEL) {
            return true;
        }
    }
    return false;
}

static void slide(MoveState *state) {
    Mover *mover = &state->mover;
    Remainder *motion = &state->motion;
    const Hits *hits = &state->moved->hits;
    double tolerance = mover->blockers.tolerance;
    Vec2 heading = vec_unit(state->move->delta);
    uint32_t touched = 0;        // the hits from this one on are surfaces that it may still touch
    uint32_t guide = 0;          // the hit whose surface it slides along, if there is one
    Remainder arrival = *motion; // as it came to where it is
    int steps = 0;
    Hit hit;
    for (Vec2 from = mover_position(mover); climb(state, &hit); from = mover_position(mover)) {
        Surface surface = mover_surface(mover, hit.normal);
        Vec2 way = vec_sub(mover_position(mover), from);
        if (vec_length(way) > tolerance) {
            touched = guide;
            // A floor that was within the tolerance all along is met as if before the last hit.
            bool had_floor = surface == SURFACE_FLOOR && -vec_dot(way, hit.normal) <= tolerance;
            arrival.left = vec_scale(arrival.left, 1 - hit.fraction);
            arrival = had_floor ? arrival : *motion;
        } else if (was_met(hits, touched, hit.normal)) {
            motion->velocity = (Vec2){0, 0};
            return;
        }
        guide = hits->count;
        if (surface == SURFACE_WALL && steps++ < MOST_HITS && step_up(state, &hit)) {
            touched = guide;
            arrival = *motion;
            continue;
        }
        // A floor takes the motion as it was, or a wall that it also touches would send it off.
        *motion = deflect(mover, surface == SURFACE_FLOOR ? arrival : *motion, hit.normal);
        if (!record(state, &hit)) {
            return;
        }
        double speed = vec_length(motion->left);
        if (speed > tolerance && vec_dot(motion->left, heading) < -PARALLEL * speed &&
            surface != SURFACE_FLOOR) {
            motion->velocity = (Vec2){0, 0};
            return;
        }
    }
}

static void snap(MoveState *state) {
    Mover trial = state->mover;
    double snap = state->move->snap;
    double tolerance = trial.blockers.tolerance;
    if (snap <= 0 || vec_dot(state->move->delta, trial.up) > 0) {
        return;
    }
    double reach = SNAP_PROBE_SNAPS * snap + SNAP_PROBE_TOLERANCES * tolerance;
    Hit hit;
    if (mover_travel(&trial, &trial.blockers, vec_scale(trial.up, -reach), &hit) &&
        hit.fraction * reach <= snap + tolerance &&
        mover_surface(&trial, hit.normal) == SURFACE_FLOOR) {
        state->mover = trial;
        mark_corner(state);
    }
}

// False if it is stuck.
static bool depenetrate_start(MoveState *state) {
    Mover *mover = &state->mover;
    Moved *moved = state->moved;
    moved->push = mover_depenetrate(mover);
    if (!vec_is_zero(moved->push)) {
        Vec2 size = box_size(placed_tight_box(&mover->placed));
        double most = state->move->max_push > 0 ? state->move->max_push : MIN(size.x, size.y) / 2;
        moved->stuck = vec_length(moved->push) > most + mover->solids.tolerance;
        mover_shift(mover, moved->stuck ? (Vec2){0, 0} : moved->push);
    }
    mark_corner(state);
    if (moved->stuck) {
        return false;
    }
    Vec2 lift = mover_lift(mover, state->move->one_way_margin);
    Hit hit;
    double share = mover_travel(mover, &mover->solids, lift, &hit) ? hit.fraction : 1;
    moved->push = vec_advance(moved->push, lift, share);
    mark_corner(state);
    return true;
}

static void go(MoveState *state) {
    Vec2 delta = state->move->delta;
    switch (state->move->mode) {
    case MOVE_SLIDE:
        slide(state);
        snap(state);
        break;
    case MOVE_STOP:
        stop(state, delta);
        break;
    case MOVE_BOUNCE:
        bounce(state);
        break;
    case MOVE_AXES:
        stop(state, (Vec2){delta.x, 0});
        stop(state, (Vec2){0, delta.y});
        break;
    }
    // Each stretch may end within the tolerance of a surface, and rounding may tip that over.
    mover_shift(&state->mover, mover_depenetrate(&state->mover));
    mark_corner(state);
}

static bool list_sensors(const MoveState *state, const Probe *probe) {
    Moved *moved = state->moved;
    Work *work = state->mover.work;
    Selection sensors = state->mover.solids;
    sensors.layers = probe->is_body ? view_layers_met(sensors.view, probe->layer) : UINT64_MAX;
    sensors.solids = false;
    sensors.sensors = sensors.one_way = true;
    Ids *ids = &moved->sensors;
    const Vec2 *corners = moved->corners.items;
    uint32_t last = moved->corners.count - 1;
    for (uint32_t i = 0; i < MAX(last, 1); i++) {
        Trace trace = {&sensors, probe->placed, vec_sub(corners[MIN(i + 1, last)], corners[i]),
                       .brief = true};
        trace.placed.transform.position = corners[i];
        if (!trace_each(&trace, ids, work)) {
            return false;
        }
    }
    if (!sort_ids(ids->items, ids->count, work)) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < ids->count; i++) {
        if (kept == 0 || ids->items[i] != ids->items[kept - 1]) {
            ids->items[kept++] = ids->items[i];
        }
    }
    ids->count = kept;
    return results_fit(kept, state->move->max_results, work);
}

bool query_move(const View *view, const Probe *probe, const Filter *filter, const Move *move,
                Moved *moved, Work *work) {
    *moved = (Moved){0};
    MoveState state = {mover_of(view, probe, filter, move, work),
                       move,
                       moved,
                       {move->delta, move->velocity, LEVEL}};
    if (depenetrate_start(&state)) {
        go(&state);
    }
    moved->position = mover_position(&state.mover);
    moved->velocity = state.motion.velocity;
    moved->floor = mover_footing(&state.mover).body;
    return work_ok(work) && list_sensors(&state, probe);
}
