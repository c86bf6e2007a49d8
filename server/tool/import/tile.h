// A tile's collision objects, where Tiled draws them.
#pragma once

#include "import/tileset.h"

// Where a tile is drawn, in the coordinates of the body that it becomes.
typedef struct TileSlot {
    Vec2 corner;
    Vec2 size;
    uint32_t gid; // for its flips
} TileSlot;

// The parts of each body that one tile or object makes.
typedef struct TileSplit {
    Parts by_flags[FLAG_SETS];
} TileSplit;

// How far `tileoffset` moves the tile in that slot.
MUST_USE bool tile_shift(Importer *importer, Tile *tile, TileSlot slot, Vec2 *shift);

// Whether any collision object counts. `inherited` is all that the objects themselves override.
bool tile_has_parts(const Tile *tile, Properties inherited);

MUST_USE bool tile_split(Importer *importer, Tile *tile, TileSlot slot, Properties inherited,
                         TileSplit *split);

// Tells the user once how to make such tiles solid, unless they were left out on purpose.
void tile_warn_if_bare(Importer *importer, const Tile *tile, Properties inherited,
                       const DocNode *place);

static inline bool tile_is_whole(const Tile *tile, Properties properties) {
    return properties_make_whole(properties, tile->objects.count > 0);
}
