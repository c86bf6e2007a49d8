// An anti-aliasing scanline rasteriser. It paints a band of rows at a time, so memory stays small.
#pragma once

#include "image/display.h"

// The columns of a row that the mark in hand has touched.
typedef struct Touched {
    int32_t begin;
    int32_t end;
} Touched;

typedef struct Raster {
    const Display *display;
    uint8_t *pixels; // red, green, blue
    float *coverage; // of the mark in hand; all zero between marks
    Touched *touched;
    int32_t width;
    int32_t capacity; // in rows
    int32_t top;      // the band's first row in the picture
    int32_t rows;
} Raster;

// Takes scratch memory.
MUST_USE bool raster_init(Raster *raster, const Display *display);

// The pixels of row `y`, which last until the next call. Rows are asked for in order.
MUST_USE const uint8_t *raster_row(Raster *raster, uint32_t y);
