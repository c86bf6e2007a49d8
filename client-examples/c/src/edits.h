// All that has been done to a body's masks, as the newest cells of each tile that has changed. So
// it takes no more memory than the masks do, however many edits there were.
#pragma once

#include "collide/client.h"
#include "storage.h"

typedef struct EditedTile {
    uint32_t part;
    uint32_t x;
    uint32_t y;
    CollidePatch *patch;
} EditedTile;

typedef struct Edits {
    uint64_t geometry; // the one that they were made to; see TableEntry
    Vector tiles;      // of EditedTile
    // The uploaded shape that the body had. One of a copied level may have had any that the game
    // had put in place of the level's.
    CollidePutShapes *shapes; // as at the first edit; or NULL
    uint64_t began;           // orders the first edits of all bodies
} Edits;

// Accepts NULL.
void edits_free(Edits *edits);

// Copies the answer's tiles. `*edits` may be NULL, and is begun anew if it is of another geometry.
// False if memory ran out.
bool edits_add(Edits **edits, uint64_t geometry, uint32_t part, const CollideEdited *edited);

static inline size_t edits_count(const Edits *edits) {
    return edits->tiles.size / sizeof(EditedTile);
}

static inline EditedTile *edits_tile(const Edits *edits, size_t index) {
    return (EditedTile *)edits->tiles.data + index;
}
