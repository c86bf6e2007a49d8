// A picture while it is being composed: the page, how the world lies on it, and what the labels
// and the legend will have to say.
#pragma once

#include "image/theme.h"
#include "shape/shape.h"

#define MAX_LABELS 160
#define LABEL_SIZE 128

// Boxes of the page that are in use.
typedef struct Occupied {
    Box boxes[MAX_LABELS];
    uint32_t count;
} Occupied;

// Does nothing once it is full.
void occupied_add(Occupied *occupied, Box box);

typedef struct Canvas {
    Display display;
    Work *work;
    Box window;  // in the world
    double zoom; // points to a unit of the world

    // Beyond this effort, the drawing in hand is simplified.
    double allowance;

    uint64_t layers_shown; // a bit each
    uint32_t roles_shown;  // likewise
    bool simplified;
    bool contacts_left_out;

    Occupied labels;  // no label covers another
    Occupied figures; // nor one of these, if it has a choice
} Canvas;

static inline Vec2 canvas_point(const Canvas *canvas, Vec2 world) {
    return vec_scale(vec_sub(world, canvas->window.min), canvas->zoom);
}

static inline Box canvas_box(const Canvas *canvas, Box world) {
    return (Box){canvas_point(canvas, world.min), canvas_point(canvas, world.max)};
}

// Starts a stage of the drawing with a fresh allowance, so that one cannot starve the next.
void canvas_begin_stage(Canvas *canvas);

// Whether the stage has used its allowance; the legend will then say so.
bool canvas_is_over_budget(Canvas *canvas);

// The role's style, which the legend will now explain.
Style canvas_style(Canvas *canvas, Role role);

// The rest take points of the page.

void canvas_line(Canvas *canvas, Vec2 start, Vec2 end, Style style);
void canvas_arrow(Canvas *canvas, Vec2 start, Vec2 end, Style style);
void canvas_dot(Canvas *canvas, Vec2 centre, Colour colour);

// The room that a label takes.
Vec2 canvas_label_size(const char *text);

// Does nothing, and returns false, if it would cover a label or a figure, or leave the page.
bool canvas_label_at(Canvas *canvas, Vec2 centre, const char *text, Colour colour);

// On whichever side of `subject` has room, if any has.
void canvas_label_beside(Canvas *canvas, Box subject, const char *text, Colour colour);

// Cuts a client's text to the length of a label.
void canvas_shorten(char shortened[LABEL_SIZE], const char *text);
