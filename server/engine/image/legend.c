#include "image/legend.h"

#include <stdio.h>

#include "image/font.h"

// In points.
#define GRID_SPACING 72.0
#define MARGIN 10.0
#define LINE_HEIGHT 18.0
#define SAMPLE_WIDTH 18.0
#define ENTRY_GAP 18.0

#define MAX_LAYERS_NAMED 12
#define MAX_ENTRIES (MAX_LAYERS_NAMED + ROLE_COUNT + 4)

// A sample of a layer (it has a fill) or of a role, and its name; or with no style, a remark.
typedef struct LegendEntry {
    Style sample;
    char text[LABEL_SIZE];
    Vec2 place; // from the legend's top left
} LegendEntry;

typedef struct Legend {
    LegendEntry entries[MAX_ENTRIES];
    uint32_t count;
} Legend;

// The least of 1, 2, 5, 10, 20 and so on that is not below `least`. Not by pow and log10, whose
// rounding differs between C libraries.
static double round_step(double least) {
    double times = 1;
    double over = 1;
    while (times * 10 < least) {
        times *= 10;
    }
    while (1 / over > least) {
        over *= 10;
    }
    double power = times / over;
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void draw_grid_lines(Canvas *canvas, double step, bool upright) {
    Display *display = &canvas->display;
    Vec2 page = display->page.max;
    double low = upright ? canvas->window.min.x : canvas->window.min.y;
    double length = upright ? page.x : page.y;
    double clear_from = upright ? 0 : FONT_HEIGHT;
    for (uint32_t i = 0; i < length / GRID_SPACING + 1 && work_poll(canvas->work, 50); i++) {
        double value = (ceil(low / step) + i) * step + 0.0; // never -0
        double at = floor((value - low) * canvas->zoom) + 0.5;
        canvas_line(canvas, upright ? (Vec2){at, 0} : (Vec2){0, at},
                    upright ? (Vec2){at, page.y} : (Vec2){page.x, at},
                    (Style){.stroke = COLOUR_GRID, .width = 1});
        char text[32];
        (void)snprintf(text, sizeof text, "%.12g", value);
        double extent = upright ? font_width(text) : FONT_HEIGHT;
        if (page.x >= THUMBNAIL_WIDTH && at > clear_from && at + extent < length) {
            display_text(display, upright ? (Vec2){at + 2, 1} : (Vec2){2, at}, text,
                         colour_faded(COLOUR_FAINT_TEXT, 0.7));
            clear_from = at + extent;
        }
    }
}

void legend_draw_grid(Canvas *canvas) {
    double step = round_step(GRID_SPACING / canvas->zoom);
    draw_grid_lines(canvas, step, true);
    draw_grid_lines(canvas, step, false);
}

static char *add_entry(Legend *legend, Style sample) {
    LegendEntry *entry = &legend->entries[legend->count++];
    entry->sample = sample;
    return entry->text;
}

static void list_entries(Legend *legend, const Canvas *canvas, const Draw *draw) {
    int unnamed = 0;
    for (uint8_t layer = 0; layer < MAX_LAYERS; layer++) {
        Colour colour = theme_layer_colour(layer);
        bool shown = canvas->layers_shown >> layer & 1;
        if (shown && legend->count < MAX_LAYERS_NAMED) {
            Style sample = {colour_faded(colour, 0.42), colour, 1, false};
            canvas_shorten(add_entry(legend, sample), view_rules(draw->views.seen)->names[layer]);
        } else {
            unnamed += shown;
        }
    }
    if (unnamed > 0) {
        (void)snprintf(add_entry(legend, (Style){0}), LABEL_SIZE, "and %d more", unnamed);
    }
    for (Role role = 0; role < ROLE_COUNT; role++) {
        if (canvas->roles_shown >> role & 1) {
            Style sample = LOOKS[role].style;
            sample.fill = 0;
            canvas_shorten(add_entry(legend, sample), LOOKS[role].meaning);
        }
    }
    if (draw->views.seen != draw->views.present) {
        (void)snprintf(add_entry(legend, (Style){0}), LABEL_SIZE, "at time %.15g",
                       view_time(draw->views.seen));
    }
    if (canvas->simplified || (draw->overlays && draw->overlays->left_out)) {
        canvas_shorten(add_entry(legend, (Style){0}), "simplified: too much to draw");
    }
    if (canvas->contacts_left_out) {
        canvas_shorten(add_entry(legend, (Style){0}), "too many contacts to draw");
    }
}

// Flows the entries into lines, and returns the height that they take.
static double place_entries(Legend *legend, double width) {
    Vec2 place = {MARGIN, (LEGEND_HEIGHT - LINE_HEIGHT - FONT_HEIGHT) / 2};
    for (LegendEntry *entry = legend->entries; entry < legend->entries + legend->count; entry++) {
        double needed = font_width(entry->text) + (entry->sample.stroke ? SAMPLE_WIDTH + 4 : 0);
        if (place.x > MARGIN && place.x + needed > width - MARGIN) {
            place = (Vec2){MARGIN, place.y + LINE_HEIGHT};
        }
        entry->place = place;
        place.x += needed + ENTRY_GAP;
    }
    return place.y + FONT_HEIGHT + legend->entries[0].place.y;
}

static void draw_entry(Canvas *canvas, const LegendEntry *entry, Vec2 corner) {
    Display *display = &canvas->display;
    Vec2 left = {corner.x, round(corner.y) + (FONT_HEIGHT / 2.0)};
    Vec2 right = {corner.x + SAMPLE_WIDTH, left.y};
    if (entry->sample.fill) {
        display_box(display, (Box){{left.x + 6.5, left.y - 5}, {right.x - 1.5, right.y + 5}});
        display_paint(display, entry->sample);
    } else if (entry->sample.stroke) {
        canvas_line(canvas, left, right, entry->sample);
    }
    if (entry->sample.stroke) {
        display_text(display, (Vec2){right.x + 4, corner.y}, entry->text, COLOUR_TEXT);
    } else {
        display_text(display, corner, entry->text, COLOUR_FAINT_TEXT);
    }
}

void legend_draw(Canvas *canvas, const Draw *draw) {
    Vec2 page = canvas->display.page.max;
    Legend legend = {0};
    list_entries(&legend, canvas, draw);
    if (legend.count == 0) {
        canvas_shorten(add_entry(&legend, (Style){0}), "no bodies here");
    }
    double height = place_entries(&legend, page.x);
    if (height > page.y / 2) {
        return;
    }
    Box panel = {{0, page.y - height}, page};
    display_box(&canvas->display, panel);
    display_paint(&canvas->display, (Style){.fill = COLOUR_PANEL});
    occupied_add(&canvas->labels, panel);
    for (uint32_t i = 0; i < legend.count; i++) {
        draw_entry(canvas, &legend.entries[i], vec_add(panel.min, legend.entries[i].place));
    }
}
