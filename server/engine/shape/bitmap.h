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
