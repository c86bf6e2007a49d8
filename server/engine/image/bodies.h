// Draws the bodies of a view, their contacts and their labels.
#pragma once

#include "image/overlay.h"
#include "image/sheet.h"

typedef LIST_OF(BodyDetails) Roll;

// The bodies on the page that are large enough for a label or an arrow.
typedef struct Cast {
    Roll scenery;
    Roll movers;
    bool crowded; // there were more movers than the list holds
} Cast;

// Bodies too small to see, or too many to outline, become dots.
void bodies_draw(Sheet *sheet, ViewPair views, Cast *cast);

void bodies_draw_contacts(Sheet *sheet, const View *view, const Cast *cast);

void bodies_draw_labels(Sheet *sheet, const Cast *cast);
