#include "image/bodies.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/sort.h"

// Among more bodies than this, those with no label do not show their ids.
#define MAX_NUMBERED 32

// A label that more bodies share, such as a tile layer's, says nothing about any of them.
#define MAX_NAMESAKES 4

// Places for a label are sought in so many columns and rows on each side of a body's centre.
#define COLUMNS_EACH_WAY 2
#define ROWS_EACH_WAY 24

static Placed probe_at(const Canvas *canvas, Vec2 page_point) {
    Vec2 position = vec_advance(canvas->window.min, page_point, 1 / canvas->zoom);
    return (Placed){shape_point(), transform_at(position)};
}

// Whether the body lies under the corners and the centre of a box of the page.
static bool lies_under(const Canvas *canvas, const Body *body, Vec2 centre, Vec2 half) {
    static const Vec2 SPOTS[] = {{0, 0}, {-1, -1}, {1, 1}, {1, -1}, {-1, 1}};
    bool under = true;
    for (size_t i = 0; under && i < COUNT_OF(SPOTS); i++) {
        Vec2 offset = {SPOTS[i].x * half.x, SPOTS[i].y * half.y};
        Placed probe = probe_at(canvas, vec_add(centre, offset));
        under = pair_meets(&probe, &body->placed, 0, 0, canvas->work);
    }
    return under;
}

// 0, 1, -1, 2, -2 and so on.
static int outwards(int index) {
    return index % 2 ? (index + 1) / 2 : -index / 2;
}

// `box` is the part of the body's that is on the page.
static bool label_inside(Canvas *canvas, const Body *body, Box box, const char *text) {
    Vec2 half = vec_scale(canvas_label_size(text), 0.55);
    Vec2 play = vec_sub(vec_scale(box_size(box), 0.5), half);
    for (int column = 0; play.x > 0 && play.y > 0 && column <= 2 * COLUMNS_EACH_WAY; column++) {
        for (int row = 0; row <= 2 * ROWS_EACH_WAY; row++) {
            Vec2 offset = {play.x * outwards(column) / (COLUMNS_EACH_WAY + 0.5),
                           play.y * outwards(row) / (ROWS_EACH_WAY + 0.5)};
            Vec2 place = vec_add(box_centre(box), offset);
            if (lies_under(canvas, body, place, half) &&
                canvas_label_at(canvas, place, text, theme_layer_colour(body->layer))) {
                return true;
            }
        }
    }
    return false;
}

static void draw_label(Canvas *canvas, const Body *body, const char *text) {
    Box box = canvas_box(canvas, placed_box(&body->placed));
    Vec2 page = canvas->display.page.max;
    box = (Box){{MAX(box.min.x, 0), MAX(box.min.y, 0)},
                {MIN(box.max.x, page.x), MIN(box.max.y, page.y)}};
    if (body->fixed && label_inside(canvas, body, box, text)) {
        return;
    }
    // The box of a slope, or of a level's terrain, is mostly empty: go to the body itself.
    Placed above = probe_at(canvas, (Vec2){box_centre(box).x, box.min.y});
    Separation gap;
    Site site;
    if (body->fixed &&
        pair_separation(&above, &body->placed, INFINITY, 0, &gap, &site, canvas->work) &&
        gap.distance * canvas->zoom > canvas_label_size(text).y) {
        box = box_of_point(canvas_point(canvas, site.point));
    }
    canvas_label_beside(canvas, box, text, theme_layer_colour(body->layer));
}

static int compare_labels(const void *a, const void *b) {
    const BodyDetails *first = a;
    const BodyDetails *second = b;
    int order = strcmp(first->label, second->label);
    return order ? order : COMPARE(first->body.id, second->body.id);
}

static void draw_labels(Canvas *canvas, const BodyList *list, bool numbered) {
    BodyDetails *bodies = list->items;
    uint32_t count = list->count;
    if (!sort(bodies, count, sizeof *bodies, compare_labels, canvas->work)) {
        return;
    }
    uint32_t tries = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const char *label = bodies[first].label;
        while (end < count && strcmp(bodies[end].label, label) == 0) {
            end++;
        }
        bool shown = *label ? end - first <= MAX_NAMESAKES : numbered;
        for (uint32_t i = first; shown && i < end && tries < MAX_LABELS; i++, tries++) {
            char text[LABEL_SIZE];
            if (*label) {
                canvas_shorten(text, label);
            } else {
                (void)snprintf(text, sizeof text, "%" PRIu32, bodies[i].body.id);
            }
            draw_label(canvas, &bodies[i].body, text);
        }
    }
}

void bodies_draw_labels(Canvas *canvas, const VisibleBodies *visible) {
    uint32_t movers = visible->movers.count;
    uint32_t scenery = visible->scenery.count;
    if (movers <= MAX_LABELS) {
        draw_labels(canvas, &visible->movers, movers <= MAX_NUMBERED);
    }
    draw_labels(canvas, &visible->scenery, movers + scenery <= MAX_NUMBERED);
}
