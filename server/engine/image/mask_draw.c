#include "image/mask_draw.h"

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

typedef struct MaskTiles {
    const Part *part;
    const Transform *transform;
    Axis x;
    Axis y;
    int32_t columns;
    int32_t rows;
    bool *solid;
} MaskTiles;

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
static size_t merge_cells(MaskTiles *tiles, uint64_t *merged, Canvas *canvas) {
    const Bitmap *bits = &tiles->part->mask.bits;
    uint32_t first = tiles->x.first / 64;
    uint32_t end = (tiles->x.end - 1) / 64 + 1;
    size_t runs = 0;
    for (int32_t row = 0; row < tiles->rows; row++) {
        memset(merged + first, 0, (end - first) * sizeof *merged);
        for (uint32_t j = axis_cell(tiles->y, row);
             j < axis_cell(tiles->y, row + 1) && work_poll(canvas->work, 1 + end - first); j++) {
            for (uint32_t word = first; word < end; word++) {
                merged[word] |= bitmap_row(bits, j)[word];
            }
        }
        bool *solid = tiles->solid + (size_t)row * tiles->columns;
        for (int32_t i = 0; i < tiles->columns; i++) {
            solid[i] = any_bit(merged, axis_cell(tiles->x, i), axis_cell(tiles->x, i + 1));
            runs += solid[i] && (i == 0 || !solid[i - 1]);
        }
    }
    canvas->display.effort += (double)(end - first) * (tiles->y.end - tiles->y.first) +
                              16.0 * tiles->rows * tiles->columns;
    return runs;
}

static Box page_in_cells(const Canvas *canvas, const Part *part, const Transform *transform) {
    // The outline of the cut must be off the page.
    Box page = box_grow(canvas->display.page, RULED_CELL);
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
static bool tiles_init(MaskTiles *tiles, Canvas *canvas, const Part *part,
                       const Transform *transform) {
    const Bitmap *bits = &part->mask.bits;
    Box page = page_in_cells(canvas, part, transform);
    Vec2 size = vec_scale(part->mask.cell, transform_scale(transform) * canvas->display.density);
    *tiles = (MaskTiles){.part = part,
                         .transform = transform,
                         .x = axis_on_page(page.min.x, page.max.x, size.x, bits->width),
                         .y = axis_on_page(page.min.y, page.max.y, size.y, bits->height)};
    if (tiles->x.first >= tiles->x.end || tiles->y.first >= tiles->y.end) {
        return false;
    }
    uint64_t *merged = scratch_alloc(canvas->work, bits->stride, sizeof *merged);
    uint64_t count = (uint64_t)axis_tiles(tiles->x) * (uint64_t)axis_tiles(tiles->y);
    tiles->solid = scratch_alloc(canvas->work, count, sizeof(bool));
    while (work_ok(canvas->work)) {
        tiles->columns = axis_tiles(tiles->x);
        tiles->rows = axis_tiles(tiles->y);
        if (merge_cells(tiles, merged, canvas) <= MAX_RUNS) {
            return work_ok(canvas->work);
        }
        tiles->x.step *= 2;
        tiles->y.step *= 2;
        canvas->simplified = true;
    }
    return false;
}

static bool is_solid(const MaskTiles *tiles, int32_t i, int32_t j) {
    return i >= 0 && i < tiles->columns && j >= 0 && j < tiles->rows &&
           tiles->solid[(size_t)j * tiles->columns + i];
}

// On the page.
static Vec2 corner_of(const MaskTiles *tiles, int32_t i, int32_t j) {
    Vec2 cell = tiles->part->mask.cell;
    Vec2 offset = {axis_cell(tiles->x, i) * cell.x, axis_cell(tiles->y, j) * cell.y};
    return transform_point(tiles->transform, vec_add(tiles->part->mask.corner, offset));
}

static void trace_runs(Display *display, const MaskTiles *tiles) {
    for (int32_t j = 0; j < tiles->rows && work_poll(display->work, tiles->columns / 4); j++) {
        for (int32_t i = 0; i < tiles->columns; i++) {
            int32_t first = i;
            while (is_solid(tiles, i, j)) {
                i++;
            }
            if (i > first) {
                display_move(display, corner_of(tiles, first, j));
                display_line(display, corner_of(tiles, i, j));
                display_line(display, corner_of(tiles, i, j + 1));
                display_line(display, corner_of(tiles, first, j + 1));
                display_close(display);
            }
        }
    }
}

static bool has_edge(const MaskTiles *tiles, int32_t i, int32_t j, size_t side, Edges edges) {
    return is_solid(tiles, i, j) &&
           is_solid(tiles, i + SIDES[side].x, j + SIDES[side].y) == (edges == EDGES_INNER);
}

// Edges that continue one another become one segment.
static void trace_edges(Display *display, const MaskTiles *tiles, size_t side, Edges edges) {
    int32_t along_x = SIDES[side].y != 0;
    int32_t along_y = SIDES[side].x != 0;
    int32_t right = SIDES[side].x > 0;
    int32_t down = SIDES[side].y > 0;
    for (int32_t j = 0; j < tiles->rows && work_poll(display->work, tiles->columns / 2); j++) {
        for (int32_t i = 0; i < tiles->columns; i++) {
            if (!has_edge(tiles, i, j, side, edges) ||
                has_edge(tiles, i - along_x, j - along_y, side, edges)) {
                continue;
            }
            int32_t end_i = i;
            int32_t end_j = j;
            while (has_edge(tiles, end_i, end_j, side, edges)) {
                end_i += along_x;
                end_j += along_y;
            }
            display_segment(display, corner_of(tiles, i + right, j + down),
                            corner_of(tiles, end_i + right, end_j + down));
        }
    }
}

void mask_draw(Canvas *canvas, const Part *mask, const Transform *transform, Style style) {
    Display *display = &canvas->display;
    ArenaMark mark = arena_mark(&canvas->work->scratch);
    MaskTiles tiles;
    if (tiles_init(&tiles, canvas, mask, transform)) {
        double cell = MIN(mask->mask.cell.x, mask->mask.cell.y) * transform_scale(transform);
        if (style.fill) {
            trace_runs(display, &tiles);
            display_paint(display, (Style){.fill = style.fill});
        }
        if (style.fill && cell >= RULED_CELL && tiles.x.step == 1 && tiles.y.step == 1) {
            trace_edges(display, &tiles, 0, EDGES_INNER);
            trace_edges(display, &tiles, 1, EDGES_INNER);
            display_paint(display, (Style){.stroke = colour_faded(style.stroke, 0.2), .width = 1});
        }
        for (size_t side = 0; side < COUNT_OF(SIDES); side++) {
            trace_edges(display, &tiles, side, EDGES_OUTER);
        }
        style.fill = 0;
        style.width *= cell >= OUTLINED_CELL ? 1 : 0.7F;
        display_paint(display, style);
    }
    arena_rewind(&canvas->work->scratch, mark);
}

void mask_trace_side(Canvas *canvas, const Part *mask, const Transform *transform, Vec2 direction) {
    ArenaMark mark = arena_mark(&canvas->work->scratch);
    MaskTiles tiles;
    if (tiles_init(&tiles, canvas, mask, transform)) {
        for (size_t side = 0; side < COUNT_OF(SIDES); side++) {
            Vec2 normal = transform_direction(transform, (Vec2){SIDES[side].x, SIDES[side].y});
            if (vec_dot(normal, direction) > 0) {
                trace_edges(&canvas->display, &tiles, side, EDGES_OUTER);
            }
        }
    }
    arena_rewind(&canvas->work->scratch, mark);
}
