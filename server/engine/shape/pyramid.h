// A mask as a mipmap. A block of level k is 2^k cells a side, and empty, full or mixed.
//
// Queries descend it as a quadtree, with full blocks as rectangles, and so skip uniform areas.
#pragma once

#include "shape/bitmap.h"

typedef enum Fill {
    FILL_EMPTY,
    FILL_FULL, // as far as it lies within the mask
    FILL_MIXED,
} Fill;

// From (x0, y0) up to, and without, (x1, y1).
typedef struct Cells {
    uint32_t x0;
    uint32_t y0;
    uint32_t x1;
    uint32_t y1;
} Cells;

typedef struct PyramidLevel {
    Bitmap solid; // blocks with a solid cell
    Bitmap gaps;  // blocks with an empty cell; level 0 has no words for it
} PyramidLevel;

typedef struct Pyramid {
    Cells bounds; // of the solid cells; zero if there is none
    uint32_t top; // the level that is one block
    PyramidLevel levels[];
} Pyramid;

size_t pyramid_size(const Bitmap *bits);

// Builds it, with a copy of `bits` as level 0, in pyramid_size bytes.
MUST_USE bool pyramid_init(Pyramid *pyramid, const Bitmap *bits, Work *work);

static inline Fill pyramid_fill(const Pyramid *pyramid, uint32_t level, uint32_t i, uint32_t j) {
    const PyramidLevel *at = &pyramid->levels[level];
    if (i >= at->solid.width || j >= at->solid.height || !bitmap_get(&at->solid, i, j)) {
        return FILL_EMPTY;
    }
    return level > 0 && bitmap_get(&at->gaps, i, j) ? FILL_MIXED : FILL_FULL;
}

// A larger rectangle of solid cells around the given one.
Cells pyramid_widen(const Pyramid *pyramid, Cells cells);
