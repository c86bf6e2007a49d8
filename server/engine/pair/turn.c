// The time of impact of a shape that turns as it moves, by conservative advancement (Mirtich): each
// pair of pieces steps on by a time in which it provably cannot collide. Time runs from 0 to 1.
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
    Transform start;
    Vec2 delta;
    double turn;
    LIST_OF(RegionPair) pairs;
    bool may_halve;
    double first_time; // infinite until there is a hit
    RegionPair first;
} TurningSweep;

static void turn_to(TurningSweep *sweep, double time) {
    Vec2 turned = trig_rotation(sweep->turn * time);
    sweep->shapes.a.transform.rotation = vec_rotate(sweep->start.rotation, turned);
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
                       .offset = vec_scale(sweep->delta, time)};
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
    Path path = path_along(state->offset, sweep->delta);
    double margin = MAX(sqrt(squared) + a->radius + target, sweep->shapes.rounding);
    Chord chord;
    if (!piece_clip(&state->pieces.b, &path, margin, &chord) || chord.exit < 0) {
        return INFINITY;
    }
    return chord.entry > 0 ? chord.entry / path.length : 0;
}

// How long the pieces stay at least `target` apart along the present normal. That axis may stand
// still while a's points swing, or turn with a while b's do. Either bound is safe, and the one that
// belongs to the touched side is tight.
static double safe_step(const TurningSweep *sweep, const PairState *state, double target) {
    const Piece *a = &state->pieces.a;
    const Piece *b = &state->pieces.b;
    Vec2 normal = state->gap.normal;
    double turn = sweep->turn;
    double closing = vec_dot(sweep->delta, normal);
    double speed = vec_length(sweep->delta);
    double top_of_b = piece_extent(b, normal).high - vec_dot(state->offset, normal);
    double bottom_of_a = piece_extent(a, normal).low;
    double with_b = INFINITY;
    for (uint32_t i = 0; i < a->count; i++) {
        Vec2 arm = a->points[i];
        double room = vec_dot(arm, normal) - a->radius - top_of_b - target;
        double step = time_to_close(room, closing + turn * vec_cross(arm, normal),
                                    turn * turn * vec_length(arm));
        with_b = MIN(with_b, step);
    }
    double with_a = INFINITY;
    for (uint32_t i = 0; i < b->count; i++) {
        Vec2 arm = vec_sub(b->points[i], state->offset);
        double room = bottom_of_a - vec_dot(arm, normal) - b->radius - target;
        double bend = turn * turn * (vec_length(arm) + speed) + 2 * fabs(turn) * speed;
        double step = time_to_close(room, closing + turn * vec_cross(arm, normal), bend);
        with_a = MIN(with_a, step);
    }
    double spinning = time_to_disc(sweep, state, target);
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
// time before at which they were seen not to be in each other at all.
static bool will_overlap(TurningSweep *sweep, const RegionPair *pair, double time, double end,
                         Range *way_in) {
    const ShapePair *shapes = &sweep->shapes;
    way_in->low = time;
    Vec2 side = {0, 0}; // the normal when they were last apart
    for (;;) {
        PairState state = state_at(sweep, pair, time);
        double width = piece_width(&state.pieces.difference, state.gap.normal);
        double least = MAX(on_line_margin(shapes->tolerance), shapes->rounding);
        double deep = clamp(width * TURN_DEEP_SHARE, least, shapes->tolerance);
        if (state.gap.distance < -deep || has_passed_through(&state, side, deep)) {
            way_in->high = time;
            return true;
        }
        if (time >= end || !work_poll(shapes->work, 20 + 2 * state.pieces.difference.count)) {
            return false;
        }
        way_in->low = state.gap.distance >= -shapes->rounding ? time : way_in->low;
        side = state.gap.distance > shapes->rounding ? state.gap.normal : side;
        double step = safe_step(sweep, &state, -deep * TURN_OVERSHOOT - shapes->rounding);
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

// Within a stretch of time, a stays near the straight sweep of its pose at the middle.
static void search(TurningSweep *sweep, Range times, int halvings) {
    const ShapePair *shapes = &sweep->shapes;
    double middle = (times.low + times.high) / 2;
    double reach = shapes->a.shape->reach * transform_scale(&sweep->start);
    double half_turn = fabs(sweep->turn) * (middle - times.low);
    double margin = reach * MIN(half_turn, 2); // the arc, or at most the diameter
    Path path = path_along(vec_scale(sweep->delta, times.low),
                           vec_scale(sweep->delta, times.high - times.low));
    sweep->pairs.count = 0;
    sweep->may_halve = halvings < MOST_HALVINGS && margin + path.length > reach * TURN_LEAST_MOTION;
    turn_to(sweep, middle);
    walk_along(&(Walk){collect, sweep, INFINITY, 0, 0}, shapes, &path, margin + shapes->tolerance);
    if (sweep->may_halve && sweep->pairs.count > MOST_PAIRS) {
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
        Vec2 motion = vec_unit(vec_advance(sweep->delta, vec_left(arm), sweep->turn));
        impact->normal = touch_surface_normal(shapes, state.offset, motion, impact->normal);
    }
}

bool pair_turn(const Placed *a, Vec2 delta, double turn, const Placed *b, double tolerance,
               Impact *impact, Site *site, Work *work) {
    *impact = (Impact){0};
    ArenaMark mark = arena_mark(&work->scratch);
    TurningSweep sweep = {
        .start = a->transform, .delta = delta, .turn = turn, .first_time = INFINITY};
    bool hit = shape_pair_init(&sweep.shapes, a, b, tolerance, work);
    if (hit && !cast_starts_inside(&sweep.shapes, impact, site)) {
        // On the spot, a second revolution meets nothing new.
        double end = vec_is_zero(delta) ? MIN(1, 2 * PI / fabs(turn)) : 1;
        search(&sweep, (Range){0, end}, 0);
        hit = !isinf(sweep.first_time);
        if (hit) {
            describe(&sweep, impact, site);
        }
    }
    arena_rewind(&work->scratch, mark);
    return hit;
}
