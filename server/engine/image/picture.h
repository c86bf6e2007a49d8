// Draw: a world, its contacts and a request's queries, as a PNG or an SVG.
#pragma once

#include "base/buffer.h"
#include "image/overlay.h"

typedef struct Draw {
    ViewPair views;           // of the past, the present poses are drawn faintly beside it
    const Overlays *overlays; // or NULL
    const Box *window;        // the part of the world to show; NULL means everything
    uint32_t width;           // in pixels; 0 means 1024
    bool svg;
    Limit max_pixels;
} Draw;

typedef struct Picture {
    Bytes data; // in the work's results
    const char *media_type;
    Box window; // what the picture shows, from edge to edge
} Picture;

// Fails with INVALID at "view" if the window has no area, and with LIMIT at "width".
MUST_USE bool picture_draw(const Draw *draw, Picture *picture, Work *work);
