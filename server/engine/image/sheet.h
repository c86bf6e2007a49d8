// A picture while it is being composed: the page, how the world lies on it, and what the labels
// and the legend will have to say.
#pragma once

#include "image/theme.h"
#include "shape/shape.h"

#define MAX_LABELS 160
#define LABEL_SIZE 128

// Boxes of the page that are in use.
typedef struct Spaces {
    Box boxes[MAX_LABELS];
    uint32_t count;
} Spaces;

// Does nothing once it is full.
void spaces_add(Spaces *spaces, Box box);

typedef struct Sheet {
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

    Spaces labels;  // no label covers another
    Spaces figures; // nor one of these, if it has a choice
} Sheet;

static inline Vec2 sheet_point(const Sheet *sheet, Vec2 world) {
    return vec_scale(vec_sub(world, sheet->window.min), sheet->zoom);
}

static inline Box sheet_box(const Sheet *sheet, Box world) {
    return (Box){sheet_point(sheet, world.min), sheet_point(sheet, world.max)};
}

// Starts a stage of the drawing with a fresh allowance, so that one cannot starve the next.
void sheet_begin_stage(Sheet *sheet);

// Whether the stage has used its allowance; the legend will then say so.
bool sheet_is_tired(Sheet *sheet);

// The role's style, which the legend will now explain.
Style sheet_style(Sheet *sheet, Role role);

// The rest take points of the page.

void sheet_line(Sheet *sheet, Vec2 start, Vec2 end, Style style);
void sheet_arrow(Sheet *sheet, Vec2 start, Vec2 end, Style style);
void sheet_dot(Sheet *sheet, Vec2 centre, Colour colour);

// The room that a label takes.
Vec2 sheet_label_size(const char *text);

// Does nothing, and returns false, if it would cover a label or a figure, or leave the page.
bool sheet_label_at(Sheet *sheet, Vec2 centre, const char *text, Colour colour);

// On whichever side of `subject` has room, if any has.
void sheet_label_beside(Sheet *sheet, Box subject, const char *text, Colour colour);

// Cuts a client's text to the length of a label.
void sheet_shorten(char shortened[LABEL_SIZE], const char *text);
