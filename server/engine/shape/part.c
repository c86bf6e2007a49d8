#include "shape/part.h"

#include <string.h>

bool parts_match_but_for_cells(const Part *a, const Part *b) {
    if (a->kind != b->kind || strcmp(a->name, b->name) != 0) {
        return false;
    }
    switch (a->kind) {
    case PART_RECT:
        return vec_equal(a->rect.corner, b->rect.corner) && vec_equal(a->rect.size, b->rect.size);
    case PART_CIRCLE:
        return vec_equal(a->circle.centre, b->circle.centre) &&
               a->circle.radius == b->circle.radius;
    case PART_CAPSULE:
    case PART_SEGMENT:
        return vec_equal(a->line.start, b->line.start) && vec_equal(a->line.end, b->line.end) &&
               a->line.radius == b->line.radius;
    case PART_POLYGON:
    case PART_POLYLINE:
        return a->outline.count == b->outline.count &&
               memcmp(a->outline.points, b->outline.points, a->outline.count * sizeof(Vec2)) == 0;
    case PART_MASK:
        break;
    }
    return vec_equal(a->mask.corner, b->mask.corner) && vec_equal(a->mask.cell, b->mask.cell) &&
           a->mask.bits.width == b->mask.bits.width && a->mask.bits.height == b->mask.bits.height &&
           a->mask.smooth == b->mask.smooth;
}
