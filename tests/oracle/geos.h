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

typedef struct GeosShape {
    Core cores[MOST_CORES];
    int count;
    int area; // the core that is the union of everything with area and no radius, or -1
} GeosShape;

// In coordinates that count from `origin`.
GeosShape model_of(const TestShape *figure, Vec2 origin);
GeosShape model_moved(const GeosShape *model, Vec2 delta);

// The paths of its vertices, with their radii, as it moves by `delta`.
GeosShape model_trails(const GeosShape *model, Vec2 delta);

void model_fini(GeosShape *model);

// 0 or less if they touch or overlap.
double models_apart(const GeosShape *a, const GeosShape *b);

// Whether one reaches more than `margin` into the other, or lines cross by that much.
bool models_are_deep(const GeosShape *a, const GeosShape *b, double margin);

// Consumes them.
GEOSGeometry *geos_union(GEOSGeometry **geometries, unsigned count);

// It as one area, grown by `margin`. Chords stand for its arcs, 64 to a quarter turn.
GEOSGeometry *model_area(const GeosShape *model, double margin);

// All that it covers, or hides from the origin, up to `range`. It must not touch the origin.
GEOSGeometry *model_shadow(const GeosShape *model, double range);
