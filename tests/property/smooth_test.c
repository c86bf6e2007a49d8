// Laws of smooth masks. The laws of every shape, and the GEOS oracle, try small ones too.
#include <stdio.h>

#include "support/smooth_model.h"
#include "support/stage.h"
#include "support/test.h"

#define DEGREE (PI / 180)

static Part blank(uint32_t width, uint32_t height, Work *work) {
    Part part = {.kind = PART_MASK, .mask = {.cell = {1, 1}, .smooth = true}};
    ck_assert(bitmap_init(&part.mask.bits, width, height, work));
    return part;
}

// Solid behind the line through `point` whose outward normal is given.
static Part half_plane(uint32_t side, Vec2 point, Vec2 normal, Work *work) {
    Part part = blank(side, side, work);
    for (uint32_t j = 0; j < side; j++) {
        for (uint32_t i = 0; i < side; i++) {
            if (vec_dot(vec_sub((Vec2){i + 0.5, j + 0.5}, point), normal) < 0) {
                bitmap_set(&part.mask.bits, i, j);
            }
        }
    }
    return part;
}

static bool cast_ray(const TestShape *target, Vec2 start, Vec2 delta, Impact *impact, Work *work) {
    TestShape point = figure_point(start);
    return pair_cast(&point.placed, delta, &target->placed, TOLERANCE, impact, NULL, work);
}

// At every quarter of a degree, by rays along 100 cells of the slope.
EXAMPLE(normals_on_a_slope_are_within_3_degrees_on_average_and_8_at_worst) {
    const uint32_t side = 140;
    double worst = 0;
    double worst_mean = 0;
    for (int step = 0; step < 1440; step++) {
        ArenaMark mark = arena_mark(&trial->work->results);
        Vec2 normal = trig_rotation(step * DEGREE / 4);
        Vec2 middle = {0.5 * side + random_real(&trial->random, 0, 1), 0.5 * side + 0.3};
        TestShape slope =
            figure_at(half_plane(side, middle, normal, trial->work), VEC_ZERO, trial->work);
        const int rays = 400;
        double sum = 0;
        for (int ray = 0; ray < rays; ray++) {
            double along = random_real(&trial->random, -50, 50);
            Vec2 start = vec_advance(vec_advance(middle, vec_left(normal), along), normal, 2);
            Impact impact;
            if (!cast_ray(&slope, start, vec_scale(normal, -4), &impact, trial->work) ||
                fabs(impact.fraction * 4 - 2) > 0.5) {
                return "the outline is over half a cell from the line";
            }
            double error = acos(fmin(vec_dot(impact.normal, normal), 1)) / DEGREE;
            worst = fmax(worst, error);
            sum += error;
        }
        worst_mean = fmax(worst_mean, sum / rays);
        arena_rewind(&trial->work->results, mark);
    }
    printf("the worst slope's mean is %.2f degrees, and the worst normal %.2f\n", worst_mean,
           worst);
    return worst_mean <= 3 && worst <= 8 ? NULL : "the normals are too far out";
}

// It spans tiles, and may end at the very edge of one.
static Part ragged(LawCase *trial) {
    Random *random = &trial->random;
    uint32_t sides[2];
    for (int n = 0; n < 2; n++) {
        sides[n] = (uint32_t)(random_chance(random, 0.5)
                                  ? 32 * random_int(random, 1, 3) + random_int(random, -2, 2)
                                  : random_int(random, 1, 80));
    }
    Part part = part_sprite(trial, sides[0], sides[1]);
    part.mask.smooth = true;
    for (uint32_t j = 0; random_chance(random, 0.99) && j < sides[1]; j++) {
        for (uint32_t i = sides[0] - sides[0] * j / sides[1]; i < sides[0]; i++) {
            bitmap_set(&part.mask.bits, i, j);
        }
    }
    return part;
}

static TestShape as_polygons(const Part *mask, Pose pose, Work *work) {
    const Bitmap *bits = &mask->mask.bits;
    Part *parts =
        result_alloc(work, (uint64_t)(bits->width + 1) * (bits->height + 1), sizeof *parts);
    uint32_t count = 0;
    for (uint32_t j = 0; j <= bits->height; j++) {
        for (uint32_t i = 0; i <= bits->width; i++) {
            Vec2 *points = result_alloc(work, 6, sizeof *points);
            parts[count] = (Part){.kind = PART_POLYGON,
                                  .outline = {points, smooth_model_square(mask, i, j, points)}};
            count += parts[count].outline.count > 0;
        }
    }
    return figure_of(parts, count, pose, work);
}

static const char *compare_with(const TestShape *a, Vec2 delta, const TestShape forms[2],
                                Work *work) {
    Separation apart[2];
    Impact impacts[2];
    bool hits[2];
    for (int n = 0; n < 2; n++) {
        const Placed *b = &forms[n].placed;
        pair_separation(&a->placed, b, INFINITY, TOLERANCE, &apart[n], NULL, work);
        hits[n] = pair_cast(&a->placed, delta, b, TOLERANCE, &impacts[n], NULL, work);
    }
    if (!apart[1].approximate && (fabs(apart[0].depth - apart[1].depth) > 1e-8 ||
                                  fabs(apart[0].distance - apart[1].distance) > 1e-8)) {
        return "the lengths differ";
    }
    bool same = hits[0] == hits[1] && fabs(impacts[0].fraction - impacts[1].fraction) < 1e-8 &&
                vec_length(vec_sub(impacts[0].normal, impacts[1].normal)) < 1e-6;
    return same ? NULL : "the casts differ";
}

LAW(a_smooth_mask_equals_its_polygon, 40, 100) {
    Part mask = ragged(trial);
    mask.mask.cell.y = random_chance(&trial->random, 0.5) ? 1 : 0.7;
    Pose pose = style_pose(trial, (ShapeStyle){.size = 1});
    TestShape forms[] = {figure_of(&mask, 1, pose, trial->work),
                         as_polygons(&mask, pose, trial->work)};
    const char *fault = NULL;
    for (int probe = 0; probe < 20 && !fault; probe++) {
        ShapeStyle style = {.size = 3, .centre = style_offset(trial, (ShapeStyle){.size = 50}, 1)};
        TestShape a = figure_random(trial, style);
        fault = compare_with(&a, style_offset(trial, style, 20), forms, trial->work);
    }
    return fault;
}

LAW(solid_centres_are_inside_and_empty_ones_outside, 40, 100) {
    Part mask = ragged(trial);
    const Bitmap *bits = &mask.mask.bits;
    TestShape smooth = figure_at(mask, vec_negate(mask.mask.corner), trial->work);
    for (uint32_t j = 0; j < bits->height; j++) {
        for (uint32_t i = 0; i < bits->width; i++) {
            const Placed *centre = &(Placed){shape_point(), transform_at((Vec2){i + 0.5, j + 0.5})};
            bool solid = bitmap_get(bits, i, j);
            double within = solid ? WITHIN_OVERLAP : 0.02;
            if (pair_meets(centre, &smooth.placed, within, TOLERANCE, trial->work) != solid) {
                return "a centre is on the wrong side";
            }
        }
    }
    return NULL;
}

// A wall of one cell, which wanders from top to bottom by sides and corners.
LAW(cells_that_meet_at_a_corner_are_watertight, 300, 100) {
    const uint32_t side = 70;
    Part wall = blank(2 * side + 3, side, trial->work);
    for (uint32_t j = 0, i = side + 1; j < side; j++) {
        bitmap_set(&wall.mask.bits, i, j);
        i += (uint32_t)random_int(&trial->random, -1, 1);
    }
    TestShape smooth = figure_at(wall, VEC_ZERO, trial->work);
    for (int ray = 0; ray < 40; ray++) {
        // Half of them run along the sides of squares, or through their corners.
        Vec2 start = {0, random_int(&trial->random, 1, 2 * (int)side - 1) * 0.5};
        double end = ray % 2 ? start.y : random_real(&trial->random, 0, side);
        Impact impact;
        if (!cast_ray(&smooth, start, (Vec2){2 * side + 3, end - start.y}, &impact, trial->work)) {
            return "a ray went through";
        }
    }
    return NULL;
}

// Level, upright and diagonal outlines are straight, and lie between the cells exactly.
LAW(a_shape_slides_along_a_straight_outline_and_feels_no_seam, 400, 100) {
    const uint32_t side = 140;
    int eighth = random_int(&trial->random, 0, 7);
    Vec2 normal = trig_rotation(eighth * PI / 4);
    Vec2 middle = {0.5 * side + (eighth % 2 ? 0.5 : 0), 0.5 * side};
    TestShape slope =
        figure_at(half_plane(side, middle, normal, trial->work), VEC_ZERO, trial->work);
    TestShape a =
        figure_random(trial, (ShapeStyle){.size = 2, .centre = vec_advance(middle, normal, 20)});
    Impact landing;
    ck_assert(pair_cast(&a.placed, vec_scale(normal, -40), &slope.placed, TOLERANCE, &landing, NULL,
                        trial->work));
    if (vec_length(vec_sub(landing.normal, normal)) > 1e-9) {
        return "it landed on a seam";
    }
    a = figure_moved(&a, vec_scale(normal, -40 * landing.fraction));
    Vec2 along = vec_scale(vec_left(normal), random_real(&trial->random, -40, 40));
    Impact impact;
    if (pair_cast(&a.placed, along, &slope.placed, TOLERANCE, &impact, NULL, trial->work)) {
        return "a seam stopped it";
    }
    a = figure_moved(&a, vec_advance(along, normal, -0.3));
    Separation separation;
    pair_separation(&a.placed, &slope.placed, WITHIN_OVERLAP, TOLERANCE, &separation, NULL,
                    trial->work);
    return vec_length(vec_sub(separation.normal, normal)) < 1e-9 &&
                   fabs(separation.depth - 0.3) < 1e-9
               ? NULL
               : "the push is not straight out";
}
