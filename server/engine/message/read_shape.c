#include "message/read_shape.h"

#include <inttypes.h>
#include <string.h>

#include "image/png_mask.h"

#define PART_COST 8

static bool read_ends(const double ends[4], Part *part, Error *error) {
    return read_coordinate(ends[0], "x1", &part->line.start.x, error) &&
           read_coordinate(ends[1], "y1", &part->line.start.y, error) &&
           read_coordinate(ends[2], "x2", &part->line.end.x, error) &&
           read_coordinate(ends[3], "y2", &part->line.end.y, error);
}

static bool read_outline(double *numbers, size_t count, const Limits *limits, Part *part,
                         Work *work) {
    if (count % 2 != 0) {
        return error_at(&work->error, ERROR_INVALID, "points",
                        "needs an x and a y for each point, but has %zu numbers", count);
    }
    part->outline.points = (const Vec2 *)numbers;
    part->outline.count = (uint32_t)(count / 2);
    return limit_check(limits->points, count / 2, "points", "points", &work->error) &&
           read_coordinates(numbers, count, "points", work);
}

static bool read_png(const PbPng *png, const Limits *limits, Bitmap *bitmap, Work *work) {
    PngRule rule = {.max_cells = limits->mask_cells};
    if (png->solid_case == COLLIDE__V1__PNG__SOLID_ALPHA_ABOVE) {
        rule.solid = SOLID_ALPHA_ABOVE;
        rule.value = png->alpha_above;
    } else if (png->solid_case == COLLIDE__V1__PNG__SOLID_COLOR_KEY) {
        rule.solid = SOLID_COLOR_KEY;
        rule.value = png->color_key;
    } else if (png->solid_case == COLLIDE__V1__PNG__SOLID_DARKER_THAN) {
        rule.solid = SOLID_DARKER_THAN;
        rule.value = png->darker_than;
    }
    if (png->crop) {
        rule.crop = (Crop){png->crop->x, png->crop->y, png->crop->width, png->crop->height};
    }
    PngMask mask;
    if (!png_mask_read((Bytes){png->data.data, png->data.len}, &rule, &mask, work)) {
        return false;
    }
    *bitmap = mask.bits;
    return true;
}

// Rows or columns of no cells still take time and memory, so they count as one cell each.
static bool check_cells(uint64_t width, uint64_t height, const Limits *limits, Error *error) {
    uint64_t cells = MAX(width, 1) * MAX(height, 1);
    return limit_check(limits->mask_cells, cells, "cells", "", error);
}

bool read_bits(const PbBits *bits, const Limits *limits, Bitmap *bitmap, Work *work) {
    if (!check_cells(bits->width, bits->height, limits, &work->error)) {
        return false;
    }
    uint64_t row_size = ((uint64_t)bits->width + 7) / 8;
    if (bits->data.len != row_size * bits->height) {
        return error_at(&work->error, ERROR_INVALID, "data",
                        "%u rows of %u bits, each padded to whole bytes, take %" PRIu64
                        " bytes, not %zu",
                        bits->height, bits->width, row_size * bits->height, bits->data.len);
    }
    if (!bitmap_init(bitmap, bits->width, bits->height, work)) {
        return false;
    }
    for (size_t byte = 0; byte < bits->data.len && work_poll(work, 1); byte++) {
        uint32_t j = (uint32_t)(byte / row_size);
        uint32_t first = (uint32_t)(byte % row_size * 8);
        uint64_t cells = reverse_byte(bits->data.data[byte]);
        uint32_t wanted = MIN(8, bits->width - first);
        bitmap_row(bitmap, j)[first / 64] |= (cells & ((1U << wanted) - 1)) << first % 64;
    }
    return work_ok(work);
}

static bool read_row(const char *row, uint32_t j, Bitmap *bitmap, Work *work) {
    for (uint32_t i = 0; row[i] && work_poll(work, 1); i++) {
        if (row[i] == '#') {
            bitmap_set(bitmap, i, j);
        } else if (row[i] != '.' && row[i] != ' ') {
            return error_set(&work->error, ERROR_INVALID,
                             "the character at index %u is not '#', '.' or ' '", i);
        }
    }
    return work_poll(work, 1);
}

static bool read_text(const PbText *text, const Limits *limits, Bitmap *bitmap, Work *work) {
    size_t width = 0;
    for (size_t j = 0; j < text->n_rows && work_poll(work, 1); j++) {
        size_t length = strlen(text->rows[j]);
        width = MAX(width, length);
    }
    if (!work_ok(work) || !check_cells(width, text->n_rows, limits, &work->error) ||
        !bitmap_init(bitmap, (uint32_t)width, (uint32_t)text->n_rows, work)) {
        return false;
    }
    for (uint32_t j = 0; j < text->n_rows; j++) {
        if (!read_row(text->rows[j], j, bitmap, work)) {
            return within_entry(&work->error, "rows", j);
        }
    }
    return true;
}

static bool read_mask(const PbMask *mask, const Limits *limits, Part *part, Work *work) {
    Error *error = &work->error;
    if (!read_xy(mask->x, mask->y, &part->mask.corner, error) ||
        !read_size_or(mask->cell_width, 1, "cell_width", &part->mask.cell.x, error) ||
        !read_size_or(mask->cell_height, 1, "cell_height", &part->mask.cell.y, error)) {
        return false;
    }
    part->mask.tiles = NULL;
    part->mask.smooth = mask->smooth;
    Bitmap *bitmap = &part->mask.bits;
    switch (mask->source_case) {
    case COLLIDE__V1__MASK__SOURCE_PNG:
        return read_png(mask->png, limits, bitmap, work) || error_within(error, "png");
    case COLLIDE__V1__MASK__SOURCE_BITS:
        return read_bits(mask->bits, limits, bitmap, work) || error_within(error, "bits");
    case COLLIDE__V1__MASK__SOURCE_TEXT:
        return read_text(mask->text, limits, bitmap, work) || error_within(error, "text");
    default:
        return error_set(error, ERROR_INVALID, "a mask needs one of png, bits and text");
    }
}

static bool read_geometry(const PbPart *message, const Limits *limits, Part *part, Work *work) {
    Error *error = &work->error;
    switch (message->geometry_case) {
    case COLLIDE__V1__PART__GEOMETRY_RECT:
        part->kind = PART_RECT;
        return read_rect(message->rect, &part->rect.corner, &part->rect.size, error) ||
               error_within(error, "rect");
    case COLLIDE__V1__PART__GEOMETRY_CIRCLE:
        part->kind = PART_CIRCLE;
        return (read_xy(message->circle->x, message->circle->y, &part->circle.centre, error) &&
                read_size(message->circle->radius, "radius", &part->circle.radius, error)) ||
               error_within(error, "circle");
    case COLLIDE__V1__PART__GEOMETRY_CAPSULE: {
        const PbCapsule *line = message->capsule;
        part->kind = PART_CAPSULE;
        return (read_ends((double[]){line->x1, line->y1, line->x2, line->y2}, part, error) &&
                read_size(line->radius, "radius", &part->line.radius, error)) ||
               error_within(error, "capsule");
    }
    case COLLIDE__V1__PART__GEOMETRY_SEGMENT: {
        const PbSegment *line = message->segment;
        part->kind = PART_SEGMENT;
        part->line.radius = 0;
        return read_ends((double[]){line->x1, line->y1, line->x2, line->y2}, part, error) ||
               error_within(error, "segment");
    }
    case COLLIDE__V1__PART__GEOMETRY_POLYGON:
        part->kind = PART_POLYGON;
        return read_outline(message->polygon->points, message->polygon->n_points, limits, part,
                            work) ||
               error_within(error, "polygon");
    case COLLIDE__V1__PART__GEOMETRY_POLYLINE:
        part->kind = PART_POLYLINE;
        return read_outline(message->polyline->points, message->polyline->n_points, limits, part,
                            work) ||
               error_within(error, "polyline");
    case COLLIDE__V1__PART__GEOMETRY_MASK:
        part->kind = PART_MASK;
        return read_mask(message->mask, limits, part, work) || error_within(error, "mask");
    default:
        return error_set(error, ERROR_INVALID,
                         "a part needs one of rect, circle, capsule, segment, polygon, polyline "
                         "and mask");
    }
}

// They lie in the work's results, and point into the messages.
static const Part *read_parts(PbPart *const *messages, size_t count, const Limits *limits,
                              Work *work) {
    if (!limit_check(limits->parts, count, "parts", "parts", &work->error)) {
        return NULL;
    }
    Part *parts = result_alloc(work, count, sizeof *parts);
    for (size_t i = 0; i < count && work_poll(work, PART_COST); i++) {
        parts[i] = (Part){.name = messages[i]->name};
        if (!check_name(parts[i].name, "name", limits, &work->error) ||
            !read_geometry(messages[i], limits, &parts[i], work)) {
            within_entry(&work->error, "parts", i);
        }
    }
    return work_ok(work) ? parts : NULL;
}

const Shape *read_shape(PbPart *const *messages, size_t count, const Limits *limits, Budget *budget,
                        Work *work) {
    ArenaMark results = arena_mark(&work->results);
    ArenaMark scratch = arena_mark(&work->scratch);
    const Part *parts = read_parts(messages, count, limits, work);
    const Shape *shape = parts ? shape_new(parts, (uint32_t)count, budget, work) : NULL;
    arena_rewind(&work->results, results);
    arena_rewind(&work->scratch, scratch);
    return shape;
}

const Shape *read_probe_shape(PbPart *const *messages, size_t count, const Limits *limits,
                              Work *work) {
    const Part *parts = read_parts(messages, count, limits, work);
    return parts ? shape_for_command(parts, (uint32_t)count, work) : NULL;
}

bool check_one_shape(uint32_t shape_id, size_t part_count, Error *error) {
    return shape_id == 0 || part_count == 0 ||
           error_at(error, ERROR_INVALID, "parts", "give either `shape` or `parts`, not both");
}
