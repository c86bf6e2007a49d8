// A shape that turns as it moves has no closed form, so each pair of pieces advances by steps that
// are known to be safe. Time runs from 0 to 1.
#include "pair/cast.h"
#include "pair/nearest.h"
#include "pair/passage.h"
#include "pair/walk.h"

// A stretch of time with more pairs of pieces than this is halved, so that its boxes are tighter.
#define MOST_PAIRS 24
#define MOST_HALVINGS 40

// Steps towards a touch converge quadratically, unless the pieces slide along each other.
#define MOST_FINAL_STEPS 64

typedef struct PiecePair {
    Region a;
    Region b;
} PiecePair;

typedef struct Swing {
    Couple couple; // as at some time; see swing_to
    Transform start;
    Vec2 delta;
    double turn;
    LIST_OF(PiecePair) pairs;
    bool may_halve;
    double first_time; // infinite until there is a hit
    PiecePair first;
} Swing;

static void swing_to(Swing *swing, double time) {
    Vec2 turned = trig_rotation(swing->turn * time);
    swing->couple.a.transform.rotation = vec_rotate(swing->start.rotation, turned);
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
typedef struct Stance {
    Meeting meeting;
    Vec2 offset;
    Gap gap;
} Stance;

static Stance stance_at(Swing *swing, const PiecePair *pair, double time) {
    swing_to(swing, time);
    Stance stance = {.meeting = couple_meet(&swing->couple, &pair->a, &pair->b),
                     .offset = vec_scale(swing->delta, time)};
    stance.gap = piece_gap(&stance.meeting.offsets, stance.offset, swing->couple.rounding);
    return stance;
}

// How long b stays `target` away from the disc that holds a at every angle, however fast that
// spins.
static double time_to_disc(const Swing *swing, const Stance *stance, double target) {
    const Piece *a = &stance->meeting.a;
    double squared = 0;
    for (uint32_t i = 0; i < a->count; i++) {
        squared = MAX(squared, vec_length_squared(a->points[i]));
    }
    Path path = path_along(stance->offset, swing->delta);
    double margin = MAX(sqrt(squared) + a->radius + target, swing->couple.rounding);
    Chord chord;
    if (!piece_clip(&stance->meeting.b, &path, margin, &chord) || chord.exit < 0) {
        return INFINITY;
    }
    return chord.entry > 0 ? chord.entry / path.length : 0;
}

// How long the pieces stay at least `target` apart along the present normal. That axis may stand
// still while a's points swing, or turn with a while b's do. Either bound is safe, and the one that
// belongs to the touched side is tight.
static double safe_step(const Swing *swing, const Stance *stance, double target) {
    const Piece *a = &stance->meeting.a;
    const Piece *b = &stance->meeting.b;
    Vec2 normal = stance->gap.normal;
    double turn = swing->turn;
    double closing = vec_dot(swing->delta, normal);
    double speed = vec_length(swing->delta);
    double top_of_b = piece_extent(b, normal).high - vec_dot(stance->offset, normal);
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
        Vec2 arm = vec_sub(b->points[i], stance->offset);
        double room = bottom_of_a - vec_dot(arm, normal) - b->radius - target;
        double bend = turn * turn * (vec_length(arm) + speed) + 2 * fabs(turn) * speed;
        double step = time_to_close(room, closing + turn * vec_cross(arm, normal), bend);
        with_a = MIN(with_a, step);
    }
    double spinning = time_to_disc(swing, stance, target);
    return MAX(MAX(with_a, with_b), spinning);
}

// Two segments that meet side on pass through each other without ever crossing.
static bool has_passed_through(const Stance *stance, Vec2 side, double deep) {
    const Couple *couple = stance->meeting.couple;
    Gap gap = stance->gap;
    if (gap.distance <= couple->rounding || gap.distance > 2 * (deep + couple->rounding) ||
        vec_dot(gap.normal, side) > -0.5) {
        return false;
    }
    Vec2 along = vec_left(gap.normal);
    Range extent = piece_extent(&stance->meeting.offsets, along);
    double place = vec_dot(stance->offset, along);
    return MIN(place - extent.low, extent.high - place) > couple->tolerance;
}

// Whether the pieces overlap between `time` and `end`. `way_in` ends there, and begins at the last
// time before at which they were seen not to be in each other at all.
static bool will_overlap(Swing *swing, const PiecePair *pair, double time, double end,
                         Range *way_in) {
    const Couple *couple = &swing->couple;
    way_in->low = time;
    Vec2 side = {0, 0}; // the normal when they were last apart
    for (;;) {
        Stance stance = stance_at(swing, pair, time);
        // Cells may be too small for a large tolerance ever to be exceeded in one of them.
        double width = piece_width(&stance.meeting.offsets, stance.gap.normal);
        double least = MAX(on_line_margin(couple->tolerance), couple->rounding);
        double deep = clamp(width / 4, least, couple->tolerance);
        if (stance.gap.distance < -deep || has_passed_through(&stance, side, deep)) {
            way_in->high = time;
            return true;
        }
        if (time >= end || !work_poll(couple->work, 20 + 2 * stance.meeting.offsets.count)) {
            return false;
        }
        way_in->low = stance.gap.distance >= -couple->rounding ? time : way_in->low;
        side = stance.gap.distance > couple->rounding ? stance.gap.normal : side;
        double step = safe_step(swing, &stance, -deep * 1.0625 - couple->rounding);
        time = MIN(end, MAX(time + step, nextafter(time, 2)));
    }
}

static double time_of_touch(Swing *swing, const PiecePair *pair, double time) {
    double rounding = swing->couple.rounding;
    Stance stance = stance_at(swing, pair, time);
    // Pieces that slide along each other have touched all along; the hit is where they press.
    double target = stance.gap.distance > rounding ? 0 : -2 * rounding;
    for (int i = 0; i < MOST_FINAL_STEPS && stance.gap.distance > target + rounding / 2; i++) {
        double next = time + safe_step(swing, &stance, target);
        if (next > 1) {
            break;
        }
        stance = stance_at(swing, pair, next);
        if (target < 0 && stance.gap.distance < -rounding) {
            break;
        }
        time = next;
    }
    return time;
}

static void try_pair(Swing *swing, const PiecePair *pair, Range times) {
    Range way_in;
    if (!will_overlap(swing, pair, times.low, times.high, &way_in)) {
        return;
    }
    // The way in may have begun in an earlier stretch.
    if (way_in.low == times.low && times.low > 0) {
        will_overlap(swing, pair, 0, times.high, &way_in);
    }
    double time = time_of_touch(swing, pair, way_in.low);
    // Rounding hides the start of a press that sets off along a tangent.
    if (time < way_in.high / 16 &&
        stance_at(swing, pair, 0).gap.distance <= swing->couple.rounding) {
        time = 0;
    }
    if (time < swing->first_time - ROUNDING ||
        (time <= swing->first_time + ROUNDING &&
         pair->b.member->part < swing->first.b.member->part)) {
        swing->first_time = time;
        swing->first = *pair;
    }
}

static void collect(Walk *walk, const Meeting *meeting) {
    Swing *swing = walk->context;
    PiecePair pair = {*meeting->region_a, *meeting->region_b};
    if (!LIST_ADD_SCRATCH(&swing->pairs, swing->couple.work, pair) ||
        (swing->may_halve && swing->pairs.count > MOST_PAIRS)) {
        walk_stop(walk);
    }
}

// Within a stretch of time, a stays near the straight sweep of its pose at the middle.
static void search(Swing *swing, Range times, int halvings) {
    const Couple *couple = &swing->couple;
    double middle = (times.low + times.high) / 2;
    double reach = couple->a.shape->reach * transform_scale(&swing->start);
    double half_turn = fabs(swing->turn) * (middle - times.low);
    double margin = reach * MIN(half_turn, 2);
    Path path = path_along(vec_scale(swing->delta, times.low),
                           vec_scale(swing->delta, times.high - times.low));
    swing->pairs.count = 0;
    // Below this, boxes are loose for reasons that no halving mends.
    swing->may_halve = halvings < MOST_HALVINGS && margin + path.length > reach / 256;
    swing_to(swing, middle);
    walk_along(&(Walk){collect, swing, INFINITY, 0, 0}, couple, &path, margin + couple->tolerance);
    if (swing->may_halve && swing->pairs.count > MOST_PAIRS) {
        search(swing, (Range){times.low, middle}, halvings + 1);
        if (isinf(swing->first_time) && work_ok(couple->work)) {
            search(swing, (Range){middle, times.high}, halvings + 1);
        }
        return;
    }
    for (uint32_t i = 0; i < swing->pairs.count && work_ok(couple->work); i++) {
        try_pair(swing, &swing->pairs.items[i], times);
    }
}

static void describe(Swing *swing, Impact *impact, Site *site) {
    const Couple *couple = &swing->couple;
    Stance stance = stance_at(swing, &swing->first, swing->first_time);
    Touch touch = touch_of(&stance.meeting, stance.offset, stance.gap, couple->tolerance);
    *impact = (Impact){.fraction = swing->first_time,
                       .normal = stance.gap.normal,
                       .part = swing->first.b.member->part};
    if (site) {
        *site = touch_site(&touch, stance.offset, stance.gap.normal);
    }
    if (touch_is_corner(&touch)) {
        Vec2 arm = vec_sub(span_middle(touch.span), stance.offset);
        Vec2 motion = vec_unit(vec_advance(swing->delta, vec_left(arm), swing->turn));
        Touches touches = {0};
        touches_gather(&touches, couple, stance.offset, 0);
        touches_choose_normal(&touches, 0, motion, impact->normal, &impact->normal, couple->work);
    }
}

bool pair_turn(const Placed *a, Vec2 delta, double turn, const Placed *b, double tolerance,
               Impact *impact, Site *site, Work *work) {
    *impact = (Impact){0};
    ArenaMark mark = arena_mark(&work->scratch);
    Swing swing = {.start = a->transform, .delta = delta, .turn = turn, .first_time = INFINITY};
    bool hit = couple_init(&swing.couple, a, b, tolerance, work);
    if (hit && !cast_starts_inside(&swing.couple, impact, site)) {
        // On the spot, a second revolution meets nothing new.
        double end = vec_is_zero(delta) ? MIN(1, 2 * PI / fabs(turn)) : 1;
        search(&swing, (Range){0, end}, 0);
        hit = !isinf(swing.first_time);
        if (hit) {
            describe(&swing, impact, site);
        }
    }
    arena_rewind(&work->scratch, mark);
    return hit;
}
