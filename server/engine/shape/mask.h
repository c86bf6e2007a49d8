// A mask's cells, in tiles of 64 by 64 under a tree that is 8 by 8 wide at each step.
//
// Nodes never change and are counted by reference. An edit makes new tiles, and a new path down to
// them, and shares all else. So two versions of a mask differ only below pointers that differ.
//
// Queries descend it as a quadtree of *squares*. A block of level k is 2^k squares a side, and is
// empty, full or mixed. A plain mask's squares are its cells. A smooth mask's squares have the
// cells' centres for corners: square (i, j) lies between cells i - 1 and i, and rows j - 1 and j,
// so there is one more each way. One whose corners differ is mixed, and smooth.h cuts it.
#pragma once

#include "base/references.h"
#include "shape/bitmap.h"

#define TILE_LEVEL 6
#define TILE_SIDE 64U

// A node divides into 8 by 8 blocks, this many levels below its own.
#define NODE_LEVELS 3

// A smooth tile repeats this many cells from beyond each of its sides, so that its outline can be
// found without its neighbours. Past the mask's border they repeat the cell at the border.
#define APRON 8U

// With their aprons, a smooth tile's rows take two words: each strip serves this many squares.
#define STRIP_WIDTH 32U

typedef struct MaskNode {
    atomic_uint references; // 0 in an arena
    Cells bounds;           // of its squares that are not empty; zero if there is none
    uint64_t solid;         // bit 8 * y + x: that block is not empty
    uint64_t gaps;          // likewise: it is not full, as far as it lies within the mask
} MaskNode;

typedef struct MaskBranch {
    MaskNode node;
    const MaskNode *children[64]; // as the bits are; NULL outside the mask
} MaskBranch;

// It has only the rows that lie within the mask. A plain tile has a word for each, as a Bitmap
// does. A smooth one has the two strips of each row in turn, starting APRON rows above its first,
// and bit 0 of a strip is APRON cells left of the strip's first.
typedef struct MaskTile {
    MaskNode node;
    uint64_t words[];
} MaskTile;

typedef struct Mask {
    const MaskNode *root; // NULL if it has no cells
    uint32_t width;       // in cells
    uint32_t height;
    uint8_t top;        // the lowest level that is one block
    uint8_t root_level; // TILE_LEVEL if the root is a tile
    bool smooth;
} Mask;

// All of its squares.
static inline Cells mask_squares(const Mask *mask) {
    return (Cells){0, 0, mask->width + mask->smooth, mask->height + mask->smooth};
}

// Of the squares that are not empty; zero if there is none.
static inline Cells mask_bounds(const Mask *mask) {
    return mask->root ? mask->root->bounds : (Cells){0};
}

// Of the 64 blocks of `level` in a node, the one that holds square (x, y).
static inline uint32_t block_index(uint32_t level, uint32_t x, uint32_t y) {
    return (y >> level & 7) * 8 + (x >> level & 7);
}

// The node of `level` that holds square (x, y), which lies in the mask.
static inline const MaskNode *mask_node(const Mask *mask, uint32_t level, uint32_t x, uint32_t y) {
    const MaskNode *node = mask->root;
    for (uint32_t at = mask->root_level; at > level; at -= NODE_LEVELS) {
        node = ((const MaskBranch *)node)->children[block_index(at - NODE_LEVELS, x, y)];
    }
    return node;
}

static inline const MaskTile *mask_tile(const Mask *mask, uint32_t x, uint32_t y) {
    return (const MaskTile *)mask_node(mask, TILE_LEVEL, x, y);
}

// The tile's cells in row j of the mask. A smooth tile's go on past the mask's border.
static inline uint64_t tile_row(const MaskTile *tile, bool smooth, uint32_t j) {
    if (!smooth) {
        return tile->words[j % TILE_SIDE];
    }
    const uint64_t *strips = tile->words + 2 * (size_t)(j % TILE_SIDE + APRON);
    return (uint32_t)(strips[0] >> APRON) | strips[1] >> APRON << STRIP_WIDTH;
}

// Cells 64 * k to 64 * k + 63 of row j, as in a Bitmap.
static inline uint64_t mask_word(const Mask *mask, uint32_t k, uint32_t j) {
    return tile_row(mask_tile(mask, 64 * k, j), mask->smooth, j) & low_bits(mask->width - 64 * k);
}

static inline bool mask_get(const Mask *mask, uint32_t i, uint32_t j) {
    return mask_word(mask, i / 64, j) >> i % 64 & 1;
}

// A bit for each of several blocks, with the meanings that they have in a MaskNode.
typedef struct Fills {
    uint64_t solid;
    uint64_t gaps;
} Fills;

// For each column of the tile that holds square (x, y), the `count` squares from row y down. They
// end within the tile.
static inline Fills tile_columns(const Mask *mask, const MaskTile *tile, uint32_t x, uint32_t y,
                                 uint32_t count) {
    Cells squares = mask_squares(mask);
    if (y >= squares.y1) {
        return (Fills){0};
    }
    count = MIN(count, squares.y1 - y);
    uint64_t any = 0;
    uint64_t all = 0;
    if (!mask->smooth) {
        all = UINT64_MAX;
        for (size_t row = y % TILE_SIDE; row < y % TILE_SIDE + count; row++) {
            any |= tile->words[row];
            all &= tile->words[row];
        }
    }
    for (size_t strip = 0; mask->smooth && strip < 2; strip++) {
        const uint64_t *words = tile->words + 2 * (size_t)(y % TILE_SIDE + APRON - 1) + strip;
        uint64_t some = words[0];
        uint64_t each = words[0];
        for (size_t row = 1; row <= count; row++) {
            some |= words[2 * row];
            each &= words[2 * row];
        }
        any |= (uint64_t)(uint32_t)((some | some << 1) >> APRON) << STRIP_WIDTH * strip;
        all |= (uint64_t)(uint32_t)((each & each << 1) >> APRON) << STRIP_WIDTH * strip;
    }
    uint64_t within = low_bits(squares.x1 - x / TILE_SIDE * TILE_SIDE);
    return (Fills){any & within, ~all & within};
}

// The four blocks of `level` that make up the larger one at square (x, y), row by row.
Fills mask_quarters(const Mask *mask, uint32_t level, uint32_t x, uint32_t y);

// Cuts the solid cells of a plain mask's block, of at most 8 by 8, into few rectangles. Returns
// how many, or 0 if that would be more than `most`.
#define COVER_LEVEL 3
uint32_t mask_cover(const Mask *mask, Cells block, Cells *rectangles, uint32_t most);

// The solid cells of a plain mask that continue cell (i, j) along its row, or its column.
Cells mask_run(const Mask *mask, uint32_t i, uint32_t j, bool is_column);

// A larger rectangle of full squares around the given one.
Cells mask_widen(const Mask *mask, Cells squares);

// Copies out some cells, in the work's results. `cells.x0` is a multiple of 64.
MUST_USE bool mask_read(const Mask *mask, Cells cells, Patch *patch, Work *work);
