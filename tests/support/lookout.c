#include "support/lookout.h"

#include <stdio.h>
#include <stdlib.h>

static Filter filter_for(LawCase *trial, const bool admitted[MOST_FIGURES], bool one_way) {
    uint32_t *ignore = result_alloc(trial->work, MOST_FIGURES, sizeof *ignore);
    Filter filter = {.ignore = ignore, .one_way = one_way};
    for (uint32_t i = 0; i < MOST_FIGURES; i++) {
        if (!admitted[i]) {
            ignore[filter.ignore_count++] = i + 1;
        }
    }
    return filter;
}

static Gaze gaze_random(LawCase *trial, ShapeStyle style) {
    Random *random = &trial->random;
    Gaze gaze = {.position = vec_add(style.centre, style_offset(trial, style, 2))};
    gaze.range = style.grid ? random_int(random, 3, 30) : random_real(random, 8, 80);
    if (random_chance(random, 0.4)) {
        gaze.facing =
            style.grid ? random_int(random, -4, 4) * (PI / 4) : random_real(random, -7, 7);
        gaze.half_angle =
            style.grid ? random_int(random, 1, 4) * (PI / 4) : random_real(random, 0.05, PI);
    }
    return gaze;
}

Lookout lookout_random(LawCase *trial, bool one_way) {
    Random *random = &trial->random;
    Lookout lookout = {.stage = stage_new(trial), .style = style_random(trial)};
    Gaze gaze = lookout.gaze = gaze_random(trial, lookout.style);
    TestShape eye = figure_point(gaze.position);
    lookout.count = (uint32_t)random_int(random, 2, MOST_FIGURES);
    for (uint32_t i = 0; i < lookout.count; i++) {
        TestShape *figure = &lookout.figures[i];
        do {
            *figure = figure_random(trial, lookout.style);
        } while (figure->placed.shape->part_count == 0);
        *figure = figure_moved(figure, style_offset(trial, lookout.style, 1));
        int roles = random_int(random, 1, 3);
        lookout.is_target[i] = roles & 1;
        lookout.is_blocker[i] = roles & 2;
        BodySpec body = {.id = i + 1, .fixed = random_chance(random, 0.5)};
        // From a corner of a one-way body, which side a ray meets is a matter of choice.
        if (one_way && random_chance(random, 0.3) &&
            !pair_meets(&eye.placed, &figure->placed, 0, TOLERANCE, trial->work)) {
            body.one_way = style_offset(trial, lookout.style, 1);
            vec_describe(trial, "one_way", body.one_way);
        }
        stage_put(lookout.stage, body, figure);
        figure_describe(trial, (const char *[]){"", "target", "blocker", "both"}[roles], figure);
    }
    lookout.targets = filter_for(trial, lookout.is_target, one_way);
    lookout.blockers = filter_for(trial, lookout.is_blocker, one_way);
    vec_describe(trial, "eye", gaze.position);
    if (trial->verbose) {
        printf("  \"facing\":%.17g,\"half_angle\":%.17g,\"range\":%.17g\n", gaze.facing,
               gaze.half_angle, gaze.range);
    }
    return lookout;
}

LookoutReport lookout_look(const Lookout *lookout, bool exposure, double margin) {
    const Gaze *gaze = &lookout->gaze;
    Eyes eyes = {
        .count = 1,
        .x = &gaze->position.x,
        .y = &gaze->position.y,
        .facing = &gaze->facing,
        .half_angle = gaze->half_angle,
        .range = gaze->range,
        .margin = margin,
        .targets = lookout->targets,
        .blockers = lookout->blockers,
        .exposure = exposure,
    };
    Sightings seen = stage_look(lookout->stage, eyes);
    LookoutReport report = {0};
    for (uint32_t i = 0; i < MOST_FIGURES; i++) {
        report.exposure[i] = -1;
    }
    for (uint32_t i = 0; i < seen.count; i++) {
        report.exposure[seen.target[i] - 1] =
            exposure ? seen.exposure[i] : !(seen.flags[i] & SIGHTING_BY_MARGIN);
        report.distance[seen.target[i] - 1] = seen.distance[i];
    }
    return report;
}

AreaPoints lookout_area(const Lookout *lookout, double max_error) {
    AreaPoints points;
    if (!query_area(stage_view(lookout->stage, NULL), &lookout->gaze, &lookout->blockers, max_error,
                    NO_LIMIT, &points, lookout->stage->work)) {
        abort();
    }
    return points;
}

double lookout_half_angle(const Lookout *lookout) {
    return gaze_is_all_round(&lookout->gaze) ? PI : lookout->gaze.half_angle;
}
