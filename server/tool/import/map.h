// A Tiled map: its grid, and its layers with what they inherit from their groups.
#pragma once

#include "import/summary.h"
#include "import/tileset.h"

typedef struct Map {
    SceneBuilder *builder;
    Importer *importer;
    const DocNode *node;
    bool isometric;
    Vec2 cell;
    Affine projection; // from objects' units to the screen
    Tilesets tilesets;
    uint32_t id_shift; // added to its objects' ids
    uint32_t diamond;  // the shape of a whole isometric cell, once there is one
} Map;

typedef struct Layer {
    const DocNode *node;
    const char *kind;
    const char *name;
    Vec2 offset;
    Properties properties;
} Layer;

bool map_is_meant(const Document *document);

MUST_USE bool map_import(SceneBuilder *builder, const DocNode *node);

// As one map of a world.
MUST_USE bool map_import_at(SceneBuilder *builder, const DocNode *node, Vec2 position,
                            uint32_t id_shift);

MUST_USE bool tile_layer_import(Map *map, const Layer *layer);
MUST_USE bool object_layer_import(Map *map, const Layer *layer);
