#include "import/figure.h"

#include "shape/shape.h"

// A polygon stays within 0.1 px of its curve: this, and a little for rounding its points.
#define CURVE_ERROR 0.099
#define CURVE_STEPS 1e3

// Two axes that agree this closely, relative to their length, describe a circle.
#define ROUNDNESS 1e-12

static Vec2 place(Affine placement, Vec2 point) {
    return tidy(affine_point(placement, point), FINE_STEPS);
}

// With room for one more point, in case it has to be closed.
static Vec2 *new_outline(Importer *importer, PartKind kind, uint32_t count, Part *part) {
    Vec2 *points = importer_alloc(importer, (size_t)count + 1, sizeof *points);
    *part = (Part){.kind = kind, .outline = {points, count}};
    return points;
}

static bool make_outline(Importer *importer, PartKind kind, const Vec2 *points, uint32_t count,
                         Affine placement, Part *part) {
    Vec2 *placed = new_outline(importer, kind, count, part);
    for (uint32_t i = 0; placed && i < count; i++) {
        placed[i] = place(placement, points[i]);
    }
    return placed != NULL;
}

static bool make_rectangle(Importer *importer, Vec2 size, Affine placement, Part *part) {
    bool upright = (placement.across.y == 0 && placement.down.x == 0) ||
                   (placement.across.x == 0 && placement.down.y == 0);
    if (!upright) {
        Vec2 corners[] = {{0, 0}, {size.x, 0}, size, {0, size.y}};
        return make_outline(importer, PART_POLYGON, corners, COUNT_OF(corners), placement, part);
    }
    Box box = box_union(box_of_point(place(placement, (Vec2){0, 0})),
                        box_of_point(place(placement, size)));
    *part = (Part){.kind = PART_RECT, .rect = {box.min, tidy(box_size(box), FINE_STEPS)}};
    return true;
}

// Two halves of an ellipse, joined by straight sides. They share a centre in an ellipse.
typedef struct Oval {
    Vec2 start;
    Vec2 end;
    Vec2 along; // the half axis from `start` towards `end`
    Vec2 aside;
} Oval;

static Oval oval_of(const Object *object, Affine placement) {
    Vec2 centre = vec_scale(object->size, 0.5);
    Vec2 half = {fabs(centre.x), fabs(centre.y)};
    double radius = MIN(half.x, half.y);
    Vec2 radii = object->figure == OBJECT_CAPSULE ? (Vec2){radius, radius} : half;
    Vec2 reach = vec_sub(half, radii);
    Vec2 across = vec_scale(placement.across, radii.x);
    Vec2 down = vec_scale(placement.down, radii.y);
    return (Oval){place(placement, vec_sub(centre, reach)),
                  place(placement, vec_add(centre, reach)), reach.y > 0 ? down : across,
                  reach.y > 0 ? across : down};
}

static bool make_oval_polygon(Importer *importer, const Object *object, Oval oval, Part *part) {
    // A chord of angle a lies a * a / 8 inside the unit circle, and no radius is longer than this.
    double radius = sqrt(vec_length_squared(oval.along) + vec_length_squared(oval.aside));
    double quarter = MAX(2, ceil(PI / 2 / sqrt(8 * CURVE_ERROR / radius)));
    if (4 * quarter + 2 >= (double)DEFAULT_LIMITS.points.most) {
        return importer_fail(importer, object->node,
                             "this curve is too large to make a polygon of");
    }
    uint32_t steps = 2 * (uint32_t)quarter;
    uint32_t per_half = steps + !vec_equal(oval.start, oval.end);
    Vec2 *points = new_outline(importer, PART_POLYGON, 2 * per_half, part);
    for (uint32_t i = 0; points && i < per_half; i++) {
        Vec2 turn = trig_rotation(PI * ((double)i / steps - 0.5));
        Vec2 offset = vec_advance(vec_scale(oval.along, turn.x), oval.aside, turn.y);
        points[i] = tidy(vec_add(oval.end, offset), CURVE_STEPS);
        points[per_half + i] = tidy(vec_sub(oval.start, offset), CURVE_STEPS);
    }
    return points != NULL;
}

static bool make_oval(Importer *importer, const Object *object, Affine placement, Part *part) {
    Oval oval = oval_of(object, placement);
    double square = vec_length_squared(oval.along);
    if (fabs(square - vec_length_squared(oval.aside)) > ROUNDNESS * square ||
        fabs(vec_dot(oval.along, oval.aside)) > ROUNDNESS * square) {
        return make_oval_polygon(importer, object, oval, part);
    }
    double radius = tidy((Vec2){sqrt(square), 0}, FINE_STEPS).x;
    *part = vec_equal(oval.start, oval.end)
                ? (Part){.kind = PART_CIRCLE, .circle = {oval.start, radius}}
                : (Part){.kind = PART_CAPSULE, .line = {oval.start, oval.end, radius}};
    return true;
}

static bool make_part(Importer *importer, const Object *object, Affine placement, Part *part) {
    if (object->figure == OBJECT_POLYGON || object->figure == OBJECT_POLYLINE) {
        return make_outline(importer,
                            object->figure == OBJECT_POLYGON ? PART_POLYGON : PART_POLYLINE,
                            object->points.items, object->points.count, placement, part);
    }
    Vec2 size = tidy(object->size, FINE_STEPS);
    if (size.x == 0 || size.y == 0) {
        *part = (Part){.kind = PART_SEGMENT,
                       .line = {place(placement, (Vec2){0, 0}), place(placement, size), 0}};
        return true;
    }
    return object->figure == OBJECT_RECTANGLE ? make_rectangle(importer, size, placement, part)
                                              : make_oval(importer, object, placement, part);
}

static bool is_in_range(const Object *object, Affine placement) {
    Box box = BOX_EMPTY;
    for (uint32_t i = 0; i < object->points.count; i++) {
        box = box_union(box, box_of_point(affine_point(placement, object->points.items[i])));
    }
    Vec2 corners[] = {{0, 0}, {object->size.x, 0}, object->size, {0, object->size.y}};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        box = box_union(box, box_of_point(affine_point(placement, corners[i])));
    }
    Vec2 size = box_size(box);
    return box_magnitude(box) <= MAX_COORDINATE && MAX(size.x, size.y) <= MAX_COORDINATE;
}

// The server's own code decides, so that the two can never disagree.
static bool is_valid(Importer *importer, const Part *part) {
    Work trial = {0};
    bool valid = shape_for_command(part, 1, &trial) != NULL;
    if (!valid && trial.error.code != ERROR_INVALID) {
        error_set(&importer->work->error, trial.error.code, "%s", trial.error.message);
    }
    work_fini(&trial);
    return valid;
}

static void close_as_polyline(Part *part) {
    Vec2 *points = (Vec2 *)part->outline.points;
    points[part->outline.count++] = points[0];
    part->kind = PART_POLYLINE;
}

bool figure_add(Importer *importer, const Object *object, Affine placement, const char *name,
                Parts *parts) {
    if (object->figure == OBJECT_POINT) {
        importer_warn(importer, object->node, "a point is skipped");
        return true;
    }
    if (object->figure == OBJECT_TEXT) {
        importer_warn(importer, object->node, "a text is skipped");
        return true;
    }
    if (!is_in_range(object, placement)) {
        return importer_fail(importer, object->node, "the object reaches beyond 1e9");
    }
    Part part = {0};
    if (!make_part(importer, object, placement, &part)) {
        return false;
    }
    bool valid = is_valid(importer, &part);
    if (!valid && part.kind == PART_POLYGON) {
        close_as_polyline(&part);
        valid = is_valid(importer, &part);
        if (valid) {
            importer_warn(importer, object->node,
                          "a polygon that crosses itself or is flat becomes a closed polyline");
        }
    }
    if (!valid) {
        importer_warn(importer, object->node, "an object with no area or length is skipped");
        return importer_ok(importer);
    }
    part.name = name;
    return LIST_ADD(parts, importer->work, part);
}
