#include "shape/region.h"

#include <string.h>

// In the order of a rect's sides.
static const Vec2 BOX_NORMALS[] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};

static Box cells_box(const Shape *shape, const Member *member, Cells cells) {
    Vec2 corner = shape->parts[member->part].mask.corner;
    Vec2 cell = shape->parts[member->part].mask.cell;
    return (Box){{corner.x + cell.x * cells.x0, corner.y + cell.y * cells.y0},
                 {corner.x + cell.x * cells.x1, corner.y + cell.y * cells.y1}};
}

static Region region_of_block(const Shape *shape, const Member *member, uint32_t level, uint32_t i,
                              uint32_t j, Fill fill) {
    Cells bounds = member->pyramid->bounds;
    uint64_t side = UINT64_C(1) << level;
    Cells cells = {(uint32_t)MAX(i * side, bounds.x0), (uint32_t)MAX(j * side, bounds.y0),
                   (uint32_t)MIN((i + 1) * side, bounds.x1),
                   (uint32_t)MIN((j + 1) * side, bounds.y1)};
    return (Region){
        cells_box(shape, member, cells), member, cells, 0, (uint8_t)level, fill == FILL_FULL};
}

Region region_of_member(const Shape *shape, const Member *member) {
    const Pyramid *pyramid = member->pyramid;
    if (!pyramid) {
        return (Region){.box = piece_box(&member->piece), .member = member, .is_piece = true};
    }
    Fill fill = pyramid_fill(pyramid, pyramid->top, 0, 0);
    return region_of_block(shape, member, pyramid->top, 0, 0, fill);
}

static Region region_of_node(const Shape *shape, const BvhNode *node) {
    if (node->children) {
        return (Region){.box = node->box, .children = node->children};
    }
    const Member *member = &shape->members[node->item];
    return member->pyramid ? region_of_member(shape, member)
                           : (Region){.box = node->box, .member = member, .is_piece = true};
}

Region region_of_shape(const Shape *shape) {
    return region_of_node(shape, shape->tree);
}

uint32_t region_open(const Shape *shape, const Region *region, Region children[MOST_CHILDREN]) {
    if (!region->member) {
        children[0] = region_of_node(shape, &shape->tree[region->children]);
        children[1] = region_of_node(shape, &shape->tree[region->children + 1]);
        return 2;
    }
    uint32_t level = region->level - 1U;
    uint32_t count = 0;
    for (uint32_t quarter = 0; quarter < 4; quarter++) {
        uint32_t i = (region->cells.x0 >> level & ~1U) + quarter % 2;
        uint32_t j = (region->cells.y0 >> level & ~1U) + quarter / 2;
        Fill fill = pyramid_fill(region->member->pyramid, level, i, j);
        if (fill != FILL_EMPTY) {
            children[count++] = region_of_block(shape, region->member, level, i, j, fill);
        }
    }
    return count;
}

Piece region_piece(const Region *region, Vec2 room[4]) {
    if (!region->member->pyramid) {
        return region->member->piece;
    }
    Box box = region->box;
    room[0] = box.min;
    room[1] = (Vec2){box.max.x, box.min.y};
    room[2] = box.max;
    room[3] = (Vec2){box.min.x, box.max.y};
    return (Piece){room, BOX_NORMALS, 0, 4};
}

Region region_widen(const Shape *shape, const Region *region) {
    Region wide = *region;
    if (region->member->pyramid) {
        wide.cells = pyramid_widen(region->member->pyramid, region->cells);
        wide.box = cells_box(shape, region->member, wide.cells);
    }
    return wide;
}

bool region_equal(const Region *a, const Region *b) {
    return a->member == b->member && memcmp(&a->cells, &b->cells, sizeof a->cells) == 0;
}

static uint32_t rect_side(Vec2 outward) {
    uint32_t best = 0;
    for (uint32_t side = 1; side < COUNT_OF(BOX_NORMALS); side++) {
        if (vec_dot(BOX_NORMALS[side], outward) > vec_dot(BOX_NORMALS[best], outward)) {
            best = side;
        }
    }
    return best;
}

static uint32_t mask_cell(const Part *part, Cells cells, Vec2 point) {
    double i = (point.x - part->mask.corner.x) / part->mask.cell.x;
    double j = (point.y - part->mask.corner.y) / part->mask.cell.y;
    return (uint32_t)clamp(j, cells.y0, cells.y1 - 1) * part->mask.bits.width +
           (uint32_t)clamp(i, cells.x0, cells.x1 - 1);
}

// The nearer end of the piece's edge that a point is on.
static uint32_t corner_beside(const Piece *piece, Vec2 point) {
    uint32_t edge = piece_gap(piece, point, 0).edge;
    uint32_t next = piece_next(piece, edge);
    return vec_length_squared(vec_sub(point, piece->points[edge])) <
                   vec_length_squared(vec_sub(point, piece->points[next]))
               ? edge
               : next;
}

// Of the uploaded edges at that corner, the nearest; of two, the more square to `outward`.
static uint32_t polygon_edge(const Part *part, const Member *member, Vec2 point, Vec2 outward,
                             double rounding) {
    const Vec2 *points = part->outline.points;
    EdgeRange range = member->edges[corner_beside(&member->piece, point)];
    uint32_t best = range.first;
    double least_distance = INFINITY;
    double least_slant = INFINITY;
    for (uint32_t edge = range.first, next; edge != range.end; edge = next) {
        next = (edge + 1) % part->outline.count;
        if (vec_equal(points[edge], points[next])) {
            continue;
        }
        Vec2 nearest = vec_nearest_between(points[edge], points[next], point);
        double distance = vec_length(vec_sub(point, nearest));
        double slant = fabs(vec_dot(vec_unit(vec_sub(points[next], points[edge])), outward));
        if (distance < least_distance - rounding ||
            (distance <= least_distance + rounding && slant < least_slant)) {
            best = edge;
            least_distance = distance;
            least_slant = slant;
        }
    }
    return best;
}

Feature region_feature(const Shape *shape, const Region *region, Vec2 point, Vec2 outward) {
    if (shape->part_count == 0) {
        return (Feature){0};
    }
    const Member *member = region->member;
    const Part *part = &shape->parts[member->part];
    Feature feature = {part->name, member->part, member->element};
    if (part->kind == PART_RECT) {
        feature.element = rect_side(outward);
    } else if (part->kind == PART_POLYGON) {
        feature.element = polygon_edge(part, member, point, outward, shape->reach * ROUNDING);
    } else if (part->kind == PART_MASK) {
        feature.element = mask_cell(part, region->cells, point);
    }
    return feature;
}
