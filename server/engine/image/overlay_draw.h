// The few kinds of thing that queries leave on a picture, and how each is drawn.
#pragma once

#include "image/figure.h"
#include "image/overlay.h"

typedef enum OverlayKind {
    OVERLAY_FIGURE,
    OVERLAY_TRACK, // from `start` to `end`, as wide as `radius`
    OVERLAY_ARROW, // the same, with a head
    OVERLAY_SPOT,  // a hit at `start`, with its `normal` if that is not zero
    OVERLAY_PUSH,  // from `start` to `end` along `normal`, but never too short to see
} OverlayKind;

// In the world.
struct Overlay {
    Overlay *next;
    OverlayKind kind;
    Role role;
    Figure figure;
    Vec2 start;
    Vec2 end;
    Vec2 normal;
    double radius;
    const char *note; // a label, or NULL
};

// A contact that has its geometry: a push, or else the distance between the two.
Overlay overlay_of_contact(const Contacts *contacts, uint32_t index);

// What must be in a picture of everything, and what may be cut off if it is far away.
Box overlay_box(const Overlay *overlay);
Box overlay_outer_box(const Overlay *overlay);

// Overlays are drawn by depth, from 0, and then in the order of their queries.
#define OVERLAY_DEPTHS 4
int overlay_depth(const Overlay *overlay);

void overlay_draw(Canvas *canvas, const Overlay *overlay);
void overlay_draw_note(Canvas *canvas, const Overlay *overlay);
