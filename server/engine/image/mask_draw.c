#include "image/mask_draw.h"

#include <string.h>

#include "shape/smooth.h"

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
    const Mask *mask = tiles->part->mask.tiles;
    uint32_t first = tiles->x.first / 64;
    uint32_t end = (tiles->x.end - 1) / 64 + 1;
    size_t runs = 0;
    for (int32_t row = 0; row < tiles->rows; row++) {
        memset(merged + first, 0, (end - first) * sizeof *merged);
        for (uint32_t j = axis_cell(tiles->y, row);
             j < axis_cell(tiles->y, row + 1) && work_poll(canvas->work, 1 + end - first); j++) {
            for (uint32_t word = first; word < end; word++) {
                merged[word] |= mask_word(mask, word, j);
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
    // A smooth outline reaches into the cells next to the solid ones.
    Box page = box_grow(page_in_cells(canvas, part, transform), part->mask.smooth);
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

// Otherwise a smooth mask's cells are drawn, which are within a pixel of its outline.
static bool shows_outline(const MaskTiles *tiles) {
    return tiles->part->mask.smooth && tiles->x.step == 1 && tiles->y.step == 1;
}

// How many corners of a smooth mask's square are solid. Those off the page repeat those on it.
static int solid_corners(const MaskTiles *tiles, int32_t i, int32_t j) {
    int32_t left = MAX(i - 1, 0);
    int32_t right = MIN(i, tiles->columns - 1);
    int32_t top = MAX(j - 1, 0);
    int32_t bottom = MIN(j, tiles->rows - 1);
    return is_solid(tiles, left, top) + is_solid(tiles, right, top) +
           is_solid(tiles, left, bottom) + is_solid(tiles, right, bottom);
}

// A convex part of a smooth mask, on the page.
typedef struct Facet {
    Vec2 points[MOST_SQUARE_POINTS];
    uint32_t count;
    uint32_t outline; // as a SolidPart's, and with the edges on the mask's border
} Facet;

static Facet facet_of(const MaskTiles *tiles, Cells squares, const SolidPart *solid) {
    const Part *part = tiles->part;
    Vec2 size = {part->mask.bits.width, part->mask.bits.height};
    Vec2 min = {smooth_square_start(squares.x0, part->mask.bits.width),
                smooth_square_start(squares.y0, part->mask.bits.height)};
    Vec2 max = {smooth_square_start(squares.x1, part->mask.bits.width),
                smooth_square_start(squares.y1, part->mask.bits.height)};
    Facet facet = {.count = solid->count, .outline = solid->outline};
    for (uint32_t k = 0; k < solid->count; k++) {
        Vec2 share = solid->points[k];
        Vec2 next = solid->points[(k + 1) % solid->count];
        Vec2 at = {min.x + (max.x - min.x) * share.x, min.y + (max.y - min.y) * share.y};
        bool on_border = (share.x == next.x && (at.x == 0 || at.x == size.x)) ||
                         (share.y == next.y && (at.y == 0 || at.y == size.y));
        facet.outline |= (uint32_t)on_border << k;
        Vec2 offset = {at.x * part->mask.cell.x, at.y * part->mask.cell.y};
        facet.points[k] = transform_point(tiles->transform, vec_add(part->mask.corner, offset));
    }
    return facet;
}

// Gives the next facet of row j from square `*i` on: a run of full squares, or a cut one.
static bool next_facet(const MaskTiles *tiles, int32_t *i, int32_t j, Facet *facet) {
    while (*i <= tiles->columns && solid_corners(tiles, *i, j) == 0) {
        ++*i;
    }
    if (*i > tiles->columns) {
        return false;
    }
    uint32_t x = tiles->x.first + (uint32_t)*i;
    uint32_t y = tiles->y.first + (uint32_t)j;
    SolidPart solid = {{{0, 0}, {1, 0}, {1, 1}, {0, 1}}, 4, 0};
    if (solid_corners(tiles, (*i)++, j) < 4) {
        smooth_cut(tiles->part->mask.tiles, x, y, &solid);
    } else {
        while (*i <= tiles->columns && solid_corners(tiles, *i, j) == 4) {
            ++*i;
        }
    }
    *facet = facet_of(tiles, (Cells){x, y, tiles->x.first + (uint32_t)*i, y + 1}, &solid);
    return true;
}

static void trace_facets(Display *display, const MaskTiles *tiles) {
    for (int32_t j = 0; j <= tiles->rows && work_poll(display->work, tiles->columns); j++) {
        Facet facet;
        for (int32_t i = 0; next_facet(tiles, &i, j, &facet);) {
            for (uint32_t k = 0; k < facet.count; k++) {
                (k == 0 ? display_move : display_line)(display, facet.points[k]);
            }
            display_close(display);
        }
    }
}

// With a `direction`, only the edges that face it.
static void trace_outline(Display *display, const MaskTiles *tiles, const Vec2 *direction) {
    double winding = transform_mirrors(tiles->transform) ? -1 : 1;
    for (int32_t j = 0; j <= tiles->rows && work_poll(display->work, tiles->columns); j++) {
        Facet facet;
        for (int32_t i = 0; next_facet(tiles, &i, j, &facet);) {
            for (uint32_t k = 0; k < facet.count; k++) {
                Vec2 start = facet.points[k];
                Vec2 end = facet.points[(k + 1) % facet.count];
                if (facet.outline >> k & 1 &&
                    (!direction || winding * vec_cross(*direction, vec_sub(end, start)) > 0)) {
                    display_segment(display, start, end);
                }
            }
        }
    }
}

// With a `direction`, only the edges that face it.
static void trace_border(Display *display, const MaskTiles *tiles, const Vec2 *direction) {
    if (shows_outline(tiles)) {
        trace_outline(display, tiles, direction);
        return;
    }
    for (size_t side = 0; side < COUNT_OF(SIDES); side++) {
        Vec2 normal = transform_direction(tiles->transform, (Vec2){SIDES[side].x, SIDES[side].y});
        if (!direction || vec_dot(normal, *direction) > 0) {
            trace_edges(display, tiles, side, EDGES_OUTER);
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
            (shows_outline(&tiles) ? trace_facets : trace_runs)(display, &tiles);
            display_paint(display, (Style){.fill = style.fill});
        }
        if (style.fill && !mask->mask.smooth && cell >= RULED_CELL && tiles.x.step == 1 &&
            tiles.y.step == 1) {
            trace_edges(display, &tiles, 0, EDGES_INNER);
            trace_edges(display, &tiles, 1, EDGES_INNER);
            display_paint(display, (Style){.stroke = colour_faded(style.stroke, 0.2), .width = 1});
        }
        trace_border(display, &tiles, NULL);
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
        trace_border(&canvas->display, &tiles, &direction);
    }
    arena_rewind(&canvas->work->scratch, mark);
}
