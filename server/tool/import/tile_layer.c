// A layer's whole cells are masks. Any other cell is a body, and equal cells share a shape.

#include "import/cell_masks.h"
#include "import/choices.h"
#include "import/figure.h"
#include "import/map.h"
#include "import/project.h"
#include "import/tile.h"

// What every cell of one tile becomes, given its flips, its properties and the map's grid.
typedef struct Stamp {
    struct Stamp *next;
    uint32_t flips;
    Properties properties;
    Vec2 cell;
    bool isometric;
    uint32_t whole;             // bit f: it is a cell of the mask whose flags are f
    uint32_t shapes[FLAG_SETS]; // by flags; measured from the top left of the cell's box
} Stamp;

// What is worked out once for all the cells of one tile in one layer.
typedef struct TileInLayer {
    const Layer *layer;
    Properties properties;
    ClassTally *tally;
} TileInLayer;

typedef struct TileLayer {
    Map *map;
    const Layer *layer;
    LayerTally *tally;
    CellMasks masks;
} TileLayer;

static uint32_t diamond_of(Map *map, const Tile *tile) {
    Object square = {.node = tile->node, .size = {map->cell.y, map->cell.y}};
    Parts parts = {0};
    if (!map->diamond &&
        figure_add(map->importer, &square, affine_isometric(map->cell, 1), NULL, &parts)) {
        map->diamond = builder_add_shape(map->builder, tile->node, FIRST_FREE_ID, parts);
    }
    return map->diamond;
}

static bool fills_cell(const Map *map, Parts parts) {
    return !map->isometric && parts.count == 1 && parts.items[0].kind == PART_RECT &&
           vec_is_zero(parts.items[0].rect.corner) &&
           vec_equal(parts.items[0].rect.size, map->cell);
}

static bool cut_stamp(Map *map, Tile *tile, Stamp *stamp) {
    if (tile_is_whole(tile, stamp->properties)) {
        unsigned flags = properties_flags(stamp->properties);
        stamp->whole = map->isometric ? 0 : 1u << flags;
        stamp->shapes[flags] = map->isometric ? diamond_of(map, tile) : 0;
        return importer_ok(map->importer);
    }
    if (!tile_has_parts(tile, stamp->properties)) {
        return true;
    }
    TileSlot slot = {.size = map->cell, .gid = stamp->flips};
    if (!tile->tileset->fits_cell && !tile_size(map->importer, tile, &slot.size)) {
        return false;
    }
    slot.corner.y = map->cell.y - slot.size.y;
    TileSplit split = {0};
    if (!tile_split(map->importer, tile, slot, stamp->properties, &split)) {
        return false;
    }
    for (unsigned flags = 0; flags < FLAG_SETS; flags++) {
        Parts parts = split.by_flags[flags];
        if (fills_cell(map, parts)) {
            stamp->whole |= 1u << flags;
        } else if (parts.count > 0) {
            stamp->shapes[flags] =
                builder_add_shape(map->builder, tile->node, FIRST_FREE_ID, parts);
        }
    }
    return importer_ok(map->importer);
}

static const TileInLayer *tile_in_layer(const TileLayer *cells, Tile *tile) {
    Importer *importer = cells->map->importer;
    const Layer *layer = cells->layer;
    if (tile->in_layer && tile->in_layer->layer == layer) {
        return tile->in_layer;
    }
    TileInLayer *found = importer_alloc(importer, 1, sizeof *found);
    ClassTally *tally = summary_class(importer, cells->tally, tile->class);
    if (!found || !tally) {
        return NULL;
    }
    Properties own =
        properties_over(tile->properties, project_defaults(importer, tile->class, USED_AS_TILE));
    own = properties_over(choices_for_class(importer, layer->name, tile->class), own);
    *found = (TileInLayer){layer, properties_over(own, layer->properties), tally};
    return tile->in_layer = found;
}

static const Stamp *stamp_of(Map *map, Tile *tile, uint32_t gid, Properties properties) {
    uint32_t flips = gid & (GID_FLIP_HORIZONTAL | GID_FLIP_VERTICAL | GID_FLIP_DIAGONAL);
    for (const Stamp *stamp = tile->stamps; stamp; stamp = stamp->next) {
        if (stamp->flips == flips && properties_equal(stamp->properties, properties) &&
            vec_equal(stamp->cell, map->cell) && stamp->isometric == map->isometric) {
            return stamp;
        }
    }
    Stamp *stamp = importer_alloc(map->importer, 1, sizeof *stamp);
    if (!stamp) {
        return NULL;
    }
    *stamp = (Stamp){tile->stamps, flips, properties, map->cell, .isometric = map->isometric};
    tile->stamps = stamp;
    return cut_stamp(map, tile, stamp) ? stamp : NULL;
}

// The top left of the box around a cell, without the layer's offset.
static Vec2 corner_of(const Map *map, Vec2 cell) {
    if (!map->isometric) {
        return (Vec2){cell.x * map->cell.x, cell.y * map->cell.y};
    }
    Vec2 top = affine_point(map->projection, vec_scale(cell, map->cell.y));
    return (Vec2){top.x - map->cell.x / 2, top.y};
}

// Adds the cell's own bodies, and replaces its GID with its code in the masks.
static bool stamp_cell(TileLayer *cells, TileChunk *chunk, size_t index) {
    Map *map = cells->map;
    uint32_t gid = chunk->gids[index];
    Tile *tile = tilesets_find(map->importer, &map->tilesets, gid, chunk->node);
    const TileInLayer *use = tile ? tile_in_layer(cells, tile) : NULL;
    if (!use) {
        return false;
    }
    if (!tile_is_whole(tile, use->properties)) {
        tile_warn_if_bare(map->importer, tile, use->properties, cells->layer->node);
    }
    const Stamp *stamp = stamp_of(map, tile, gid, use->properties);
    if (!stamp) {
        return false;
    }
    unsigned flag_sets = stamp->whole;
    for (unsigned flags = 0; flags < FLAG_SETS; flags++) {
        if (stamp->shapes[flags] != 0) {
            NewBody body = cells->masks.body;
            body.position = vec_add(corner_of(map, chunk_cell(chunk, index)), body.position);
            body.flags = flags;
            body.label = cell_masks_label(&cells->masks, use->properties, tile->class);
            body.shape = stamp->shapes[flags];
            flag_sets |= 1u << flags;
            if (!builder_add_body(map->builder, &body)) {
                return false;
            }
        }
    }
    use->tally->counts[summary_fate(use->properties, flag_sets)]++;
    chunk->gids[index] =
        cell_masks_code(&cells->masks, stamp->whole, use->properties, tile->class, use->tally);
    return true;
}

bool tile_layer_import(Map *map, const Layer *layer) {
    NewBody body = {.place = layer->node, .position = layer->offset, .layer = layer->name};
    TileLayer cells = {map, layer, summary_layer(map->importer, layer->name, CONTENT_TILES),
                       .masks = {.builder = map->builder, .body = body, .cell = map->cell}};
    if (!cells.tally || !cells_read(map->importer, map->node, layer->node, &cells.masks.chunks)) {
        return false;
    }
    for (uint32_t k = 0; k < cells.masks.chunks.count; k++) {
        TileChunk *chunk = &cells.masks.chunks.items[k];
        for (size_t i = 0; i < (size_t)chunk->width * chunk->height; i++) {
            if ((chunk->gids[i] & GID_NUMBER) == 0) {
                chunk->gids[i] = 0;
            } else if (!stamp_cell(&cells, chunk, i)) {
                return false;
            }
        }
    }
    Vec2 step = {map->isometric ? map->cell.y : map->cell.x, map->cell.y};
    Affine placement = affine_then((Affine){{step.x, 0}, {0, step.y}, {0, 0}}, map->projection);
    TalliedGrid grid = {cells.masks.chunks, affine_then(placement, affine_shift(layer->offset))};
    return LIST_ADD(&cells.tally->grids, map->importer->work, grid) &&
           cell_masks_finish(&cells.masks);
}
