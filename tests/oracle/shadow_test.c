// Sight against GEOS, which takes the blockers' shadows, as polygons, from the eye's range.
#include <stdio.h>

#include "geos.h"
#include "support/lookout.h"
#include "support/test.h"

#define RIM_CHORDS 1024
#define MAX_ERROR 1e-4

// Chords stand for arcs on both sides, and a shadow magnifies their error. So the two are compared
// only beyond this distance, and the eye keeps that far from every blocker.
#define BLUR 0.02
#define CLEARANCE 0.5

// Consumes both.
static GEOSGeometry *without(GEOSGeometry *whole, GEOSGeometry *part) {
    GEOSGeometry *rest = GEOSDifference(whole, part);
    GEOSGeom_destroy(whole);
    GEOSGeom_destroy(part);
    return rest;
}

static GEOSGeometry *polygon_around(const Vec2 *points, uint32_t count, Vec2 origin) {
    if (count == 0) {
        return GEOSGeom_createEmptyPolygon();
    }
    GEOSCoordSequence *ring = GEOSCoordSeq_create(count + 1, 2);
    for (uint32_t i = 0; i <= count; i++) {
        Vec2 point = vec_sub(points[i % count], origin);
        GEOSCoordSeq_setXY(ring, i, point.x, point.y);
    }
    return GEOSGeom_createPolygon(GEOSGeom_createLinearRing(ring), NULL, 0);
}

static GEOSGeometry *field_of_view(const Lookout *lookout) {
    Vec2 rim[RIM_CHORDS + 2] = {0};
    for (int i = 0; i <= RIM_CHORDS; i++) {
        double angle =
            lookout->gaze.facing + lookout_half_angle(lookout) * (2.0 * i / RIM_CHORDS - 1);
        rim[i] = vec_scale((Vec2){cos(angle), sin(angle)}, lookout->gaze.range);
    }
    return polygon_around(rim, RIM_CHORDS + (gaze_is_all_round(&lookout->gaze) ? 0 : 2), VEC_ZERO);
}

static bool eye_is_clear(const Lookout *lookout) {
    TestShape point = figure_point(lookout->gaze.position);
    GeosShape eye = model_of(&point, lookout->gaze.position);
    bool is_clear = true;
    for (uint32_t i = 0; i < lookout->count; i++) {
        GeosShape model = model_of(&lookout->figures[i], lookout->gaze.position);
        is_clear &= !lookout->is_blocker[i] || models_apart(&eye, &model) > CLEARANCE;
        model_fini(&model);
    }
    model_fini(&eye);
    return is_clear;
}

static GEOSGeometry *visible_by_geos(const Lookout *lookout) {
    GEOSGeometry *visible = field_of_view(lookout);
    for (uint32_t i = 0; i < lookout->count; i++) {
        if (lookout->is_blocker[i]) {
            GeosShape model = model_of(&lookout->figures[i], lookout->gaze.position);
            visible = without(visible, model_shadow(&model, lookout->gaze.range));
            model_fini(&model);
        }
    }
    return visible;
}

// Whether one area reaches out of the other by more than the blur, with more than a thin spike.
static bool sticks_out(const GEOSGeometry *area, const GEOSGeometry *other) {
    GEOSGeometry *outside = GEOSDifference(area, other);
    GEOSGeometry *core = GEOSBuffer(outside, -BLUR, 2);
    bool does = !GEOSisEmpty(core);
    GEOSGeom_destroy(core);
    GEOSGeom_destroy(outside);
    return does;
}

LAW(the_visible_area_is_what_no_shadow_covers, 150, 40) {
    Lookout lookout = lookout_random(trial, false);
    if (!(trial->decided = eye_is_clear(&lookout))) {
        return NULL;
    }
    AreaPoints points = lookout_area(&lookout, MAX_ERROR);
    GEOSGeometry *ours = polygon_around(points.items, points.count, lookout.gaze.position);
    GEOSGeometry *theirs = visible_by_geos(&lookout);
    const char *fault = !GEOSisValid(ours)         ? "the polygon is not simple"
                        : sticks_out(ours, theirs) ? "it covers a shadow"
                        : sticks_out(theirs, ours) ? "it lacks a part"
                                                   : NULL;
    GEOSGeom_destroy(ours);
    GEOSGeom_destroy(theirs);
    return fault;
}

static double distance_to_figure(const GEOSGeometry *area, const Lookout *lookout, uint32_t index) {
    GeosShape figure = model_of(&lookout->figures[index], lookout->gaze.position);
    GeosShape model = {{{(GEOSGeometry *)area, 0}}, 1, 0};
    double distance = GEOSisEmpty(area) ? INFINITY : models_apart(&figure, &model);
    model_fini(&figure);
    return distance;
}

LAW(a_target_is_seen_if_it_reaches_out_of_the_shadows, 150, 30) {
    Lookout lookout = lookout_random(trial, false);
    trial->decided = false;
    if (!eye_is_clear(&lookout)) {
        return NULL;
    }
    LookoutReport report = lookout_look(&lookout, false, 0);
    GEOSGeometry *visible = visible_by_geos(&lookout);
    GEOSGeometry *well_lit = GEOSBuffer(visible, -BLUR, 2);
    const char *fault = NULL;
    for (uint32_t i = 0; i < lookout.count; i++) {
        bool listed = report.exposure[i] > 0;
        trial->decided |= lookout.is_target[i];
        if (listed && distance_to_figure(visible, &lookout, i) > BLUR) {
            fault = "a target in the shadows is listed";
        }
        // A line may be edge on.
        if (!listed && lookout.is_target[i] && !lookout.figures[i].placed.shape->is_thin &&
            distance_to_figure(well_lit, &lookout, i) <= 0) {
            fault = "a target in the light is not listed";
        }
    }
    GEOSGeom_destroy(well_lit);
    GEOSGeom_destroy(visible);
    return fault;
}

// Whether the eye and a target lie in one part of what the other blockers leave free.
static bool has_open_way(const Lookout *lookout, uint32_t target) {
    GEOSGeometry *eye = GEOSGeom_createPointFromXY(0, 0);
    GEOSGeometry *open = GEOSBuffer(eye, 1000, 1);
    for (uint32_t i = 0; i < lookout->count; i++) {
        if (lookout->is_blocker[i] && i != target) {
            GeosShape model = model_of(&lookout->figures[i], lookout->gaze.position);
            open = without(open, model_area(&model, TOLERANCE / 4));
            model_fini(&model);
        }
    }
    bool has_way = distance_to_figure(eye, lookout, target) <= TOLERANCE;
    for (int i = 0; i < GEOSGetNumGeometries(open); i++) {
        const GEOSGeometry *part = GEOSGetGeometryN(open, i);
        double from_eye;
        GEOSDistance(part, eye, &from_eye);
        has_way |=
            from_eye < 8 * TOLERANCE && distance_to_figure(part, lookout, target) < 8 * TOLERANCE;
    }
    GEOSGeom_destroy(open);
    GEOSGeom_destroy(eye);
    return has_way;
}

// A margin as large as the scene lists every target but those that are shut in, or shut out.
LAW(no_target_is_listed_without_an_open_way_to_the_eye, 300, 10) {
    Lookout lookout = lookout_random(trial, false);
    LookoutReport report = lookout_look(&lookout, false, 100);
    trial->decided = false;
    for (uint32_t i = 0; i < lookout.count; i++) {
        if (lookout.is_target[i] && report.exposure[i] <= 0 && !has_open_way(&lookout, i)) {
            trial->decided = true;
            if (report.exposure[i] == 0) {
                return "a target that is cut off is listed";
            }
        }
    }
    return NULL;
}
