// Draws a mask at the page's resolution, whatever its own.
//
// Only the cells on the page are read. Where several share a pixel they are merged into one tile,
// which is solid if any of them is, so that a thin wall never vanishes.
#pragma once

#include "image/canvas.h"

// `transform` leads from the part's space to the page.
void mask_draw(Canvas *canvas, const Part *mask, const Transform *transform, Style style);

// Adds the edges that face `direction` to the path in hand.
void mask_trace_side(Canvas *canvas, const Part *mask, const Transform *transform, Vec2 direction);
