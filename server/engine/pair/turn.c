// The time of impact of shapes that turn or grow, by conservative advancement (Mirtich): each pair
// of pieces steps on by a time in which it provably cannot collide. Time runs from 0 to 1.
#include "pair/cast.h"
#include "pair/nearest.h"
#include "pair/walk.h"

// A stretch of time with more pairs of pieces than this is halved, so that its boxes are tighter.
#define MOST_PAIRS 24
#define MOST_HALVINGS 40

// Steps towards a touch converge quadratically, unless the pieces slide along each other.
#define MOST_FINAL_STEPS 64

typedef struct RegionPair {
    Region a;
    Region b;
} RegionPair;

typedef struct TurningSweep {
    ShapePair shapes; // as at some time; see turn_to
    Vec2 rotation_a;  // at the start
    Vec2 rotation_b;
    double scale_b;
    double greatest_scale_b;
    Motion motion;
    LIST_OF(RegionPair) pairs;
    bool may_halve;
    double first_time; // infinite until there is a hit
    RegionPair first;
} TurningSweep;

static bool b_is_still(const TurningSweep *sweep) {
    return sweep->motion.turn_b == 0 && sweep->motion.growth_b == 0;
}

static void turn_to(TurningSweep *sweep, double time) {
    const Motion *motion = &sweep->motion;
    Transform *b = &sweep->shapes.b.transform;
    sweep->shapes.a.transform.rotation =
        vec_rotate(sweep->rotation_a, trig_rotation(motion->turn_a * time));
    if (!b_is_still(sweep)) {
        b->rotation = vec_rotate(sweep->rotation_b, trig_rotation(motion->turn_b * time));
        transform_resize(b, sweep->scale_b + motion->growth_b * time);
    }
}

// The first time at which room + rate * t - bend * t^2 / 2 can reach zero.
static double time_to_close(double room, double rate, double bend) {
    room = MAX(room, 0);
    double root = sqrt(rate * rate + 2 * bend * room);
    if (rate < 0) {
        return 2 * room / (root - rate);
    }
    return bend > 0 ? (root + rate) / bend : INFINITY;
}

// Two pieces at some time.
typedef struct PairState {
    PiecePair pieces;
    Vec2 offset;
    Gap gap;
} PairState;

static PairState state_at(TurningSweep *sweep, const RegionPair *pair, double time) {
    turn_to(sweep, time);
    PairState state = {.pieces = piece_pair_of(&sweep->shapes, &pair->a, &pair->b),
                       .offset = vec_scale(sweep->motion.delta, time)};
    state.gap = piece_gap(&state.pieces.difference, state.offset, sweep->shapes.rounding);
    return state;
}

// How long b stays `target` away from the disc that holds a at every angle, however fast that
// spins.
static double time_to_disc(const TurningSweep *sweep, const PairState *state, double target) {
    const Piece *a = &state->pieces.a;
    double squared = 0;
    for (uint32_t i = 0; i < a->count; i++) {
        squared = MAX(squared, vec_length_squared(a->points[i]));
    }
    Path path = path_along(state->offset, sweep->motion.delta);
    double margin = MAX(sqrt(squared) + a->radius + target, sweep->shapes.rounding);
    Chord chord;
    if (!piece_clip(&state->pieces.b, &path, margin, &chord) || chord.exit < 0) {
        return INFINITY;
    }
    return chord.entry > 0 ? chord.entry / path.length : 0;
}

// How fast b grows, as a share of its present size.
static double growth_rate(const TurningSweep *sweep) {
    return sweep->motion.growth_b / transform_scale(&sweep->shapes.b.transform);
}

// How long the pieces stay at least `target` apart along the present normal, if that axis turns
// with b while a's points swing.
static double time_along_b(const TurningSweep *sweep, const PairState *state, double target) {
    const Motion *motion = &sweep->motion;
    const Piece *a = &state->pieces.a;
    Vec2 normal = state->gap.normal;
    Vec2 pivot = sweep->shapes.b.transform.position;
    Vec2 apart = vec_sub(state->offset, pivot);
    double speed = vec_length(motion->delta);
    double turn = motion->turn_a - motion->turn_b;
    double extent = piece_extent(&state->pieces.b, normal).high;
    double top_of_b = extent - vec_dot(state->offset, normal);
    double rate = vec_dot(motion->delta, normal) - motion->turn_b * vec_cross(apart, normal) -
                  growth_rate(sweep) * (extent - vec_dot(pivot, normal));
    double bend = motion->turn_b * motion->turn_b * (vec_length(apart) + speed) +
                  2 * fabs(motion->turn_b) * speed;
    double time = INFINITY;
    for (uint32_t i = 0; i < a->count; i++) {
        Vec2 arm = a->points[i];
        double room = vec_dot(arm, normal) - a->radius - top_of_b - target;
        double step = time_to_close(room, rate + turn * vec_cross(arm, normal),
                                    bend + turn * turn * vec_length(arm));
        time = MIN(time, step);
    }
    return time;
}

// The same if it turns with a while b's points swing.
static double time_along_a(const TurningSweep *sweep, const PairState *state, double target) {
    const Motion *motion = &sweep->motion;
    const Transform *frame = &sweep->shapes.b.transform;
    const Piece *b = &state->pieces.b;
    Vec2 normal = state->gap.normal;
    double turn = motion->turn_a;
    double growth = growth_rate(sweep);
    // A point of b has at most this speed and this acceleration, for each length from b's position.
    double spin = fabs(motion->turn_b) * sweep->greatest_scale_b / transform_scale(frame);
    double sway = spin + fabs(growth);
    double swerve = fabs(motion->turn_b) * (spin + 2 * fabs(growth));
    double closing = vec_dot(motion->delta, normal);
    double bottom_of_a = piece_extent(&state->pieces.a, normal).low;
    double time = INFINITY;
    for (uint32_t i = 0; i < b->count; i++) {
        Vec2 arm = vec_sub(b->points[i], state->offset);
        Vec2 spoke = vec_sub(b->points[i], frame->position);
        double room = bottom_of_a - vec_dot(arm, normal) - b->radius - target;
        double rate = closing + turn * vec_cross(arm, normal) -
                      motion->turn_b * vec_cross(spoke, normal) -
                      growth * (vec_dot(spoke, normal) + b->radius);
        double speed = vec_length(motion->delta) + sway * vec_length(spoke);
        double bend = turn * turn * (vec_length(arm) + speed) + 2 * fabs(turn) * speed +
                      swerve * vec_length(spoke);
        double step = time_to_close(room, rate, bend);
        time = MIN(time, step);
    }
    return time;
}

// Each bound is safe, and the one whose axis belongs to the touched side is tight.
static double safe_step(const TurningSweep *sweep, const PairState *state, double target) {
    double with_a = time_along_a(sweep, state, target);
    double with_b = time_along_b(sweep, state, target);
    double spinning = b_is_still(sweep) ? time_to_disc(sweep, state, target) : 0;
    return MAX(MAX(with_a, with_b), spinning);
}

// Two segments that meet side on pass through each other without ever crossing.
static bool has_passed_through(const PairState *state, Vec2 side, double deep) {
    const ShapePair *shapes = state->pieces.shapes;
    Gap gap = state->gap;
    if (gap.distance <= shapes->rounding || gap.distance > 2 * (deep + shapes->rounding) ||
        vec_dot(gap.normal, side) > -SAME_WAY_COSINE) {
        return false;
    }
    Vec2 along = vec_left(gap.normal);
    Range extent = piece_extent(&state->pieces.difference, along);
    double place = vec_dot(state->offset, along);
    return MIN(place - extent.low, extent.high - place) > shapes->tolerance;
}

// Whether the pieces overlap between `time` and `end`. `way_in` ends there, and begins at the last
// time before at which they were seen not to be in each other at all. A point could slip through a
// seam or a joint with no overlap, so for that it is enough to come into touch.
static bool will_overlap(TurningSweep *sweep, const RegionPair *pair, double time, double end,
                         Range *way_in) {
    const ShapePair *shapes = &sweep->shapes;
    way_in->low = time;
    Vec2 side = {0, 0}; // the normal when they were last apart
    bool is_point = shape_is_point(shapes->a.shape);
    bool point_was_apart = false;
    for (;;) {
        PairState state = state_at(sweep, pair, time);
        double width = piece_width(&state.pieces.difference, state.gap.normal);
        double least = MAX(on_line_margin(shapes->tolerance), shapes->rounding);
        double deep = clamp(width * TURN_DEEP_SHARE, least, shapes->tolerance);
        if (state.gap.distance < -deep || has_passed_through(&state, side, deep) ||
            (point_was_apart && state.gap.distance <= least)) {
            way_in->high = time;
            return true;
        }
        if (time >= end || !work_poll(shapes->work, 20 + 2 * state.pieces.difference.count)) {
            return false;
        }
        way_in->low = state.gap.distance >= -shapes->rounding ? time : way_in->low;
        side = state.gap.distance > shapes->rounding ? state.gap.normal : side;
        point_was_apart = is_point && state.gap.distance > least;
        double target = point_was_apart ? 0 : -deep * TURN_OVERSHOOT - shapes->rounding;
        double step = safe_step(sweep, &state, target);
        time = MIN(end, MAX(time + step, nextafter(time, 2)));
    }
}

static double time_of_impact(TurningSweep *sweep, const RegionPair *pair, double time) {
    double rounding = sweep->shapes.rounding;
    PairState state = state_at(sweep, pair, time);
    // Pieces that slide along each other have touched all along; the hit is where they press.
    double target = state.gap.distance > rounding ? 0 : -2 * rounding;
    for (int i = 0; i < MOST_FINAL_STEPS && state.gap.distance > target + rounding / 2; i++) {
        double next = time + safe_step(sweep, &state, target);
        if (next > 1) {
            break;
        }
        state = state_at(sweep, pair, next);
        if (target < 0 && state.gap.distance < -rounding) {
            break;
        }
        time = next;
    }
    return time;
}

static void try_pair(TurningSweep *sweep, const RegionPair *pair, Range times) {
    Range way_in;
    if (!will_overlap(sweep, pair, times.low, times.high, &way_in)) {
        return;
    }
    // The way in may have begun in an earlier stretch.
    if (way_in.low == times.low && times.low > 0) {
        will_overlap(sweep, pair, 0, times.high, &way_in);
    }
    double time = time_of_impact(sweep, pair, way_in.low);
    if (time < way_in.high * TURN_START_SHARE &&
        state_at(sweep, pair, 0).gap.distance <= sweep->shapes.rounding) {
        time = 0;
    }
    if (time < sweep->first_time - ROUNDING ||
        (time <= sweep->first_time + ROUNDING &&
         pair->b.member->part < sweep->first.b.member->part)) {
        sweep->first_time = time;
        sweep->first = *pair;
    }
}

static void collect(Walk *walk, const PiecePair *pieces) {
    TurningSweep *sweep = walk->context;
    RegionPair pair = {*pieces->region_a, *pieces->region_b};
    if (!LIST_ADD_SCRATCH(&sweep->pairs, sweep->shapes.work, pair) ||
        (sweep->may_halve && sweep->pairs.count > MOST_PAIRS)) {
        walk_stop(walk);
    }
}

typedef struct Corridor {
    const Path *path;
    double width; // to each side
    bool is_blocked;
} Corridor;

static void look_in_corridor(Walk *walk, const PiecePair *pieces) {
    Corridor *corridor = walk->context;
    Range stretch;
    if (ray_interval(&pieces->difference, corridor->path, corridor->width, &stretch)) {
        corridor->is_blocked = true;
        walk_stop(walk);
    }
}

// A box around a round or slanted piece meets many cells of a slope that the piece is far from.
static bool comes_near(const ShapePair *shapes, const Path *path, double margin) {
    Corridor corridor = {path, margin + 2 * shapes->tolerance, false};
    walk_along(&(Walk){look_in_corridor, &corridor, .limit = INFINITY}, shapes, path,
               corridor.width);
    return corridor.is_blocked;
}

// Within a stretch of time, the shapes stay near the straight sweep of their poses at the middle.
static void search(TurningSweep *sweep, Range times, int halvings) {
    const ShapePair *shapes = &sweep->shapes;
    const Motion *motion = &sweep->motion;
    double middle = (times.low + times.high) / 2;
    double half = middle - times.low;
    double reach_a = shapes->a.shape->reach * transform_scale(&shapes->a.transform);
    double reach_b = b_is_still(sweep) ? 0 : shapes->b.shape->reach * sweep->greatest_scale_b;
    // A point swings by the arc, or at most the diameter.
    double margin = reach_a * MIN(fabs(motion->turn_a) * half, 2) +
                    reach_b * MIN(fabs(motion->turn_b) * half, 2) +
                    shapes->b.shape->reach * fabs(motion->growth_b) * half;
    Path path = path_along(vec_scale(motion->delta, times.low),
                           vec_scale(motion->delta, times.high - times.low));
    sweep->pairs.count = 0;
    sweep->may_halve =
        halvings < MOST_HALVINGS && margin + path.length > (reach_a + reach_b) * TURN_LEAST_MOTION;
    turn_to(sweep, middle);
    walk_along(&(Walk){collect, sweep, INFINITY, .is_budgeted = true}, shapes, &path,
               margin + shapes->tolerance);
    if (sweep->may_halve && sweep->pairs.count > MOST_PAIRS) {
        if (!comes_near(shapes, &path, margin)) {
            return;
        }
        search(sweep, (Range){times.low, middle}, halvings + 1);
        if (isinf(sweep->first_time) && work_ok(shapes->work)) {
            search(sweep, (Range){middle, times.high}, halvings + 1);
        }
        return;
    }
    for (uint32_t i = 0; i < sweep->pairs.count && work_ok(shapes->work); i++) {
        try_pair(sweep, &sweep->pairs.items[i], times);
    }
}

static void describe(TurningSweep *sweep, Impact *impact, Site *site) {
    const ShapePair *shapes = &sweep->shapes;
    PairState state = state_at(sweep, &sweep->first, sweep->first_time);
    Touch touch = touch_of(&state.pieces, state.offset, state.gap, shapes->tolerance);
    *impact = (Impact){.fraction = sweep->first_time,
                       .normal = state.gap.normal,
                       .part = sweep->first.b.member->part};
    if (site) {
        *site = touch_site(&touch, state.offset, state.gap.normal);
    }
    if (touch_is_corner(&touch)) {
        Vec2 arm = vec_sub(span_middle(touch.span), state.offset);
        Vec2 spoke = vec_sub(span_middle(touch.span), shapes->b.transform.position);
        Vec2 of_a = vec_advance(sweep->motion.delta, vec_left(arm), sweep->motion.turn_a);
        Vec2 of_b = vec_advance(vec_scale(spoke, growth_rate(sweep)), vec_left(spoke),
                                sweep->motion.turn_b);
        impact->normal = touch_surface_normal(shapes, state.offset, vec_unit(vec_sub(of_a, of_b)),
                                              impact->normal);
    }
}

static bool sweep_init(TurningSweep *sweep, const Placed *a, const Motion *motion, const Placed *b,
                       double tolerance, Work *work) {
    double scale = transform_scale(&b->transform);
    double greatest = MAX(scale, scale + motion->growth_b);
    double least = greatest * TURN_LEAST_SCALE;
    *sweep = (TurningSweep){.rotation_a = a->transform.rotation,
                            .rotation_b = b->transform.rotation,
                            .scale_b = MAX(scale, least),
                            .greatest_scale_b = greatest,
                            .motion = *motion,
                            .first_time = INFINITY};
    sweep->motion.growth_b = MAX(scale + motion->growth_b, least) - sweep->scale_b;
    Placed largest = *b; // it has the most rounding
    transform_resize(&largest.transform, greatest);
    bool made = shape_pair_init(&sweep->shapes, a, &largest, tolerance, work);
    sweep->shapes.b.transform.stretch = b->transform.stretch;
    return made;
}

bool pair_turn(const Placed *a, const Motion *motion, const Placed *b, double tolerance,
               Impact *impact, Site *site, Work *work) {
    *impact = (Impact){0};
    ArenaMark mark = arena_mark(&work->scratch);
    TurningSweep sweep;
    bool hit = sweep_init(&sweep, a, motion, b, tolerance, work);
    if (hit && !cast_starts_inside(&sweep.shapes, impact, site)) {
        // On the spot, a second revolution meets nothing new.
        bool on_the_spot = vec_is_zero(motion->delta) && b_is_still(&sweep);
        double end = on_the_spot ? MIN(1, 2 * PI / fabs(motion->turn_a)) : 1;
        search(&sweep, (Range){0, end}, 0);
        hit = !isinf(sweep.first_time);
        if (hit) {
            describe(&sweep, impact, site);
        }
    }
    arena_rewind(&work->scratch, mark);
    return hit;
}
