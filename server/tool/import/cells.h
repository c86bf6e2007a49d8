// A tile layer's GIDs, from any of Tiled's encodings.
#pragma once

#include "import/node.h"

// A finite layer is one chunk.
typedef struct TileChunk {
    const DocNode *node;
    int64_t x; // in cells
    int64_t y;
    uint32_t width;
    uint32_t height;
    uint32_t *gids; // row by row
} TileChunk;

typedef LIST_OF(TileChunk) Chunks;

// Takes the layer's cells from `allowance`, which bounds what a small file can unpack to.
MUST_USE bool cells_read(Importer *importer, const DocNode *map, const DocNode *layer,
                         uint64_t *allowance, Chunks *chunks);
