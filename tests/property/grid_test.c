// The short cuts of casts, most of them over masks, give the bits of the general way.
#include <stdlib.h>

#include "pair/cast.h"
#include "pair/grid_cast.h"
#include "pair/walk.h"
#include "support/stage.h"
#include "support/test.h"

#define CASTS 64

// Sparse or dense, of one tile or many, and posed as levels are or in any way.
static TestShape random_level(LawCase *trial, bool is_plain) {
    Random *random = &trial->random;
    uint32_t width = (uint32_t)random_int(random, 1, random_chance(random, 0.1) ? 700 : 90);
    Part part = part_sprite(trial, width, (uint32_t)random_int(random, 1, 90));
    for (int specks = random_int(random, 0, 60); specks > 0; specks--) {
        uint32_t i = (uint32_t)random_int(random, 0, (int)width - 1);
        bitmap_set(&part.mask.bits, i,
                   (uint32_t)random_int(random, 0, (int)part.mask.bits.height - 1));
    }
    static const Vec2 CELLS[] = {{1, 1}, {16, 16}, {0.3, 7.1}, {2e-5, 2e-5}};
    part.mask.cell = CELLS[random_int(random, 0, COUNT_OF(CELLS) - 1)];
    part.mask.smooth = !is_plain && random_chance(random, 0.3);
    Pose pose = {.scale = 1};
    if (random_chance(random, 0.5)) {
        pose = style_pose(trial, style_random(trial));
        pose.angle = is_plain || random_chance(random, 0.5) ? 0 : pose.angle;
    }
    return figure_of(&part, 1, pose, trial->work);
}

// Often on a line of the grid, or within a few tolerances of one.
static double random_place(Random *random, uint32_t cells, double cell) {
    double place = random_real(random, -3, cells + 3);
    if (random_chance(random, 0.75)) {
        return place * cell;
    }
    double aside = random_chance(random, 0.3) ? 0 : random_real(random, -12, 12) * TOLERANCE;
    return round(2 * place) / 2 * cell + aside;
}

static Way random_way(LawCase *trial, const TestShape *level) {
    Random *random = &trial->random;
    const Part *part = level->placed.shape->parts;
    Vec2 ends[2];
    for (int i = 0; i < 2; i++) {
        ends[i].x = random_place(random, part->mask.tiles->width, part->mask.cell.x);
        ends[i].y = random_place(random, part->mask.tiles->height, part->mask.cell.y);
    }
    ends[1].x = random_chance(random, 0.1) ? ends[0].x : ends[1].x;
    ends[1].y = random_chance(random, 0.1) ? ends[0].y : ends[1].y;
    Vec2 delta = transform_offset(&level->placed.transform, vec_sub(ends[1], ends[0]));
    // Going on through the second point takes a ray past a corner.
    static const double STRETCHES[] = {1, 1, 2, 0.05};
    return (Way){transform_point(&level->placed.transform, vec_add(part->mask.corner, ends[0])),
                 vec_scale(delta, STRETCHES[random_int(random, 0, 3)])};
}

static bool same_bits(Vec2 a, Vec2 b) {
    return vec_equal(a, b) && signbit(a.x) == signbit(b.x) && signbit(a.y) == signbit(b.y);
}

static bool same_impact(const Impact *a, const Impact *b) {
    return a->fraction == b->fraction && same_bits(a->normal, b->normal) && a->part == b->part &&
           a->inside == b->inside && a->curved == b->curved && a->corner == b->corner &&
           a->pinched == b->pinched;
}

static TestShape random_probe(LawCase *trial, const TestShape *level, Vec2 position) {
    double size = level->placed.shape->parts->mask.cell.x * 2;
    ShapeStyle style = {.grid = size == 2, size};
    TestShape probe = figure_solid(trial, style);
    probe.pose.position = position;
    return figure_posed(probe.placed.shape, probe.pose);
}

LAW(what_a_scan_settles_is_what_the_general_cast_gives, 1500, 65) {
    TestShape level = random_level(trial, false);
    uint32_t hits = 0;
    for (int round = 0; round < CASTS && shape_is_one_mask(level.placed.shape); round++) {
        Way way = random_way(trial, &level);
        TestShape probe =
            round % 8 ? figure_point(way.start) : random_probe(trial, &level, way.start);
        Impact quick = {0};
        Site sites[2] = {0};
        bool wants_site = round % 2;
        ShapePair shapes;
        if (!shape_pair_init(&shapes, &probe.placed, &level.placed, TOLERANCE, trial->work)) {
            continue;
        }
        GridResult result = grid_cast(&probe.placed, way.delta, &level.placed, TOLERANCE, &quick,
                                      wants_site ? &sites[0] : NULL, trial->work);
        if (result == GRID_UNSURE) {
            continue;
        }
        Impact general = {0};
        Path path = path_along(VEC_ZERO, way.delta);
        bool hit = cast_starts_inside(&shapes, &general, &sites[1]) ||
                   cast_along(&shapes, &path, &general, &sites[1]);
        hits += hit;
        if (hit != (result == GRID_HIT) || !same_impact(&quick, &general) ||
            (!hit && general.grazed) ||
            (hit && wants_site &&
             (!same_bits(sites[0].point, sites[1].point) ||
              sites[0].feature_b.element != sites[1].feature_b.element))) {
            figure_describe(trial, "probe", &probe);
            figure_describe(trial, "level", &level);
            vec_describe(trial, "delta", way.delta);
            return "they differ";
        }
    }
    trial->decided = hits > 4;
    return NULL;
}

LAW(a_cast_that_tests_its_start_on_the_way_gives_what_two_walks_do, 3000, 30) {
    TestPair pair = figures_random(trial);
    Vec2 delta = way_random(trial, pair.style).delta;
    Impact impacts[2] = {0};
    ShapePair shapes;
    trial->decided =
        shape_pair_init(&shapes, &pair.a.placed, &pair.b.placed, TOLERANCE, trial->work);
    if (!trial->decided) {
        return NULL;
    }
    Path path = path_along(VEC_ZERO, delta);
    trial->decided = cast_starts_inside(&shapes, &impacts[0], NULL) ||
                     cast_along(&shapes, &path, &impacts[0], NULL);
    return cast_by(&shapes, delta, &impacts[1], NULL) == trial->decided &&
                   same_impact(&impacts[0], &impacts[1])
               ? NULL
               : "they differ";
}

typedef struct PieceHash {
    Path path;
    double reach;
    uint64_t hash;
} PieceHash;

// Of those that are within reach of the path.
static void hash_pieces(Walk *walk, const PiecePair *pieces) {
    PieceHash *seen = walk->context;
    if (!ray_interval(&pieces->difference, &seen->path, seen->reach, &(Range){0})) {
        return;
    }
    uint64_t *hash = &seen->hash;
    Cells cells = pieces->region_b->cells;
    const uint64_t values[] = {(uintptr_t)pieces->region_a->member,
                               pieces->region_a->cells.x0,
                               cells.x0,
                               cells.y0,
                               cells.x1,
                               cells.y1};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        *hash = *hash * 1000003 + values[i] + 1;
    }
}

LAW(a_walk_that_skips_levels_visits_the_same_pieces_in_the_same_order, 1000, 60) {
    TestShape level = random_level(trial, false);
    trial->decided = false;
    for (int round = 0; round < 8; round++) {
        Way way = random_way(trial, &level);
        TestShape probe = random_probe(trial, &level, way.start);
        Path path = path_along(VEC_ZERO, vec_scale(way.delta, 0.1));
        Path rest = path_along(VEC_ZERO, VEC_ZERO);
        double limit = round % 2 * path.length;
        PieceHash along[2] = {{path, TOLERANCE, 0}, {path, TOLERANCE, 0}};
        PieceHash around[2] = {{rest, limit / 2, 0}, {rest, limit / 2, 0}};
        ShapePair shapes;
        for (int i = 0; i < 2 && shape_pair_init(&shapes, &probe.placed, &level.placed, TOLERANCE,
                                                 trial->work);
             i++) {
            walk_along(&(Walk){hash_pieces, &along[i], INFINITY, .is_budgeted = i}, &shapes, &path,
                       2 * TOLERANCE);
            walk_around(&(Walk){hash_pieces, &around[i], limit, .is_budgeted = i}, &shapes,
                        VEC_ZERO);
        }
        if (along[0].hash != along[1].hash || around[0].hash != around[1].hash) {
            return "they differ";
        }
        trial->decided |= along[0].hash != 0 && around[0].hash != 0;
    }
    return NULL;
}

LAW(a_batch_of_rays_over_a_level_gives_what_each_does_alone, 500, 80) {
    TestShape level = random_level(trial, true);
    const TestWorld *stage = stage_new(trial);
    stage_put(stage, (BodySpec){.id = 5, .fixed = true}, &level);
    for (uint32_t others = (uint32_t)random_int(&trial->random, 0, 2) * 4; others > 0; others--) {
        TestShape other = random_probe(trial, &level, random_way(trial, &level).start);
        stage_put(stage, (BodySpec){.id = others + (others >= 5)}, others == 8 ? &level : &other);
    }
    double ends[4][CASTS];
    for (int i = 0; i < CASTS; i++) {
        Way way = random_way(trial, &level);
        ends[0][i] = way.start.x;
        ends[1][i] = way.start.y;
        ends[2][i] = way.start.x + way.delta.x;
        ends[3][i] = way.start.y + way.delta.y;
    }
    Rays rays = {CASTS - 3, ends[0], ends[1],
                 ends[2],   ends[3], .skip_inside = random_chance(&trial->random, 0.3)};
    PackedHits packed;
    ck_assert(query_rays(stage_view(stage, NULL), &rays, &(Filter){0}, &packed, trial->work));
    trial->decided = false;
    for (uint32_t i = 0; i < rays.count; i++) {
        TestShape point = figure_point((Vec2){ends[0][i], ends[1][i]});
        Vec2 delta = {ends[2][i] - ends[0][i], ends[3][i] - ends[1][i]};
        Hits alone = stage_cast(stage, &point,
                                (Sweep){delta, .max_hits = 1, .skip_inside = rays.skip_inside});
        Hit hit = alone.count > 0 ? alone.items[0] : (Hit){.fraction = 1};
        if (packed.body[i] != hit.body || packed.fraction[i] != hit.fraction ||
            packed.flags[i] != hit.flags ||
            !same_bits((Vec2){packed.normal_x[i], packed.normal_y[i]}, hit.normal)) {
            return "they differ";
        }
        trial->decided |= hit.body == 5;
    }
    return NULL;
}

EXAMPLE(a_turning_sweep_down_a_tunnel_costs_a_few_straight_ones) {
    Part rock = {.kind = PART_MASK, .mask.cell = {1, 1}};
    ck_assert(bitmap_init(&rock.mask.bits, 400, 400, trial->work));
    for (int k = 0; k < 400 * 400; k++) {
        if (abs(k % 400 - k / 400) > 38) {
            bitmap_set(&rock.mask.bits, (uint32_t)(k % 400), (uint32_t)(k / 400));
        }
    }
    TestShape tunnel = figure_at(rock, VEC_ZERO, trial->work);
    TestShape wheel =
        figure_at((Part){PART_CIRCLE, .circle = {{0.5, 0}, 24}}, (Vec2){100, 100}, trial->work);
    int64_t spent[2];
    for (int turns = 0; turns < 2; turns++) {
        Impact impact;
        trial->work->fuel = INT32_MAX;
        if (pair_sweep(&wheel.placed, &(Motion){{100, 100}, .turn_a = turns * 0.1}, &tunnel.placed,
                       TOLERANCE, &impact, NULL, trial->work)) {
            return "it hit the wall";
        }
        spent[turns] = INT32_MAX - trial->work->fuel;
    }
    return spent[1] < 8 * spent[0] ? NULL : "it was slow";
}
