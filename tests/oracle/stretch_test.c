// GEOS judges the stretches of a piercing ray.
#include "geos.h"
#include "support/stage.h"
#include "support/test.h"

#define SURELY_DEEP (8 * TOLERANCE)
#define PRECISION 2e-9
#define SAMPLES 24

// A line enters an area this much before it enters the area's inner part, if at a hundredth of a
// degree.
#define MOST_LEAD 0.05

typedef struct Pierced {
    GeosShape model; // measured from the ray's start
    Vec2 delta;
    Hits hits;
} Pierced;

static GEOSGeometry *line_between(Vec2 delta, double first, double last) {
    GEOSCoordSequence *sequence = GEOSCoordSeq_create(2, 2);
    GEOSCoordSeq_setXY(sequence, 0, delta.x * first, delta.y * first);
    GEOSCoordSeq_setXY(sequence, 1, delta.x * last, delta.y * last);
    return GEOSGeom_createLineString(sequence);
}

static double length_within(const GEOSGeometry *area, Vec2 delta, double first, double last) {
    GEOSGeometry *line = line_between(delta, first, last);
    GEOSGeometry *common = GEOSIntersection(line, area);
    double length;
    GEOSLength(common, &length);
    GEOSGeom_destroy(common);
    GEOSGeom_destroy(line);
    return length;
}

// Without its surface, so that a line which only grazes the area has no length in it.
static GEOSGeometry *inner_part(const GEOSGeometry *area) {
    return GEOSBufferWithStyle(area, -SURELY_DEEP, 1, GEOSBUF_CAP_FLAT, GEOSBUF_JOIN_MITRE, 1000);
}

static const char *judge_lengths(const Pierced *pierced) {
    GEOSGeometry *inner = inner_part(pierced->model.cores[pierced->model.area].geometry);
    double length = vec_length(pierced->delta);
    double left = length_within(inner, pierced->delta, 0, 1);
    const char *fault = NULL;
    for (uint32_t i = 0; i < pierced->hits.count; i++) {
        const Hit *hit = &pierced->hits.items[i];
        double ours = (hit->exit_fraction - hit->fraction) * length;
        double theirs =
            ours > 0 ? length_within(inner, pierced->delta, hit->fraction, hit->exit_fraction) : 0;
        left -= theirs;
        fault = pierced->model.count == 1 && ours > theirs + MOST_LEAD ? "a stretch is too long"
                                                                       : fault;
    }
    GEOSGeom_destroy(inner);
    return left > PRECISION ? "the line is in the area outside the stretches" : fault;
}

// Whether the ray goes into the shape, or across a line of it, between two fractions.
static bool is_deep_between(const Pierced *pierced, double first, double last) {
    GeosShape line = {{{line_between(pierced->delta, first, last), 0}}, 1, -1};
    bool deep = first < last && models_are_deep(&line, &pierced->model, SURELY_DEEP);
    model_fini(&line);
    return deep;
}

static double apart_at(const Pierced *pierced, double fraction) {
    TestShape point = figure_point(vec_scale(pierced->delta, fraction));
    GeosShape model = model_of(&point, VEC_ZERO);
    double apart = models_apart(&model, &pierced->model);
    model_fini(&model);
    return apart;
}

static const char *judge_stretches(const Pierced *pierced) {
    double open_from = 0;
    for (uint32_t i = 0; i < pierced->hits.count; i++) {
        const Hit *hit = &pierced->hits.items[i];
        if (is_deep_between(pierced, open_from, hit->fraction)) {
            return "a stretch is missing, or begins late";
        }
        for (int k = 0; k <= SAMPLES; k++) {
            double fraction = hit->fraction + (hit->exit_fraction - hit->fraction) * k / SAMPLES;
            if (apart_at(pierced, fraction) > TOLERANCE + PRECISION) {
                return "a stretch leads through the open";
            }
        }
        open_from = hit->exit_fraction;
    }
    if (is_deep_between(pierced, open_from, 1)) {
        return "the last stretch is missing, or ends early";
    }
    return pierced->model.area >= 0 ? judge_lengths(pierced) : NULL;
}

LAW(stretches_agree_with_geos, 4000, 39) {
    ShapeStyle style = style_random(trial);
    TestShape body = figure_solid(trial, style);
    figure_describe(trial, "body", &body);
    Way way = way_random(trial, style);
    const TestWorld *stage = stage_new(trial);
    stage_put(stage, (BodySpec){.id = 1}, &body);
    TestShape ray = figure_point(way.start);
    Pierced pierced = {model_of(&body, way.start), way.delta,
                       stage_cast(stage, &ray, (Sweep){way.delta, .pierce = true})};
    hits_describe(trial, &pierced.hits);
    trial->decided = pierced.hits.count > 0;
    const char *fault = judge_stretches(&pierced);
    model_fini(&pierced.model);
    return fault;
}
