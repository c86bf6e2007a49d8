#include "shape/shape.h"

#include <string.h>

#include "shape/mask_build.h"
#include "shape/region.h"

// Hands out consecutive runs of one block. With no block it only adds up their sizes.
typedef struct BumpAllocator {
    char *block;
    size_t used;
} BumpAllocator;

static void *bump_alloc(BumpAllocator *bump, uint64_t count, size_t size) {
    void *run = bump->block ? bump->block + bump->used : NULL;
    bump->used = (size_plus_array(bump->used, count, size) + 7) & ~(size_t)7;
    return run;
}

// The arrays in a shape's block, writable while it is built.
typedef struct ShapeLayout {
    Shape *shape;
    Vec2 *vectors; // each piece's points, then its normals
    Member *members;
    BvhNode *tree;
    EdgeRange *edges;
    Part *parts;
} ShapeLayout;

static ShapeLayout lay_out(BumpAllocator *bump, const Decomposition *cuts, const Part *parts,
                           uint32_t count) {
    uint32_t members = cuts->pieces.count;
    for (uint32_t i = 0; i < count; i++) {
        members += parts[i].kind == PART_MASK;
    }
    ShapeLayout layout;
    layout.shape = bump_alloc(bump, 1, sizeof *layout.shape);
    layout.vectors = bump_alloc(bump, 2 * (uint64_t)cuts->points.count, sizeof *layout.vectors);
    layout.members = bump_alloc(bump, members, sizeof *layout.members);
    layout.tree = bump_alloc(bump, bvh_size(members), sizeof *layout.tree);
    layout.edges = bump_alloc(bump, cuts->points.count, sizeof *layout.edges);
    layout.parts = bump_alloc(bump, count, sizeof *layout.parts);
    return layout;
}

static bool has_outline(const Part *part) {
    return part->kind == PART_POLYGON || part->kind == PART_POLYLINE;
}

static size_t name_size(const Part *part) {
    return part->name ? strlen(part->name) + 1 : 1;
}

// A plain mask of up to 256 by 256 cells is kept in rows too: tiles would make a test between two
// sprites a third slower. The only tile of a smaller one is such rows already.
#define MOST_SPRITE_WORDS 1024

static bool is_one_tile(const Bitmap *bits) {
    return bits->stride == 1 && bits->height > 0 && bits->height <= TILE_SIDE;
}

static size_t sprite_words(const Part *part) {
    const Bitmap *bits = &part->mask.bits;
    uint64_t words = (uint64_t)bits->stride * bits->height;
    return part->mask.smooth || is_one_tile(bits) || words > MOST_SPRITE_WORDS ? 0 : (size_t)words;
}

// What a mask takes in a shape's block.
typedef struct StoredMask {
    Mask tiles;
    uint64_t words[];
} StoredMask;

// Of what a part points to, besides its name.
static size_t data_size(const Part *part) {
    if (part->kind == PART_MASK) {
        return sizeof(StoredMask) + sprite_words(part) * sizeof(uint64_t);
    }
    return has_outline(part) ? array_size(part->outline.count, sizeof(Vec2)) : 0;
}

static void fill_pieces(const ShapeLayout *layout, const Decomposition *cuts) {
    for (uint32_t i = 0; i < cuts->pieces.count; i++) {
        const Cut *cut = &cuts->pieces.items[i];
        const CutPoint *source = cuts->points.items + cut->first;
        Vec2 *points = layout->vectors + 2 * (size_t)cut->first;
        Vec2 *normals = points + cut->count;
        EdgeRange *edges = layout->edges + cut->first;
        for (uint32_t k = 0; k < cut->count; k++) {
            points[k] = source[k].point;
            normals[k] =
                vec_right(vec_unit(vec_sub(source[(k + 1) % cut->count].point, points[k])));
            edges[k] = source[k].edges;
        }
        Piece piece = {points, normals, cut->radius, cut->count};
        layout->members[i] = (Member){piece, NULL, edges, cut->part, cut->element};
    }
}

static bool fill_mask(Part *part, StoredMask *stored, MaskStore store, Work *work) {
    Mask *mask = &stored->tiles;
    Bitmap *bits = &part->mask.bits;
    if (part->mask.tiles) {
        *mask = store.arena ? *part->mask.tiles : mask_retain(part->mask.tiles);
    } else if (!mask_init(mask, bits, part->mask.smooth, store, work)) {
        return false;
    }
    size_t count = sprite_words(part);
    for (uint32_t i = 0; i < count; i++) {
        stored->words[i] = mask_word(mask, i % bits->stride, i / bits->stride);
    }
    bits->words = count > 0 ? stored->words : NULL;
    if (!mask->smooth && is_one_tile(bits)) {
        bits->words = (uint64_t *)mask_tile(mask, 0, 0)->words;
    }
    part->mask.tiles = mask;
    return true;
}

// Copies the parts, and makes a member of each mask that has a solid cell. The shape counts only
// the parts that are complete, so that it can be freed after a failure.
static bool fill_parts(const ShapeLayout *layout, BumpAllocator *bump, const Part *parts,
                       uint32_t count, uint32_t *members, MaskStore store, Work *work) {
    for (uint32_t i = 0; i < count; layout->shape->part_count = ++i) {
        Part *part = &layout->parts[i];
        *part = parts[i];
        size_t size = name_size(part);
        part->name = memcpy(bump_alloc(bump, size, 1), part->name ? part->name : "", size);
        size = data_size(part);
        void *data = bump_alloc(bump, size, 1);
        if (has_outline(part)) {
            part->outline.points = memcpy(data, part->outline.points, size);
        } else if (part->kind == PART_MASK) {
            if (!fill_mask(part, data, store, work)) {
                return false;
            }
            if (!cells_are_none(mask_bounds(part->mask.tiles))) {
                layout->members[(*members)++] = (Member){.mask = part->mask.tiles, .part = i};
            }
        }
    }
    return true;
}

// A member's piece, or for a mask the rectangle around its solid cells.
static Piece outer_piece(const Shape *shape, const Member *member, PieceRoom *room) {
    Region region = region_of_member(shape, member);
    return region_piece(&region, room);
}

static bool fill_tree(const ShapeLayout *layout, uint32_t count, Work *work) {
    Shape *shape = layout->shape;
    ArenaMark mark = arena_mark(&work->scratch);
    BvhNode *leaves = scratch_alloc(work, count, sizeof *leaves);
    if (!leaves) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        PieceRoom room;
        Piece piece = outer_piece(shape, &shape->members[i], &room);
        leaves[i] = (BvhNode){piece_box(&piece), 0, i};
        shape->box = box_union(shape->box, leaves[i].box);
        shape->is_thin |= piece_is_thin(&piece);
        const Mask *mask = shape->members[i].mask;
        uint32_t points = mask && mask->smooth ? MOST_SQUARE_POINTS : piece.count;
        shape->largest_piece = MAX(shape->largest_piece, points);
        for (uint32_t k = 0; k < piece.count; k++) {
            shape->reach = MAX(shape->reach, vec_length(piece.points[k]) + piece.radius);
        }
    }
    if (count == 1) {
        shape->convex = shape->members[0].piece;
        shape->is_box = piece_is_upright_box(&shape->convex);
        shape->is_sprite = shape->part_count == 1 && shape->parts->kind == PART_MASK &&
                           !shape->parts->mask.smooth &&
                           vec_equal(shape->parts->mask.cell, (Vec2){1, 1});
    }
    bool built = count == 0 || bvh_build(layout->tree, leaves, count, work);
    arena_rewind(&work->scratch, mark);
    return built;
}

// Decomposes the parts, and gives the size of the shape's block, or 0.
static size_t plan(Decomposition *cuts, const Part *parts, uint32_t count, Work *work) {
    if (count == 0) {
        error_set(&work->error, ERROR_INVALID, "a shape needs at least one part");
        error_within(&work->error, "parts");
        return 0;
    }
    BumpAllocator bump = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!decompose_part(cuts, &parts[i], i, work) || !work_poll(work, 10)) {
            error_within(&work->error, "parts[%u]", i);
            return 0;
        }
        bump_alloc(&bump, name_size(&parts[i]), 1);
        bump_alloc(&bump, data_size(&parts[i]), 1);
    }
    lay_out(&bump, cuts, parts, count);
    return bump.used;
}

static bool fill(Shape *block, const Decomposition *cuts, const Part *parts, uint32_t count,
                 MaskStore store, Work *work) {
    BumpAllocator bump = {(char *)block, 0};
    ShapeLayout layout = lay_out(&bump, cuts, parts, count);
    *block = (Shape){
        .box = BOX_EMPTY,
        .members = layout.members,
        .tree = layout.tree,
        .parts = layout.parts,
    };
    fill_pieces(&layout, cuts);
    uint32_t members = cuts->pieces.count;
    return fill_parts(&layout, &bump, parts, count, &members, store, work) &&
           fill_tree(&layout, members, work);
}

static void shape_free(Shape *shape) {
    for (uint32_t i = 0; shape && i < shape->part_count; i++) {
        if (shape->parts[i].kind == PART_MASK) {
            mask_release(shape->parts[i].mask.tiles);
        }
    }
    memory_free(shape);
}

const Shape *shape_new(const Part *parts, uint32_t count, Budget *budget, Work *work) {
    ArenaMark mark = arena_mark(&work->results);
    Decomposition cuts = {0};
    size_t size = plan(&cuts, parts, count, work);
    Shape *shape = size > 0 ? memory_new(budget, size, &work->error) : NULL;
    bool filled = shape && fill(shape, &cuts, parts, count, (MaskStore){.budget = budget}, work);
    arena_rewind(&work->results, mark);
    if (!filled) {
        shape_free(shape);
        return NULL;
    }
    atomic_init(&shape->references, 1);
    return shape;
}

const Shape *shape_for_command(const Part *parts, uint32_t count, Work *work) {
    Decomposition cuts = {0};
    size_t size = plan(&cuts, parts, count, work);
    Shape *shape = size > 0 ? result_alloc(work, size, 1) : NULL;
    MaskStore store = {.arena = &work->results};
    return shape && fill(shape, &cuts, parts, count, store, work) ? shape : NULL;
}

const Shape *shape_point(void) {
    static const Vec2 zero = {0, 0};
    static const Member member = {.piece = {&zero, &zero, 0, 1}};
    static const BvhNode leaf = {.item = 0};
    static const Shape point = {
        .convex = {&zero, &zero, 0, 1},
        .is_thin = true,
        .largest_piece = 1,
        .members = &member,
        .tree = &leaf,
    };
    return &point;
}

const Shape *shape_round(double radius, Work *work) {
    Part circle = {.kind = PART_CIRCLE, .circle.radius = radius};
    return radius > 0 ? shape_for_command(&circle, 1, work) : shape_point();
}

// The count is the one thing about a shape that changes.
const Shape *shape_retain(const Shape *shape) {
    if (shape) {
        atomic_fetch_add_explicit(&((Shape *)shape)->references, 1, memory_order_relaxed);
    }
    return shape;
}

void shape_release(const Shape *shape) {
    if (shape && atomic_fetch_sub(&((Shape *)shape)->references, 1) == 1) {
        shape_free((Shape *)shape);
    }
}

static Box placed_piece_box(const Piece *piece, const Transform *transform) {
    Box box = BOX_EMPTY;
    for (uint32_t i = 0; i < piece->count; i++) {
        box = box_union(box, box_of_point(transform_offset(transform, piece->points[i])));
    }
    return box_move(box_grow(box, piece->radius * transform_scale(transform)), transform->position);
}

// A piece with more points is nearly round, or costly to visit each tick.
#define MOST_POINTS_FOR_A_TIGHT_BOX 32

Box placed_box(const Placed *placed) {
    const Shape *shape = placed->shape;
    if (shape->convex.count > 0 && shape->convex.count <= MOST_POINTS_FOR_A_TIGHT_BOX) {
        return placed_piece_box(&shape->convex, &placed->transform);
    }
    return box_is_empty(shape->box) ? BOX_EMPTY : transform_box(&placed->transform, shape->box);
}

static Box tight_box(const Placed *placed, const BvhNode *node, Work *work) {
    const Shape *shape = placed->shape;
    if (node->children) {
        const BvhNode *children = &shape->tree[node->children];
        Box first = tight_box(placed, &children[0], work);
        return work_ok(work) ? box_union(first, tight_box(placed, &children[1], work)) : first;
    }
    PieceRoom room;
    Piece piece = outer_piece(shape, &shape->members[node->item], &room);
    work_spend(work, 2 + piece.count / 4);
    return placed_piece_box(&piece, &placed->transform);
}

Box placed_tight_box(const Placed *placed, Work *work) {
    return box_is_empty(placed->shape->box) ? BOX_EMPTY
                                            : tight_box(placed, placed->shape->tree, work);
}
