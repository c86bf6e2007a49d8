#include "image/canvas.h"

#include <string.h>

#include "image/font.h"

// In the display's nanoseconds: enough to outline some 30,000 circles, or to fill every pixel of
// the picture a few times over.
#define STAGE_EFFORT 1.2e8
#define STAGE_EFFORT_PER_PIXEL 6

// In points.
#define ARROW_HEAD 8.0
#define DOT_RADIUS 3.2
#define LABEL_PADDING 3.0
#define LABEL_DISTANCE 5.0

#define MAX_LABEL_CHARACTERS 28

void canvas_begin_stage(Canvas *canvas) {
    const Display *display = &canvas->display;
    double pixels = (double)display->width * display->height;
    canvas->allowance = display->effort + STAGE_EFFORT + STAGE_EFFORT_PER_PIXEL * pixels;
}

bool canvas_is_over_budget(Canvas *canvas) {
    bool is_over = canvas->display.effort > canvas->allowance;
    canvas->simplified |= is_over;
    return is_over || !work_ok(canvas->work);
}

Style canvas_style(Canvas *canvas, Role role) {
    canvas->roles_shown |= 1U << role;
    return LOOKS[role].style;
}

void canvas_line(Canvas *canvas, Vec2 start, Vec2 end, Style style) {
    style.fill = 0;
    display_segment(&canvas->display, start, end);
    display_paint(&canvas->display, style);
}

void canvas_arrow(Canvas *canvas, Vec2 start, Vec2 end, Style style) {
    Display *display = &canvas->display;
    double head = MIN(ARROW_HEAD, vec_length(vec_sub(end, start)));
    Vec2 along = vec_unit(vec_sub(end, start));
    Vec2 neck = vec_advance(end, along, -head);
    canvas_line(canvas, start, neck, style);
    display_move(display, end);
    display_line(display, vec_advance(neck, vec_left(along), head / 2));
    display_line(display, vec_advance(neck, vec_right(along), head / 2));
    display_close(display);
    display_paint(display, (Style){.fill = style.stroke});
}

void canvas_dot(Canvas *canvas, Vec2 centre, Colour colour) {
    display_capsule(&canvas->display, centre, centre, DOT_RADIUS);
    display_paint(&canvas->display, (Style){colour, COLOUR_BACKGROUND, 1, false});
}

Vec2 canvas_label_size(const char *text) {
    return (Vec2){font_width(text) + 2 * LABEL_PADDING, FONT_HEIGHT};
}

void occupied_add(Occupied *occupied, Box box) {
    if (occupied->count < MAX_LABELS) {
        occupied->boxes[occupied->count++] = box;
    }
}

static bool occupied_meet(const Occupied *occupied, Box box) {
    for (uint32_t i = 0; i < occupied->count; i++) {
        if (box_meets(occupied->boxes[i], box)) {
            return true;
        }
    }
    return false;
}

static bool try_label(Canvas *canvas, Vec2 centre, const char *text, Colour colour,
                      bool avoids_figures) {
    Vec2 size = canvas_label_size(text);
    Vec2 corner = {round(centre.x - size.x / 2), round(centre.y - size.y / 2)};
    Box box = {corner, vec_add(corner, size)};
    Vec2 page = canvas->display.page.max;
    bool on_page = box.min.x >= 0 && box.min.y >= 0 && box.max.x <= page.x && box.max.y <= page.y;
    if (!on_page || canvas->labels.count == MAX_LABELS || !work_poll(canvas->work, 20) ||
        occupied_meet(&canvas->labels, box) ||
        (avoids_figures && occupied_meet(&canvas->figures, box))) {
        return false;
    }
    occupied_add(&canvas->labels, box);
    display_box(&canvas->display, box);
    display_paint(&canvas->display, (Style){.fill = colour_faded(COLOUR_PANEL, 0.7)});
    display_text(&canvas->display, (Vec2){corner.x + LABEL_PADDING, corner.y}, text, colour);
    return true;
}

bool canvas_label_at(Canvas *canvas, Vec2 centre, const char *text, Colour colour) {
    return try_label(canvas, centre, text, colour, true);
}

void canvas_label_beside(Canvas *canvas, Box subject, const char *text, Colour colour) {
    static const Vec2 SIDES[] = {{0, -1}, {0, 1}, {-1, -1}, {1, -1},
                                 {-1, 1}, {1, 1}, {1, 0},   {-1, 0}};
    // Close by, then further out, then close by even if that covers a figure.
    static const struct {
        double distance;
        bool avoids_figures;
    } ROUNDS[] = {{LABEL_DISTANCE, true}, {4 * LABEL_DISTANCE, true}, {LABEL_DISTANCE, false}};
    Vec2 touching = vec_scale(vec_add(box_size(subject), canvas_label_size(text)), 0.5);
    for (size_t n = 0; n < COUNT_OF(ROUNDS); n++) {
        for (size_t i = 0; i < COUNT_OF(SIDES); i++) {
            Vec2 offset = {SIDES[i].x * (touching.x + ROUNDS[n].distance),
                           SIDES[i].y * (touching.y + ROUNDS[n].distance)};
            if (try_label(canvas, vec_add(box_centre(subject), offset), text, colour,
                          ROUNDS[n].avoids_figures)) {
                return;
            }
        }
    }
}

void canvas_shorten(char shortened[LABEL_SIZE], const char *text) {
    _Static_assert(4 * MAX_LABEL_CHARACTERS + sizeof "..." <= LABEL_SIZE, "UTF-8 must fit");
    const char *end = text;
    for (int i = 0; i < MAX_LABEL_CHARACTERS && *end; i++) {
        font_next_character(&end);
    }
    const char *ending = *end ? "..." : "";
    memcpy(shortened, text, (size_t)(end - text));
    memcpy(shortened + (end - text), ending, strlen(ending) + 1);
}
