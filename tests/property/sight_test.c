// Sight is defined by rays, so dense fans of them must agree with it.
#include <stdio.h>
#include <string.h>

#include "query/trace.h"
#include "support/lookout.h"
#include "support/smooth_model.h"
#include "support/test.h"

#define RAYS 720
#define MAX_ERROR 1e-3
// With the world's tolerance, rays would pass through a shallow arc of each circle.
#define RAY_TOLERANCE 1e-11

// Ray i of a fan that is turned by `phase` of a step, which keeps it off the grid's ties.
static Vec2 ray_of(const Lookout *lookout, int i, double phase) {
    double angle = lookout_half_angle(lookout) * (2 * (i + phase) / RAYS - 1);
    return vec_scale(trig_rotation(lookout->gaze.facing + angle), lookout->gaze.range);
}

// How far the ray goes before it meets each figure alone; infinite for a miss.
static void cast_ray(const Lookout *lookout, Vec2 delta, double depths[MOST_FIGURES]) {
    Filter filter = {.one_way = true};
    Selection selection = selection_of(stage_view(lookout->stage, NULL), &filter, &(Probe){0});
    selection.tolerance = RAY_TOLERANCE;
    Trace trace = {&selection, figure_point(lookout->gaze.position).placed, delta, .brief = true};
    Hits hits = {0};
    ck_assert(trace_all(&trace, &hits, lookout->stage->work));
    for (uint32_t i = 0; i < MOST_FIGURES; i++) {
        depths[i] = INFINITY;
    }
    for (uint32_t i = 0; i < hits.count; i++) {
        depths[hits.items[i].body - 1] = hits.items[i].fraction * lookout->gaze.range;
    }
}

static double first_blocker(const Lookout *lookout, const double depths[MOST_FIGURES]) {
    double least = lookout->gaze.range;
    for (uint32_t i = 0; i < lookout->count; i++) {
        least = lookout->is_blocker[i] ? MIN(least, depths[i]) : least;
    }
    return least;
}

typedef struct RayCount {
    int met;
    int seen;
    int changes; // between neighbouring rays; each may be off by one ray
    int state;
} RayCount;

static const char *judge_target(RayCount rays, double exposure, bool on_grid) {
    if (exposure < 0) {
        return rays.seen > 0 ? "a ray meets a target that is not listed" : NULL;
    }
    // On the grid, a true opening is far wider than what rounding or the tolerance could leave.
    if (exposure > 1 || exposure < (on_grid ? 1e-6 : 1e-12)) {
        return "a target is seen through a gap of no width";
    }
    // A slit or a post may also lie between two rays.
    return fabs(exposure * rays.met - rays.seen) > 2 + rays.changes
               ? "the exposure is not the rays' share"
               : NULL;
}

static const char *look_agrees_with_rays(LawCase *trial, bool one_way) {
    Lookout lookout = lookout_random(trial, one_way);
    RayCount counts[MOST_FIGURES] = {0};
    double phase = random_real(&trial->random, 0.1, 0.9);
    for (int i = 0; i < RAYS; i++) {
        double depths[MOST_FIGURES];
        cast_ray(&lookout, ray_of(&lookout, i, phase), depths);
        double blocked = first_blocker(&lookout, depths);
        for (uint32_t k = 0; k < lookout.count; k++) {
            bool met = lookout.is_target[k] && depths[k] < INFINITY;
            bool seen = met && depths[k] <= blocked + TOLERANCE / 16;
            RayCount *count = &counts[k];
            *count = (RayCount){count->met + met, count->seen + seen,
                                count->changes + (met + seen != count->state), met + seen};
        }
    }
    LookoutReport report = lookout_look(&lookout, true, 0);
    trial->decided = false;
    for (uint32_t k = 0; k < lookout.count; k++) {
        trial->decided |= counts[k].seen < counts[k].met;
        const char *fault = judge_target(counts[k], report.exposure[k], lookout.style.grid);
        if (fault && trial->verbose) {
            printf("  figure %u: exposure %.9g, rays %d of %d\n", k, report.exposure[k],
                   counts[k].seen, counts[k].met);
        }
        if (fault) {
            return fault;
        }
    }
    return NULL;
}

LAW(a_look_lists_what_rays_meet_first, 500, 50) {
    return look_agrees_with_rays(trial, false);
}

LAW(one_way_bodies_stop_sight_as_they_stop_rays, 200, 40) {
    return look_agrees_with_rays(trial, true);
}

LAW(options_change_no_sighting_and_distances_are_those_of_pairs, 5000, 60) {
    Lookout lookout = lookout_random(trial, true);
    LookoutReport exact = lookout_look(&lookout, true, 0);
    LookoutReport quick = lookout_look(&lookout, false, 0);
    LookoutReport wide = lookout_look(&lookout, true, 1);
    TestShape eye = figure_point(lookout.gaze.position);
    trial->decided = false;
    for (uint32_t k = 0; k < lookout.count; k++) {
        bool seen = exact.exposure[k] > 0;
        if (seen != (quick.exposure[k] > 0) || seen != (wide.exposure[k] > 0) ||
            (seen && fabs(exact.exposure[k] - wide.exposure[k]) > 1e-9)) {
            return "`exposure` or `margin` changes what is seen";
        }
        Separation apart = {0};
        pair_separation(&eye.placed, &lookout.figures[k].placed, INFINITY, TOLERANCE, &apart, NULL,
                        trial->work);
        trial->decided |= wide.exposure[k] >= 0;
        if (wide.exposure[k] >= 0 && (fabs(wide.distance[k] - apart.distance) > 1e-9 ||
                                      apart.distance > lookout.gaze.range + 2 + 1e-9)) {
            return "a distance is wrong";
        }
    }
    return NULL;
}

static double distance_to_outline(const AreaPoints *area, Vec2 point) {
    double least = INFINITY;
    for (uint32_t i = 0; i < area->count; i++) {
        Vec2 next = area->items[(i + 1) % area->count];
        least = fmin(least,
                     vec_length(vec_sub(vec_nearest_between(area->items[i], next, point), point)));
    }
    return least;
}

LAW(every_ray_ends_on_the_outline_of_the_visible_area, 300, 60) {
    Lookout lookout = lookout_random(trial, true);
    AreaPoints area = lookout_area(&lookout, MAX_ERROR);
    double phase = random_real(&trial->random, 0.1, 0.9);
    trial->decided = area.count > 0;
    for (int i = 0; i < RAYS; i++) {
        double depths[MOST_FIGURES];
        Vec2 ray = ray_of(&lookout, i, phase);
        cast_ray(&lookout, ray, depths);
        double depth = first_blocker(&lookout, depths);
        Vec2 end = vec_advance(lookout.gaze.position, ray, depth / lookout.gaze.range);
        if (area.count > 0 ? distance_to_outline(&area, end) > MAX_ERROR : depth > TOLERANCE) {
            vec_describe(trial, "end", end);
            return "a ray ends off the outline";
        }
    }
    return NULL;
}

LAW(a_visible_area_has_only_corners_and_they_go_round_once, 10000, 60) {
    Lookout lookout = lookout_random(trial, true);
    AreaPoints area = lookout_area(&lookout, 0.05);
    Vec2 eye = lookout.gaze.position;
    bool is_cone = !gaze_is_all_round(&lookout.gaze);
    trial->decided = area.count > 0;
    if (area.count > 0 && (area.count < 3 || (is_cone && !vec_equal(area.items[0], eye)))) {
        return "it is no polygon, or a cone's does not start with the eye";
    }
    double turned = 0;
    for (uint32_t i = 0; i < area.count; i++) {
        Vec2 a = vec_sub(area.items[(i + area.count - 1) % area.count], eye);
        Vec2 b = vec_sub(area.items[i], eye);
        Vec2 c = vec_sub(area.items[(i + 1) % area.count], eye);
        Vec2 in = vec_sub(b, a);
        Vec2 out = vec_sub(c, b);
        vec_describe(trial, "point", area.items[i]);
        if (vec_length(in) < (lookout.style.grid ? 1e-7 : 1e-12)) {
            return "a point repeats";
        }
        if (fabs(vec_cross(vec_unit(in), vec_unit(out))) < 1e-13 && !(is_cone && i == 0)) {
            return "a point is straight between its neighbours";
        }
        double angle = atan2(vec_cross(b, c), vec_dot(b, c));
        if (vec_length(b) > TOLERANCE && vec_length(c) > TOLERANCE) {
            if (angle < -1e-6 && angle > 1e-6 - PI) {
                return "the angle falls";
            }
            turned += fabs(angle);
        }
    }
    return turned > 2 * lookout_half_angle(&lookout) + 1e-5 ? "it goes round too far" : NULL;
}

#define SIDE 12
#define BALLS 8

// A mask as one body, or a body for each cell, and small balls in the middles of some cells.
static const TestWorld *tiled_stage(LawCase *trial, const TestShape *level, bool as_tiles,
                                    bool fixed) {
    const TestWorld *stage = stage_new(trial);
    const Part *mask = level->placed.shape->parts;
    Part tile = part_rect(-0.5, -0.5, 1, 1);
    Part ball = {PART_CIRCLE, .circle.radius = 0.25};
    for (uint32_t k = 0; k < SIDE * SIDE; k++) {
        uint32_t row = k / SIDE;
        Pose pose = level->pose;
        pose.position =
            transform_point(&level->placed.transform, (Vec2){k % SIDE + 0.5, row + 0.5});
        bool solid = part_cell(mask, k % SIDE, row);
        if (solid ? as_tiles : k % BALLS == 0) {
            TestShape figure = figure_of(solid ? &tile : &ball, 1, pose, trial->work);
            stage_put(stage, (BodySpec){.id = k + 1, .fixed = fixed, .sensor = !solid}, &figure);
        }
    }
    if (!as_tiles) {
        stage_put(stage, (BodySpec){.id = SIDE * SIDE + 1}, level);
    }
    return stage;
}

static AreaPoints area_in(const TestWorld *stage, Gaze gaze) {
    return lookout_area(&(Lookout){stage, .gaze = gaze}, 0.05);
}

// The eye is on a half cell, so it looks along seams and through diagonal joints. Each tile's
// position is rounded by itself, which leaves cracks.
LAW(separate_tiles_hide_what_one_mask_does_whichever_tree_holds_them, 400, 50) {
    Random *random = &trial->random;
    Part mask = {.kind = PART_MASK, .mask.cell = {1, 1}};
    ck_assert(bitmap_init(&mask.mask.bits, SIDE, SIDE, trial->work));
    bitmap_set(&mask.mask.bits, 0, 0);
    for (int k = random_int(random, 5, SIDE * SIDE / 2); k > 0; k--) {
        uint32_t cell = (uint32_t)random_int(random, 0, SIDE * SIDE - 1);
        bitmap_set(&mask.mask.bits, cell % SIDE, cell / SIDE);
    }
    TestShape level = figure_of(&mask, 1, style_pose(trial, style_random(trial)), trial->work);
    Vec2 cell = {random_int(random, 0, 2 * SIDE) / 2.0, 0};
    cell.y = random_int(random, 0, 2 * SIDE) / 2.0;
    Gaze gaze = {transform_point(&level.placed.transform, cell), .range = 50};
    Eyes eyes = {1,           .x = &gaze.position.x, .y = &gaze.position.y,
                 .range = 50, .exposure = true,      .targets.sensors = true};
    figure_describe(trial, "level", &level);
    vec_describe(trial, "eye", gaze.position);
    Sightings seen[3];
    AreaPoints areas[3];
    for (int i = 0; i < 3; i++) {
        const TestWorld *stage = tiled_stage(trial, &level, i > 0, i > 1);
        seen[i] = stage_look(stage, eyes);
        areas[i] = area_in(stage, gaze);
    }
    trial->decided = areas[0].count > 0;
    if (seen[1].count != seen[2].count || areas[1].count != areas[2].count ||
        memcmp(seen[1].exposure, seen[2].exposure, seen[1].count * sizeof(double)) != 0 ||
        (areas[1].count > 0 &&
         memcmp(areas[1].items, areas[2].items, areas[1].count * sizeof(Vec2)) != 0)) {
        return "fixed tiles give other bytes than moving ones";
    }
    double exposures[SIDE * SIDE + 2] = {0};
    for (int i = 0; i < 2; i++) {
        for (uint32_t k = 0; k < seen[i].count; k++) {
            exposures[seen[i].target[k]] += (i ? 1 : -1) * (1 + seen[i].exposure[k]);
        }
    }
    for (uint32_t k = 0; k < SIDE * SIDE; k += BALLS) {
        if (!part_cell(level.placed.shape->parts, k % SIDE, k / SIDE) &&
            fabs(exposures[k + 1]) > 1e-6) {
            return "a ball is not seen alike";
        }
    }
    for (uint32_t i = 0; i < areas[1].count; i++) {
        if (distance_to_outline(&areas[0], areas[1].items[i]) > 0.05) {
            return "light leaks between the tiles";
        }
    }
    return areas[0].count != areas[1].count ? "the areas have different corners" : NULL;
}

LAW(the_angle_between_directions_is_that_of_libm, 20000, 100) {
    ShapeStyle style = style_random(trial);
    Vec2 a = style_offset(trial, style, 1);
    Vec2 b = style_offset(trial, style, 1);
    double expected = atan2(fabs(vec_cross(a, b)), vec_dot(a, b) + 0.0);
    return fabs(trig_between(a, b) - expected) > 1e-15 * expected ? "they differ" : NULL;
}
