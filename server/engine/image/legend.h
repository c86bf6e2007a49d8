// What helps to read a picture: a grid with its coordinates behind it, and a legend at its foot.
#pragma once

#include "image/canvas.h"
#include "image/picture.h"

// In points: two lines of legend. A picture of everything leaves this much free for it.
#define LEGEND_HEIGHT 48.0

// A narrower page has no text at all.
#define THUMBNAIL_WIDTH 240.0

void legend_draw_grid(Canvas *canvas);

// Comes after all that it explains, and before the labels, which keep clear of it.
void legend_draw(Canvas *canvas, const Draw *draw);
