#include "shape/mask.h"

#include <string.h>

// Widening looks at single squares, so it takes steps of bounded size, and few of them.
#define WIDEST_STEP 64
#define STEPS_OF_A_SIZE 4
#define LARGEST_TO_WIDEN 256

// Bit 0 says whether `bits` has one of `left`, and bit 1 the same `side` bits further on.
static inline uint64_t halves(uint64_t bits, uint64_t left, uint32_t side) {
    return ((bits & left) != 0) | (uint64_t)((bits & left << side) != 0) << 1;
}

static inline Fills quarters_of(Fills upper, Fills lower, uint64_t left, uint32_t side) {
    return (Fills){halves(upper.solid, left, side) | halves(lower.solid, left, side) << 2,
                   halves(upper.gaps, left, side) | halves(lower.gaps, left, side) << 2};
}

Fills mask_quarters(const Mask *mask, uint32_t level, uint32_t x, uint32_t y) {
    uint32_t side = 1U << level % NODE_LEVELS;
    if (level < NODE_LEVELS) {
        const MaskTile *tile = mask_tile(mask, x, y);
        return quarters_of(tile_columns(mask, tile, x, y, side),
                           tile_columns(mask, tile, x, y + side, side),
                           low_bits(side) << x % TILE_SIDE, side);
    }
    // A node's bits for 1, 2 by 2 and 4 by 4 of its blocks.
    static const uint64_t GROUPS[NODE_LEVELS] = {0x01, 0x0303, 0x0f0f0f0f};
    uint32_t stored = level - level % NODE_LEVELS;
    const MaskNode *node = mask_node(mask, stored + NODE_LEVELS, x, y);
    return quarters_of((Fills){node->solid, node->gaps},
                       (Fills){node->solid >> 8 * side, node->gaps >> 8 * side},
                       GROUPS[level - stored] << block_index(stored, x, y), side);
}

// Eight rows at a time, which need not be read if their blocks have no gap.
static bool is_full(const Mask *mask, Cells squares) {
    for (uint32_t k = squares.x0 / 64; k <= (squares.x1 - 1) / 64; k++) {
        uint64_t columns = span_bits(k, squares.x0, squares.x1);
        uint64_t blocks = span_bits(0, (uint32_t)__builtin_ctzll(columns) / 8,
                                    8 - (uint32_t)__builtin_clzll(columns) / 8);
        for (uint32_t y = squares.y0, end; y < squares.y1; y = end) {
            const MaskTile *tile = mask_tile(mask, 64 * k, y);
            end = MIN((y | (tile->node.gaps ? 7 : TILE_SIDE - 1)) + 1, squares.y1);
            if (tile->node.gaps >> block_index(NODE_LEVELS, 0, y) & blocks &&
                tile_columns(mask, tile, 64 * k, y, end - y).gaps & columns) {
                return false;
            }
        }
    }
    return true;
}

// Moves out each side that has `step` more full rows or columns beyond it.
static bool widen_once(const Mask *mask, Cells *squares, uint32_t step) {
    Cells all = mask_squares(mask);
    Cells c = *squares;
    if (c.x0 >= step && is_full(mask, (Cells){c.x0 - step, c.y0, c.x0, c.y1})) {
        c.x0 -= step;
    }
    if (c.y0 >= step && is_full(mask, (Cells){c.x0, c.y0 - step, c.x1, c.y0})) {
        c.y0 -= step;
    }
    if (all.x1 - c.x1 >= step && is_full(mask, (Cells){c.x1, c.y0, c.x1 + step, c.y1})) {
        c.x1 += step;
    }
    if (all.y1 - c.y1 >= step && is_full(mask, (Cells){c.x0, c.y1, c.x1, c.y1 + step})) {
        c.y1 += step;
    }
    bool grew = memcmp(&c, squares, sizeof c) != 0;
    *squares = c;
    return grew;
}

Cells mask_widen(const Mask *mask, Cells squares) {
    if (MAX(squares.x1 - squares.x0, squares.y1 - squares.y0) > LARGEST_TO_WIDEN) {
        return squares;
    }
    // It grows evenly at first, as a thick obstacle rules out more pushes than a long thin one.
    uint32_t step = 1;
    while (step < WIDEST_STEP && widen_once(mask, &squares, step)) {
        step *= 2;
    }
    for (; step > 0; step /= 2) {
        int steps = 0;
        while (steps < STEPS_OF_A_SIZE && widen_once(mask, &squares, step)) {
            steps++;
        }
    }
    return squares;
}

bool mask_read(const Mask *mask, Cells cells, Patch *patch, Work *work) {
    if (!patch_init(patch, cells, work)) {
        return false;
    }
    const Bitmap *bits = &patch->bits;
    for (uint32_t top = cells.y0, end; top < cells.y1; top = end) {
        end = MIN((top | (TILE_SIDE - 1)) + 1, cells.y1);
        for (uint32_t k = 0; k < bits->stride && work_poll(work, 16); k++) {
            const MaskTile *tile = mask_tile(mask, cells.x0 + 64 * k, top);
            uint64_t wanted = low_bits(bits->width - 64 * k);
            for (uint32_t j = top; j < end; j++) {
                bitmap_row(bits, j - cells.y0)[k] = tile_row(tile, mask->smooth, j) & wanted;
            }
        }
    }
    return work_ok(work);
}

// The block lies in one word, a byte to a row. Each rectangle is the first run that is left, and
// as many rows below it as have that run too.
uint32_t mask_cover(const Mask *mask, Cells block, Cells *rectangles, uint32_t most) {
    const uint64_t each_row = 0x0101010101010101U;
    const uint64_t *rows = mask_tile(mask, block.x0, block.y0)->words + block.y0 % TILE_SIDE;
    uint64_t left = 0;
    for (uint32_t j = 0; j < block.y1 - block.y0; j++) {
        left |= (rows[j] >> block.x0 % TILE_SIDE & 0xff) << 8 * j;
    }
    left &= low_bits(block.x1 - block.x0) * each_row;
    uint32_t count = 0;
    for (; left != 0 && count < most; count++) {
        uint32_t first = (uint32_t)__builtin_ctzll(left);
        uint32_t x = first % 8;
        uint32_t y = first / 8;
        uint32_t width = (uint32_t)__builtin_ctzll(~((left >> 8 * y & 0xff) >> x));
        uint64_t column = (low_bits(width) << x) * each_row << 8 * y;
        uint64_t missing = column & ~left;
        uint32_t end = missing ? (uint32_t)__builtin_ctzll(missing) / 8 : 8;
        left &= ~(column & low_bits(8 * end));
        rectangles[count] =
            (Cells){block.x0 + x, block.y0 + y, block.x0 + x + width, block.y0 + end};
    }
    return left == 0 ? count : 0;
}

// A run is followed for at most this many cells each way.
#define LONGEST_RUN 24

// How many solid cells follow (i, j) without a gap, by steps of (di, dj), up to `most`.
static inline uint32_t count_solid(const Mask *mask, uint32_t i, uint32_t j, uint32_t di,
                                   uint32_t dj, uint32_t most) {
    const MaskTile *tile = mask_tile(mask, i, j);
    for (uint32_t count = 0; count < most; count++, i += di, j += dj) {
        if (((i ^ (i + di)) | (j ^ (j + dj))) >= TILE_SIDE) {
            tile = mask_tile(mask, i + di, j + dj);
        }
        if (!(tile->words[(j + dj) % TILE_SIDE] >> (i + di) % TILE_SIDE & 1)) {
            return count;
        }
    }
    return most;
}

Cells mask_run(const Mask *mask, uint32_t i, uint32_t j, bool is_column) {
    const uint32_t back = UINT32_MAX;
    if (is_column) {
        return (Cells){i, j - count_solid(mask, i, j, 0, back, MIN(j, LONGEST_RUN)), i + 1,
                       j + 1 +
                           count_solid(mask, i, j, 0, 1, MIN(mask->height - 1 - j, LONGEST_RUN))};
    }
    return (Cells){i - count_solid(mask, i, j, back, 0, MIN(i, LONGEST_RUN)), j,
                   i + 1 + count_solid(mask, i, j, 1, 0, MIN(mask->width - 1 - i, LONGEST_RUN)),
                   j + 1};
}
