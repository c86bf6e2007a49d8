#include "shape/region.h"

#include <string.h>

// In the order of a rect's sides.
static const Vec2 BOX_NORMALS[] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};

static Box cells_box(const Shape *shape, const Member *member, Cells cells) {
    const Mask *mask = member->mask;
    Vec2 corner = shape->parts[member->part].mask.corner;
    Vec2 cell = shape->parts[member->part].mask.cell;
    Box box = {{cells.x0, cells.y0}, {cells.x1, cells.y1}};
    if (mask->smooth) {
        box = (Box){{smooth_square_start(cells.x0, mask->width),
                     smooth_square_start(cells.y0, mask->height)},
                    {smooth_square_start(cells.x1, mask->width),
                     smooth_square_start(cells.y1, mask->height)}};
    }
    return (Box){{corner.x + cell.x * box.min.x, corner.y + cell.y * box.min.y},
                 {corner.x + cell.x * box.max.x, corner.y + cell.y * box.max.y}};
}

// For a block that is not empty, and whose first square is (x, y). It is written in place, since
// copying a struct whose small fields have only just been stored stalls the processor.
static inline void region_set_block(Region *region, const Shape *shape, const Member *member,
                                    uint32_t level, uint32_t x, uint32_t y, bool has_gaps) {
    uint32_t side = 1U << level;
    Cells cells = cells_intersection((Cells){x, y, x + side, y + side}, member->mask->root->bounds);
    region->box = cells_box(shape, member, cells);
    region->member = member;
    region->cells = cells;
    region->children = 0;
    region->level = (uint8_t)level;
    region->is_piece = !has_gaps || level == 0;
    region->is_cut = has_gaps && level == 0;
}

Region region_of_member(const Shape *shape, const Member *member) {
    const Mask *mask = member->mask;
    if (!mask) {
        return (Region){.box = piece_box(&member->piece), .member = member, .is_piece = true};
    }
    Region root;
    region_set_block(&root, shape, member, mask->top, 0, 0, mask->root->gaps != 0);
    return root;
}

// The bit of mask_quarters for the block of `level` that holds square (x, y), with those quarters.
static uint64_t find_quarter(const Mask *mask, uint32_t level, uint32_t x, uint32_t y,
                             Fills *quarters) {
    uint32_t above = level + 1;
    *quarters = mask_quarters(mask, level, x >> above << above, y >> above << above);
    return UINT64_C(1) << (x >> level & 1) << 2 * (y >> level & 1);
}

Region region_of_square(const Shape *shape, const Member *member, uint32_t i, uint32_t j) {
    const Mask *mask = member->mask;
    for (uint32_t level = 0; level < mask->top; level++) {
        Fills quarters;
        uint64_t own = find_quarter(mask, level, i, j, &quarters);
        if (quarters.gaps) {
            Region region;
            region_set_block(&region, shape, member, level, i >> level << level,
                             j >> level << level, quarters.gaps & own);
            return region;
        }
    }
    return region_of_member(shape, member);
}

bool region_narrow(const Shape *shape, Region *region, Cells window, uint32_t least_level) {
    Cells cells = cells_intersection(region->cells, window);
    if (cells_are_none(cells)) {
        return false;
    }
    uint32_t differing = (cells.x0 ^ (cells.x1 - 1)) | (cells.y0 ^ (cells.y1 - 1));
    uint32_t level = MAX(32 - (uint32_t)__builtin_clz(differing | 1), least_level);
    if (level >= region->level) {
        return true;
    }
    Fills quarters;
    uint64_t own = find_quarter(region->member->mask, level, cells.x0, cells.y0, &quarters);
    if (quarters.solid & quarters.gaps & own) {
        region_set_block(region, shape, region->member, level, cells.x0 >> level << level,
                         cells.y0 >> level << level, true);
    }
    return quarters.solid & own;
}

static Region region_of_node(const Shape *shape, const BvhNode *node) {
    if (node->children) {
        return (Region){.box = node->box, .children = node->children};
    }
    const Member *member = &shape->members[node->item];
    return member->mask ? region_of_member(shape, member)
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
    uint32_t x = region->cells.x0 >> region->level << region->level;
    uint32_t y = region->cells.y0 >> region->level << region->level;
    Fills quarters = mask_quarters(region->member->mask, level, x, y);
    uint32_t count = 0;
    for (uint32_t i = 0; i < 4; i++) {
        if (quarters.solid >> i & 1) {
            region_set_block(&children[count++], shape, region->member, level, x + (i % 2 << level),
                             y + (i / 2 << level), quarters.gaps >> i & 1);
        }
    }
    return count;
}

uint32_t region_open_merged(const Shape *shape, const Region *region,
                            Region children[MOST_MERGED]) {
    const Member *member = region->member;
    Cells rectangles[MOST_MERGED];
    uint32_t count = member && !member->mask->smooth && region->level <= COVER_LEVEL
                         ? mask_cover(member->mask, region->cells, rectangles, MOST_MERGED)
                         : 0;
    for (uint32_t i = 0; i < count; i++) {
        children[i] = (Region){cells_box(shape, member, rectangles[i]), member, rectangles[i],
                               .is_piece = true};
    }
    return count > 0 ? count : region_open(shape, region, children);
}

// Exact at both ends, so that neighbouring squares meet without a gap.
static double part_way(double from, double to, double share) {
    return share < 1 ? from + (to - from) * share : to;
}

// Normals come from the shares, which are as exact far from the mask's corner as near it.
static Piece cut_piece(const Region *region, PieceRoom *room) {
    SolidPart part;
    smooth_cut(region->member->mask, region->cells.x0, region->cells.y0, &part);
    Box box = region->box;
    Vec2 size = box_size(box);
    for (uint32_t i = 0; i < part.count; i++) {
        Vec2 share = part.points[i];
        Vec2 edge = vec_sub(part.points[i + 1 < part.count ? i + 1 : 0], share);
        room->points[i] = (Vec2){part_way(box.min.x, box.max.x, share.x),
                                 part_way(box.min.y, box.max.y, share.y)};
        room->normals[i] = part.outline >> i & 1
                               ? vec_right(vec_unit((Vec2){edge.x * size.x, edge.y * size.y}))
                               : BOX_NORMALS[edge.y == 0 ? 2 * (edge.x < 0) : 1 + 2 * (edge.y < 0)];
    }
    return (Piece){room->points, room->normals, 0, part.count};
}

Piece region_piece(const Region *region, PieceRoom *room) {
    if (!region->member->mask) {
        return region->member->piece;
    }
    if (region->is_cut) {
        return cut_piece(region, room);
    }
    Box box = region->box;
    room->points[0] = box.min;
    room->points[1] = (Vec2){box.max.x, box.min.y};
    room->points[2] = box.max;
    room->points[3] = (Vec2){box.min.x, box.max.y};
    return (Piece){room->points, BOX_NORMALS, 0, 4};
}

Region region_widen(const Shape *shape, const Region *region) {
    Region wide = *region;
    if (region->member->mask && !region->is_cut) {
        wide.cells = mask_widen(region->member->mask, region->cells);
        wide.box = cells_box(shape, region->member, wide.cells);
    }
    return wide;
}

uint32_t region_runs(const Shape *shape, const Region *region, Vec2 point, Region runs[2]) {
    const Mask *mask = region->member->mask;
    runs[0] = runs[1] = *region;
    if (!mask || mask->smooth) {
        return 1;
    }
    Box box = region->box;
    uint32_t i = point.x > box.max.x ? region->cells.x1 - 1 : region->cells.x0;
    uint32_t j = point.y > box.max.y ? region->cells.y1 - 1 : region->cells.y0;
    const bool faces[] = {point.y < box.min.y || point.y > box.max.y,
                          point.x < box.min.x || point.x > box.max.x};
    uint32_t count = 0;
    for (int is_column = 0; is_column < 2; is_column++) {
        if (faces[is_column]) {
            runs[count].cells = mask_run(mask, i, j, is_column);
            runs[count].box = cells_box(shape, region->member, runs[count].cells);
            count++;
        }
    }
    return MAX(count, 1);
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
    const Mask *mask = part->mask.tiles;
    Vec2 at = {(point.x - part->mask.corner.x) / part->mask.cell.x,
               (point.y - part->mask.corner.y) / part->mask.cell.y};
    double lead = mask->smooth ? 0.5 : 0; // of the squares over the cells
    uint32_t i = (uint32_t)clamp(at.x + lead, cells.x0, cells.x1 - 1);
    uint32_t j = (uint32_t)clamp(at.y + lead, cells.y0, cells.y1 - 1);
    return mask->smooth ? smooth_cell_near(mask, i, j, at) : j * mask->width + i;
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
