// A PNG's pixels as a mask's cells.
#pragma once

#include "base/buffer.h"
#include "shape/bitmap.h"

// Which pixels are solid. Samples of 16 bits count by their high byte; gamma is ignored.
typedef enum Solid {
    SOLID_OPAQUE,      // alpha above 127
    SOLID_ALPHA_ABOVE, // alpha above `value`
    SOLID_COLOR_KEY,   // any colour but `value`, which is 0xRRGGBB, whatever its alpha
    SOLID_DARKER_THAN, // (r + g + b) / 3 below `value`, and alpha above 127
} Solid;

// A width or height of 0 means to the image's edge.
typedef struct Crop {
    uint32_t x;
    uint32_t y;
    uint32_t width;
    uint32_t height;
} Crop;

typedef struct PngRule {
    Solid solid;
    uint32_t value;
    Crop crop;
    Limit max_cells; // of the whole image; zero means any number
} PngRule;

typedef struct PngSize {
    uint32_t width;
    uint32_t height;
} PngSize;

typedef struct PngMask {
    Bitmap bits;           // the crop's cells, in the work's results
    PngSize size;          // of the whole image
    bool has_transparency; // some pixel of the whole image is less than opaque
} PngMask;

// Fails with INVALID or LIMIT, at a field of the protocol's Png such as "data" or "crop.width".
// Leaves the scratch arena as it found it.
MUST_USE bool png_mask_read(Bytes data, const PngRule *rule, PngMask *mask, Work *work);

// Reads the header alone.
MUST_USE bool png_mask_size(Bytes data, PngSize *size, Work *work);
