// Random shapes of every kind, at random poses.
#pragma once

#include "pair/pair.h"
#include "support/law.h"

typedef struct Style {
    bool grid;   // small whole numbers and quarter turns, so that ties and exact touches are common
    double size; // about how large, if not on the grid
    Vec2 centre;
} Style;

// Its memory is in the trial's work.
typedef struct Figure {
    Placed placed;
    Pose pose;
} Figure;

// Half of them on the grid; some a million units from the origin.
Style style_random(Trial *trial);

// In the style's place and size; a whole or half number on the grid.
Vec2 style_offset(Trial *trial, Style style, double spread);
Pose style_pose(Trial *trial, Style style);

// Always valid.
Part part_random(Trial *trial, Style style, PartKind kind);

// Blob-shaped and perhaps ragged, as sprites are.
Part part_sprite(Trial *trial, uint32_t width, uint32_t height);

// Round its origin, with `count` points at distances from `inner` to `outer`.
Part part_star(Trial *trial, uint32_t count, double inner, double outer);

Figure figure_of(const Part *parts, uint32_t count, Pose pose, Work *work);
Figure figure_point(Vec2 position);

// A point, a single part or a compound.
Figure figure_random(Trial *trial, Style style);

// Two in one style, often overlapping. Some are of size 0.01 beside size 10,000.
Style figures_random(Trial *trial, Figure *a, Figure *b);

Figure figure_moved(const Figure *figure, Vec2 delta);

bool figures_overlap(const Figure *a, Vec2 offset, const Figure *b, Work *work);

// If the trial is verbose, prints it as a probe of a JSON scene.
void figure_describe(const Trial *trial, const char *name, const Figure *figure);
void vec_describe(const Trial *trial, const char *name, Vec2 v);
