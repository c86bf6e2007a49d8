// Aseprite's slices: named rectangles that change from frame to frame.
#pragma once

#include "import/builder.h"

typedef struct SliceKey {
    uint32_t frame; // it holds from this one until the next key
    Vec2 corner;
    Vec2 size;
    bool has_pivot;
    Vec2 pivot; // from `corner`
} SliceKey;

typedef struct Slice {
    const char *name;
    LIST_OF(SliceKey) keys; // by frame
    uint32_t passed;        // how many keys the frames so far have reached
} Slice;

typedef LIST_OF(Slice) Slices;

MUST_USE bool slices_read(Importer *importer, const DocNode *meta, Slices *slices);

// Appends a frame's hit boxes, measured from `origin`, which a pivot replaces. Call it for the
// frames in order.
MUST_USE bool slices_apply(Importer *importer, Slices *slices, uint32_t frame, Vec2 *origin,
                           Parts *boxes);
