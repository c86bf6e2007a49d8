// Draws the bodies of a view, their contacts and their labels.
#pragma once

#include "image/canvas.h"
#include "image/overlay.h"

typedef LIST_OF(BodyDetails) BodyList;

// The bodies on the page that are large enough for a label or an arrow.
typedef struct VisibleBodies {
    BodyList scenery;
    BodyList movers;
    bool crowded; // there were more movers than the list holds
} VisibleBodies;

// Bodies too small to see, or too many to outline, become dots.
void bodies_draw(Canvas *canvas, ViewPair views, VisibleBodies *visible);

void bodies_draw_contacts(Canvas *canvas, const View *view, const VisibleBodies *visible);

void bodies_draw_labels(Canvas *canvas, const VisibleBodies *visible);
