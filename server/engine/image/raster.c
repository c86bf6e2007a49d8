// Fills accumulate signed area: each edge adds to the pixels that it crosses how much it changes
// the area covered, and a running sum along the row gives exact coverage. A stroke's coverage is
// the greatest that any of its segments gives by distance, which rounds its ends and joints at no
// cost.
#include "image/raster.h"

#include <string.h>

#include "image/font.h"

#define BAND_PIXELS (1 << 20)

// An edge at the right of the picture spills into this many more columns.
#define SPARE_COLUMNS 2

// In points: from a cell's corner to the origin of the glyph's grid, and the pen's width.
#define GLYPH_OFFSET ((Vec2){1.5, FONT_BASELINE - 8.5})
#define GLYPH_PEN 1.1

#define UNTOUCHED ((Touched){INT32_MAX, 0})

bool raster_init(Raster *raster, const Display *display) {
    Work *work = display->work;
    uint32_t capacity = MIN(display->height, BAND_PIXELS / display->width + 1);
    size_t cells = (size_t)capacity * (display->width + SPARE_COLUMNS);
    *raster = (Raster){.display = display,
                       .pixels = scratch_alloc(work, cells, 3),
                       .coverage = scratch_alloc(work, cells, sizeof(float)),
                       .touched = scratch_alloc(work, capacity, sizeof(Touched)),
                       .width = (int32_t)display->width,
                       .capacity = (int32_t)capacity};
    if (!raster->pixels || !raster->coverage || !raster->touched) {
        return false;
    }
    memset(raster->coverage, 0, cells * sizeof(float));
    for (uint32_t y = 0; y < capacity; y++) {
        raster->touched[y] = UNTOUCHED;
    }
    return true;
}

static float *coverage_row(const Raster *raster, int32_t y) {
    return raster->coverage + (size_t)y * (raster->width + SPARE_COLUMNS);
}

static uint8_t *pixel_row(const Raster *raster, int32_t y) {
    return raster->pixels + (size_t)y * raster->width * 3;
}

// The pixel that holds `position`, or the nearest from 0 to `limit`.
static int32_t pixel_at(double position, int32_t limit) {
    return (int32_t)clamp(position, 0, limit);
}

static void touch(Raster *raster, int32_t y, int32_t begin, int32_t end) {
    Touched *touched = &raster->touched[y];
    *touched = (Touched){MIN(touched->begin, begin), MAX(touched->end, end)};
    raster->display->work->fuel -= 1 + (end - begin) / 2;
}

// From the page's points to the band's pixels.
static Vec2 to_band(const Raster *raster, Vec2 point) {
    double density = raster->display->density;
    return (Vec2){point.x * density, point.y * density - raster->top};
}

// The part of an edge that lies in one row, where it falls by `fall`.
static void cover_in_row(Raster *raster, int32_t y, double left, double right, double fall) {
    float *row = coverage_row(raster, y);
    int32_t first = pixel_at(left, raster->width);
    int32_t last = pixel_at(right, raster->width);
    for (int32_t x = first; x <= last; x++) {
        // What lies beyond the picture counts in its outermost column.
        double from = x == first ? left : x;
        double to = x == last ? right : x + 1;
        double share = first == last ? fall : fall * (to - from) / (right - left);
        double middle = clamp((from + to) / 2 - x, 0, 1);
        row[x] += (float)(share * (1 - middle));
        row[x + 1] += (float)(share * middle);
    }
    touch(raster, y, first, last + 2);
}

static void cover_edge(Raster *raster, Vec2 a, Vec2 b) {
    if (a.y == b.y) {
        return;
    }
    double slope = (b.x - a.x) / (b.y - a.y);
    double top = MIN(a.y, b.y);
    double bottom = MAX(a.y, b.y);
    for (int32_t y = pixel_at(top, raster->rows); y < raster->rows && y < bottom; y++) {
        double upper = MAX(top, y);
        double lower = MIN(bottom, y + 1);
        double x0 = a.x + (upper - a.y) * slope;
        double x1 = a.x + (lower - a.y) * slope;
        cover_in_row(raster, y, MIN(x0, x1), MAX(x0, x1), copysign(lower - upper, b.y - a.y));
    }
}

static void cover_segment(Raster *raster, Vec2 a, Vec2 b, double width) {
    double reach = width * raster->display->density / 2 + 0.5;
    Vec2 step = vec_sub(b, a);
    double bottom = MAX(a.y, b.y) + reach;
    int32_t y = pixel_at(MIN(a.y, b.y) - reach, raster->rows);
    for (; y < raster->rows && y + 0.5 < bottom; y++) {
        // The stretch of the segment that is within reach of this row's centres.
        double from = step.y == 0 ? 0 : clamp((y + 0.5 - reach - a.y) / step.y, 0, 1);
        double to = step.y == 0 ? 1 : clamp((y + 0.5 + reach - a.y) / step.y, 0, 1);
        double x0 = a.x + from * step.x;
        double x1 = a.x + to * step.x;
        int32_t begin = pixel_at(MIN(x0, x1) - reach + 0.5, raster->width);
        int32_t end = pixel_at(MAX(x0, x1) + reach + 0.5, raster->width);
        float *row = coverage_row(raster, y);
        for (int32_t x = begin; x < end; x++) {
            Vec2 centre = {x + 0.5, y + 0.5};
            Vec2 away = vec_sub(centre, vec_nearest_between(a, b, centre));
            float covered = (float)(reach - vec_length(away));
            row[x] = MAX(row[x], covered);
        }
        touch(raster, y, begin, end);
    }
}

// `travelled` is the length of the contour before this segment.
static void cover_dashes(Raster *raster, Vec2 a, Vec2 b, double width, double travelled) {
    double period = DASH_PERIOD * raster->display->density;
    double dash = DASH_LENGTH * raster->display->density;
    double length = vec_length(vec_sub(b, a));
    Vec2 along = vec_unit(vec_sub(b, a));
    int64_t last = (int64_t)((travelled + length) / period);
    for (int64_t n = (int64_t)(travelled / period); n <= last; n++) {
        double start = (double)n * period - travelled;
        if (start + dash > 0) {
            cover_segment(raster, vec_advance(a, along, MAX(start, 0)),
                          vec_advance(a, along, MIN(start + dash, length)), width);
        }
    }
}

static void cover_path(Raster *raster, const Mark *mark, bool fill) {
    const Vertex *vertices = raster->display->vertices.items + mark->first;
    Vec2 last = {0};
    double travelled = 0;
    for (uint32_t i = 0; i < mark->count && work_poll(raster->display->work, 2); i++) {
        Vec2 point = to_band(raster, (Vec2){vertices[i].x, vertices[i].y});
        if (vertices[i].starts) {
            travelled = 0;
        } else if (fill) {
            cover_edge(raster, last, point);
        } else if (mark->style.dashed) {
            cover_dashes(raster, last, point, mark->style.width, travelled);
            travelled += vec_length(vec_sub(point, last));
        } else {
            cover_segment(raster, last, point, mark->style.width);
        }
        last = point;
    }
}

static Vec2 glyph_point(const Raster *raster, Vec2 origin, const char digits[2]) {
    Vec2 offset = {digits[0] - '0', digits[1] == 'a' ? 10 : digits[1] - '0'};
    return to_band(raster, vec_add(origin, offset));
}

static void cover_text(Raster *raster, const Mark *mark) {
    Vertex corner = raster->display->vertices.items[mark->first];
    Vec2 origin = vec_add((Vec2){corner.x, corner.y}, GLYPH_OFFSET);
    for (const char *text = mark->text; *text;) {
        for (const char *glyph = font_glyph(font_next_character(&text)); *glyph;) {
            for (; glyph[2] > ' '; glyph += 2) {
                cover_segment(raster, glyph_point(raster, origin, glyph),
                              glyph_point(raster, origin, glyph + 2), GLYPH_PEN);
            }
            glyph += glyph[2] ? 3 : 2;
        }
        origin.x += FONT_ADVANCE;
    }
}

static void blend(uint8_t *pixel, Colour colour, int32_t alpha) {
    for (int channel = 0; channel < 3; channel++) {
        int32_t paint = (int32_t)(colour >> (24 - 8 * channel) & 0xff);
        pixel[channel] = (uint8_t)((paint * alpha + pixel[channel] * (255 - alpha) + 127) / 255);
    }
}

// Paints what has been covered, and clears the coverage.
static void paint(Raster *raster, const Mark *mark, Colour colour, bool fill) {
    int32_t first = pixel_at(to_band(raster, (Vec2){0, mark->top}).y, raster->rows);
    int32_t end = pixel_at(to_band(raster, (Vec2){0, mark->bottom}).y + 1, raster->rows);
    for (int32_t y = first; y < end; y++) {
        Touched touched = raster->touched[y];
        float *row = coverage_row(raster, y);
        uint8_t *pixels = pixel_row(raster, y);
        float covered = 0;
        for (int32_t x = touched.begin; x < touched.end; x++) {
            covered = fill ? covered + row[x] : row[x];
            row[x] = 0;
            if (covered != 0 && x < raster->width) {
                float opacity = MIN(fabsf(covered), 1) * (float)(colour & 0xff);
                blend(pixels + (size_t)x * 3, colour, (int32_t)(opacity + 0.5F));
            }
        }
        raster->touched[y] = UNTOUCHED;
        raster->display->work->fuel -= MAX(touched.end - touched.begin, 0) / 4;
    }
}

static void paint_mark(Raster *raster, const Mark *mark) {
    if (mark->text) {
        cover_text(raster, mark);
        paint(raster, mark, mark->style.stroke, false);
        return;
    }
    if (mark->style.fill) {
        cover_path(raster, mark, true);
        paint(raster, mark, mark->style.fill, true);
    }
    if (mark->style.stroke) {
        cover_path(raster, mark, false);
        paint(raster, mark, mark->style.stroke, false);
    }
}

static void paint_band(Raster *raster) {
    const Display *display = raster->display;
    uint8_t background[3] = {0};
    blend(background, display->background, 255);
    for (size_t i = 0; i < (size_t)raster->rows * raster->width; i++) {
        memcpy(raster->pixels + 3 * i, background, sizeof background);
    }
    for (uint32_t i = 0; i < display->marks.count && work_poll(display->work, 1); i++) {
        const Mark *mark = &display->marks.items[i];
        if (to_band(raster, (Vec2){0, mark->bottom}).y > 0 &&
            to_band(raster, (Vec2){0, mark->top}).y < raster->rows) {
            paint_mark(raster, mark);
        }
    }
}

const uint8_t *raster_row(Raster *raster, uint32_t y) {
    if ((int32_t)y == raster->top + raster->rows) {
        raster->top = (int32_t)y;
        raster->rows = MIN(raster->capacity, (int32_t)(raster->display->height - y));
        paint_band(raster);
    }
    return pixel_row(raster, (int32_t)y - raster->top);
}
