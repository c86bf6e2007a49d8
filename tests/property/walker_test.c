// A walker with gravity makes random moves in random levels. Each case is one walk.
#include "pair/touch.h"
#include "support/stage.h"
#include "support/test.h"

#define MOVES 250
#define COLUMNS 16
#define ROWS 10
#define TILE 16.0
#define GRAVITY 0.9

static const Vec2 UP = {0, -1};

typedef struct WalkCase {
    LawCase *trial;
    const TestWorld *stage; // the level as a game would give it
    TestShape whole;        // the same as one shape, in which seams are the engine's own to hide
    TestShape walker;
    Vec2 origin;
} WalkCase;

static Part slope(bool rising, double height, Vec2 corner, Work *work) {
    Vec2 *points = result_alloc(work, 3, sizeof *points);
    points[0] = vec_add(corner, (Vec2){0, TILE});
    points[1] = vec_add(corner, (Vec2){TILE, TILE});
    points[2] = vec_add(corner, (Vec2){rising ? TILE : 0, TILE - height});
    return (Part){.kind = PART_POLYGON, .outline = {points, 3}};
}

// Ground of uneven height inside walls, with shafts a tile wide, blocks, slopes and sharp spikes.
static void build_level(WalkCase *walk) {
    Random *random = &walk->trial->random;
    Work *work = walk->trial->work;
    Part mask = {.kind = PART_MASK, .mask.cell = {TILE, TILE}};
    ck_assert(bitmap_init(&mask.mask.bits, COLUMNS, ROWS, work));
    Part parts[1 + COLUMNS];
    uint32_t count = 1;
    bool separate = random_chance(random, 0.5);
    uint32_t id = 1000;
    for (int i = 0, ground = 7; i < COLUMNS; i++) {
        ground = random_chance(random, 0.6) ? ground : random_int(random, 6, ROWS - 1);
        for (int j = 0; j < ROWS; j++) {
            bool block = j == 4 && random_chance(random, 0.25);
            if (i == 0 || i == COLUMNS - 1 || j == 0 || j >= ground || block) {
                bitmap_set(&mask.mask.bits, (uint32_t)i, (uint32_t)j);
                TestShape tile = figure_at(part_rect(0, 0, TILE, TILE),
                                           vec_add(walk->origin, (Vec2){i * TILE, j * TILE}), work);
                if (separate) {
                    id = id * 48271 % 65521;
                    stage_put(walk->stage, (BodySpec){.id = 100 + id, .fixed = true}, &tile);
                }
            }
        }
        if (random_chance(random, 0.3)) {
            const double heights[] = {3, TILE / 2, TILE, 2.5 * TILE};
            double height = heights[random_int(random, 0, 3)];
            parts[count++] = slope(random_chance(random, 0.5), height,
                                   (Vec2){i * TILE, (ground - 1) * TILE}, work);
        }
    }
    parts[0] = mask;
    for (uint32_t i = separate; i < count; i++) {
        TestShape figure = figure_at(parts[i], walk->origin, work);
        stage_put(walk->stage, (BodySpec){.id = 1 + i, .fixed = true}, &figure);
    }
    walk->whole = figure_of(parts, count, (Pose){walk->origin, .scale = 1}, work);
    figure_describe(walk->trial, separate ? "separate tiles" : "a mask", &walk->whole);
}

static Part walker_part(LawCase *trial) {
    double half = random_chance(&trial->random, 0.5) ? TILE / 2 : random_real(&trial->random, 2, 8);
    switch (random_int(&trial->random, 0, 3)) {
    case 0:
        return part_rect(-half, -10, 2 * half, 20);
    case 1:
        return (Part){.kind = PART_CIRCLE, .circle.radius = half};
    case 2:
        return (Part){.kind = PART_CAPSULE, .line = {{0, -4}, {0, 4}, half}};
    default:
        return part_sprite(trial, 16, 20);
    }
}

static TestShape walker_at(const WalkCase *walk, Vec2 position) {
    return figure_posed(walk->walker.placed.shape, (Pose){position, .scale = 1});
}

static const char *check_way(const WalkCase *walk, const Moved *moved) {
    Work *work = walk->trial->work;
    if (moved->stuck || !vec_is_zero(moved->push)) {
        return "the move before ended in overlap";
    }
    // Within the tolerance of each of two bodies is up to this far into the corner that they make.
    const double margin = 5 * TOLERANCE;
    for (uint32_t i = 0; i < moved->corners.count; i++) {
        TestShape there = walker_at(walk, moved->corners.items[i]);
        Vec2 next = moved->corners.items[MIN(i + 1, moved->corners.count - 1)];
        Impact impact;
        if (pair_cast(&there.placed, vec_sub(next, there.pose.position), &walk->whole.placed,
                      margin, &impact, NULL, work)) {
            return "its way leads through a solid";
        }
    }
    return NULL;
}

// Whether the walker, standing there, touches a surface with this normal and open space before it.
static bool has_surface(const WalkCase *walk, Vec2 position, Vec2 normal) {
    Work *work = walk->trial->work;
    TestShape there = walker_at(walk, position);
    Touches touches = {0};
    touches_between(&touches, &there.placed, &walk->whole.placed, 2 * TOLERANCE, VEC_ZERO, 0, work);
    for (uint32_t i = 0; i < touches.count; i++) {
        const Touch *touch = &touches.items[i];
        Vec2 point = vec_add(position, span_middle(touch->span));
        TestShape outside = figure_point(vec_advance(point, normal, 1e-4));
        if (MAX(vec_dot(touch->sides[0], normal), vec_dot(touch->sides[1], normal)) > 0.9999 &&
            !figures_overlap(&outside, (Vec2){0, 0}, &walk->whole, work)) {
            return true;
        }
    }
    return false;
}

// A seam has solid on both sides.
static const char *check_hits(const WalkCase *walk, const Moved *moved) {
    for (uint32_t i = 0; i < moved->hits.count; i++) {
        bool real = false;
        for (uint32_t k = 0; k < moved->corners.count && !real; k++) {
            real = has_surface(walk, moved->corners.items[k], moved->hits.items[i].normal);
        }
        if (!real) {
            return "it was stopped by a seam";
        }
    }
    return NULL;
}

// If the one-piece level leaves the way along a flat floor open, it must be gone to the end.
static const char *check_progress(const WalkCase *walk, const Move *move, const Moved *moved) {
    Work *work = walk->trial->work;
    const Placed *placed = &walk->walker.placed;
    Vec2 across = {move->delta.x, 0};
    TestShape end = figure_moved(&walk->walker, across);
    Impact below[2];
    Impact ahead;
    bool on_level_floor =
        move->delta.y > 0 &&
        pair_cast(placed, (Vec2){0, 1}, &walk->whole.placed, TOLERANCE, below, NULL, work) &&
        pair_cast(&end.placed, (Vec2){0, 1}, &walk->whole.placed, TOLERANCE, below + 1, NULL,
                  work) &&
        MAX(below[0].fraction, below[1].fraction) < 1e-9 && below[0].normal.y == -1 &&
        !pair_cast(placed, across, &walk->whole.placed, TOLERANCE, &ahead, NULL, work);
    bool arrived = vec_length(vec_sub(moved->position, end.pose.position)) < 1e-8;
    bool leaves_edge = moved->hits.count == 0 || moved->hits.items[0].fraction > 1e-9;
    return on_level_floor && !arrived && !leaves_edge ? "it snagged" : NULL;
}

static const char *check_rest(const WalkCase *walk, Move move) {
    move.delta = move.velocity = (Vec2){0, GRAVITY};
    move.snap = 4;
    Moved moved = stage_move(walk->stage, &walk->walker, &move);
    // It may close a gap of the tolerance, which along a wall or onto a slope is a little longer.
    if (vec_length(vec_sub(moved.position, walk->walker.pose.position)) > 3 * TOLERANCE) {
        vec_describe(walk->trial, "crept to", moved.position);
        return "it creeps or jitters on a floor";
    }
    return moved.floor != 0 ? NULL : "it lost its floor";
}

static const char *take_walk(WalkCase *walk) {
    Random *random = &walk->trial->random;
    Move move = {.up = UP, .max_results = NO_LIMIT};
    move.step_height = random_chance(random, 0.5) ? 4 : 0;
    bool whole_speeds = random_chance(random, 0.5);
    uint32_t floor = 0;
    double speed = 0;
    for (int i = 0; i < MOVES; i++) {
        if (random_chance(random, 0.1)) {
            speed = whole_speeds ? random_int(random, -4, 4) : random_real(random, -6, 6);
            speed *= random_chance(random, 0.05) ? 100 : 1;
        }
        bool jumps = floor != 0 && random_chance(random, 0.06);
        move.velocity = (Vec2){speed, jumps ? -10 : move.velocity.y + GRAVITY};
        move.delta = move.velocity;
        move.snap = floor != 0 ? 4 : 0;
        move.mode = random_chance(random, 0.9) ? MOVE_SLIDE : (MoveMode)random_int(random, 1, 3);
        move.restitution = 0.5;
        Moved moved = stage_move(walk->stage, &walk->walker, &move);
        const char *fault = check_way(walk, &moved);
        fault = fault ? fault : check_hits(walk, &moved);
        fault = fault || move.mode != MOVE_SLIDE ? fault : check_progress(walk, &move, &moved);
        TestShape before = walk->walker;
        walk->walker = walker_at(walk, moved.position);
        floor = moved.floor;
        move.mode = MOVE_SLIDE;
        fault = fault || floor == 0 ? fault : check_rest(walk, move);
        if (fault) {
            figure_describe(walk->trial, "walker", &before);
            vec_describe(walk->trial, "delta", move.delta);
            vec_describe(walk->trial, "step_height, snap", (Vec2){move.step_height, move.snap});
            vec_describe(walk->trial, "position", moved.position);
            for (uint32_t k = 0; k < moved.hits.count; k++) {
                vec_describe(walk->trial, "normal", moved.hits.items[k].normal);
            }
            return fault;
        }
        move.velocity = moved.velocity;
    }
    return NULL;
}

LAW(a_walker_never_sinks_tunnels_snags_or_creeps, 100, 95) {
    WalkCase walk = {.trial = trial, .origin = style_random(trial).centre};
    walk.origin.x += random_chance(&trial->random, 0.3) ? 0.1 : 0;
    walk.stage = stage_new(trial);
    build_level(&walk);
    Vec2 start = {TILE * (random_int(&trial->random, 1, COLUMNS - 2) + 0.5), 2 * TILE};
    walk.walker = figure_at(walker_part(trial), vec_add(walk.origin, start), trial->work);
    trial->decided = !figures_overlap(&walk.walker, (Vec2){0, 0}, &walk.whole, trial->work);
    return trial->decided ? take_walk(&walk) : NULL;
}

static Vec2 walk_right(const TestWorld *stage, TestShape walker, double speed, int ticks,
                       double step) {
    Move move = {.delta = {speed, GRAVITY}, .up = UP, .step_height = step, .max_results = NO_LIMIT};
    for (int i = 0; i < ticks; i++) {
        Vec2 position = stage_move(stage, &walker, &move).position;
        walker = figure_moved(&walker, vec_sub(position, walker.pose.position));
    }
    return walker.pose.position;
}

EXAMPLE(a_floor_within_the_tolerance_holds_one_who_leans_on_a_steep_slope) {
    const TestWorld *stage = stage_new(trial);
    Part level[] = {part_rect(-100, 0, 200, 10),
                    slope(true, 2 * TILE, (Vec2){0, -TILE}, trial->work)};
    TestShape ground = figure_of(level, 2, (Pose){.scale = 1}, trial->work);
    stage_put(stage, (BodySpec){.id = 1}, &ground);
    Vec2 start = {0.48 * TOLERANCE, -0.96 * TOLERANCE};
    TestShape box = figure_at(part_rect(-4, -4, 4, 4), start, trial->work);
    Moved moved = stage_move(stage, &box, &(Move){{0, GRAVITY}, .up = UP});
    ck_assert_double_le(vec_length(moved.position), TOLERANCE);
    return NULL;
}

EXAMPLE(a_slow_ball_climbs_a_ledge_but_none_above_the_step_height) {
    const TestWorld *stage = stage_new(trial);
    Part level[] = {part_rect(-100, 0, 300, 10), part_rect(20, -6, 100, 6)};
    TestShape ground = figure_of(level, 2, (Pose){.scale = 1}, trial->work);
    stage_put(stage, (BodySpec){.id = 1}, &ground);
    TestShape ball =
        figure_at((Part){.kind = PART_CIRCLE, .circle.radius = 8}, (Vec2){0, -8}, trial->work);
    ck_assert_double_eq_tol(walk_right(stage, ball, 0.25, 200, 6).y, -14, 1e-8);
    ck_assert_double_eq_tol(walk_right(stage, ball, 0.25, 200, 5.5).y, -8, 1e-8);
    ck_assert_double_eq_tol(walk_right(stage, ball, 9, 8, 5.5).y, -8, 1e-8);
    return NULL;
}

LAW(a_long_climb_levels_out_at_the_crest, 8, 100) {
    const TestWorld *stage = stage_new(trial);
    for (uint32_t i = 0; i < 30; i++) {
        TestShape tile = figure_at(slope(true, TILE, (Vec2){0, -TILE}, trial->work),
                                   (Vec2){TILE * i, -TILE * i}, trial->work);
        stage_put(stage, (BodySpec){.id = 1 + i}, &tile);
    }
    const Part walkers[] = {part_rect(-4, -8, 8, 8), {.kind = PART_CIRCLE, .circle = {{0, -4}, 4}}};
    TestShape walker =
        figure_at(walkers[random_int(&trial->random, 0, 1)], (Vec2){-10, 0}, trial->work);
    Moved moved = stage_move(stage, &walker, &(Move){{1000, 0}, .up = UP});
    ck_assert_uint_eq(moved.hits.count, 1);
    ck_assert_double_eq_tol(moved.position.x, 990, 1e-8);
    ck_assert_double_eq_tol(moved.position.y, -30 * TILE, 1e-8);
    return NULL;
}

LAW(a_point_never_leaves_a_room_of_lines, 300, 100) {
    static const Vec2 corners[] = {{-9, -7}, {9, -7}, {9, 7}, {0, 3}, {-9, 7}, {-9, -7}};
    Part walls = {.kind = PART_POLYLINE, .outline = {corners, COUNT_OF(corners)}};
    Part inside = {.kind = PART_POLYGON, .outline = walls.outline};
    ShapeStyle style = style_random(trial);
    Pose pose = style_pose(trial, style);
    TestShape room = figure_of(&walls, 1, pose, trial->work);
    TestShape floor = figure_of(&inside, 1, pose, trial->work);
    const TestWorld *stage = stage_new(trial);
    stage_put(stage, (BodySpec){.id = 1}, &room);
    TestShape point = figure_point(pose.position);
    bool within = true;
    Vec2 from;
    Vec2 delta;
    for (int i = 0; i < 50 && within; i++) {
        Move move = {style_offset(trial, style, 3), .restitution = 1, .max_results = NO_LIMIT};
        move.mode = (MoveMode)random_int(&trial->random, 0, 3);
        from = point.pose.position;
        delta = move.delta;
        point = figure_point(stage_move(stage, &point, &move).position);
        within = pair_meets(&point.placed, &floor.placed, 0, TOLERANCE, trial->work);
    }
    figure_describe(trial, "room", &room);
    vec_describe(trial, "from", from);
    vec_describe(trial, "delta", delta);
    return within ? NULL : "it is outside";
}
