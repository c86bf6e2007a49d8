#include "geos.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/smooth_model.h"

#define MOST_ITEMS 1024

static void complain(const char *format, ...) {
    fprintf(stderr, "GEOS: %s\n", format);
    abort();
}

__attribute__((constructor)) static void start_geos(void) {
    initGEOS(NULL, complain);
}

static GEOSCoordSequence *sequence_of(const Vec2 *points, uint32_t count, bool closed) {
    GEOSCoordSequence *sequence = GEOSCoordSeq_create(count + closed, 2);
    for (uint32_t i = 0; i < count + closed; i++) {
        GEOSCoordSeq_setXY(sequence, i, points[i % count].x, points[i % count].y);
    }
    return sequence;
}

static GEOSGeometry *line_of(const Vec2 *points, uint32_t count) {
    if (count == 2 && vec_equal(points[0], points[1])) {
        count = 1;
    }
    GEOSCoordSequence *sequence = sequence_of(points, count, false);
    return count == 1 ? GEOSGeom_createPoint(sequence) : GEOSGeom_createLineString(sequence);
}

static GEOSGeometry *area_of(const Vec2 *points, uint32_t count) {
    GEOSGeometry *ring = GEOSGeom_createLinearRing(sequence_of(points, count, true));
    return GEOSGeom_createPolygon(ring, NULL, 0);
}

static GEOSGeometry *box_of(Vec2 min, Vec2 max) {
    return area_of((Vec2[]){min, {max.x, min.y}, max, {min.x, max.y}}, 4);
}

typedef struct Items {
    GEOSGeometry *items[MOST_ITEMS];
    unsigned count;
} Items;

static GEOSGeometry *collection_of(Items *items) {
    return GEOSGeom_createCollection(GEOS_GEOMETRYCOLLECTION, items->items, items->count);
}

static void add_runs(Items *areas, const Part *part) {
    const Bitmap *bits = &part->mask.bits;
    Vec2 corner = part->mask.corner;
    Vec2 cell = part->mask.cell;
    for (uint32_t j = 0; j < bits->height; j++) {
        for (uint32_t i = 0, first = 0; i <= bits->width; i++) {
            if (i < bits->width && part_cell(part, i, j)) {
                continue;
            }
            if (i > first) {
                areas->items[areas->count++] =
                    box_of((Vec2){corner.x + first * cell.x, corner.y + j * cell.y},
                           (Vec2){corner.x + i * cell.x, corner.y + (j + 1) * cell.y});
            }
            first = i + 1;
        }
    }
}

static void add_squares(Items *areas, const Part *part) {
    for (uint32_t j = 0; j <= part->mask.bits.height; j++) {
        for (uint32_t i = 0; i <= part->mask.bits.width; i++) {
            Vec2 points[6];
            uint32_t count = smooth_model_square(part, i, j, points);
            if (count > 0) {
                areas->items[areas->count++] = area_of(points, count);
            }
        }
    }
}

static void add_part(GeosShape *model, Items *areas, const Part *part) {
    switch (part->kind) {
    case PART_RECT:
        areas->items[areas->count++] =
            box_of(part->rect.corner, vec_add(part->rect.corner, part->rect.size));
        break;
    case PART_CIRCLE:
        model->cores[model->count++] =
            (Core){line_of(&part->circle.centre, 1), part->circle.radius};
        break;
    case PART_CAPSULE:
    case PART_SEGMENT:
        model->cores[model->count++] =
            (Core){line_of((Vec2[]){part->line.start, part->line.end}, 2), part->line.radius};
        break;
    case PART_POLYGON:
        areas->items[areas->count++] = area_of(part->outline.points, part->outline.count);
        break;
    case PART_POLYLINE:
        model->cores[model->count++] =
            (Core){line_of(part->outline.points, part->outline.count), 0};
        break;
    case PART_MASK:
        (part->mask.smooth ? add_squares : add_runs)(areas, part);
        break;
    }
}

// Calls `visit` for each run of points: a point, a line or a ring.
typedef void RunVisitor(void *context, const Vec2 *points, uint32_t count, int type);

static void each_run(const GEOSGeometry *geometry, RunVisitor *visit, void *context) {
    int type = GEOSGeomTypeId(geometry);
    if (type == GEOS_POLYGON) {
        each_run(GEOSGetExteriorRing(geometry), visit, context);
        for (int i = 0; i < GEOSGetNumInteriorRings(geometry); i++) {
            each_run(GEOSGetInteriorRingN(geometry, i), visit, context);
        }
    } else if (type > GEOS_POLYGON) {
        for (int i = 0; i < GEOSGetNumGeometries(geometry); i++) {
            each_run(GEOSGetGeometryN(geometry, i), visit, context);
        }
    } else {
        Vec2 points[MOST_ITEMS];
        const GEOSCoordSequence *sequence = GEOSGeom_getCoordSeq(geometry);
        unsigned count;
        GEOSCoordSeq_getSize(sequence, &count);
        GEOSCoordSeq_copyToBuffer(sequence, &points->x, false, false);
        visit(context, points, count, type);
    }
}

typedef struct Posing {
    const Pose *pose;
    Items items;
} Posing;

static void pose_run(void *context, const Vec2 *points, uint32_t count, int type) {
    Posing *posing = context;
    const Pose *pose = posing->pose;
    double cosine = cos(pose->angle);
    double sine = sin(pose->angle);
    Vec2 moved[MOST_ITEMS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        double x = points[i].x * (pose->flip_x ? -pose->scale : pose->scale);
        double y = points[i].y * (pose->flip_y ? -pose->scale : pose->scale);
        moved[i] = (Vec2){pose->position.x + (cosine * x - sine * y),
                          pose->position.y + (sine * x + cosine * y)};
    }
    posing->items.items[posing->items.count++] =
        type == GEOS_LINEARRING ? GEOSGeom_createLinearRing(sequence_of(moved, count, false))
                                : line_of(moved, count);
}

static GEOSGeometry *posed(const GEOSGeometry *geometry, const Pose *pose) {
    int type = GEOSGeomTypeId(geometry);
    Posing posing;
    posing.pose = pose;
    Items *items = &posing.items;
    items->count = 0;
    if (type > GEOS_POLYGON) {
        for (int i = 0; i < GEOSGetNumGeometries(geometry); i++) {
            items->items[items->count++] = posed(GEOSGetGeometryN(geometry, i), pose);
        }
        return GEOSGeom_createCollection(type, items->items, items->count);
    }
    items->items[0] = NULL;
    each_run(geometry, pose_run, &posing);
    return type == GEOS_POLYGON
               ? GEOSGeom_createPolygon(items->items[0], items->items + 1, items->count - 1)
               : items->items[0];
}

static GeosShape model_posed(const GeosShape *model, const Pose *pose) {
    GeosShape result = *model;
    for (int i = 0; i < model->count; i++) {
        result.cores[i] =
            (Core){posed(model->cores[i].geometry, pose), model->cores[i].radius * pose->scale};
    }
    return result;
}

GeosShape model_of(const TestShape *figure, Vec2 origin) {
    const Shape *shape = figure->placed.shape;
    GeosShape local = {.area = -1};
    Items areas;
    areas.count = 0;
    for (uint32_t i = 0; i < shape->part_count; i++) {
        add_part(&local, &areas, &shape->parts[i]);
    }
    if (shape->part_count == 0) {
        local.cores[local.count++] = (Core){line_of(&(Vec2){0, 0}, 1), 0};
    }
    if (areas.count > 0) {
        GEOSGeometry *separate = collection_of(&areas);
        local.area = local.count++;
        local.cores[local.area] = (Core){GEOSUnaryUnion(separate), 0};
        GEOSGeom_destroy(separate);
    }
    Pose pose = figure->pose;
    pose.position = vec_sub(pose.position, origin);
    GeosShape model = model_posed(&local, &pose);
    model_fini(&local);
    return model;
}

GeosShape model_moved(const GeosShape *model, Vec2 delta) {
    return model_posed(model, &(Pose){delta, .scale = 1});
}

typedef struct Trails {
    Vec2 delta;
    Items lines;
} Trails;

static void add_trails(void *context, const Vec2 *points, uint32_t count, int type) {
    Trails *trails = context;
    for (uint32_t i = type == GEOS_LINEARRING; i < count; i++) {
        trails->lines.items[trails->lines.count++] =
            line_of((Vec2[]){points[i], vec_add(points[i], trails->delta)}, 2);
    }
}

GeosShape model_trails(const GeosShape *model, Vec2 delta) {
    GeosShape result = {.count = model->count, .area = -1};
    for (int i = 0; i < model->count; i++) {
        Trails trails;
        trails.delta = delta;
        trails.lines.count = 0;
        each_run(model->cores[i].geometry, add_trails, &trails);
        result.cores[i] = (Core){collection_of(&trails.lines), model->cores[i].radius};
    }
    return result;
}

void model_fini(GeosShape *model) {
    for (int i = 0; i < model->count; i++) {
        GEOSGeom_destroy(model->cores[i].geometry);
    }
}

static double distance_between(const GEOSGeometry *a, const GEOSGeometry *b) {
    double distance;
    GEOSDistance(a, b, &distance);
    return distance;
}

static double cores_apart(const Core *a, const Core *b) {
    return distance_between(a->geometry, b->geometry) - a->radius - b->radius;
}

double models_apart(const GeosShape *a, const GeosShape *b) {
    double least = INFINITY;
    for (int i = 0; i < a->count * b->count; i++) {
        least = fmin(least, cores_apart(&a->cores[i / b->count], &b->cores[i % b->count]));
    }
    return least;
}

typedef struct Segments {
    Vec2 ends[MOST_ITEMS][2];
    uint32_t count;
} Segments;

static void add_segments(void *context, const Vec2 *points, uint32_t count, int type) {
    Segments *segments = context;
    for (uint32_t i = 1; i < count && type != GEOS_POINT; i++) {
        segments->ends[segments->count][0] = points[i - 1];
        segments->ends[segments->count++][1] = points[i];
    }
}

static bool straddles(const Vec2 ends[2], const Vec2 line[2], double margin) {
    Vec2 along = vec_unit(vec_sub(line[1], line[0]));
    double first = vec_cross(along, vec_sub(ends[0], line[0]));
    double last = vec_cross(along, vec_sub(ends[1], line[0]));
    return fmin(first, last) < -margin && fmax(first, last) > margin;
}

// The edges of an area count too: what crosses one has gone in.
static bool edges_cross(const GEOSGeometry *a, const GEOSGeometry *b, double margin) {
    static Segments of_a;
    static Segments of_b;
    of_a.count = of_b.count = 0;
    each_run(a, add_segments, &of_a);
    each_run(b, add_segments, &of_b);
    for (uint32_t i = 0; i < of_a.count; i++) {
        for (uint32_t k = 0; k < of_b.count; k++) {
            if (straddles(of_a.ends[i], of_b.ends[k], margin) &&
                straddles(of_b.ends[k], of_a.ends[i], margin)) {
                return true;
            }
        }
    }
    return false;
}

static bool reaches_into(const Core *core, const Core *area, double margin) {
    GEOSGeometry *inner =
        GEOSBufferWithStyle(area->geometry, -margin, 1, GEOSBUF_CAP_FLAT, GEOSBUF_JOIN_MITRE, 1000);
    bool reaches = !GEOSisEmpty(inner) && distance_between(core->geometry, inner) == 0;
    GEOSGeom_destroy(inner);
    return reaches;
}

bool models_are_deep(const GeosShape *a, const GeosShape *b, double margin) {
    for (int n = 0; n < a->count * b->count; n++) {
        int i = n / b->count;
        int k = n % b->count;
        const Core *of_a = &a->cores[i];
        const Core *of_b = &b->cores[k];
        double apart = cores_apart(of_a, of_b);
        if (apart < -margin ||
            (apart <= 0 && (edges_cross(of_a->geometry, of_b->geometry, margin) ||
                            (k == b->area && reaches_into(of_a, of_b, margin)) ||
                            (i == a->area && reaches_into(of_b, of_a, margin))))) {
            return true;
        }
    }
    return false;
}

#define CHORDS 64

// Shadows are grown by this, so that rounding leaves no crack between two.
#define SHADOW_BLUR 1e-7

GEOSGeometry *geos_union(GEOSGeometry **geometries, unsigned count) {
    GEOSGeometry *separate = GEOSGeom_createCollection(GEOS_GEOMETRYCOLLECTION, geometries, count);
    GEOSGeometry *united = GEOSUnaryUnion(separate);
    GEOSGeom_destroy(separate);
    return united;
}

GEOSGeometry *model_area(const GeosShape *model, double margin) {
    GEOSGeometry *areas[MOST_CORES];
    for (int i = 0; i < model->count; i++) {
        areas[i] = GEOSBuffer(model->cores[i].geometry, model->cores[i].radius + margin, CHORDS);
    }
    return geos_union(areas, (unsigned)model->count);
}

typedef struct Shadows {
    double radius;
    double range;
    Items areas;
} Shadows;

// A convex figure hides the hull of itself and of a copy that is scaled up until it is out of
// range.
static void add_shadows(void *context, const Vec2 *points, uint32_t count, int type) {
    Shadows *shadows = context;
    for (uint32_t i = type != GEOS_POINT; i < count; i++) {
        Vec2 ends[] = {points[i > 0 ? i - 1 : 0], points[i]};
        double distance = vec_length(vec_nearest_between(ends[0], ends[1], VEC_ZERO));
        double scale = fmax(2 * shadows->range / (distance - shadows->radius), 1);
        GEOSGeometry *both[2] = {line_of(ends, 2)};
        if (shadows->radius > 0) {
            GEOSGeometry *spine = both[0];
            both[0] = GEOSBuffer(spine, shadows->radius, CHORDS);
            GEOSGeom_destroy(spine);
        }
        both[1] = posed(both[0], &(Pose){.scale = scale});
        GEOSGeometry *pair = GEOSGeom_createCollection(GEOS_GEOMETRYCOLLECTION, both, 2);
        GEOSGeometry *hull = GEOSConvexHull(pair);
        shadows->areas.items[shadows->areas.count++] = GEOSBuffer(hull, SHADOW_BLUR, 1);
        GEOSGeom_destroy(hull);
        GEOSGeom_destroy(pair);
    }
}

GEOSGeometry *model_shadow(const GeosShape *model, double range) {
    static Shadows shadows;
    shadows.range = range;
    shadows.areas.count = 0;
    for (int i = 0; i < model->count; i++) {
        shadows.radius = model->cores[i].radius;
        each_run(model->cores[i].geometry, add_shadows, &shadows);
    }
    return geos_union(shadows.areas.items, shadows.areas.count);
}
