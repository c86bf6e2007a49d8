// Laws of overlaps and pushes.
#include <stdio.h>

#include "base/simd.h"
#include "support/smooth_model.h"
#include "support/stage.h"
#include "support/test.h"

#define PRECISION 2e-9

typedef struct PairResult {
    Separation separation;
    Site site;
    Vec2 push;
} PairResult;

static PairResult judge(const TestShape *a, const TestShape *b, double tolerance,
                        const LawCase *trial) {
    PairResult verdict = {0};
    pair_separation(&a->placed, &b->placed, INFINITY, tolerance, &verdict.separation, &verdict.site,
                    trial->work);
    verdict.push = vec_scale(verdict.separation.normal, verdict.separation.depth);
    figure_describe(trial, "a", a);
    figure_describe(trial, "b", b);
    vec_describe(trial, "push", verdict.push);
    vec_describe(trial, "point", verdict.site.point);
    return verdict;
}

static bool lengths_agree(const PairResult *a, const PairResult *b) {
    return fabs(a->separation.depth - b->separation.depth) <= PRECISION &&
           fabs(a->separation.distance - b->separation.distance) <= PRECISION;
}

LAW(applying_the_push_separates, 20000, 32) {
    TestPair pair = figures_random(trial);
    PairResult verdict = judge(&pair.a, &pair.b, TOLERANCE, trial);
    trial->decided = verdict.separation.depth > 0;
    return figures_overlap(&pair.a, verdict.push, &pair.b, trial->work) ? "they still overlap"
                                                                        : NULL;
}

// On the grid, the free offsets may be lone points and lines, so the whole lattice is tried.
LAW(no_shorter_move_separates, 6000, 32) {
    TestPair pair = figures_random(trial);
    double depth = judge(&pair.a, &pair.b, TOLERANCE, trial).separation.depth;
    trial->decided = depth > 0;
    double step = pair.style.grid ? 0.5 : depth / 6;
    int reach = trial->decided ? (int)(depth / step) : -1;
    for (int i = -reach; i <= reach; i++) {
        for (int j = -reach; j <= reach; j++) {
            Vec2 move = {i * step, j * step};
            if (vec_length(move) < depth - 2 * TOLERANCE &&
                !figures_overlap(&pair.a, move, &pair.b, trial->work)) {
                vec_describe(trial, "shorter", move);
                return "a shorter move separates them";
            }
        }
    }
    return NULL;
}

LAW(swapping_negates_the_push, 15000, 100) {
    TestPair pair = figures_random(trial);
    PairResult forward = judge(&pair.a, &pair.b, TOLERANCE, trial);
    PairResult backward = judge(&pair.b, &pair.a, TOLERANCE, trial);
    if (!lengths_agree(&forward, &backward)) {
        return "the lengths differ";
    }
    // Where several pushes are shortest, the other's choice must be one of them.
    return figures_overlap(&pair.a, vec_negate(backward.push), &pair.b, trial->work)
               ? "it is no push"
               : NULL;
}

static TestShape carried(const TestShape *figure, Vec2 pivot, double angle, Vec2 to) {
    Pose pose = figure->pose;
    pose.position = vec_add(to, vec_rotate(vec_sub(pose.position, pivot), trig_rotation(angle)));
    pose.angle += angle;
    return figure_posed(figure->placed.shape, pose);
}

// The turn also takes upright boxes and unrotated masks off their fast paths, and turns each exact
// touch and each exact fit into one that rounding has spoiled.
LAW(moving_both_changes_nothing, 15000, 100) {
    TestPair pair = figures_random(trial);
    double angle = random_real(&trial->random, -4, 4);
    Vec2 to =
        style_offset(trial, (ShapeStyle){.size = random_chance(&trial->random, 0.5) ? 1e6 : 10}, 1);
    TestShape a_there = carried(&pair.a, pair.a.pose.position, angle, to);
    TestShape b_there = carried(&pair.b, pair.a.pose.position, angle, to);
    PairResult before = judge(&pair.a, &pair.b, TOLERANCE, trial);
    PairResult after = judge(&a_there, &b_there, TOLERANCE, trial);
    return lengths_agree(&before, &after) ? NULL : "the lengths differ";
}

// The same shape with each part twice, which no fast path takes.
static TestShape doubled(const TestShape *figure, Work *work) {
    const Shape *shape = figure->placed.shape;
    Part parts[] = {shape->parts[0], shape->parts[0]};
    return figure_of(parts, 2, figure->pose, work);
}

static const char *agrees_with_the_general_way(const TestShape *a, const TestShape *b,
                                               LawCase *trial) {
    TestShape twice = doubled(b, trial->work);
    PairResult fast = judge(a, b, TOLERANCE, trial);
    PairResult general = judge(a, &twice, TOLERANCE, trial);
    if (!lengths_agree(&fast, &general)) {
        return "the lengths differ";
    }
    if (general.site.feature_b.part != 0) {
        return "a tie did not go to the earliest part";
    }
    if (figures_overlap(a, fast.push, &twice, trial->work)) {
        return "the fast push does not separate";
    }
    for (int within = -1; within <= 1; within++) {
        if (pair_meets(&a->placed, &b->placed, within, TOLERANCE, trial->work) !=
            (within < 0 ? general.separation.depth > 0
                        : general.separation.distance <= within + TOLERANCE)) {
            return "the verdicts differ";
        }
    }
    return NULL;
}

// One convex piece each, of at least this many points.
static TestPair convex_pair(LawCase *trial, uint32_t least) {
    TestPair pair = figures_random(trial);
    while (MIN(pair.a.placed.shape->convex.count, pair.b.placed.shape->convex.count) < least) {
        pair = figures_random(trial);
    }
    return pair;
}

LAW(closed_forms_equal_the_general_way, 10000, 100) {
    TestPair pair = convex_pair(trial, 1);
    return agrees_with_the_general_way(&pair.a, &pair.b, trial);
}

LAW(vector_code_gives_the_same_push, 5000, 100) {
    TestPair pair = convex_pair(trial, 3);
    trial->work->simd = false;
    Vec2 scalar = judge(&pair.a, &pair.b, TOLERANCE, trial).push;
    trial->work->simd = simd_is_present();
    return vec_equal(scalar, judge(&pair.a, &pair.b, TOLERANCE, trial).push) ? NULL
                                                                             : "the pushes differ";
}

// Sparse, so that one wrong row or bit changes the verdict.
static TestShape speckled_sprite(LawCase *trial) {
    Random *random = &trial->random;
    int width = random_int(random, 1, random_chance(random, 0.2) ? 130 : 64);
    int height = random_int(random, 1, 14);
    Part part = {.kind = PART_MASK, .mask.cell = {1, 1}};
    part.mask.corner.x = random_int(random, -70, 0);
    ck_assert(bitmap_init(&part.mask.bits, (uint32_t)width, (uint32_t)height, trial->work));
    for (int speck = 0; speck < 30; speck++) {
        uint32_t i = (uint32_t)random_int(random, 0, width - 1);
        bitmap_set(&part.mask.bits, i, (uint32_t)random_int(random, 0, height - 1));
    }
    return figure_at(part, (Vec2){0, random_int(random, -7, 7)}, trial->work);
}

LAW(sprites_overlap_if_they_share_area, 10000, 19) {
    TestShape a = speckled_sprite(trial);
    TestShape b = speckled_sprite(trial);
    double area;
    ck_assert(pair_area(&a.placed, &b.placed, &area, trial->work));
    trial->decided = area > 0;
    for (int simd = 0; simd < 2; simd++) {
        trial->work->simd = simd && simd_is_present();
        if (figures_overlap(&a, VEC_ZERO, &b, trial->work) != (area > 0)) {
            return "the verdicts differ";
        }
    }
    return NULL;
}

// Wide enough to span words, at whole, fractional and nearly whole offsets.
static TestShape unrotated_mask(LawCase *trial, Vec2 cell) {
    Random *random = &trial->random;
    uint32_t width = (uint32_t)random_int(random, 1, random_chance(random, 0.3) ? 150 : 12);
    Part part = part_sprite(trial, width, (uint32_t)random_int(random, 1, 10));
    part.mask.cell = cell;
    ShapeStyle style = {.grid = random_chance(random, 0.6), .size = 3};
    Pose pose = style_pose(trial, style);
    pose.position.x += random_chance(random, 0.2) ? random_real(random, -3, 3) * TOLERANCE : 0;
    pose.angle = 0;
    pose.scale = 1;
    return figure_of(&part, 1, pose, trial->work);
}

static double area_by_cells(const TestShape *a, const TestShape *b) {
    const Part *parts[] = {a->placed.shape->parts, b->placed.shape->parts};
    const TestShape *figures[] = {a, b};
    uint32_t counts[2];
    for (int n = 0; n < 2; n++) {
        counts[n] = parts[n]->mask.bits.width * parts[n]->mask.bits.height;
    }
    double area = 0;
    for (uint32_t k = 0; k < counts[0] * counts[1]; k++) {
        uint32_t cells[] = {k % counts[0], k / counts[0]};
        Vec2 centres[2];
        bool solid = true;
        for (int n = 0; n < 2 && solid; n++) {
            const Part *part = parts[n];
            uint32_t i = cells[n] % part->mask.bits.width;
            uint32_t j = cells[n] / part->mask.bits.width;
            solid = part_cell(part, i, j);
            Vec2 local = {(i + 0.5) * part->mask.cell.x, (j + 0.5) * part->mask.cell.y};
            centres[n] =
                transform_point(&figures[n]->placed.transform, vec_add(part->mask.corner, local));
        }
        if (solid) {
            Vec2 apart = vec_sub(centres[0], centres[1]);
            area += fmax(0, parts[0]->mask.cell.x - fabs(apart.x)) *
                    fmax(0, parts[0]->mask.cell.y - fabs(apart.y));
        }
    }
    return area;
}

LAW(rows_equal_the_general_way, 1500, 100) {
    Vec2 cell = random_chance(&trial->random, 0.7) ? (Vec2){1, 1} : (Vec2){0.75, 2};
    TestShape a = unrotated_mask(trial, cell);
    TestShape b = unrotated_mask(trial, cell);
    for (int simd = 0; simd < 2; simd++) {
        double area;
        trial->work->simd = simd && simd_is_present();
        if (!pair_area(&a.placed, &b.placed, &area, trial->work) ||
            fabs(area - area_by_cells(&a, &b)) > 1e-8) {
            return "the areas differ";
        }
    }
    return agrees_with_the_general_way(&a, &b, trial);
}

// Either may be flipped, and spans tiles both ways.
LAW(rows_equal_the_general_way_across_tiles, 60, 100) {
    TestShape figures[2];
    for (int n = 0; n < 2; n++) {
        uint32_t width = (uint32_t)random_int(&trial->random, 20, 200);
        Part part = part_sprite(trial, width, (uint32_t)random_int(&trial->random, 60, 200));
        // Empty rows below make it too large to be kept but in tiles.
        Patch drawn = {.bits = part.mask.bits};
        Patch padded;
        uint32_t height = random_chance(&trial->random, 0.7) ? 1100 : drawn.bits.height;
        ck_assert(patch_init(&padded, (Cells){0, 0, width, height}, trial->work) &&
                  patch_copy(&padded, &drawn, trial->work));
        part.mask.bits = padded.bits;
        Pose pose = style_pose(trial, (ShapeStyle){.size = 30});
        pose.position = n == 0 ? pose.position : VEC_ZERO;
        pose.angle = 0;
        pose.scale = 1;
        figures[n] = figure_of(&part, 1, pose, trial->work);
    }
    TestShape twice = doubled(&figures[1], trial->work);
    PairResult fast = judge(&figures[0], &figures[1], TOLERANCE, trial);
    PairResult general = judge(&figures[0], &twice, TOLERANCE, trial);
    if (figures_overlap(&figures[0], fast.push, &twice, trial->work)) {
        return "the fast push does not separate";
    }
    return general.separation.approximate || lengths_agree(&fast, &general) ? NULL
                                                                            : "the lengths differ";
}

LAW(a_mask_equals_its_cells_as_rects, 5000, 100) {
    ShapeStyle style = style_random(trial);
    Part mask = part_random(trial, style, PART_MASK);
    const Bitmap *bits = &mask.mask.bits;
    Vec2 cell = mask.mask.cell;
    Part rects[81];
    uint32_t count = 0;
    for (uint32_t j = 0; j < bits->height; j++) {
        for (uint32_t i = 0; i < bits->width; i++) {
            if (bitmap_get(bits, i, j)) {
                rects[count++] = part_rect(mask.mask.corner.x + i * cell.x,
                                           mask.mask.corner.y + j * cell.y, cell.x, cell.y);
            }
        }
    }
    Pose pose = style_pose(trial, style);
    TestShape as_mask = figure_of(&mask, 1, pose, trial->work);
    TestShape as_rects = figure_of(rects, count, pose, trial->work);
    TestShape a = figure_random(trial, style);
    PairResult of_mask = judge(&a, &as_mask, TOLERANCE, trial);
    PairResult of_rects = judge(&a, &as_rects, TOLERANCE, trial);
    if (!lengths_agree(&of_mask, &of_rects)) {
        return "the lengths differ";
    }
    Vec2 delta = style_offset(trial, style, 3);
    Impact impacts[2];
    bool hit = pair_cast(&a.placed, delta, &as_mask.placed, TOLERANCE, impacts, NULL, trial->work);
    bool same = hit == pair_cast(&a.placed, delta, &as_rects.placed, TOLERANCE, impacts + 1, NULL,
                                 trial->work);
    vec_describe(trial, "delta", delta);
    return same && (!hit || fabs(impacts[0].fraction - impacts[1].fraction) < 1e-8)
               ? NULL
               : "the casts differ";
}

// The one edge or cell that a feature names, as a part; or the whole part if it has no elements.
static Part element_of(const Part *part, uint32_t element) {
    Part edge = {.kind = PART_SEGMENT};
    if (part->kind == PART_RECT) {
        Vec2 min = part->rect.corner;
        Vec2 max = vec_add(min, part->rect.size);
        const Vec2 corners[] = {min, {max.x, min.y}, max, {min.x, max.y}, min};
        edge.line.start = corners[element];
        edge.line.end = corners[element + 1];
    } else if (part->kind == PART_POLYGON || part->kind == PART_POLYLINE) {
        edge.line.start = part->outline.points[element];
        edge.line.end = part->outline.points[(element + 1) % part->outline.count];
    } else if (part->kind == PART_MASK) {
        uint32_t i = element % part->mask.bits.width;
        uint32_t j = element / part->mask.bits.width;
        Vec2 cell = part->mask.cell;
        // A smooth outline passes anywhere between a solid cell's centre and its neighbours'.
        double slack = part->mask.smooth ? 0.5 : 0;
        return part_rect(
            part->mask.corner.x + (i - slack) * cell.x, part->mask.corner.y + (j - slack) * cell.y,
            part_cell(part, i, j) ? (1 + 2 * slack) * cell.x : 0, (1 + 2 * slack) * cell.y);
    } else {
        return *part;
    }
    return edge;
}

static bool lies_on(Vec2 point, const TestShape *figure, Feature feature, Work *work) {
    if (figure->placed.shape->part_count == 0) {
        return vec_length(vec_sub(point, figure->pose.position)) <= 4 * TOLERANCE;
    }
    Part element = element_of(&figure->placed.shape->parts[feature.part], feature.element);
    TestShape alone = figure_of(&element, 1, figure->pose, work);
    TestShape at = figure_point(point);
    return pair_meets(&at.placed, &alone.placed, 3 * TOLERANCE, TOLERANCE, work);
}

LAW(the_point_lies_on_both_features, 20000, 100) {
    TestPair pair = figures_random(trial);
    PairResult verdict = judge(&pair.a, &pair.b, TOLERANCE, trial);
    Separation separation = verdict.separation;
    TestShape met =
        figure_moved(&pair.a, vec_scale(separation.normal, separation.depth - separation.distance));
    if (!lies_on(verdict.site.point, &pair.b, verdict.site.feature_b, trial->work)) {
        return "it is not on b's feature";
    }
    return lies_on(verdict.site.point, &met, verdict.site.feature_a, trial->work)
               ? NULL
               : "it is not on a's feature";
}

// However large the tolerance is beside the pieces, it decides the verdict but not the depth.
LAW(a_solid_of_small_cells_keeps_its_depth, 1000, 100) {
    Random *random = &trial->random;
    double tolerance = random_real(random, 0.1, 3);
    Part tiles[100];
    for (int k = 0; k < 100; k++) {
        int row = k / 10;
        tiles[k] = part_rect(k % 10, row, 1, 1);
    }
    TestShape whole = figure_at(part_rect(0, 0, 10, 10), VEC_ZERO, trial->work);
    TestShape tiled = figure_of(tiles, 100, whole.pose, trial->work);
    ShapeStyle style = {.grid = random_chance(random, 0.5), .size = 5, .centre = {5, 5}};
    Part part =
        part_random(trial, (ShapeStyle){.size = 1}, (PartKind)random_int(random, 0, PART_CAPSULE));
    TestShape a = figure_of(&part, 1, style_pose(trial, style), trial->work);
    vec_describe(trial, "tolerance", (Vec2){tolerance, 0});
    PairResult of_whole = judge(&a, &whole, tolerance, trial);
    PairResult of_tiles = judge(&a, &tiled, tolerance, trial);
    return lengths_agree(&of_whole, &of_tiles) ? NULL : "the lengths differ";
}

LAW(a_slot_admits_what_fits_within_the_tolerance, 3000, 100) {
    Random *random = &trial->random;
    double width = random_real(random, 0.1, 20);
    bool fits = random_chance(random, 0.5);
    double narrower =
        TOLERANCE * (fits ? random_int(random, 0, 9) / 10.0 : random_real(random, 2.1, 9));
    Part walls[] = {part_rect(-50, 0, 50, 40), part_rect(width - narrower, 0, 50, 40),
                    part_rect(-50, 40, 120, 50)};
    Part peg = random_chance(random, 0.5)
                   ? part_rect(0, 0, width, 5)
                   : (Part){.kind = PART_CIRCLE, .circle = {{width / 2, 5 - width / 2}, width / 2}};
    double angle = random_chance(random, 0.5) ? random_real(random, -4, 4) : 0;
    Vec2 sunk = vec_rotate((Vec2){0, 35.25}, trig_rotation(angle));
    TestShape a = figure_of(&peg, 1, (Pose){sunk, angle, 1, false, false}, trial->work);
    TestShape b = figure_of(walls, 3, (Pose){VEC_ZERO, angle, 1, false, false}, trial->work);
    double depth = judge(&a, &b, TOLERANCE, trial).separation.depth;
    return (fabs(depth - 0.25) < 1e-8) == fits ? NULL : fits ? "it does not fit" : "it fits";
}

static TestShape sprite_sized(LawCase *trial) {
    Random *random = &trial->random;
    uint32_t width = (uint32_t)random_int(random, 8, 128);
    uint32_t other = (uint32_t)random_int(random, 8, 128);
    Part part = random_chance(random, 0.6)
                    ? part_sprite(trial, width, other)
                    : part_star(trial, 3 + other % 62, width / 10.0, width / 2.0);
    return figure_of(&part, 1, style_pose(trial, (ShapeStyle){.size = 20}), trial->work);
}

static unsigned sprite_pushes;
static unsigned approximate_pushes;

static const char *sprite_pushes_separate(LawCase *trial) {
    TestShape a = sprite_sized(trial);
    TestShape b = sprite_sized(trial);
    PairResult verdict = judge(&a, &b, TOLERANCE, trial);
    trial->decided = verdict.separation.depth > 0;
    sprite_pushes += trial->decided;
    approximate_pushes += verdict.separation.approximate;
    return figures_overlap(&a, verdict.push, &b, trial->work) ? "they still overlap" : NULL;
}

TEST(at_most_one_sprite_push_in_a_thousand_is_approximate) {
    ck_assert_uint_eq(law_failures("sprite_pushes_separate", sprite_pushes_separate, 1500, 78), 0);
    printf("%u of %u pushes were approximate\n", approximate_pushes, sprite_pushes);
    ck_assert_uint_le(1000 * approximate_pushes, sprite_pushes);
}

static TestShape noise(LawCase *trial, uint32_t side, double angle) {
    Part part = part_sprite(trial, side, side);
    for (uint32_t k = 0; k < side * side; k++) {
        if (random_chance(&trial->random, 0.1)) {
            bitmap_set(&part.mask.bits, k % side, k / side);
        }
    }
    return figure_of(&part, 1, (Pose){VEC_ZERO, angle, 1, false, false}, trial->work);
}

EXAMPLE(a_push_that_runs_out_of_budget_says_so_and_separates) {
    TestShape a = noise(trial, 600, 0.3);
    TestShape b = noise(trial, 600, 0);
    PairResult verdict = judge(&a, &b, TOLERANCE, trial);
    ck_assert(verdict.separation.approximate);
    ck_assert(!figures_overlap(&a, verdict.push, &b, trial->work));
    return NULL;
}
