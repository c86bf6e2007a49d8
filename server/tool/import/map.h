// A Tiled map: its grid, and its layers with what they inherit from their groups.
#pragma once

#include "import/tileset.h"

typedef struct Map {
    SceneBuilder *builder;
    Importer *importer;
    const DocNode *node;
    bool isometric;
    Vec2 cell;
    Affine projection; // from objects' units to the screen
    Tilesets tilesets;
    uint64_t cells_left;
    uint32_t diamond; // the shape of a whole isometric cell, once there is one
} Map;

typedef struct Layer {
    const DocNode *node;
    const char *kind;
    const char *name;
    Vec2 offset;
    Properties properties;
} Layer;

MUST_USE bool map_import(SceneBuilder *builder, const DocNode *node, const ImportOptions *options);

MUST_USE bool tile_layer_import(Map *map, const Layer *layer);
MUST_USE bool object_layer_import(Map *map, const Layer *layer);
