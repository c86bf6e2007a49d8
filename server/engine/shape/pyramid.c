#include "shape/pyramid.h"

#include <string.h>

// Widening looks at single cells, so it takes steps of bounded size, and few of them.
#define WIDEST_STEP 64
#define STEPS_OF_A_SIZE 4
#define LARGEST_TO_WIDEN 256

// Widening skips solid ground by the blocks of this level, 16 rows at a time.
#define BAND_LEVEL 4

static Bitmap halved(Bitmap bits) {
    uint32_t width = bits.width - bits.width / 2;
    return (Bitmap){NULL, width, bits.height - bits.height / 2, (width + 63) / 64};
}

static size_t word_count(const Bitmap *bits) {
    return (size_t)bits->stride * bits->height;
}

static uint32_t top_level(Bitmap bits) {
    uint32_t top = 0;
    for (; bits.width > 1 || bits.height > 1; bits = halved(bits)) {
        top++;
    }
    return top;
}

size_t pyramid_size(const Bitmap *bits) {
    uint32_t top = top_level(*bits);
    uint64_t words = word_count(bits);
    Bitmap level = *bits;
    for (uint32_t i = 0; i < top; i++) {
        level = halved(level);
        words += 2 * word_count(&level);
    }
    return size_plus_array(sizeof(Pyramid) + (top + 1) * sizeof(PyramidLevel), words,
                           sizeof(uint64_t));
}

// The OR of each two neighbouring bits, in the low half.
static uint64_t squeeze(uint64_t word) {
    word = (word | word >> 1) & 0x5555555555555555U;
    word = (word | word >> 1) & 0x3333333333333333U;
    word = (word | word >> 2) & 0x0f0f0f0f0f0f0f0fU;
    word = (word | word >> 4) & 0x00ff00ff00ff00ffU;
    word = (word | word >> 8) & 0x0000ffff0000ffffU;
    return (word | word >> 16) & 0xffffffffU;
}

// The bits of word `index` that stand for the cells from `first` up to `end`.
static uint64_t span_bits(uint32_t index, uint32_t first, uint32_t end) {
    uint64_t bits = index == first / 64 ? UINT64_MAX << (first % 64) : UINT64_MAX;
    return index == end / 64 ? bits & ~(UINT64_MAX << (end % 64)) : bits;
}

// Sets each bit of `coarse` that covers a set bit of `fine`, or with `invert` a clear one.
static bool coarsen(Bitmap *coarse, const Bitmap *fine, bool invert, Work *work) {
    memset(coarse->words, 0, word_count(coarse) * sizeof(uint64_t));
    for (uint32_t j = 0; j < fine->height && work_poll(work, 1 + fine->stride / 4); j++) {
        const uint64_t *row = bitmap_row(fine, j);
        for (uint32_t k = 0; k < fine->stride; k++) {
            uint64_t word = invert ? ~row[k] & span_bits(k, 0, fine->width) : row[k];
            bitmap_row(coarse, j / 2)[k / 2] |= squeeze(word) << (k % 2 * 32);
        }
    }
    return work_ok(work);
}

static Cells solid_bounds(const Bitmap *bits) {
    Cells bounds = {UINT32_MAX, UINT32_MAX, 0, 0};
    for (uint32_t j = 0; j < bits->height; j++) {
        for (uint32_t k = 0; k < bits->stride; k++) {
            uint64_t word = bitmap_row(bits, j)[k];
            if (word) {
                bounds.x0 = MIN(bounds.x0, 64 * k + (uint32_t)__builtin_ctzll(word));
                bounds.x1 = MAX(bounds.x1, 64 * k + 64 - (uint32_t)__builtin_clzll(word));
                bounds.y0 = MIN(bounds.y0, j);
                bounds.y1 = j + 1;
            }
        }
    }
    return bounds.y1 > 0 ? bounds : (Cells){0};
}

bool pyramid_init(Pyramid *pyramid, const Bitmap *bits, Work *work) {
    pyramid->bounds = solid_bounds(bits);
    pyramid->top = top_level(*bits);
    PyramidLevel *levels = pyramid->levels;
    uint64_t *words = (uint64_t *)(levels + pyramid->top + 1);
    levels[0] = (PyramidLevel){.solid = *bits};
    levels[0].solid.words = words;
    if (word_count(bits) > 0) {
        memcpy(words, bits->words, word_count(bits) * sizeof *words);
    }
    words += word_count(bits);
    for (uint32_t i = 1; i <= pyramid->top; i++) {
        const PyramidLevel *fine = &levels[i - 1];
        PyramidLevel *level = &levels[i];
        level->solid = level->gaps = halved(fine->solid);
        level->solid.words = words;
        level->gaps.words = words + word_count(&level->solid);
        words += 2 * word_count(&level->solid);
        if (!coarsen(&level->solid, &fine->solid, false, work) ||
            !coarsen(&level->gaps, i == 1 ? &fine->solid : &fine->gaps, i == 1, work)) {
            return false;
        }
    }
    return true;
}

// Whether the cells from x0 up to x1 of row j are all set, or with `value` false all clear.
static inline bool row_is(const Bitmap *bits, uint32_t j, uint32_t x0, uint32_t x1, bool value) {
    const uint64_t *row = bitmap_row(bits, j);
    for (uint32_t k = x0 / 64; k <= (x1 - 1) / 64; k++) {
        if ((value ? ~row[k] : row[k]) & span_bits(k, x0, x1)) {
            return false;
        }
    }
    return true;
}

// A band of rows whose coarser blocks have no gap need not be read.
static bool is_solid(const Pyramid *pyramid, Cells cells) {
    uint32_t level = MIN(BAND_LEVEL, pyramid->top);
    uint32_t first = cells.x0 >> level;
    uint32_t end = ((cells.x1 - 1) >> level) + 1;
    for (uint32_t band = cells.y0 >> level; band << level < cells.y1; band++) {
        if (level > 0 && row_is(&pyramid->levels[level].gaps, band, first, end, false)) {
            continue;
        }
        for (uint32_t j = MAX(band << level, cells.y0); j < MIN((band + 1) << level, cells.y1);
             j++) {
            if (!row_is(&pyramid->levels[0].solid, j, cells.x0, cells.x1, true)) {
                return false;
            }
        }
    }
    return true;
}

// Moves out each side that has `step` more solid rows or columns beyond it.
static bool widen_once(const Pyramid *pyramid, Cells *cells, uint32_t step) {
    const Bitmap *bits = &pyramid->levels[0].solid;
    Cells c = *cells;
    if (c.x0 >= step && is_solid(pyramid, (Cells){c.x0 - step, c.y0, c.x0, c.y1})) {
        c.x0 -= step;
    }
    if (c.y0 >= step && is_solid(pyramid, (Cells){c.x0, c.y0 - step, c.x1, c.y0})) {
        c.y0 -= step;
    }
    if (bits->width - c.x1 >= step && is_solid(pyramid, (Cells){c.x1, c.y0, c.x1 + step, c.y1})) {
        c.x1 += step;
    }
    if (bits->height - c.y1 >= step && is_solid(pyramid, (Cells){c.x0, c.y1, c.x1, c.y1 + step})) {
        c.y1 += step;
    }
    bool grew = memcmp(&c, cells, sizeof c) != 0;
    *cells = c;
    return grew;
}

Cells pyramid_widen(const Pyramid *pyramid, Cells cells) {
    if (MAX(cells.x1 - cells.x0, cells.y1 - cells.y0) > LARGEST_TO_WIDEN) {
        return cells;
    }
    // It grows evenly at first, as a thick obstacle rules out more pushes than a long thin one.
    uint32_t step = 1;
    while (step < WIDEST_STEP && widen_once(pyramid, &cells, step)) {
        step *= 2;
    }
    for (; step > 0; step /= 2) {
        int steps = 0;
        while (steps < STEPS_OF_A_SIZE && widen_once(pyramid, &cells, step)) {
            steps++;
        }
    }
    return cells;
}
