// Tilesets, and the tile that a GID means.
#pragma once

#include "import/affine.h"
#include "import/object.h"

#define GID_FLIP_HORIZONTAL 0x80000000u
#define GID_FLIP_VERTICAL 0x40000000u
#define GID_FLIP_DIAGONAL 0x20000000u
#define GID_NUMBER 0x0fffffffu // the fourth bit turns hexagons

typedef struct Tileset Tileset;

typedef struct Tile {
    const Tileset *tileset;
    const DocNode *node;
    uint32_t id;
    const char *class;
    Properties properties; // without its class's defaults
    LIST_OF(Object) objects;
    Vec2 size;                    // 0 where it is not written down; see tile_size
    struct Stamp *stamps;         // what its cells have become so far
    struct TileInLayer *in_layer; // what it is in the last tile layer that had it
} Tile;

struct Tileset {
    const char *name;
    Vec2 offset;
    bool fits_cell;
    bool keeps_aspect;
    const Vec2 *alignment; // of tile objects, as shares of their size; NULL means the map's default
    Vec2 isometric_grid;   // 0 unless collision objects are projected
    uint32_t plain_count;  // an id below this is a tile even if it is not described
    Tile plain;            // stands for each of those
    LIST_OF(Tile) tiles;   // by id
};

typedef struct TilesetUse {
    uint32_t first_gid;
    Tileset *tileset;
} TilesetUse;

typedef LIST_OF(TilesetUse) Tilesets;

// Those of a map or of a template.
MUST_USE bool tilesets_read(Importer *importer, const DocNode *owner, Tilesets *tilesets);

// Fails at `place` if there is no such tileset. A tile that is missing from one is taken as plain.
MUST_USE Tile *tilesets_find(Importer *importer, const Tilesets *tilesets, uint32_t gid,
                             const DocNode *place);

// Opens the tile's image if it must.
MUST_USE bool tile_size(Importer *importer, Tile *tile, Vec2 *size);
