// Random shapes of every kind, at random poses.
#pragma once

#include "pair/pair.h"
#include "support/law.h"

typedef struct ShapeStyle {
    bool grid;   // small whole numbers and quarter turns, so that ties and exact touches are common
    double size; // about how large, if not on the grid
    Vec2 centre;
} ShapeStyle;

// Its memory is in the trial's work.
typedef struct TestShape {
    Placed placed;
    Pose pose;
} TestShape;

// Half of them on the grid; some a million units from the origin.
ShapeStyle style_random(LawCase *trial);

// In the style's place and size; a whole or half number on the grid.
Vec2 style_offset(LawCase *trial, ShapeStyle style, double spread);
Pose style_pose(LawCase *trial, ShapeStyle style);

// Always valid.
Part part_random(LawCase *trial, ShapeStyle style, PartKind kind);

// Blob-shaped and perhaps ragged, as sprites are.
Part part_sprite(LawCase *trial, uint32_t width, uint32_t height);

// Round its origin, with `count` points at distances from `inner` to `outer`.
Part part_star(LawCase *trial, uint32_t count, double inner, double outer);

TestShape figure_of(const Part *parts, uint32_t count, Pose pose, Work *work);
TestShape figure_posed(const Shape *shape, Pose pose);
TestShape figure_point(Vec2 position);

// A single part or a compound.
TestShape figure_solid(LawCase *trial, ShapeStyle style);

// The same, or a point.
TestShape figure_random(LawCase *trial, ShapeStyle style);

// Two in one style, often overlapping. Some are of size 0.01 beside size 10,000.
typedef struct TestPair {
    TestShape a;
    TestShape b;
    ShapeStyle style;
} TestPair;

TestPair figures_random(LawCase *trial);

typedef struct Way {
    Vec2 start;
    Vec2 delta;
} Way;

// Through the style's place, or from within it. On the grid it follows a line or a diagonal of
// that.
Way way_random(LawCase *trial, ShapeStyle style);

TestShape figure_moved(const TestShape *figure, Vec2 delta);

bool figures_overlap(const TestShape *a, Vec2 offset, const TestShape *b, Work *work);

// If the trial is verbose, prints it as a probe of a JSON scene.
void figure_describe(const LawCase *trial, const char *name, const TestShape *figure);
void vec_describe(const LawCase *trial, const char *name, Vec2 v);
