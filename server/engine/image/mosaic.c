#include "image/mosaic.h"

#include <string.h>

// Past either of these, tiles are made larger.
#define MAX_TILES_ACROSS 2048
#define MAX_RUNS 50000

// In points: the smallest cells that are ruled off from each other, and that have a full outline.
#define RULED_CELL 5.0
#define OUTLINED_CELL 2.0

// Along one of the mask's axes, the cells from `first` up to `end`, taken `step` at a time.
typedef struct Axis {
    uint32_t first;
    uint32_t end;
    uint32_t step;
} Axis;

typedef struct Mosaic {
    const Part *part;
    const Transform *transform;
    Axis x;
    Axis y;
    int32_t columns;
    int32_t rows;
    bool *solid;
} Mosaic;

// Which sides of solid tiles to trace.
typedef enum Edges {
    EDGES_OUTER, // towards an empty tile
    EDGES_INNER, // towards a solid one
} Edges;

static const struct {
    int32_t x;
    int32_t y;
} SIDES[] = {{0, -1}, {-1, 0}, {0, 1}, {1, 0}};

// `low` and `high` are the page's extent in cells, and `size` is a cell's in pixels.
static Axis axis_on_page(double low, double high, double size, uint32_t cells) {
    double first = floor(clamp(low, 0, cells));
    double end = ceil(clamp(high, 0, cells));
    double step = MAX(floor(1 / size), ceil((end - first) / MAX_TILES_ACROSS));
    return (Axis){(uint32_t)first, (uint32_t)end, (uint32_t)clamp(step, 1, MAX(cells, 1))};
}

static int32_t axis_tiles(Axis axis) {
    return (int32_t)(((uint64_t)axis.end - axis.first + axis.step - 1) / axis.step);
}

// The cell at which a tile starts.
static uint32_t axis_cell(Axis axis, int32_t tile) {
    return (uint32_t)MIN(axis.first + (uint64_t)tile * axis.step, axis.end);
}

static bool any_bit(const uint64_t *words, uint32_t first, uint32_t end) {
    for (uint32_t word = first / 64; word <= (end - 1) / 64; word++) {
        uint64_t from_first = word == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX;
        uint64_t to_end = word == (end - 1) / 64 ? UINT64_MAX >> (63 - (end - 1) % 64) : UINT64_MAX;
        if (words[word] & from_first & to_end) {
            return true;
        }
    }
    return false;
}

// Returns how many runs of solid tiles the rows have.
static size_t merge_cells(Mosaic *mosaic, uint64_t *merged, Sheet *sheet) {
    const Bitmap *bits = &mosaic->part->mask.bits;
    uint32_t first = mosaic->x.first / 64;
    uint32_t end = (mosaic->x.end - 1) / 64 + 1;
    size_t runs = 0;
    for (int32_t row = 0; row < mosaic->rows; row++) {
        memset(merged + first, 0, (end - first) * sizeof *merged);
        for (uint32_t j = axis_cell(mosaic->y, row);
             j < axis_cell(mosaic->y, row + 1) && work_poll(sheet->work, 1 + end - first); j++) {
            for (uint32_t word = first; word < end; word++) {
                merged[word] |= bitmap_row(bits, j)[word];
            }
        }
        bool *solid = mosaic->solid + (size_t)row * mosaic->columns;
        for (int32_t i = 0; i < mosaic->columns; i++) {
            solid[i] = any_bit(merged, axis_cell(mosaic->x, i), axis_cell(mosaic->x, i + 1));
            runs += solid[i] && (i == 0 || !solid[i - 1]);
        }
    }
    sheet->display.effort += (double)(end - first) * (mosaic->y.end - mosaic->y.first) +
                             16.0 * mosaic->rows * mosaic->columns;
    return runs;
}

static Box page_in_cells(const Sheet *sheet, const Part *part, const Transform *transform) {
    // The outline of the cut must be off the page.
    Box page = box_grow(sheet->display.page, RULED_CELL);
    Box cells = BOX_EMPTY;
    for (int i = 0; i < 4; i++) {
        Vec2 corner = {i & 1 ? page.max.x : page.min.x, i & 2 ? page.max.y : page.min.y};
        Vec2 local = vec_sub(transform_local_point(transform, corner), part->mask.corner);
        Vec2 cell = {local.x / part->mask.cell.x, local.y / part->mask.cell.y};
        cells = box_union(cells, box_of_point(cell));
    }
    return cells;
}

// Takes scratch memory. False if there is nothing to draw.
static bool mosaic_init(Mosaic *mosaic, Sheet *sheet, const Part *part,
                        const Transform *transform) {
    const Bitmap *bits = &part->mask.bits;
    Box page = page_in_cells(sheet, part, transform);
    Vec2 size = vec_scale(part->mask.cell, transform_scale(transform) * sheet->display.density);
    *mosaic = (Mosaic){.part = part,
                       .transform = transform,
                       .x = axis_on_page(page.min.x, page.max.x, size.x, bits->width),
                       .y = axis_on_page(page.min.y, page.max.y, size.y, bits->height)};
    if (mosaic->x.first >= mosaic->x.end || mosaic->y.first >= mosaic->y.end) {
        return false;
    }
    uint64_t *merged = scratch_alloc(sheet->work, bits->stride, sizeof *merged);
    size_t tiles = (size_t)axis_tiles(mosaic->x) * (size_t)axis_tiles(mosaic->y);
    mosaic->solid = scratch_alloc(sheet->work, tiles, sizeof(bool));
    while (work_ok(sheet->work)) {
        mosaic->columns = axis_tiles(mosaic->x);
        mosaic->rows = axis_tiles(mosaic->y);
        if (merge_cells(mosaic, merged, sheet) <= MAX_RUNS) {
            return work_ok(sheet->work);
        }
        mosaic->x.step *= 2;
        mosaic->y.step *= 2;
        sheet->simplified = true;
    }
    return false;
}

static bool is_solid(const Mosaic *mosaic, int32_t i, int32_t j) {
    return i >= 0 && i < mosaic->columns && j >= 0 && j < mosaic->rows &&
           mosaic->solid[(size_t)j * mosaic->columns + i];
}

// On the page.
static Vec2 corner_of(const Mosaic *mosaic, int32_t i, int32_t j) {
    Vec2 cell = mosaic->part->mask.cell;
    Vec2 offset = {axis_cell(mosaic->x, i) * cell.x, axis_cell(mosaic->y, j) * cell.y};
    return transform_point(mosaic->transform, vec_add(mosaic->part->mask.corner, offset));
}

static void trace_runs(Display *display, const Mosaic *mosaic) {
    for (int32_t j = 0; j < mosaic->rows && work_poll(display->work, mosaic->columns / 4); j++) {
        for (int32_t i = 0; i < mosaic->columns; i++) {
            int32_t first = i;
            while (is_solid(mosaic, i, j)) {
                i++;
            }
            if (i > first) {
                display_move(display, corner_of(mosaic, first, j));
                display_line(display, corner_of(mosaic, i, j));
                display_line(display, corner_of(mosaic, i, j + 1));
                display_line(display, corner_of(mosaic, first, j + 1));
                display_close(display);
            }
        }
    }
}

static bool has_edge(const Mosaic *mosaic, int32_t i, int32_t j, size_t side, Edges edges) {
    return is_solid(mosaic, i, j) &&
           is_solid(mosaic, i + SIDES[side].x, j + SIDES[side].y) == (edges == EDGES_INNER);
}

// Edges that continue one another become one segment.
static void trace_edges(Display *display, const Mosaic *mosaic, size_t side, Edges edges) {
    int32_t along_x = SIDES[side].y != 0;
    int32_t along_y = SIDES[side].x != 0;
    int32_t right = SIDES[side].x > 0;
    int32_t down = SIDES[side].y > 0;
    for (int32_t j = 0; j < mosaic->rows && work_poll(display->work, mosaic->columns / 2); j++) {
        for (int32_t i = 0; i < mosaic->columns; i++) {
            if (!has_edge(mosaic, i, j, side, edges) ||
                has_edge(mosaic, i - along_x, j - along_y, side, edges)) {
                continue;
            }
            int32_t end_i = i;
            int32_t end_j = j;
            while (has_edge(mosaic, end_i, end_j, side, edges)) {
                end_i += along_x;
                end_j += along_y;
            }
            display_segment(display, corner_of(mosaic, i + right, j + down),
                            corner_of(mosaic, end_i + right, end_j + down));
        }
    }
}

void mosaic_draw(Sheet *sheet, const Part *mask, const Transform *transform, Style style) {
    Display *display = &sheet->display;
    ArenaMark mark = arena_mark(&sheet->work->scratch);
    Mosaic mosaic;
    if (mosaic_init(&mosaic, sheet, mask, transform)) {
        double cell = MIN(mask->mask.cell.x, mask->mask.cell.y) * transform_scale(transform);
        if (style.fill) {
            trace_runs(display, &mosaic);
            display_paint(display, (Style){.fill = style.fill});
        }
        if (style.fill && cell >= RULED_CELL && mosaic.x.step == 1 && mosaic.y.step == 1) {
            trace_edges(display, &mosaic, 0, EDGES_INNER);
            trace_edges(display, &mosaic, 1, EDGES_INNER);
            display_paint(display, (Style){.stroke = colour_faded(style.stroke, 0.2), .width = 1});
        }
        for (size_t side = 0; side < COUNT_OF(SIDES); side++) {
            trace_edges(display, &mosaic, side, EDGES_OUTER);
        }
        style.fill = 0;
        style.width *= cell >= OUTLINED_CELL ? 1 : 0.7F;
        display_paint(display, style);
    }
    arena_rewind(&sheet->work->scratch, mark);
}

void mosaic_trace_side(Sheet *sheet, const Part *mask, const Transform *transform, Vec2 direction) {
    ArenaMark mark = arena_mark(&sheet->work->scratch);
    Mosaic mosaic;
    if (mosaic_init(&mosaic, sheet, mask, transform)) {
        for (size_t side = 0; side < COUNT_OF(SIDES); side++) {
            Vec2 normal = transform_direction(transform, (Vec2){SIDES[side].x, SIDES[side].y});
            if (vec_dot(normal, direction) > 0) {
                trace_edges(&sheet->display, &mosaic, side, EDGES_OUTER);
            }
        }
    }
    arena_rewind(&sheet->work->scratch, mark);
}
