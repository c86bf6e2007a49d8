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
} Slice;

typedef LIST_OF(Slice) Slices;

// A frame of a sheet, as the slices know it.
typedef struct FrameNumber {
    uint32_t in_sprite;
    uint32_t first_slice; // its sprite's slices
    uint32_t slice_count;
} FrameNumber;

MUST_USE bool slices_read(Importer *importer, const DocNode *meta, Slices *slices);

// Appends a frame's hit boxes, measured from `origin`, which a pivot replaces.
MUST_USE bool slices_apply(Importer *importer, const Slices *slices, FrameNumber frame,
                           Vec2 *origin, Parts *boxes);
