#include "collide/parts.h"

#define PART(KIND, ...) ((CollidePart){.kind = COLLIDE__V1__PART__GEOMETRY_##KIND, __VA_ARGS__})
#define MASK(SOURCE, ...)                                                                          \
    PART(MASK, .mask.source_case = COLLIDE__V1__MASK__SOURCE_##SOURCE, __VA_ARGS__)

CollidePart collide_rect(double x, double y, double width, double height) {
    return PART(RECT, .rect = {.x = x, .y = y, .width = width, .height = height});
}

CollidePart collide_circle(double x, double y, double radius) {
    return PART(CIRCLE, .circle = {.x = x, .y = y, .radius = radius});
}

CollidePart collide_capsule(double x1, double y1, double x2, double y2, double radius) {
    return PART(CAPSULE, .capsule = {.x1 = x1, .y1 = y1, .x2 = x2, .y2 = y2, .radius = radius});
}

CollidePart collide_segment(double x1, double y1, double x2, double y2) {
    return PART(SEGMENT, .segment = {.x1 = x1, .y1 = y1, .x2 = x2, .y2 = y2});
}

CollidePart collide_polygon(const double *xy, size_t point_count) {
    return PART(POLYGON, .polygon = {.n_points = 2 * point_count, .points = (double *)xy});
}

CollidePart collide_polyline(const double *xy, size_t point_count) {
    return PART(POLYLINE, .polyline = {.n_points = 2 * point_count, .points = (double *)xy});
}

CollidePart collide_png_mask(const void *png, size_t size) {
    return MASK(PNG, .png = {.data = {size, (uint8_t *)png}});
}

CollidePart collide_bits_mask(const void *bits, uint32_t width, uint32_t height) {
    size_t size = ((size_t)width + 7) / 8 * height;
    return MASK(BITS, .bits = {.width = width, .height = height, .data = {size, (uint8_t *)bits}});
}

CollidePart collide_text_mask(const char *const *rows, size_t row_count) {
    return MASK(TEXT, .text = {.n_rows = row_count, .rows = (char **)rows});
}

CollidePart collide_named(const char *name, CollidePart part) {
    part.name = name;
    return part;
}
