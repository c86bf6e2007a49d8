// A layer's whole cells are one mask. Any other cell is a body, and equal cells share a shape.

#include "geom/box.h"
#include "import/cells.h"
#include "import/figure.h"
#include "import/map.h"
#include "import/tile.h"

// What every cell of one tile becomes, given its flips and its properties.
typedef struct Stamp {
    struct Stamp *next;
    uint32_t flips;
    Properties properties;
    uint32_t whole;             // bit f: it is a cell of the mask whose flags are f
    uint32_t shapes[FLAG_SETS]; // by flags; measured from the top left of the cell's box
} Stamp;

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
    if (properties_make_whole(stamp->properties)) {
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

static const Stamp *stamp_of(Map *map, const Layer *layer, uint32_t gid, const DocNode *place) {
    Tile *tile = tilesets_find(map->importer, &map->tilesets, gid, place);
    if (!tile) {
        return NULL;
    }
    uint32_t flips = gid & (GID_FLIP_HORIZONTAL | GID_FLIP_VERTICAL | GID_FLIP_DIAGONAL);
    Properties properties = properties_over(tile->properties, layer->properties);
    if (!properties_make_whole(properties)) {
        tile_warn_if_bare(map->importer, tile, properties, layer->node);
    }
    for (const Stamp *stamp = tile->stamps; stamp; stamp = stamp->next) {
        if (stamp->flips == flips && stamp->properties.given == properties.given &&
            stamp->properties.values == properties.values) {
            return stamp;
        }
    }
    Stamp *stamp = importer_alloc(map->importer, 1, sizeof *stamp);
    if (!stamp) {
        return NULL;
    }
    *stamp = (Stamp){.next = tile->stamps, .flips = flips, .properties = properties};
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

static Vec2 cell_at(const TileChunk *chunk, size_t index) {
    size_t row = index / chunk->width;
    return (Vec2){(double)chunk->x + (double)(index % chunk->width),
                  (double)chunk->y + (double)row};
}

static NewBody body_of(const Layer *layer, Vec2 position, unsigned flags) {
    return (NewBody){.place = layer->node,
                     .position = vec_add(position, layer->offset),
                     .flags = flags,
                     .layer = layer->name,
                     .label = layer->name};
}

// Adds the cells that are bodies, and replaces each GID with its stamp's `whole`.
static bool stamp_chunk(Map *map, const Layer *layer, TileChunk *chunk, uint32_t *any_whole) {
    for (size_t i = 0; i < (size_t)chunk->width * chunk->height; i++) {
        if ((chunk->gids[i] & GID_NUMBER) == 0) {
            chunk->gids[i] = 0;
            continue;
        }
        const Stamp *stamp = stamp_of(map, layer, chunk->gids[i], chunk->node);
        if (!stamp) {
            return false;
        }
        for (unsigned flags = 0; flags < FLAG_SETS; flags++) {
            if (stamp->shapes[flags] != 0) {
                NewBody body = body_of(layer, corner_of(map, cell_at(chunk, i)), flags);
                body.shape = stamp->shapes[flags];
                if (!builder_add_body(map->builder, &body)) {
                    return false;
                }
            }
        }
        chunk->gids[i] = stamp->whole;
        *any_whole |= stamp->whole;
    }
    return true;
}

// In cells, from the first whole one to the far side of the last.
static Box bounds_of(const TileChunk *chunks, uint32_t count, unsigned flags) {
    Box bounds = BOX_EMPTY;
    for (const TileChunk *chunk = chunks; chunk < chunks + count; chunk++) {
        for (size_t i = 0; i < (size_t)chunk->width * chunk->height; i++) {
            if (chunk->gids[i] >> flags & 1) {
                Vec2 cell = cell_at(chunk, i);
                bounds = box_union(bounds, (Box){cell, vec_add(cell, (Vec2){1, 1})});
            }
        }
    }
    return bounds;
}

static bool add_mask(Map *map, const TileChunk *chunks, uint32_t count, NewBody *body) {
    Box bounds = bounds_of(chunks, count, body->flags);
    if (box_is_empty(bounds)) {
        return true;
    }
    Vec2 size = box_size(bounds);
    Box reach = {corner_of(map, bounds.min), corner_of(map, bounds.max)};
    if (box_magnitude(box_union(reach, box_of_point(box_size(reach)))) > MAX_COORDINATE) {
        return importer_fail(map->importer, body->place, "its cells reach beyond 1e9");
    }
    Part part;
    if (!builder_mask(map->builder, body->place, (uint64_t)size.x, (uint64_t)size.y, &part)) {
        return false;
    }
    part.mask.corner = reach.min;
    part.mask.cell = map->cell;
    for (const TileChunk *chunk = chunks; chunk < chunks + count; chunk++) {
        for (size_t i = 0; i < (size_t)chunk->width * chunk->height; i++) {
            if (chunk->gids[i] >> body->flags & 1) {
                Vec2 cell = vec_sub(cell_at(chunk, i), bounds.min);
                bitmap_set(&part.mask.bits, (uint32_t)cell.x, (uint32_t)cell.y);
            }
        }
    }
    return LIST_ADD(&body->parts, map->importer->work, part);
}

// Chunks that lie too far apart for one mask are a part each.
static bool add_mask_body(Map *map, const Layer *layer, Chunks chunks, unsigned flags) {
    Vec2 size = box_size(bounds_of(chunks.items, chunks.count, flags));
    uint32_t per_part = size.x * size.y > (double)DEFAULT_LIMITS.mask_cells.most ? 1 : chunks.count;
    NewBody body = body_of(layer, (Vec2){0, 0}, flags);
    for (uint32_t i = 0; i < chunks.count; i += per_part) {
        if (!add_mask(map, &chunks.items[i], per_part, &body)) {
            return false;
        }
    }
    return builder_add_body(map->builder, &body);
}

bool tile_layer_import(Map *map, const Layer *layer) {
    Chunks chunks = {0};
    if (!cells_read(map->importer, map->node, layer->node, &map->cells_left, &chunks)) {
        return false;
    }
    uint32_t any_whole = 0;
    for (uint32_t i = 0; i < chunks.count; i++) {
        if (!stamp_chunk(map, layer, &chunks.items[i], &any_whole)) {
            return false;
        }
    }
    for (unsigned flags = 0; flags < FLAG_SETS; flags++) {
        if (any_whole >> flags & 1 && !add_mask_body(map, layer, chunks, flags)) {
            return false;
        }
    }
    return true;
}
