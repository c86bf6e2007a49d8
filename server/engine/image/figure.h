// Draws a shape's parts as the client described them.
#pragma once

#include "image/canvas.h"

// What a picture needs of a placed shape. With no parts it is a point.
typedef struct Figure {
    const Part *parts;
    uint32_t part_count;
    Box box; // before the transform
    Transform transform;
} Figure;

static inline Figure figure_of(const Placed *placed) {
    const Shape *shape = placed->shape;
    return (Figure){shape->parts, shape->part_count, shape->box, placed->transform};
}

// In the world; loose if it is turned.
static inline Box figure_box(const Figure *figure) {
    return box_is_empty(figure->box) ? BOX_EMPTY : transform_box(&figure->transform, figure->box);
}

static inline bool figure_equal(Figure a, Figure b) {
    return a.parts == b.parts && vec_equal(a.transform.position, b.transform.position) &&
           vec_equal(a.transform.rotation, b.transform.rotation) &&
           vec_equal(a.transform.stretch, b.transform.stretch);
}

void figure_draw(Canvas *canvas, const Figure *figure, Style style);

// Strokes only the edges that face `direction`, as a one-way body's solid side does.
void figure_draw_side(Canvas *canvas, const Figure *figure, Vec2 direction, Style style);
