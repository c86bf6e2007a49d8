#include "image/bodies.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/sort.h"

// Among more bodies than this, those with no label do not show their ids.
#define MAX_NUMBERED 32

// A label that more bodies share, such as a tile layer's, says nothing about any of them.
#define MAX_NAMESAKES 4

// Of a point of the page.
static bool is_within(const Sheet *sheet, const Body *body, Vec2 point) {
    Placed probe = {shape_point(),
                    transform_at(vec_advance(sheet->window.min, point, 1 / sheet->zoom))};
    return pair_meets(&probe, &body->placed, 0, 0, sheet->work);
}

// The body's point that is nearest to a point of the page.
static Vec2 nearest_point(const Sheet *sheet, const Body *body, Vec2 point) {
    Placed probe = {shape_point(),
                    transform_at(vec_advance(sheet->window.min, point, 1 / sheet->zoom))};
    Separation separation;
    Site site;
    bool found =
        pair_separation(&probe, &body->placed, INFINITY, 0, &separation, &site, sheet->work);
    return found ? sheet_point(sheet, site.point) : point;
}

// Inside the body if it fits there, and otherwise beside it.
static void draw_label(Sheet *sheet, const Body *body, const char *text) {
    Colour colour = theme_layer_colour(body->layer);
    Box box = sheet_box(sheet, placed_box(&body->placed));
    Vec2 centre = box_centre(box);
    Vec2 half = vec_scale(sheet_label_size(text), 0.6);
    bool fits = body->fixed && is_within(sheet, body, vec_sub(centre, half)) &&
                is_within(sheet, body, centre) && is_within(sheet, body, vec_add(centre, half));
    if (fits && sheet_label_at(sheet, centre, text, colour)) {
        return;
    }
    // The box of a slope or of a level's terrain is mostly empty.
    if (box_size(box).y > 8 * half.y) {
        box = box_of_point(nearest_point(sheet, body, (Vec2){centre.x, box.min.y - 1}));
    }
    sheet_label_beside(sheet, box, text, colour);
}

static int compare_labels(const void *a, const void *b) {
    const BodyDetails *first = a;
    const BodyDetails *second = b;
    int order = strcmp(first->label, second->label);
    return order ? order : COMPARE(first->body.id, second->body.id);
}

static void draw_labels(Sheet *sheet, const Roll *roll, bool numbered) {
    BodyDetails *bodies = roll->items;
    uint32_t count = roll->count;
    if (!sort(bodies, count, sizeof *bodies, compare_labels, sheet->work)) {
        return;
    }
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const char *label = bodies[first].label;
        while (end < count && strcmp(bodies[end].label, label) == 0) {
            end++;
        }
        bool shown = *label ? end - first <= MAX_NAMESAKES : numbered;
        for (uint32_t i = first; shown && i < end && sheet->taken_count < MAX_LABELS; i++) {
            char text[LABEL_SIZE];
            if (*label) {
                sheet_shorten(text, label);
            } else {
                (void)snprintf(text, sizeof text, "%" PRIu32, bodies[i].body.id);
            }
            draw_label(sheet, &bodies[i].body, text);
        }
    }
}

void bodies_draw_labels(Sheet *sheet, const Cast *cast) {
    uint32_t movers = cast->movers.count;
    uint32_t scenery = cast->scenery.count;
    if (movers <= MAX_LABELS) {
        draw_labels(sheet, &cast->movers, movers <= MAX_NUMBERED);
    }
    draw_labels(sheet, &cast->scenery, movers + scenery <= MAX_NUMBERED);
}
