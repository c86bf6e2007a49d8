// Laws of rays and sweeps.
#include "pair/touch.h"
#include "support/stage.h"
#include "support/test.h"

#define TILES 6

typedef struct Flight {
    TestShape a;
    TestShape b;
    Vec2 delta;
} Flight;

static Flight flight_random(LawCase *trial) {
    TestPair pair = figures_random(trial);
    Vec2 back = style_offset(trial, pair.style, 3);
    Flight flight = {figure_moved(&pair.a, back), pair.b,
                     vec_scale(back, -random_int(&trial->random, 1, 3))};
    figure_describe(trial, "a", &flight.a);
    figure_describe(trial, "b", &flight.b);
    vec_describe(trial, "delta", flight.delta);
    return flight;
}

static bool cast(const Flight *flight, const TestShape *b, Impact *impact, const LawCase *trial) {
    bool hit = pair_cast(&flight->a.placed, flight->delta, &b->placed, TOLERANCE, impact, NULL,
                         trial->work);
    vec_describe(trial, "hit, fraction", (Vec2){hit, impact->fraction});
    vec_describe(trial, "normal", impact->normal);
    return hit;
}

LAW(the_fraction_touches_and_a_little_more_overlaps, 15000, 47) {
    Flight flight = flight_random(trial);
    Impact impact;
    bool hit = cast(&flight, &flight.b, &impact, trial);
    double clear = hit ? impact.fraction : 1;
    trial->decided = hit && !impact.inside;
    for (int i = 0; i <= 16 && !impact.inside; i++) {
        if (figures_overlap(&flight.a, vec_scale(flight.delta, clear * i / 16), &flight.b,
                            trial->work)) {
            return "it overlaps before the fraction";
        }
    }
    if (!trial->decided) {
        return NULL;
    }
    TestShape there = figure_moved(&flight.a, vec_scale(flight.delta, clear));
    if (!pair_meets(&there.placed, &flight.b.placed, 0, TOLERANCE, trial->work)) {
        return "it does not touch at the fraction";
    }
    // A point that crosses a line, or a line that crosses a parallel one, never overlaps it.
    Touches touches = {0};
    touches_between(&touches, &there.placed, &flight.b.placed, TOLERANCE, VEC_ZERO, 0, trial->work);
    bool overlaps = impact.pinched;
    for (uint32_t i = 0; i < touches.count; i++) {
        overlaps |= touches.items[i].flat;
    }
    for (int power = -26; power <= 0 && !overlaps; power++) {
        Vec2 further = vec_scale(flight.delta, MIN(clear + ldexp(1, power), 1));
        overlaps = figures_overlap(&flight.a, further, &flight.b, trial->work);
    }
    return overlaps ? NULL : "going on does not overlap";
}

LAW(round_casts_equal_the_general_way, 6000, 100) {
    Flight flight = flight_random(trial);
    while (flight.a.placed.shape->convex.count != 1 || flight.b.placed.shape->convex.count == 0) {
        flight = flight_random(trial);
    }
    const Shape *shape = flight.b.placed.shape;
    TestShape twice =
        figure_of((Part[]){*shape->parts, *shape->parts}, 2, flight.b.pose, trial->work);
    Impact fast;
    Impact general;
    bool hit = cast(&flight, &flight.b, &fast, trial);
    if (hit != cast(&flight, &twice, &general, trial) || fast.inside != general.inside) {
        return "the verdicts differ";
    }
    bool same = fabs(fast.fraction - general.fraction) < 1e-8 && general.part == 0 &&
                (fast.corner || vec_length(vec_sub(fast.normal, general.normal)) < 1e-6);
    return same ? NULL : "the hits differ";
}

LAW(nothing_tunnels_at_any_speed, 10000, 58) {
    Flight flight = flight_random(trial);
    Impact slow;
    Impact fast;
    trial->decided = cast(&flight, &flight.b, &slow, trial);
    double speed = ldexp(1, random_int(&trial->random, 1, 22));
    flight.delta = vec_scale(flight.delta, speed);
    bool same = cast(&flight, &flight.b, &fast, trial) &&
                fabs(fast.fraction * speed - slow.fraction) < 1e-8;
    return !trial->decided || same ? NULL : "the faster cast differs";
}

// One level in three guises. Its cell (i, j) is a unit square, before the pose.
typedef struct Level {
    Part mask;
    Pose pose;
    const TestWorld *stages[3]; // a mask, a body for each tile, and two bodies for each tile
} Level;

static bool is_solid(const Level *level, double x, double y) {
    return x >= 0 && y >= 0 && x < TILES && y < TILES &&
           bitmap_get(&level->mask.mask.bits, (uint32_t)x, (uint32_t)y);
}

static void put_tile(const Level *level, uint32_t k, LawCase *trial) {
    uint32_t row = k / TILES;
    Pose pose = level->pose;
    Transform frame = transform_of_pose(&pose);
    pose.position = transform_point(&frame, (Vec2){k % TILES, row});
    Part square = part_rect(0, 0, 1, 1);
    TestShape tile = figure_of(&square, 1, pose, trial->work);
    stage_put(level->stages[1], (BodySpec){.id = k + 1, .fixed = true}, &tile);
    static const Vec2 corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}};
    int first = random_int(&trial->random, 0, 1);
    for (uint32_t half = 0; half < 2; half++) {
        Part triangle = {.kind = PART_POLYGON, .outline = {corners + first + 2 * half, 3}};
        tile = figure_of(&triangle, 1, pose, trial->work);
        stage_put(level->stages[2], (BodySpec){.id = 2 * k + half + 1, .fixed = true}, &tile);
    }
}

static void level_init(Level *level, LawCase *trial) {
    ShapeStyle style = style_random(trial);
    *level = (Level){{.kind = PART_MASK, .mask.cell = {1, 1}}, .pose = style_pose(trial, style)};
    ck_assert(bitmap_init(&level->mask.mask.bits, TILES, TILES, trial->work));
    for (int i = 0; i < 3; i++) {
        level->stages[i] = stage_new(trial);
    }
    for (uint32_t k = 0; k < TILES * TILES; k++) {
        if (random_chance(&trial->random, 0.35)) {
            bitmap_set(&level->mask.mask.bits, k % TILES, k / TILES);
            put_tile(level, k, trial);
        }
    }
    TestShape whole = figure_of(&level->mask, 1, level->pose, trial->work);
    stage_put(level->stages[0], (BodySpec){.id = 1, .fixed = true}, &whole);
    figure_describe(trial, "level", &whole);
}

// Walks a ray between whole points in sixtieths, which land on every grid line that it crosses.
// It stops where cells lie on both its sides. 1 is a miss.
static double stop_by_cells(const Level *level, Vec2 start, Vec2 step, int steps) {
    Vec2 ahead = vec_scale(vec_unit(step), 1e-4);
    Vec2 aside = vec_left(ahead);
    for (int n = 0; n < 60 * steps; n++) {
        Vec2 at = vec_advance(start, step, n / 60.0);
        bool sides[2] = {false, false};
        for (int k = 0; k < 6; k++) {
            const Vec2 looks[] = {vec_advance(ahead, aside, 0.01), aside,
                                  vec_advance(vec_negate(ahead), aside, 0.01)};
            Vec2 look = looks[k / 2];
            look = k % 2 ? vec_advance(look, aside, -2 * vec_dot(look, aside) / 1e-8) : look;
            look = vec_advance(look, ahead, 0.001);
            sides[k % 2] |= is_solid(level, at.x + look.x, at.y + look.y);
        }
        if (sides[0] && sides[1]) {
            return n / 60.0 / steps;
        }
    }
    return 1;
}

// A normal is a seam's if there is solid just outside the surface, on both sides of the point.
static bool is_seam(const Level *level, const Hit *hit) {
    Transform frame = transform_of_pose(&level->pose);
    Vec2 outside = vec_advance(hit->point, hit->normal, 1e-3);
    for (int side = -1; side <= 1; side += 2) {
        Vec2 along = vec_scale(vec_left(hit->normal), side * 0.01);
        Vec2 out = transform_local_point(&frame, vec_add(outside, along));
        Vec2 in =
            transform_local_point(&frame, vec_add(vec_advance(outside, hit->normal, -2e-3), along));
        if (!is_solid(level, out.x, out.y) && is_solid(level, in.x, in.y)) {
            return false;
        }
    }
    return true;
}

LAW(tiled_walls_are_watertight, 600, 100) {
    Random *random = &trial->random;
    Level level;
    level_init(&level, trial);
    Transform frame = transform_of_pose(&level.pose);
    for (int round = 0; round < 12; round++) {
        Vec2 start = {-1, random_int(random, -1, TILES + 1)};
        Vec2 step = {random_int(random, 1, 3), 0};
        step.y = random_int(random, -2, 2);
        double expected = stop_by_cells(&level, start, step, TILES + 2);
        TestShape ray = figure_point(transform_point(&frame, start));
        Vec2 delta = transform_offset(&frame, vec_scale(step, TILES + 2));
        for (int guise = 0; guise < 3; guise++) {
            Hit hit = stage_sweep(level.stages[guise], &ray, delta);
            bool pinched = vec_length(vec_add(hit.normal, vec_unit(delta))) < 1e-9;
            bool misplaced = fabs((hit.body ? hit.fraction : 1) - expected) > 1e-8;
            if (misplaced || (hit.body && !pinched && is_seam(&level, &hit))) {
                vec_describe(trial, "start", start);
                vec_describe(trial, "step", step);
                vec_describe(trial, "guise, expected", (Vec2){guise, expected});
                vec_describe(trial, "body, fraction", (Vec2){hit.body, hit.fraction});
                vec_describe(trial, "normal", hit.normal);
                return misplaced ? "it stops elsewhere" : "a seam's normal";
            }
        }
    }
    return NULL;
}

LAW(sweeps_see_no_seams, 600, 100) {
    Level level;
    level_init(&level, trial);
    ShapeStyle grid = {.grid = true};
    for (int round = 0; round < 12; round++) {
        Part part = part_random(trial, grid, (PartKind)random_int(&trial->random, 0, PART_CAPSULE));
        Pose pose = level.pose;
        Transform frame = transform_of_pose(&pose);
        pose.position =
            transform_point(&frame, vec_add((Vec2){3, 3}, style_offset(trial, grid, 1)));
        pose.scale /= 2;
        TestShape a = figure_of(&part, 1, pose, trial->work);
        Vec2 delta = transform_offset(&frame, style_offset(trial, grid, 2));
        Hit expected = stage_sweep(level.stages[0], &a, delta);
        for (int guise = 0; guise < 3; guise++) {
            Hit hit = stage_sweep(level.stages[guise], &a, delta);
            bool is_box = part.kind == PART_RECT && hit.body && !expected.flags;
            Vec2 normal = transform_local_offset(&frame, hit.normal);
            // An upright box among upright tiles meets only upright surfaces.
            if (!hit.body != !expected.body || fabs(hit.fraction - expected.fraction) > 1e-8 ||
                (is_box && fabs(normal.x * normal.y) > 1e-9)) {
                figure_describe(trial, "a", &a);
                vec_describe(trial, "delta", delta);
                vec_describe(trial, "guise, expected", (Vec2){guise, expected.fraction});
                vec_describe(trial, "body, fraction", (Vec2){hit.body, hit.fraction});
                return "the guises differ";
            }
        }
    }
    return NULL;
}

// A ray aimed at a joint of a closed line, from within, whether that is one body or many.
LAW(a_ray_never_leaves_a_closed_line, 5000, 100) {
    Random *random = &trial->random;
    uint32_t count = (uint32_t)random_int(random, 4, 12);
    const Vec2 *points = part_star(trial, count, 1, 10).outline.points;
    Pose pose = style_pose(trial, style_random(trial));
    bool apart = random_chance(random, 0.5);
    const TestWorld *stage = stage_new(trial);
    Vec2 ring[13];
    for (uint32_t i = 0; i <= count; i++) {
        ring[i] = points[i % count];
    }
    for (uint32_t i = 0; i < (apart ? count : 1); i++) {
        Part line = {.kind = PART_POLYLINE, .outline = {ring + i, apart ? 2 : count + 1}};
        TestShape figure = figure_of(&line, 1, pose, trial->work);
        stage_put(stage, (BodySpec){.id = i + 1}, &figure);
    }
    Transform frame = transform_of_pose(&pose);
    Vec2 joint = transform_offset(&frame, points[random_int(random, 0, (int)count - 1)]);
    double miss = ldexp(random_real(random, -1, 1), random_int(random, -50, -15));
    TestShape ray = figure_point(pose.position);
    Hit hit = stage_sweep(stage, &ray, vec_scale(vec_advance(joint, vec_left(joint), miss), 2));
    return hit.body && fabs(hit.fraction - 0.5) < 0.01 ? NULL : "it leaks";
}

LAW(a_slow_descent_hits_where_it_first_touches, 200, 100) {
    Part tiles[200];
    for (int i = 0; i < 200; i++) {
        tiles[i] = part_rect(i, 0, 1, 1);
    }
    TestShape floor = figure_of(tiles, 200, (Pose){.scale = 1}, trial->work);
    double fall = random_real(&trial->random, 4, 100) * TOLERANCE;
    double height = fall * random_real(&trial->random, 0.05, 0.5);
    Flight flight = {
        figure_at(part_rect(0, -2, 2, 2), (Vec2){0, -height}, trial->work), floor, {190, fall}};
    Impact impact;
    bool right = cast(&flight, &floor, &impact, trial) && impact.normal.y == -1 &&
                 fabs(impact.fraction - height / fall) < 1e-8;
    return right ? NULL : "the hit is elsewhere";
}

static TestShape swung(const Flight *flight, double turn, double time) {
    Pose pose = flight->a.pose;
    pose.position = vec_advance(pose.position, flight->delta, time);
    pose.angle += turn * time;
    return figure_posed(flight->a.placed.shape, pose);
}

LAW(a_turning_sweep_is_never_late_and_barely_early, 3000, 31) {
    Flight flight = flight_random(trial);
    Random *random = &trial->random;
    double turn =
        random_chance(random, 0.5) ? random_real(random, -8, 8) : random_int(random, 1, 4) * PI / 2;
    flight.delta = random_chance(random, 0.4) ? VEC_ZERO : flight.delta;
    vec_describe(trial, "delta", flight.delta);
    Impact impact;
    bool hit = pair_turn(&flight.a.placed, &(Motion){flight.delta, .turn_a = turn},
                         &flight.b.placed, TOLERANCE, &impact, NULL, trial->work);
    vec_describe(trial, "turn, fraction", (Vec2){turn, hit ? impact.fraction : -1});
    trial->decided = hit && !impact.inside && !shape_is_point(flight.a.placed.shape);
    for (int i = 0; i <= 64 && !impact.inside; i++) {
        TestShape there = swung(&flight, turn, (hit ? impact.fraction : 1) * i / 64);
        if (pair_meets(&there.placed, &flight.b.placed, WITHIN_OVERLAP, 2 * TOLERANCE,
                       trial->work) &&
            !there.placed.shape->is_thin) {
            return "it is late";
        }
    }
    if (!trial->decided) {
        return NULL;
    }
    TestShape there = swung(&flight, turn, impact.fraction);
    if (!pair_meets(&there.placed, &flight.b.placed, 0, TOLERANCE, trial->work) ||
        pair_meets(&there.placed, &flight.b.placed, WITHIN_OVERLAP, 1e-8, trial->work)) {
        return "it does not just touch at the fraction";
    }
    // Where they met at an angle, the next millionth of the way leads in.
    TestShape before = swung(&flight, turn, impact.fraction - 1e-6);
    TestShape after = swung(&flight, turn, impact.fraction + 1e-6);
    bool is_ordinary = !pair_meets(&before.placed, &flight.b.placed, 0, 1e-7, trial->work);
    return !is_ordinary || pair_meets(&after.placed, &flight.b.placed, 0, 1e-8, trial->work) ||
                   there.placed.shape->is_thin || flight.b.placed.shape->is_thin
               ? NULL
               : "it is early";
}

EXAMPLE(a_wheel_rolls_along_a_floor_and_a_door_swings_on_its_hinge) {
    TestShape floor = figure_at(part_rect(-100, 0, 200, 10), VEC_ZERO, trial->work);
    TestShape wheel =
        figure_at((Part){.kind = PART_CIRCLE, .circle.radius = 2}, (Vec2){0, -2}, trial->work);
    TestShape door = figure_at(part_rect(0, -1, 10, 1), VEC_ZERO, trial->work);
    Impact impact;
    ck_assert(!pair_turn(&wheel.placed, &(Motion){{50, 0}, .turn_a = 25}, &floor.placed, TOLERANCE,
                         &impact, NULL, trial->work));
    ck_assert(!pair_turn(&door.placed, &(Motion){.turn_a = -1.5}, &floor.placed, TOLERANCE, &impact,
                         NULL, trial->work));
    ck_assert(pair_turn(&door.placed, &(Motion){.turn_a = -3}, &floor.placed, TOLERANCE, &impact,
                        NULL, trial->work));
    ck_assert_double_eq_tol(impact.fraction, PI / 6, 1e-6);
    ck_assert(pair_turn(&door.placed, &(Motion){.turn_a = 1}, &floor.placed, TOLERANCE, &impact,
                        NULL, trial->work));
    ck_assert_double_eq_tol(impact.fraction, 0, 1e-9);
    return NULL;
}
