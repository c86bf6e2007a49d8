#include "support/figure.h"

#include <assert.h>
#include <stdio.h>

#include "support/smooth_model.h"

#define GRID_REACH 4
#define MOST_PARTS 4

ShapeStyle style_random(LawCase *trial) {
    Random *random = &trial->random;
    ShapeStyle style = {.grid = random_chance(random, 0.5), .size = 10};
    if (random_chance(random, 0.15)) {
        style.centre.x = random_int(random, -1, 1) * 1e6;
        style.centre.y = 1e6;
    }
    return style;
}

static double coordinate(LawCase *trial, ShapeStyle style) {
    return style.grid ? random_int(&trial->random, -GRID_REACH, GRID_REACH)
                      : random_real(&trial->random, -style.size, style.size);
}

static double length(LawCase *trial, ShapeStyle style) {
    return style.grid ? random_int(&trial->random, 1, GRID_REACH)
                      : random_real(&trial->random, 0.02, 1) * style.size;
}

// The order in which an initialiser's values are worked out is the compiler's to choose.
static Vec2 point(LawCase *trial, ShapeStyle style) {
    double x = coordinate(trial, style);
    return (Vec2){x, coordinate(trial, style)};
}

static Vec2 extent(LawCase *trial, ShapeStyle style) {
    double x = length(trial, style);
    return (Vec2){x, length(trial, style)};
}

Vec2 style_offset(LawCase *trial, ShapeStyle style, double spread) {
    Vec2 offset = vec_scale(point(trial, style), spread);
    return style.grid && random_chance(&trial->random, 0.3) ? vec_scale(offset, 0.5) : offset;
}

Pose style_pose(LawCase *trial, ShapeStyle style) {
    Random *random = &trial->random;
    Pose pose = {vec_add(style.centre, style_offset(trial, style, 1)), .scale = 1};
    if (random_chance(random, 0.5)) {
        pose.angle = style.grid ? random_int(random, -2, 3) * (PI / 2) : random_real(random, -7, 7);
    }
    if (random_chance(random, 0.25)) {
        pose.scale = style.grid ? random_int(random, 1, 4) * 0.5 : random_real(random, 0.3, 2);
    }
    pose.flip_x = random_chance(random, 0.2);
    pose.flip_y = random_chance(random, 0.2);
    return pose;
}

static Part outline_of(PartKind kind, const Vec2 *points, uint32_t count) {
    return (Part){.kind = kind, .outline = {points, count}};
}

Part part_star(LawCase *trial, uint32_t count, double inner, double outer) {
    Vec2 *points = result_alloc(trial->work, count, sizeof *points);
    for (uint32_t i = 0; i < count; i++) {
        double angle = 2 * PI * (i + random_real(&trial->random, 0, 0.45)) / count;
        points[i] = vec_scale(trig_rotation(angle), random_real(&trial->random, inner, outer));
    }
    return outline_of(PART_POLYGON, points, count);
}

// Columns with a top and a bottom each: slots, steps and slopes on whole numbers.
static Part skyline(LawCase *trial) {
    Random *random = &trial->random;
    uint32_t columns = (uint32_t)random_int(random, 1, 4);
    Vec2 *points = result_alloc(trial->work, 4 * (size_t)columns, sizeof *points);
    double x = -GRID_REACH;
    for (uint32_t i = 0; i < 2 * columns; i += 2) {
        double next = x + random_int(random, 1, 3);
        double top = random_int(random, 1, GRID_REACH);
        double bottom = -random_int(random, 0, 2);
        points[i] = (Vec2){x, top};
        points[i + 1] = (Vec2){next, random_chance(random, 0.7) ? top : random_int(random, 1, 4)};
        points[4 * columns - 1 - i] = (Vec2){x, bottom};
        points[4 * columns - 2 - i] = (Vec2){next, bottom};
        x = next;
    }
    return outline_of(PART_POLYGON, points, 4 * columns);
}

// As tools export it: either winding, from any point, with repeated, collinear and closing points.
static Part as_exported(LawCase *trial, Part clean) {
    Random *random = &trial->random;
    uint32_t count = clean.outline.count;
    Vec2 *points = result_alloc(trial->work, 3 * (size_t)count + 1, sizeof *points);
    uint32_t step = random_chance(random, 0.5) ? 1 : count - 1;
    uint32_t at = (uint32_t)random_int(random, 0, (int)count - 1);
    uint32_t made = 0;
    for (uint32_t i = 0; i < count; i++) {
        Vec2 here = clean.outline.points[at];
        at = (at + step) % count;
        points[made++] = here;
        if (random_chance(random, 0.1)) {
            points[made++] = here;
        }
        if (random_chance(random, 0.1)) {
            points[made++] = vec_scale(vec_add(here, clean.outline.points[at]), 0.5);
        }
    }
    if (random_chance(random, 0.3)) {
        points[made++] = points[0];
    }
    return outline_of(PART_POLYGON, points, made);
}

static Part polygon(LawCase *trial, ShapeStyle style) {
    if (style.grid) {
        return as_exported(trial, skyline(trial));
    }
    bool convex = random_chance(&trial->random, 0.4);
    uint32_t count = (uint32_t)random_int(&trial->random, 3, 16);
    return as_exported(trial, part_star(trial, count, style.size * (convex ? 1 : 0.2), style.size));
}

static Part polyline(LawCase *trial, ShapeStyle style) {
    uint32_t count = (uint32_t)random_int(&trial->random, 2, 6);
    Vec2 *points = result_alloc(trial->work, count, sizeof *points);
    for (uint32_t i = 0; i < count; i++) {
        do {
            points[i] = point(trial, style);
        } while (i == 1 && vec_equal(points[0], points[1]));
    }
    return outline_of(PART_POLYLINE, points, count);
}

static Part blank_mask(LawCase *trial, uint32_t width, uint32_t height) {
    Part part = {.kind = PART_MASK, .mask.cell = {1, 1}};
    bool made = bitmap_init(&part.mask.bits, width, height, trial->work);
    assert(made);
    bitmap_set(&part.mask.bits, width / 2, height / 2);
    return part;
}

static Part mask(LawCase *trial, ShapeStyle style) {
    Random *random = &trial->random;
    uint32_t width = (uint32_t)random_int(random, 1, 9);
    uint32_t height = (uint32_t)random_int(random, 1, 9);
    Part part = blank_mask(trial, width, height);
    part.mask.corner = vec_scale(extent(trial, style), -1);
    part.mask.cell = vec_scale(style.grid ? (Vec2){5, 5} : (Vec2){style.size, style.size}, 0.2);
    if (random_chance(random, 0.3)) {
        part.mask.cell = vec_scale(extent(trial, style), 0.5);
    }
    double density = random_real(random, 0.2, 1.1);
    for (uint32_t k = 0; k < width * height; k++) {
        if (random_chance(random, density)) {
            bitmap_set(&part.mask.bits, k % width, k / width);
        }
    }
    return part;
}

Part part_sprite(LawCase *trial, uint32_t width, uint32_t height) {
    Random *random = &trial->random;
    Part part = blank_mask(trial, width, height);
    part.mask.corner = (Vec2){-0.5 * width, -0.5 * height};
    double raggedness = random_chance(random, 0.3) ? 0.4 : 0;
    for (int blobs = random_int(random, 1, 6); blobs > 0; blobs--) {
        Vec2 centre = point(trial, (ShapeStyle){.size = 0.25});
        Vec2 radii = vec_add(extent(trial, (ShapeStyle){.size = 0.3}), (Vec2){0.02, 0.02});
        for (uint32_t k = 0; k < width * height; k++) {
            uint32_t j = k / width;
            Vec2 from = {((k % width + 0.5) / width - 0.5 - centre.x) / radii.x,
                         ((j + 0.5) / height - 0.5 - centre.y) / radii.y};
            double far = vec_length_squared(from);
            if (far < 1 - raggedness || (far < 1 && random_chance(random, 0.5))) {
                bitmap_set(&part.mask.bits, k % width, j);
            }
        }
    }
    return part;
}

Part part_random(LawCase *trial, ShapeStyle style, PartKind kind) {
    Part part = {.kind = kind};
    switch (kind) {
    case PART_RECT:
        part.rect.corner = point(trial, style);
        part.rect.size = extent(trial, style);
        break;
    case PART_CIRCLE:
        part.circle.centre = vec_scale(point(trial, style), 0.5);
        part.circle.radius = length(trial, style) / 2;
        break;
    case PART_CAPSULE:
    case PART_SEGMENT:
        part.line.start = point(trial, style);
        do {
            part.line.end = point(trial, style);
        } while (kind == PART_SEGMENT && vec_equal(part.line.start, part.line.end));
        part.line.radius = kind == PART_CAPSULE ? length(trial, style) / 2 : 0;
        break;
    case PART_POLYGON:
        return polygon(trial, style);
    case PART_POLYLINE:
        return polyline(trial, style);
    case PART_MASK:
        return mask(trial, style);
    }
    return part;
}

TestShape figure_posed(const Shape *shape, Pose pose) {
    return (TestShape){{shape, transform_of_pose(&pose)}, pose};
}

TestShape figure_of(const Part *parts, uint32_t count, Pose pose, Work *work) {
    const Shape *shape = shape_for_command(parts, count, work);
    return figure_posed(shape ? shape : shape_point(), pose);
}

TestShape figure_point(Vec2 position) {
    return figure_posed(shape_point(), (Pose){position, .scale = 1});
}

TestShape figure_solid(LawCase *trial, ShapeStyle style) {
    Random *random = &trial->random;
    Part parts[MOST_PARTS];
    int count = random_chance(random, 0.2) ? random_int(random, 2, MOST_PARTS) : 1;
    for (int i = 0; i < count; i++) {
        parts[i] = part_random(trial, style, (PartKind)random_int(random, PART_RECT, PART_MASK));
        if (parts[i].kind == PART_MASK) {
            parts[i].mask.smooth = random_chance(random, 0.4);
        }
    }
    return figure_of(parts, (uint32_t)count, style_pose(trial, style), trial->work);
}

TestShape figure_random(LawCase *trial, ShapeStyle style) {
    return random_chance(&trial->random, 0.15) ? figure_point(style_pose(trial, style).position)
                                               : figure_solid(trial, style);
}

TestPair figures_random(LawCase *trial) {
    ShapeStyle style = style_random(trial);
    if (style.grid || random_chance(&trial->random, 0.9)) {
        TestShape a = figure_random(trial, style);
        return (TestPair){a, figure_solid(trial, style), style};
    }
    // A speck beside the surface of something huge.
    style.size = 10000;
    TestShape b = figure_solid(trial, style);
    TestShape far = figure_point(style_pose(trial, style).position);
    Separation separation;
    Site site = {0};
    pair_separation(&far.placed, &b.placed, INFINITY, TOLERANCE, &separation, &site, trial->work);
    style = (ShapeStyle){.size = 0.01, .centre = site.point};
    return (TestPair){figure_random(trial, style), b, style};
}

Way way_random(LawCase *trial, ShapeStyle style) {
    Random *random = &trial->random;
    Vec2 through = vec_add(style.centre, style_offset(trial, style, 1));
    Vec2 step = VEC_ZERO;
    while (vec_is_zero(step)) {
        step = style.grid ? (Vec2){random_int(random, -1, 1), 0} : point(trial, style);
        step.y += style.grid ? random_int(random, -1, 1) : 0;
        step.x *= style.grid && random_chance(random, 0.2) ? 2 : 1;
    }
    step = style.grid ? step : vec_scale(vec_unit(step), style.size / GRID_REACH);
    int back = random_int(random, 0, 4 * GRID_REACH);
    Way way = {vec_advance(through, step, -back),
               vec_scale(step, (back > 2 * GRID_REACH ? 8 : 4) * GRID_REACH)};
    vec_describe(trial, "start", way.start);
    vec_describe(trial, "delta", way.delta);
    return way;
}

TestShape figure_moved(const TestShape *figure, Vec2 delta) {
    TestShape moved = *figure;
    moved.placed.transform.position = moved.pose.position = vec_add(figure->pose.position, delta);
    return moved;
}

bool figures_overlap(const TestShape *a, Vec2 offset, const TestShape *b, Work *work) {
    TestShape moved = figure_moved(a, offset);
    return pair_meets(&moved.placed, &b->placed, WITHIN_OVERLAP, TOLERANCE, work);
}

static void print_mask(const Part *part) {
    const Bitmap *bits = &part->mask.bits;
    printf("\"mask\":{\"x\":%.17g,\"y\":%.17g,\"cell_width\":%.17g,\"cell_height\":%.17g,"
           "\"smooth\":%s,\"text\":{\"rows\":[",
           part->mask.corner.x, part->mask.corner.y, part->mask.cell.x, part->mask.cell.y,
           part->mask.smooth ? "true" : "false");
    for (uint32_t j = 0; j < bits->height; j++) {
        printf("%s\"", j > 0 ? "," : "");
        for (uint32_t i = 0; i < bits->width; i++) {
            putchar(part_cell(part, i, j) ? '#' : '.');
        }
        putchar('"');
    }
    printf("]}");
}

static void print_part(const Part *part) {
    switch (part->kind) {
    case PART_RECT:
        printf("\"rect\":{\"x\":%.17g,\"y\":%.17g,\"width\":%.17g,\"height\":%.17g",
               part->rect.corner.x, part->rect.corner.y, part->rect.size.x, part->rect.size.y);
        break;
    case PART_CIRCLE:
        printf("\"circle\":{\"x\":%.17g,\"y\":%.17g,\"radius\":%.17g", part->circle.centre.x,
               part->circle.centre.y, part->circle.radius);
        break;
    case PART_CAPSULE:
    case PART_SEGMENT:
        printf(part->kind == PART_SEGMENT ? "\"segment\":{" : "\"capsule\":{\"radius\":%.17g,",
               part->line.radius);
        printf("\"x1\":%.17g,\"y1\":%.17g,\"x2\":%.17g,\"y2\":%.17g", part->line.start.x,
               part->line.start.y, part->line.end.x, part->line.end.y);
        break;
    case PART_POLYGON:
    case PART_POLYLINE:
        printf("\"%s\":{\"points\":[", part->kind == PART_POLYGON ? "polygon" : "polyline");
        for (uint32_t i = 0; i < part->outline.count; i++) {
            Vec2 at = part->outline.points[i];
            printf("%s%.17g,%.17g", i > 0 ? ", " : "", at.x, at.y);
        }
        putchar(']');
        break;
    case PART_MASK:
        print_mask(part);
        break;
    }
}

void figure_describe(const LawCase *trial, const char *name, const TestShape *figure) {
    if (!trial->verbose) {
        return;
    }
    const Pose *pose = &figure->pose;
    printf("  \"%s\":{\"parts\":[", name);
    for (uint32_t i = 0; i < figure->placed.shape->part_count; i++) {
        printf("%s{", i > 0 ? "," : "");
        print_part(&figure->placed.shape->parts[i]);
        printf("}}");
    }
    printf("],\"pose\":{\"x\":%.17g,\"y\":%.17g,\"angle\":%.17g,\"scale\":%.17g%s%s}}\n",
           pose->position.x, pose->position.y, pose->angle, pose->scale,
           pose->flip_x ? ",\"flip_x\":true" : "", pose->flip_y ? ",\"flip_y\":true" : "");
}

void vec_describe(const LawCase *trial, const char *name, Vec2 v) {
    if (trial->verbose) {
        printf("  \"%s\":{\"x\":%.17g,\"y\":%.17g}\n", name, v.x, v.y);
    }
}
