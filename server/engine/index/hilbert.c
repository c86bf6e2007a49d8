// Sorts centres along a Hilbert curve. Unlike a Morton curve it never jumps, so any eight
// consecutive entries make a compact leaf.
//
// One long wall would stretch its leaf and every node above across the level. So entries that are
// wide, tall or both come after the rest, each kind along a curve of its own.
#include "index/hilbert.h"

#include "base/radix.h"

// Cells are found this many at a time, in loops that the compiler turns into vector code.
#define BLOCK 64

// An entry is wide or tall if it spans this many times the usual distance between entries.
#define LONG_SPACINGS 8

// The square grid that the curve fills.
typedef struct HilbertGrid {
    Vec2 corner;
    double scale; // cells per unit; 0 if all the centres coincide
    float long_size;
    int bits; // of a cell's column or row
    bool is_tall;
} HilbertGrid;

// Doubled, which is as good for sorting.
static Vec2 centre_of(const TreeEntry *entry) {
    const Bounds *bounds = &entry->bounds;
    return (Vec2){(double)bounds->min_x + bounds->max_x, (double)bounds->min_y + bounds->max_y};
}

static HilbertGrid grid_around(const TreeEntry *entries, const Keyed *items, uint32_t count) {
    Box box = BOX_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        box = box_union(box, box_of_point(centre_of(&entries[keyed_value(items[i])])));
    }
    Vec2 size = box_size(box);
    double side = MAX(size.x, size.y);
    // Some tens of cells for each entry.
    int bits = MIN((32 - __builtin_clz(count)) / 2 + 3, 15);
    return (HilbertGrid){box.min, side > 0 ? ((1 << bits) - 0.5) / side : 0,
                         float_above(LONG_SPACINGS * side / 2 / sqrt(count)), bits,
                         size.y > size.x};
}

// Appends to `along` how far along the curve each cell lies. Within the lower two quadrants the
// curve is mirrored in a diagonal, so the cell is too, before its next bits are read.
static void follow_curve(uint32_t *restrict x, uint32_t *restrict y, int bits,
                         uint32_t *restrict along) {
    for (int bit = bits - 1; bit >= 0; bit--) {
        for (uint32_t i = 0; i < BLOCK; i++) {
            uint32_t right = 0 - (x[i] >> bit & 1);
            uint32_t upper = 0 - (y[i] >> bit & 1);
            along[i] = along[i] << 2 | ((right & 3) ^ (upper & 1));
            uint32_t mirror = (x[i] ^ y[i] ^ right) & ~upper;
            x[i] ^= mirror;
            y[i] ^= mirror;
        }
    }
}

static void key_block(const TreeEntry *entries, const HilbertGrid *grid, Keyed *items,
                      uint32_t count) {
    uint32_t x[BLOCK] = {0};
    uint32_t y[BLOCK] = {0};
    uint32_t along[BLOCK] = {0};
    for (uint32_t i = 0; i < count; i++) {
        const TreeEntry *entry = &entries[keyed_value(items[i])];
        Vec2 offset = vec_sub(centre_of(entry), grid->corner);
        along[i] = 2 * (entry->bounds.max_x - entry->bounds.min_x > grid->long_size) +
                   (entry->bounds.max_y - entry->bounds.min_y > grid->long_size);
        x[i] = (uint32_t)(offset.x * grid->scale);
        y[i] = (uint32_t)(offset.y * grid->scale);
    }
    // The curve runs from end to end of its first axis, which should be a strip's long one.
    follow_curve(grid->is_tall ? y : x, grid->is_tall ? x : y, grid->bits, along);
    for (uint32_t i = 0; i < count; i++) {
        items[i] = keyed(along[i], keyed_value(items[i]));
    }
}

static bool sort_along_curve(const TreeEntry *entries, Keyed *items, uint32_t count, Work *work) {
    if (count <= LANES) {
        return true;
    }
    HilbertGrid grid = grid_around(entries, items, count);
    if (grid.scale == 0) {
        return true;
    }
    for (uint32_t first = 0; first < count && work_poll(work, BLOCK); first += BLOCK) {
        key_block(entries, &grid, items + first, MIN(BLOCK, count - first));
    }
    if (!radix_sort(items, count, work)) {
        return false;
    }
    // A crowded cell gets a grid of its own: one distant entry can put all the others in one.
    for (uint32_t first = 0; first + LANES < count; first++) {
        uint32_t cell = keyed_key(items[first]);
        uint32_t end = first + LANES;
        if (UNLIKELY(keyed_key(items[end]) == cell)) {
            while (end < count && keyed_key(items[end]) == cell) {
                end++;
            }
            if (!sort_along_curve(entries, items + first, end - first, work)) {
                return false;
            }
            first = end - 1;
        }
    }
    return true;
}

uint32_t *hilbert_order(const TreeEntry *entries, uint32_t count, Work *work) {
    uint32_t *order = scratch_alloc(work, count, sizeof *order);
    ArenaMark mark = arena_mark(&work->scratch);
    Keyed *items = scratch_alloc(work, count, sizeof *items);
    if (!order || !items) {
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        items[i] = keyed(0, i);
    }
    bool sorted = sort_along_curve(entries, items, count, work);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = keyed_value(items[i]);
    }
    arena_rewind(&work->scratch, mark);
    return sorted ? order : NULL;
}
