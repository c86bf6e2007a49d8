#include "pair/rows.h"

#include "base/simd.h"

static uint64_t reverse_bits(uint64_t word) {
    word = (word & 0x5555555555555555U) << 1 | (word >> 1 & 0x5555555555555555U);
    word = (word & 0x3333333333333333U) << 2 | (word >> 2 & 0x3333333333333333U);
    word = (word & 0x0f0f0f0f0f0f0f0fU) << 4 | (word >> 4 & 0x0f0f0f0f0f0f0f0fU);
    return __builtin_bswap64(word);
}

static inline MaskGrid grid_of(const Part *part) {
    return (MaskGrid){part->mask.bits, part->mask.tiles, mask_bounds(part->mask.tiles)};
}

// The searches are compiled twice, with `flat` set where both grids have words.
static ALWAYS_INLINE const uint64_t *grid_word(const MaskGrid *grid, bool flat, uint32_t k,
                                               uint32_t j) {
    return flat || grid->bits.words ? bitmap_row(&grid->bits, j) + k
                                    : mask_tile(grid->tiles, 64 * k, j)->words + j % TILE_SIDE;
}

// From a word to the one below it,
static ALWAYS_INLINE size_t grid_stride(const MaskGrid *grid, bool flat) {
    return flat || grid->bits.words ? grid->bits.stride : 1;
}

// and for how many rows from j on that holds.
static ALWAYS_INLINE uint32_t grid_reach(const MaskGrid *grid, bool flat, uint32_t j) {
    return flat || grid->bits.words ? UINT32_MAX : TILE_SIDE - j % TILE_SIDE;
}

static inline bool are_flat(const Rows *rows) {
    return rows->a.bits.words && rows->b.bits.words;
}

static bool new_words(Bitmap *bits, Work *work) {
    bits->words = scratch_alloc(work, (size_t)bits->stride * bits->height, sizeof *bits->words);
    return bits->words != NULL;
}

static bool flatten(MaskGrid *grid, Work *work) {
    Bitmap *bits = &grid->bits;
    if (bits->words || !new_words(bits, work)) {
        return work_ok(work);
    }
    for (uint32_t j = 0; j < bits->height && work_poll(work, 1 + bits->stride / 2); j++) {
        for (uint32_t k = 0; k < bits->stride; k++) {
            bitmap_row(bits, j)[k] = mask_word(grid->tiles, k, j);
        }
    }
    return work_ok(work);
}

// Mirrors whole words, so that the padding comes first and the width grows to take it in.
static bool flip(MaskGrid *grid, bool flip_x, bool flip_y, Work *work) {
    const Bitmap source = grid->bits;
    Bitmap *bits = &grid->bits;
    if (!new_words(bits, work)) {
        return false;
    }
    for (uint32_t j = 0; j < source.height && work_poll(work, 1 + source.stride / 8); j++) {
        const uint64_t *row = bitmap_row(&source, flip_y ? source.height - 1 - j : j);
        for (uint32_t k = 0; k < source.stride; k++) {
            bitmap_row(bits, j)[k] = flip_x ? reverse_bits(row[source.stride - 1 - k]) : row[k];
        }
    }
    Cells was = grid->bounds;
    if (flip_x) {
        bits->width = 64 * bits->stride;
        grid->bounds.x0 = bits->width - was.x1;
        grid->bounds.x1 = bits->width - was.x0;
    }
    if (flip_y) {
        grid->bounds.y0 = bits->height - was.y1;
        grid->bounds.y1 = bits->height - was.y0;
    }
    return work_ok(work);
}

// Lays a mask along the axes of `cell`, and gives where its cell (0, 0) begins from its position.
static inline bool grid_init(MaskGrid *grid, const Placed *placed, Vec2 cell, Vec2 *start,
                             Work *work) {
    const Shape *shape = placed->shape;
    Vec2 stretch = placed->transform.stretch;
    *grid = grid_of(shape->parts);
    *start =
        (Vec2){shape->parts->mask.corner.x * stretch.x, shape->parts->mask.corner.y * stretch.y};
    bool flip_x = (stretch.x < 0) != (cell.x < 0);
    bool flip_y = (stretch.y < 0) != (cell.y < 0);
    if (!flip_x && !flip_y) {
        return true;
    }
    start->x -= flip_x ? cell.x * 64 * grid->bits.stride : 0;
    start->y -= flip_y ? cell.y * grid->bits.height : 0;
    return flatten(grid, work) && flip(grid, flip_x, flip_y, work);
}

static inline bool has_rows(const Placed *placed) {
    return placed->shape->part_count == 1 && placed->shape->parts->kind == PART_MASK &&
           !placed->shape->parts->mask.smooth &&
           vec_equal(placed->transform.rotation, (Vec2){1, 0});
}

static inline Vec2 cell_of(const Placed *placed) {
    Vec2 cell = placed->shape->parts->mask.cell;
    return (Vec2){cell.x * placed->transform.stretch.x, cell.y * placed->transform.stretch.y};
}

static inline uint64_t words_of(const Placed *placed) {
    const Bitmap *bits = &placed->shape->parts->mask.bits;
    return (uint64_t)bits->stride * bits->height;
}

bool rows_init(Rows *rows, const Placed *a, const Placed *b, Work *work) {
    if (!has_rows(a) || !has_rows(b)) {
        return false;
    }
    Vec2 cell_a = cell_of(a);
    Vec2 cell_b = cell_of(b);
    if (fabs(cell_a.x) != fabs(cell_b.x) || fabs(cell_a.y) != fabs(cell_b.y) || cell_a.x == 0 ||
        cell_a.y == 0) {
        return false;
    }
    Vec2 cell = words_of(a) > words_of(b) ? cell_a : cell_b;
    Vec2 start_a;
    Vec2 start_b;
    if (!grid_init(&rows->a, a, cell, &start_a, work) ||
        !grid_init(&rows->b, b, cell, &start_b, work)) {
        return false;
    }
    Vec2 apart =
        vec_add(vec_sub(a->transform.position, b->transform.position), vec_sub(start_a, start_b));
    // Beyond any mask's size, and still a whole number that can be added to.
    const double far = 0x1p40;
    rows->offset = (Vec2){clamp(apart.x / cell.x, -far, far), clamp(apart.y / cell.y, -far, far)};
    rows->cell = cell;
    rows->work = work;
    return true;
}

// The whole numbers at or next to a coordinate. Masks overlap at a fractional offset if and only
// if they share a cell at one of the whole offsets around it.
typedef struct IntRange {
    int64_t low;
    int64_t high;
} IntRange;

static inline IntRange floor_and_ceiling(double value) {
    int64_t whole = (int64_t)value;
    return (IntRange){whole - ((double)whole > value), whole + ((double)whole < value)};
}

// The cells of b that a's bounds cover at a whole offset. False if there are none.
static inline bool window_at(const Rows *rows, int64_t x, int64_t y, Cells *window) {
    Cells a = rows->a.bounds;
    Cells b = rows->b.bounds;
    int64_t x0 = MAX(a.x0 + x, b.x0);
    int64_t y0 = MAX(a.y0 + y, b.y0);
    int64_t x1 = MIN(a.x1 + x, b.x1);
    int64_t y1 = MIN(a.y1 + y, b.y1);
    *window = (Cells){(uint32_t)x0, (uint32_t)y0, (uint32_t)x1, (uint32_t)y1};
    return x0 < x1 && y0 < y1;
}

// One column of b's words, and the one or two columns of a's that lie over it, from some row down
// to where a tile or the window ends.
typedef struct WordColumn {
    const uint64_t *b;
    const uint64_t *low;
    const uint64_t *high;
    uint64_t low_bits; // none where a has no such column
    uint64_t high_bits;
    size_t stride_a;
    size_t stride_b;
    uint32_t count;
    unsigned shift;
} WordColumn;

// For b's word k, from row j of the window down.
static ALWAYS_INLINE WordColumn column_at(const Rows *rows, bool flat, int64_t x, int64_t y,
                                          Cells window, uint32_t k, uint32_t j) {
    int64_t first = 64 * (int64_t)k - x;
    unsigned shift = (unsigned)(first & 63);
    int64_t word = (first - shift) / 64;
    bool has_low = word >= 0;
    bool has_high = shift != 0 && word + 1 < rows->a.bits.stride;
    uint32_t of_b = window.y0 + j;
    uint32_t of_a = (uint32_t)(of_b - y);
    uint32_t reach = MIN(grid_reach(&rows->a, flat, of_a), grid_reach(&rows->b, flat, of_b));
    return (WordColumn){grid_word(&rows->b, flat, k, of_b),
                        grid_word(&rows->a, flat, has_low ? (uint32_t)word : 0, of_a),
                        grid_word(&rows->a, flat, has_high ? (uint32_t)(word + 1) : 0, of_a),
                        has_low ? UINT64_MAX : 0,
                        has_high ? UINT64_MAX : 0,
                        grid_stride(&rows->a, flat),
                        grid_stride(&rows->b, flat),
                        MIN(window.y1 - of_b, reach),
                        shift};
}

static inline uint64_t shared_bits(const WordColumn *column, size_t row) {
    uint64_t low = column->low[row * column->stride_a] & column->low_bits;
    uint64_t high = column->high[row * column->stride_a] & column->high_bits;
    return (low >> column->shift | high << (-column->shift & 63)) &
           column->b[row * column->stride_b];
}

// A cell of b that a covers, and the work that looking for such cells has taken.
typedef struct SharedCell {
    uint32_t i;
    uint32_t j;
    uint64_t steps;
} SharedCell;

// Coarse to fine: every eighth row finds most overlaps, and starts from the row of the last one.
static ALWAYS_INLINE bool scan_for_shared_cell(const Rows *rows, bool flat, int64_t x, int64_t y,
                                               SharedCell *cell_hit) {
    Cells window;
    if (!window_at(rows, x, y, &window)) {
        return false;
    }
    uint32_t height = window.y1 - window.y0;
    uint32_t likely = cell_hit->j - window.y0 < height ? cell_hit->j - window.y0 : height / 2;
    const struct {
        uint32_t first;
        uint32_t step;
    } passes[] = {{likely, height}, {likely % 8, 8}, {0, 1}};
    for (unsigned pass = 0; pass < COUNT_OF(passes); pass++) {
        for (uint32_t k = window.x0 / 64; k <= (window.x1 - 1) / 64; k++) {
            size_t row = passes[pass].first;
            uint32_t top = 0;
            do {
                WordColumn column = column_at(rows, flat, x, y, window, k, top);
                for (; row < column.count; row += passes[pass].step) {
                    uint64_t shared = shared_bits(&column, row);
                    if (shared) {
                        cell_hit->i = 64 * k + (uint32_t)__builtin_ctzll(shared);
                        cell_hit->j = window.y0 + top + (uint32_t)row;
                        return true;
                    }
                }
                top += (uint32_t)row;
                row = 0;
            } while (!flat && top < height);
            uint32_t steps = 1 + (height >> (9 - 3 * pass));
            cell_hit->steps += steps;
            if (!work_poll(rows->work, steps)) {
                return false;
            }
        }
    }
    return false;
}

NEVER_INLINE static bool scan_tiles(const Rows *rows, int64_t x, int64_t y, SharedCell *cell_hit) {
    return scan_for_shared_cell(rows, false, x, y, cell_hit);
}

static ALWAYS_INLINE bool find_shared_cell(const Rows *rows, int64_t x, int64_t y,
                                           SharedCell *cell_hit) {
    return are_flat(rows) ? scan_for_shared_cell(rows, true, x, y, cell_hit)
                          : scan_tiles(rows, x, y, cell_hit);
}

bool rows_clash(const Part *a, const Part *b, int64_t x, int64_t y, Work *work) {
    Rows rows = {.a = grid_of(a), .b = grid_of(b), .work = work};
    return find_shared_cell(&rows, x, y, &(SharedCell){.j = UINT32_MAX});
}

static bool is_near_whole(double value, IntRange range, double slack) {
    return range.low != range.high &&
           MIN(value - (double)range.low, (double)range.high - value) <= slack;
}

bool rows_overlap(const Rows *rows, double tolerance) {
    IntRange xs = floor_and_ceiling(rows->offset.x);
    IntRange ys = floor_and_ceiling(rows->offset.y);
    SharedCell cell_hit = {.j = UINT32_MAX};
    bool overlaps = false;
    for (int64_t y = ys.low; y <= ys.high && !overlaps; y++) {
        for (int64_t x = xs.low; x <= xs.high && !overlaps; x++) {
            overlaps = find_shared_cell(rows, x, y, &cell_hit);
        }
    }
    // Every free offset that is this near has a whole coordinate.
    if (overlaps && (is_near_whole(rows->offset.x, xs, tolerance / fabs(rows->cell.x)) ||
                     is_near_whole(rows->offset.y, ys, tolerance / fabs(rows->cell.y)))) {
        return vec_length(rows_depenetrate(rows, 2 * tolerance, PUSH_STEPS).push) > tolerance;
    }
    return overlaps;
}

// The first empty cell from a solid one, going by `way`, which is 1 or -1.
static ALWAYS_INLINE int64_t run_end(const MaskGrid *grid, bool flat, int64_t i, int64_t j, int way,
                                     uint64_t *steps) {
    int64_t k = i / 64;
    uint64_t gaps = ~*grid_word(grid, flat, (uint32_t)k, (uint32_t)j) &
                    (way > 0 ? UINT64_MAX << (i % 64) : UINT64_MAX >> (63 - i % 64));
    while (!gaps) {
        k += way;
        gaps = k >= 0 && k < grid->bits.stride ? ~*grid_word(grid, flat, (uint32_t)k, (uint32_t)j)
                                               : UINT64_MAX;
        *steps += k % 8 == 0;
    }
    return 64 * k + (way > 0 ? __builtin_ctzll(gaps) : 63 - __builtin_clzll(gaps));
}

typedef struct RowSearch {
    const Rows *rows;
    Vec2 best; // a push, in cells
    double best_squared;
    SharedCell cell_hits[2]; // going each way
    uint32_t most_steps;
} RowSearch;

static uint64_t steps_of(const RowSearch *search) {
    return search->cell_hits[0].steps + search->cell_hits[1].steps;
}

static bool is_spent(const RowSearch *search) {
    return steps_of(search) > search->most_steps || search->most_steps == 0;
}

static void offer(RowSearch *search, Vec2 push) {
    Vec2 cell = search->rows->cell;
    double squared = vec_length_squared((Vec2){push.x * cell.x, push.y * cell.y});
    if (squared < search->best_squared) {
        search->best = push;
        search->best_squared = squared;
    }
}

// Moves `x` on to the first whole offset that is free on the lane. Each shared cell gives a
// jump: until the two runs of solid cells have passed each other. False beyond `reach`.
static ALWAYS_INLINE bool slide_in(RowSearch *search, bool flat, IntRange lane, int way,
                                   double reach, int64_t *x) {
    const Rows *rows = search->rows;
    SharedCell *cell_hit = &search->cell_hits[way > 0];
    for (int64_t y = lane.low; y <= lane.high; y++) {
        if (scan_for_shared_cell(rows, flat, *x, y, cell_hit)) {
            uint64_t before = cell_hit->steps;
            int64_t past_b =
                run_end(&rows->b, flat, cell_hit->i, cell_hit->j, way, &cell_hit->steps);
            int64_t before_a =
                run_end(&rows->a, flat, cell_hit->i - *x, cell_hit->j - y, -way, &cell_hit->steps);
            *x = past_b - before_a - way;
            cell_hit->steps += 2;
            if (fabs((double)*x - rows->offset.x) >= reach || is_spent(search) ||
                !work_poll(rows->work, (uint32_t)(cell_hit->steps - before))) {
                return false;
            }
            y = lane.low - 1;
        }
    }
    return true;
}

static bool slide(RowSearch *search, IntRange lane, int way, double reach, int64_t *x) {
    return are_flat(search->rows) ? slide_in(search, true, lane, way, reach, x)
                                  : slide_in(search, false, lane, way, reach, x);
}

// Looks along the offsets whose y is `rise` from the present one. False if that is too far.
static bool search_lane(RowSearch *search, IntRange lane, double rise) {
    const Rows *rows = search->rows;
    double room = search->best_squared - (rise * rows->cell.y) * (rise * rows->cell.y);
    if (room <= 0 || is_spent(search) || !work_ok(rows->work)) {
        return false;
    }
    double reach = sqrt(room) / fabs(rows->cell.x);
    IntRange start = floor_and_ceiling(rows->offset.x);
    IntRange end = start;
    bool free_left = slide(search, lane, -1, reach, &end.low);
    bool free_right = slide(search, lane, 1, reach, &end.high);
    if (free_left && free_right && end.low == start.low && end.high == start.high) {
        offer(search, (Vec2){0, rise});
    }
    if (free_left) {
        offer(search, (Vec2){(double)end.low - rows->offset.x, rise});
    }
    if (free_right) {
        offer(search, (Vec2){(double)end.high - rows->offset.x, rise});
    }
    return true;
}

Depenetration rows_depenetrate(const Rows *rows, double limit, uint32_t most_steps) {
    RowSearch search = {
        rows, {INFINITY, 0}, limit * limit, {{.j = UINT32_MAX}, {.j = UINT32_MAX}}, most_steps};
    Cells a = rows->a.bounds;
    Cells b = rows->b.bounds;
    Vec2 offset = rows->offset;
    offer(&search, (Vec2){(double)b.x0 - a.x1 - offset.x, 0});
    offer(&search, (Vec2){(double)b.x1 - a.x0 - offset.x, 0});
    offer(&search, (Vec2){0, (double)b.y0 - a.y1 - offset.y});
    offer(&search, (Vec2){0, (double)b.y1 - a.y0 - offset.y});
    IntRange next = floor_and_ceiling(offset.y);
    search_lane(&search, next, 0);
    if (next.low == next.high) {
        next = (IntRange){next.low - 1, next.high + 1};
    }
    for (bool going = true; going; next = (IntRange){next.low - 1, next.high + 1}) {
        going = search_lane(&search, (IntRange){next.low, next.low}, (double)next.low - offset.y);
        going |=
            search_lane(&search, (IntRange){next.high, next.high}, (double)next.high - offset.y);
    }
    return (Depenetration){{search.best.x * rows->cell.x, search.best.y * rows->cell.y},
                           is_spent(&search),
                           (uint32_t)MIN(steps_of(&search), UINT32_MAX)};
}

// Inlined into both twins below, so that one of them counts bits with the instruction for it.
static ALWAYS_INLINE uint64_t count_shared(const Rows *rows, int64_t x, int64_t y) {
    Cells window;
    uint64_t count = 0;
    if (!window_at(rows, x, y, &window)) {
        return 0;
    }
    uint32_t height = window.y1 - window.y0;
    for (uint32_t k = window.x0 / 64; k <= (window.x1 - 1) / 64; k++) {
        for (uint32_t j = 0; j < height;) {
            WordColumn column = column_at(rows, are_flat(rows), x, y, window, k, j);
            for (size_t row = 0; row < column.count; row++) {
                count += (uint64_t)__builtin_popcountll(shared_bits(&column, row));
            }
            j += column.count;
        }
        if (!work_poll(rows->work, 1 + height / 8)) {
            break;
        }
    }
    return count;
}

AVX2_CODE static uint64_t count_shared_wide(const Rows *rows, int64_t x, int64_t y) {
    return count_shared(rows, x, y);
}

// Between whole offsets, the area blends linearly.
double rows_area(const Rows *rows) {
    IntRange xs = floor_and_ceiling(rows->offset.x);
    IntRange ys = floor_and_ceiling(rows->offset.y);
    double cells = 0;
    for (int64_t y = ys.low; y <= ys.high; y++) {
        for (int64_t x = xs.low; x <= xs.high; x++) {
            uint64_t count =
                rows->work->simd ? count_shared_wide(rows, x, y) : count_shared(rows, x, y);
            cells += (double)count * (1 - fabs(rows->offset.x - (double)x)) *
                     (1 - fabs(rows->offset.y - (double)y));
        }
    }
    return cells * fabs(rows->cell.x * rows->cell.y);
}
