// A tile's collision objects, where Tiled draws them.
#pragma once

#include "import/tileset.h"

// Where a tile is drawn, in the coordinates of the body that it becomes.
typedef struct Slot {
    Vec2 corner;
    Vec2 size;
    uint32_t gid; // for its flips
} Slot;

// The parts of each body that one tile or object makes.
typedef struct Split {
    Parts by_flags[FLAG_SETS];
} Split;

// How far `tileoffset` moves the tile in that slot.
MUST_USE bool tile_shift(Importer *importer, Tile *tile, Slot slot, Vec2 *shift);

// Whether any collision object counts. `inherited` is all that the objects themselves override.
bool tile_has_parts(const Tile *tile, Properties inherited);

MUST_USE bool tile_split(Importer *importer, Tile *tile, Slot slot, Properties inherited,
                         Split *split);

// Tells the user once how to make such tiles solid, unless they were left out on purpose.
void tile_warn_if_bare(Importer *importer, const Tile *tile, Properties inherited,
                       const Node *place);
