#include "shape/swath.h"

static inline Box swath_box(const Swath *swath) {
    Vec2 end = vec_add(swath->start, swath->delta);
    Box box = box_union(box_of_point(swath->start), box_of_point(end));
    return (Box){vec_sub(box.min, swath->half), vec_add(box.max, swath->half)};
}

// The square that a coordinate lies in, kept within the two given.
static inline uint32_t square_at(double coordinate, double least, double most) {
    double above = MAX(coordinate, least);
    return (uint32_t)(int64_t)MIN(above, most);
}

Cells swath_window(const Swath *swath, Cells within) {
    Box box = swath_box(swath);
    return (Cells){square_at(box.min.x, within.x0, within.x1),
                   square_at(box.min.y, within.y0, within.y1),
                   square_at(box.max.x + 1, within.x0, within.x1),
                   square_at(box.max.y + 1, within.y0, within.y1)};
}

typedef struct Scan {
    const Mask *mask;
    Cells window;
    Vec2 start;
    Vec2 half;
    Vec2 slopes; // x for each y, and y for each x
    bool goes_left;
    bool goes_up;
    SquareVisitor *visit;
    void *context;
    Work *work;
} Scan;

// The blocks of one row of a node that are not empty. A tile's blocks are its squares.
static inline uint64_t row_bits(const Scan *scan, const MaskNode *node, uint32_t level, uint32_t x,
                                uint32_t row) {
    if (level > 0) {
        return node->solid >> row % 8 * 8 & 0xff;
    }
    const MaskTile *tile = (const MaskTile *)node;
    return scan->mask->smooth ? tile_columns(scan->mask, tile, x, row, 1).solid
                              : tile->words[row % TILE_SIDE];
}

// Where the swath's line lies in one axis while it is near a band of the other.
static inline Range line_over(Range band, double start, double half, double slope, double across) {
    double one = across + (band.low - half - start) * slope;
    double other = across + (band.high + half - start) * slope;
    return (Range){MIN(one, other), MAX(one, other)};
}

static bool scan_branch(const Scan *scan, const MaskNode *node, uint32_t node_level);
static bool scan_tile(const Scan *scan, const MaskNode *node);

// `level` is that of the node's blocks.
static ALWAYS_INLINE bool scan_rows(const Scan *scan, const MaskNode *node, uint32_t level) {
    Cells cells = cells_intersection(node->bounds, scan->window);
    if (cells_are_none(cells)) {
        return true;
    }
    Range across = line_over((Range){cells.x0, cells.x1}, scan->start.x, scan->half.x,
                             scan->slopes.y, scan->start.y);
    uint32_t top = square_at(across.low - scan->half.y, cells.y0, cells.y1);
    uint32_t bottom = square_at(across.high + scan->half.y + 1, cells.y0, cells.y1);
    if (top >= bottom) {
        return true;
    }
    uint32_t count = ((bottom - 1) >> level) - (top >> level) + 1;
    uint32_t row = (scan->goes_up ? bottom - 1 : top) >> level;
    uint32_t columns = level > 0 ? 8 : TILE_SIDE;
    uint32_t first_column = (cells.x0 >> level) / columns * columns;
    if (!work_poll(scan->work, 1 + count / 4)) {
        return false;
    }
    // The columns that it covers in the first row, and how they shift from row to row.
    double side = 1U << level;
    Range along = line_over((Range){row * side, row * side + side}, scan->start.y, scan->half.y,
                            scan->slopes.x, scan->start.x);
    along = (Range){along.low - scan->half.x, along.high + scan->half.x};
    double shift = (scan->goes_up ? -side : side) * scan->slopes.x;
    Range ends = {cells.x0, cells.x1 - 1};
    uint32_t step = scan->goes_up ? UINT32_MAX : 1;
    for (int32_t rows = 0; rows < (int32_t)count; rows++, row += step) {
        uint64_t bits = row_bits(scan, node, level, cells.x0, row);
        uint32_t left = square_at(along.low + rows * shift, ends.low, ends.high) >> level;
        uint32_t right = square_at(along.high + rows * shift, ends.low, ends.high) >> level;
        bits &= UINT64_MAX << left % columns & UINT64_MAX >> (63 - right % columns);
        while (bits) {
            uint32_t column =
                (uint32_t)(scan->goes_left ? 63 - __builtin_clzll(bits) : __builtin_ctzll(bits));
            bits ^= UINT64_C(1) << column;
            const MaskNode *child =
                level > 0 ? ((const MaskBranch *)node)->children[row % 8 * 8 + column] : NULL;
            bool goes_on = level == 0 ? scan->visit(scan->context, first_column + column, row)
                           : level == TILE_LEVEL ? scan_tile(scan, child)
                                                 : scan_branch(scan, child, level);
            if (!goes_on) {
                return false;
            }
        }
    }
    return true;
}

static bool scan_branch(const Scan *scan, const MaskNode *node, uint32_t node_level) {
    return scan_rows(scan, node, MAX(node_level - NODE_LEVELS, TILE_LEVEL));
}

static bool scan_tile(const Scan *scan, const MaskNode *node) {
    return scan_rows(scan, node, 0);
}

bool swath_scan(const Swath *swath, const Mask *mask, SquareVisitor *visit, void *context,
                Work *work) {
    // One that runs along an axis gets a slope too slight to matter.
    Vec2 delta = swath->delta;
    double least = (fabs(delta.x) + fabs(delta.y) + 1) * 0x1p-100;
    delta = (Vec2){copysign(MAX(fabs(delta.x), least), delta.x),
                   copysign(MAX(fabs(delta.y), least), delta.y)};
    Scan scan = {mask,
                 swath_window(swath, mask_bounds(mask)),
                 swath->start,
                 swath->half,
                 {delta.x / delta.y, delta.y / delta.x},
                 delta.x < 0,
                 delta.y < 0,
                 visit,
                 context,
                 work};
    return mask->root_level == TILE_LEVEL ? scan_tile(&scan, mask->root)
                                          : scan_branch(&scan, mask->root, mask->root_level);
}

static bool stop(void *context, uint32_t i, uint32_t j) {
    (void)context;
    (void)i;
    (void)j;
    return false;
}

bool swath_is_clear(const Swath *swath, const Mask *mask, Work *work) {
    return swath_scan(swath, mask, stop, NULL, work);
}
