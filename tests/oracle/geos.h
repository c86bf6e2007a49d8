// A figure as GEOS sees it. It is built from the parts as uploaded, with libm's trigonometry, and
// shares no geometry with the engine.
#pragma once

#include <geos_c.h>

#include "support/figure.h"

#define MOST_CORES 8

// Points, lines or areas, grown by a radius.
typedef struct Core {
    GEOSGeometry *geometry;
    double radius;
} Core;

typedef struct Model {
    Core cores[MOST_CORES];
    int count;
    int area; // the core that is the union of everything with area and no radius, or -1
} Model;

// In coordinates that count from `origin`.
Model model_of(const Figure *figure, Vec2 origin);
Model model_moved(const Model *model, Vec2 delta);

// The paths of its vertices, with their radii, as it moves by `delta`.
Model model_trails(const Model *model, Vec2 delta);

void model_fini(Model *model);

// 0 or less if they touch or overlap.
double models_apart(const Model *a, const Model *b);

// Whether one reaches more than `margin` into the other, or lines cross by that much.
bool models_are_deep(const Model *a, const Model *b, double margin);
