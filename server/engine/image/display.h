// A picture as a list of marks, back to front, from which both the PNG and the SVG are made.
//
// Lengths are in points from the top left. Paths are straightened and clipped as they are added,
// so the list holds only small numbers however far the picture is zoomed in. It lies in the work's
// results; a failure stays in the work, and later calls do nothing.
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "geom/box.h"

// 0xRRGGBBAA. Zero paints nothing.
typedef uint32_t Colour;

static inline Colour colour_faded(Colour colour, double opacity) {
    return (colour & ~0xffU) | (uint32_t)((colour & 0xff) * opacity);
}

// In points.
#define DASH_LENGTH 3.0
#define DASH_PERIOD 7.0

// Strokes have round ends and joints.
typedef struct Style {
    Colour fill;
    Colour stroke;
    float width;
    bool dashed;
} Style;

typedef struct Vertex {
    float x;
    float y;
    bool starts; // a new contour; a closed one ends where it started
} Vertex;

// A path, or text in the stroke's colour whose top left is the only vertex.
typedef struct Mark {
    Style style;
    const char *text;
    uint32_t first;
    uint32_t count;
    float top; // of all that it paints
    float bottom;
} Mark;

typedef struct Display {
    uint32_t width; // in pixels
    uint32_t height;
    double density; // pixels to a point
    Box page;       // in points
    Colour background;
    LIST_OF(Vertex) vertices;
    LIST_OF(Mark) marks;
    double effort; // about how many nanoseconds the marks take to paint
    Work *work;

    // The path in hand.
    uint32_t first;
    Vec2 start;
    Vec2 pen;
} Display;

// How many pixels a point takes in a picture of this width.
double display_density(uint32_t width);

void display_init(Display *display, uint32_t width, uint32_t height, Colour background, Work *work);

void display_move(Display *display, Vec2 point);
void display_line(Display *display, Vec2 point);
void display_close(Display *display);

// Whole contours. Those of one filled path must not overlap.
void display_segment(Display *display, Vec2 start, Vec2 end);
void display_box(Display *display, Box box);
void display_capsule(Display *display, Vec2 start, Vec2 end, double radius);

// Makes the path in hand a mark.
void display_paint(Display *display, Style style);

// `text` is UTF-8, and is copied.
void display_text(Display *display, Vec2 corner, const char *text, Colour colour);

// Each appends a whole file.
MUST_USE bool display_write_png(const Display *display, Buffer *file);
MUST_USE bool display_write_svg(const Display *display, Buffer *file);
