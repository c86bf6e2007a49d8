// Which cells of a mask have their centres in a shape, or touching it.
//
// Each convex piece of the brush covers one run of cells in each row, so this takes a time that
// grows with the brush's height and not with its area.
#pragma once

#include "pair/pair.h"

// A brush, and a mask's grid in coordinates whose origin is the brush's position.
typedef struct Stroke {
    Placed brush;
    Vec2 first_centre; // that of cell (0, 0)
    Vec2 along;        // a row, and
    Vec2 down;         // a column; both of unit length
    Vec2 cell;
    double tolerance;
    Cells all;
} Stroke;

// `part` is a mask of the body's shape.
Stroke stroke_of(const Placed *brush, const Placed *body, const Part *part, double tolerance);

// It covers no cell outside these.
Cells stroke_bounds(const Stroke *stroke);

// Makes the cells that it covers solid, or empty, as far as they lie in `target`.
MUST_USE bool stroke_paint(const Stroke *stroke, bool solid, Patch *target, Work *work);
