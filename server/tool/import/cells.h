// A layer's cells, from any of Tiled's encodings or from a plain list.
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

// The column and row of a chunk's cell, in its layer.
static inline Vec2 chunk_cell(const TileChunk *chunk, size_t index) {
    size_t row = index / chunk->width;
    return (Vec2){(double)chunk->x + (double)(index % chunk->width),
                  (double)chunk->y + (double)row};
}

MUST_USE bool cells_read(Importer *importer, const DocNode *map, const DocNode *layer,
                         Chunks *chunks);

// Fills a chunk, whose node and size are set, from a JSON array. With no array it is all zero.
MUST_USE bool cells_read_list(Importer *importer, const DocNode *list, TileChunk *chunk);
