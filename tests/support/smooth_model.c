#include "support/smooth_model.h"

#include <stdlib.h>

#define RADIUS 7

typedef struct CellIndex {
    int64_t i;
    int64_t j;
} CellIndex;

bool part_cell(const Part *part, int64_t i, int64_t j) {
    const Bitmap *bits = &part->mask.bits;
    uint32_t x = (uint32_t)MIN(MAX(i, 0), bits->width - 1);
    uint32_t y = (uint32_t)MIN(MAX(j, 0), bits->height - 1);
    return part->mask.tiles ? mask_get(part->mask.tiles, x, y) : bitmap_get(bits, x, y);
}

// How far the cell's blur is on the cell's own side of a half.
static double lead_of(const Part *part, CellIndex cell) {
    double sum = 0;
    for (int y = -RADIUS; y <= RADIUS; y++) {
        for (int x = -RADIUS; x <= RADIUS; x++) {
            double weight = (RADIUS + 1 - abs(x)) * (RADIUS + 1 - abs(y));
            sum += part_cell(part, cell.i + x, cell.j + y) ? weight : -weight;
        }
    }
    return fmax(part_cell(part, cell.i, cell.j) ? sum : -sum, 0);
}

static Vec2 point_between(const Part *part, CellIndex from, CellIndex to, double share) {
    double x = (double)from.i + 0.5 + (double)(to.i - from.i) * share;
    double y = (double)from.j + 0.5 + (double)(to.j - from.j) * share;
    return (Vec2){part->mask.corner.x + part->mask.cell.x * clamp(x, 0, part->mask.bits.width),
                  part->mask.corner.y + part->mask.cell.y * clamp(y, 0, part->mask.bits.height)};
}

static Vec2 crossing_between(const Part *part, CellIndex solid, CellIndex empty) {
    double inner = lead_of(part, solid);
    double both = inner + lead_of(part, empty);
    double share = both > 0 ? clamp(inner / both, 1.0 / 32, 31.0 / 32) : 0.5;
    return point_between(part, solid, empty, share);
}

uint32_t smooth_model_square(const Part *part, uint32_t i, uint32_t j, Vec2 points[6]) {
    int64_t x = i;
    int64_t y = j;
    const CellIndex corners[] = {{x - 1, y - 1}, {x, y - 1}, {x, y}, {x - 1, y}, {x - 1, y - 1}};
    uint32_t count = 0;
    for (int side = 0; side < 4; side++) {
        CellIndex from = corners[side];
        CellIndex to = corners[side + 1];
        bool solid = part_cell(part, from.i, from.j);
        if (solid) {
            points[count++] = point_between(part, from, from, 0);
        }
        if (solid != part_cell(part, to.i, to.j)) {
            points[count++] = crossing_between(part, solid ? from : to, solid ? to : from);
        }
    }
    return count;
}
