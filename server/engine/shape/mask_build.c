#include "shape/mask_build.h"

#include <string.h>

// In steps of about 10 ns.
#define TILE_COST 100
#define BRANCH_COST 50

typedef struct MaskBuilder {
    const Mask *mask;
    const Patch *source;
    Cells stale; // the squares whose tiles must be made anew
    MaskStore store;
    Work *work;
} MaskBuilder;

// A node's place in its mask: its level, and its first square.
typedef struct NodePlace {
    uint32_t level;
    uint64_t x;
    uint64_t y;
} NodePlace;

static NodePlace place_of_child(NodePlace parent, uint32_t index) {
    uint32_t level = parent.level - NODE_LEVELS;
    return (NodePlace){level, parent.x + ((uint64_t)(index % 8) << level),
                       parent.y + ((uint64_t)(index / 8) << level)};
}

static bool place_meets(NodePlace place, Cells squares) {
    uint64_t side = UINT64_C(1) << place.level;
    return place.x < squares.x1 && squares.x0 < place.x + side && place.y < squares.y1 &&
           squares.y0 < place.y + side;
}

static uint32_t tile_rows(const Mask *mask, NodePlace place) {
    uint32_t rows = MIN(TILE_SIDE, mask_squares(mask).y1 - (uint32_t)place.y);
    return mask->smooth ? rows + 2 * APRON : rows;
}

static size_t node_size(const Mask *mask, NodePlace place) {
    if (place.level > TILE_LEVEL) {
        return sizeof(MaskBranch);
    }
    return sizeof(MaskTile) + sizeof(uint64_t) * tile_rows(mask, place) * (mask->smooth ? 2 : 1);
}

static MaskNode *node_new(MaskStore store, size_t size, Error *error) {
    MaskNode *node =
        store.arena ? arena_alloc(store.arena, size, error) : memory_new(store.budget, size, error);
    if (node) {
        *node = (MaskNode){.references = store.arena ? 0 : 1};
    }
    return node;
}

static bool node_is_counted(const MaskNode *node) {
    return node && atomic_load_explicit((atomic_uint *)&node->references, memory_order_relaxed) > 0;
}

static const MaskNode *node_retain(const MaskNode *node) {
    if (node_is_counted(node)) {
        references_add(&node->references);
    }
    return node;
}

static void node_release(const MaskNode *node, uint32_t level) {
    if (!node_is_counted(node) || !references_drop(&node->references)) {
        return;
    }
    for (uint32_t i = 0; level > TILE_LEVEL && i < 64; i++) {
        node_release(((const MaskBranch *)node)->children[i], level - NODE_LEVELS);
    }
    memory_free((MaskNode *)node);
}

// The cells of the strip whose first square is at `x`, in row `y` of the mask.
static ALWAYS_INLINE uint64_t read_strip(const MaskBuilder *builder, uint32_t x, uint32_t y) {
    const Patch *source = builder->source;
    if (x > builder->mask->width) {
        return 0;
    }
    uint64_t strip = bitmap_word_at(&source->bits, (int64_t)x - APRON - source->x, y - source->y);
    if (x == 0 && strip >> APRON & 1) {
        strip |= low_bits(APRON);
    }
    uint32_t within = builder->mask->width + APRON - x;
    if (within < 64 && strip >> (within - 1) & 1) {
        strip |= ~low_bits(within);
    }
    return strip & low_bits(STRIP_WIDTH + 2 * APRON);
}

static void read_tile(const MaskBuilder *builder, NodePlace place, uint64_t *words) {
    const Mask *mask = builder->mask;
    const Patch *source = builder->source;
    uint32_t x = (uint32_t)place.x;
    uint32_t rows = tile_rows(mask, place);
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t y = (uint32_t)place.y + row;
        if (mask->smooth) {
            y = MIN(MAX(y, APRON) - APRON, mask->height - 1);
            *words++ = read_strip(builder, x, y);
            *words++ = read_strip(builder, x + STRIP_WIDTH, y);
        } else {
            *words++ = bitmap_row(&source->bits, y - source->y)[(x - source->x) / 64];
        }
    }
}

// A bit for each byte that is not zero.
static uint64_t bytes_in_use(uint64_t word) {
    word |= word >> 4;
    word |= word >> 2;
    word |= word >> 1;
    return (word & 0x0101010101010101U) * 0x0102040810204080U >> 56;
}

static void summarise_tile(const Mask *mask, MaskTile *tile, uint32_t x, uint32_t y) {
    MaskNode *node = &tile->node;
    uint64_t columns = 0;
    for (uint32_t row = 0; row < TILE_SIDE; row += 8) {
        Fills band = tile_columns(mask, tile, x, y + row, 8);
        node->solid |= bytes_in_use(band.solid) << row;
        node->gaps |= bytes_in_use(band.gaps) << row;
        columns |= band.solid;
    }
    if (!columns) {
        return;
    }
    Cells bounds = {x + (uint32_t)__builtin_ctzll(columns),
                    y + ((uint32_t)__builtin_ctzll(node->solid) & ~7U),
                    x + TILE_SIDE - (uint32_t)__builtin_clzll(columns),
                    y + TILE_SIDE - ((uint32_t)__builtin_clzll(node->solid) & ~7U)};
    while (!tile_columns(mask, tile, x, bounds.y0, 1).solid) {
        bounds.y0++;
    }
    while (!tile_columns(mask, tile, x, bounds.y1 - 1, 1).solid) {
        bounds.y1--;
    }
    node->bounds = bounds;
}

static const MaskNode *build_tile(const MaskBuilder *builder, const MaskTile *old,
                                  NodePlace place) {
    uint64_t words[2 * (TILE_SIDE + 2 * APRON)];
    size_t size = node_size(builder->mask, place);
    read_tile(builder, place, words);
    if (old && memcmp(old->words, words, size - sizeof *old) == 0) {
        return node_retain(&old->node);
    }
    MaskTile *tile = (MaskTile *)node_new(builder->store, size, &builder->work->error);
    if (tile) {
        memcpy(tile->words, words, size - sizeof *tile);
        summarise_tile(builder->mask, tile, (uint32_t)place.x, (uint32_t)place.y);
    }
    return (MaskNode *)tile;
}

static const MaskNode *build(const MaskBuilder *builder, const MaskNode *old, NodePlace place);

// A child that could not be made is left NULL, and the work has failed.
static const MaskNode *build_branch(const MaskBuilder *builder, const MaskBranch *old,
                                    NodePlace place) {
    MaskNode *node = node_new(builder->store, sizeof *old, &builder->work->error);
    for (uint32_t i = 0; node && i < 64; i++) {
        const MaskNode *child = old ? old->children[i] : NULL;
        NodePlace there = place_of_child(place, i);
        child =
            place_meets(there, builder->stale) ? build(builder, child, there) : node_retain(child);
        ((MaskBranch *)node)->children[i] = child;
        if (child) {
            node->solid |= (uint64_t)(child->solid != 0) << i;
            node->gaps |= (uint64_t)(child->gaps != 0) << i;
            node->bounds = cells_union(node->bounds, child->bounds);
        }
    }
    return node;
}

static const MaskNode *build(const MaskBuilder *builder, const MaskNode *old, NodePlace place) {
    bool is_tile = place.level == TILE_LEVEL;
    if (!work_poll(builder->work, is_tile ? TILE_COST : BRANCH_COST)) {
        return NULL;
    }
    return is_tile ? build_tile(builder, (const MaskTile *)old, place)
                   : build_branch(builder, (const MaskBranch *)old, place);
}

// Replaces the root, which it borrows.
static bool build_root(Mask *mask, const Patch *source, Cells stale, MaskStore store, Work *work) {
    MaskBuilder builder = {mask, source, stale, store, work};
    mask->root = build(&builder, mask->root, (NodePlace){.level = mask->root_level});
    if (!work_ok(work)) {
        mask_release(mask);
        mask->root = NULL;
    }
    return work_ok(work);
}

bool mask_init(Mask *mask, const Bitmap *bits, bool smooth, MaskStore store, Work *work) {
    *mask = (Mask){NULL, bits->width, bits->height, 0, TILE_LEVEL, smooth};
    Cells squares = mask_squares(mask);
    while (UINT64_C(1) << mask->top < MAX(squares.x1, squares.y1)) {
        mask->top++;
    }
    while (mask->root_level < mask->top) {
        mask->root_level += NODE_LEVELS;
    }
    return bits->width == 0 || bits->height == 0 ||
           build_root(mask, &(Patch){.bits = *bits}, squares, store, work);
}

// By an apron, if the mask has them, but not beyond `limit`.
static Cells grown(const Mask *mask, Cells cells, Cells limit) {
    uint32_t by = mask->smooth ? APRON : 0;
    cells = (Cells){MAX(cells.x0, by) - by, MAX(cells.y0, by) - by, cells.x1 + by, cells.y1 + by};
    return cells_intersection(cells, limit);
}

Cells mask_footprint(const Mask *mask, Cells changed) {
    const uint32_t last = TILE_SIDE - 1;
    Cells stale = grown(mask, changed, mask_squares(mask));
    Cells tiles = {stale.x0 & ~last, stale.y0 & ~last, (stale.x1 + last) & ~last,
                   (stale.y1 + last) & ~last};
    Cells footprint = grown(mask, tiles, (Cells){0, 0, mask->width, mask->height});
    footprint.x0 &= ~last;
    return footprint;
}

bool mask_init_edited(Mask *mask, const Mask *old, const Patch *source, Cells changed,
                      Budget *budget, Work *work) {
    *mask = *old;
    return build_root(mask, source, grown(old, changed, mask_squares(old)),
                      (MaskStore){.budget = budget}, work);
}

Cells mask_bound_differences(const Mask *a, const Mask *b, Cells tile) {
    Cells bounds = {0};
    for (uint32_t j = tile.y0; j < tile.y1 && tile.x0 < tile.x1; j++) {
        uint64_t flipped = mask_word(a, tile.x0 / 64, j) ^ mask_word(b, tile.x0 / 64, j);
        if (flipped) {
            uint32_t first = tile.x0 + (uint32_t)__builtin_ctzll(flipped);
            uint32_t end = tile.x0 + 64 - (uint32_t)__builtin_clzll(flipped);
            bounds = cells_union(bounds, (Cells){first, j, end, j + 1});
        }
    }
    return bounds;
}

static bool list_differences(const Mask *a, const Mask *b, NodePlace place, CellsList *tiles,
                             Work *work) {
    uint32_t x = (uint32_t)place.x;
    uint32_t y = (uint32_t)place.y;
    if (place.level == TILE_LEVEL) {
        Cells tile = {x, y, MIN(x + TILE_SIDE, a->width), MIN(y + TILE_SIDE, a->height)};
        // Smooth tiles may differ in their aprons alone.
        return work_poll(work, TILE_COST) &&
               (cells_are_none(mask_bound_differences(a, b, tile)) || LIST_ADD(tiles, work, tile));
    }
    const MaskBranch *of_a = (const MaskBranch *)mask_node(a, place.level, x, y);
    const MaskBranch *of_b = (const MaskBranch *)mask_node(b, place.level, x, y);
    for (uint32_t i = 0; i < 64; i++) {
        if (of_a->children[i] != of_b->children[i] &&
            !list_differences(a, b, place_of_child(place, i), tiles, work)) {
            return false;
        }
    }
    return true;
}

bool mask_list_differences(const Mask *a, const Mask *b, CellsList *tiles, Work *work) {
    return a->root == b->root ||
           list_differences(a, b, (NodePlace){.level = a->root_level}, tiles, work);
}

static const MaskNode *node_copy(const Mask *mask, const MaskNode *node, NodePlace place,
                                 Arena *arena, Error *error) {
    size_t size = node ? node_size(mask, place) : 0;
    MaskNode *copy = node ? node_new((MaskStore){.arena = arena}, size, error) : NULL;
    if (!copy) {
        return NULL;
    }
    *copy = (MaskNode){0, node->bounds, node->solid, node->gaps};
    memcpy(copy + 1, node + 1, size - sizeof *node);
    for (uint32_t i = 0; place.level > TILE_LEVEL && i < 64; i++) {
        const MaskNode **child = &((MaskBranch *)copy)->children[i];
        *child = node_copy(mask, *child, place_of_child(place, i), arena, error);
    }
    return copy;
}

bool mask_init_copy(Mask *mask, const Mask *original, Arena *arena, Error *error) {
    *mask = *original;
    mask->root = node_copy(mask, mask->root, (NodePlace){.level = mask->root_level}, arena, error);
    return error->code == ERROR_NONE;
}

Mask mask_retain(const Mask *mask) {
    node_retain(mask->root);
    return *mask;
}

void mask_release(const Mask *mask) {
    node_release(mask->root, mask->root_level);
}
