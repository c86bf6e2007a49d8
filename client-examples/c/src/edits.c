#include "edits.h"

#include <stdlib.h>

#include "message.h"

void edits_free(Edits *edits) {
    if (!edits) {
        return;
    }
    for (size_t i = 0; i < edits_count(edits); i++) {
        message_free(edits_tile(edits, i)->patch);
    }
    vector_fini(&edits->tiles);
    message_free(edits->shapes);
    free(edits);
}

static bool add_tile(Edits *edits, uint32_t part, const CollidePatch *patch) {
    EditedTile tile = {
        part, patch->x, patch->y,
        message_adopt(&collide__v1__patch__descriptor, patch, NULL, &(CollideError){0})};
    if (!tile.patch) {
        return false;
    }
    for (size_t i = 0; i < edits_count(edits); i++) {
        EditedTile *old = edits_tile(edits, i);
        if (old->x == tile.x && old->y == tile.y && old->part == part) {
            message_free(old->patch);
            *old = tile;
            return true;
        }
    }
    bool added = vector_append(&edits->tiles, &tile, sizeof tile);
    if (!added) {
        message_free(tile.patch);
    }
    return added;
}

bool edits_add(Edits **edits, uint64_t geometry, uint32_t part, const CollideEdited *edited) {
    if (!*edits || (*edits)->geometry != geometry) {
        edits_free(*edits);
        if (!(*edits = malloc(sizeof **edits))) {
            return false;
        }
        **edits = (Edits){.geometry = geometry};
    }
    for (size_t i = 0; i < edited->n_tiles; i++) {
        if (!add_tile(*edits, part, edited->tiles[i])) {
            return false;
        }
    }
    return true;
}
