// A grid of bits, in rows of 64-bit words.
#pragma once

#include <stdint.h>

#include "base/work.h"

// Cell (i, j) is bit i % 64 of word j * stride + i / 64. The bits past the width are zero.
typedef struct Bitmap {
    uint64_t *words;
    uint32_t width;
    uint32_t height;
    uint32_t stride;
} Bitmap;

// From (x0, y0) up to, and without, (x1, y1).
typedef struct Cells {
    uint32_t x0;
    uint32_t y0;
    uint32_t x1;
    uint32_t y1;
} Cells;

static inline bool cells_are_none(Cells cells) {
    return cells.x0 >= cells.x1 || cells.y0 >= cells.y1;
}

static inline Cells cells_union(Cells a, Cells b) {
    if (cells_are_none(a) || cells_are_none(b)) {
        return cells_are_none(a) ? b : a;
    }
    return (Cells){MIN(a.x0, b.x0), MIN(a.y0, b.y0), MAX(a.x1, b.x1), MAX(a.y1, b.y1)};
}

static inline Cells cells_intersection(Cells a, Cells b) {
    return (Cells){MAX(a.x0, b.x0), MAX(a.y0, b.y0), MIN(a.x1, b.x1), MIN(a.y1, b.y1)};
}

// The lowest `count` bits of a word, or all of them.
static inline uint64_t low_bits(uint64_t count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

// The bits of a row's word `index` that stand for the cells from `first` up to `end`, of which it
// must hold one.
static inline uint64_t span_bits(uint32_t index, uint32_t first, uint32_t end) {
    uint32_t start = 64 * index;
    return low_bits(end - start) & ~low_bits(first > start ? first - start : 0);
}

// All empty, in the work's results.
MUST_USE bool bitmap_init(Bitmap *bitmap, uint32_t width, uint32_t height, Work *work);

static inline uint64_t *bitmap_row(const Bitmap *bitmap, uint32_t j) {
    return bitmap->words + (size_t)j * bitmap->stride;
}

static inline bool bitmap_get(const Bitmap *bitmap, uint32_t i, uint32_t j) {
    return bitmap_row(bitmap, j)[i / 64] >> (i % 64) & 1;
}

static inline void bitmap_set(Bitmap *bitmap, uint32_t i, uint32_t j) {
    bitmap_row(bitmap, j)[i / 64] |= UINT64_C(1) << (i % 64);
}

// The 64 cells of row j that begin at `first`. Those outside the bitmap are empty.
static inline uint64_t bitmap_word_at(const Bitmap *bitmap, int64_t first, uint32_t j) {
    const uint64_t *row = bitmap_row(bitmap, j);
    unsigned shift = (unsigned)(first & 63);
    int64_t k = (first - shift) / 64;
    uint64_t low = k >= 0 && k < bitmap->stride ? row[k] : 0;
    uint64_t high = shift > 0 && k >= -1 && k + 1 < bitmap->stride ? row[k + 1] : 0;
    return low >> shift | high << (-shift & 63);
}

// A block of a mask's cells, whose cell (0, 0) is the mask's (x, y).
typedef struct Patch {
    uint32_t x;
    uint32_t y;
    Bitmap bits;
} Patch;

// All empty, in the work's results.
MUST_USE bool patch_init(Patch *patch, Cells cells, Work *work);

static inline Cells patch_cells(const Patch *patch) {
    return (Cells){patch->x, patch->y, patch->x + patch->bits.width, patch->y + patch->bits.height};
}

// Overwrites the cells that `target` has in common with `source`.
MUST_USE bool patch_copy(Patch *target, const Patch *source, Work *work);
