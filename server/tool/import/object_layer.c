// Each object is a body, posed at its own origin and turned by its own rotation.

#include "import/document.h"
#include "import/figure.h"
#include "import/map.h"
#include "import/project.h"
#include "import/tile.h"

static Tile *tile_of(Map *map, const Object *object) {
    Document *template = object->gid_owner;
    if (!template) {
        return tilesets_find(map->importer, &map->tilesets, object->gid, object->node);
    }
    Tilesets tilesets;
    if (!template->tile && tilesets_read(map->importer, &template->root, &tilesets)) {
        template->tile = tilesets_find(map->importer, &tilesets, object->gid, &template->root);
    }
    return template->tile;
}

static bool slot_of(Map *map, const Object *object, Tile *tile, TileSlot *slot) {
    Vec2 size = object->size;
    if (size.x == 0 || size.y == 0) {
        Vec2 natural;
        if (!tile_size(map->importer, tile, &natural)) {
            return false;
        }
        size = (Vec2){size.x != 0 ? size.x : natural.x, size.y != 0 ? size.y : natural.y};
    }
    const Vec2 *given = tile->tileset->alignment;
    Vec2 alignment = given ? *given : (Vec2){map->isometric ? 0.5 : 0, 1};
    *slot = (TileSlot){{-alignment.x * size.x, -alignment.y * size.y}, size, object->gid};
    return true;
}

static bool split_tile_object(Map *map, const Object *object, Tile *tile, Properties properties,
                              TileSplit *split) {
    Importer *importer = map->importer;
    bool whole = tile_is_whole(tile, properties);
    if (!whole && !tile_has_parts(tile, properties)) {
        tile_warn_if_bare(importer, tile, properties, object->node);
        return true;
    }
    TileSlot slot;
    if (!slot_of(map, object, tile, &slot)) {
        return false;
    }
    if (!whole) {
        return tile_split(importer, tile, slot, properties, split);
    }
    Vec2 shift;
    Object rectangle = {.node = object->node, .figure = OBJECT_RECTANGLE, .size = slot.size};
    return tile_shift(importer, tile, slot, &shift) &&
           figure_add(importer, &rectangle, affine_shift(vec_add(slot.corner, shift)), NULL,
                      &split->by_flags[properties_flags(properties)]);
}

// The object's id goes to the body with the object's own flags, if there is one.
static bool add_bodies(Map *map, NewBody body, const TileSplit *split) {
    unsigned own = body.flags;
    for (unsigned difference = 0; difference < FLAG_SETS; difference++) {
        body.flags = own ^ difference;
        body.parts = split->by_flags[body.flags];
        if (body.parts.count > 0) {
            if (!builder_add_body(map->builder, &body)) {
                return false;
            }
            body.id = 0;
        }
    }
    return true;
}

// A tile object with no class of its own has its tile's.
static Properties properties_of(Map *map, const Layer *layer, Object *object, const Tile *tile) {
    Properties tiles = tile ? tile->properties : (Properties){0};
    Properties defaults = {0};
    if (tile && object->class[0] == '\0') {
        object->class = tile->class;
        defaults = project_defaults(map->importer, tile->class, USED_AS_TILE);
    }
    Properties own = object_properties(map->importer, object, layer->name, tiles);
    return properties_over(own, properties_over(defaults, layer->properties));
}

static unsigned flag_sets_of(const TileSplit *split) {
    unsigned sets = 0;
    for (unsigned flags = 0; flags < FLAG_SETS; flags++) {
        sets |= (unsigned)(split->by_flags[flags].count > 0) << flags;
    }
    return sets;
}

static bool import_object(Map *map, const Layer *layer, LayerTally *tally, Object *object) {
    Tile *tile = NULL;
    if (object->gid & GID_NUMBER && !(tile = tile_of(map, object))) {
        return false;
    }
    Properties properties = properties_of(map, layer, object, tile);
    bool keeps_id = object->id != 0 && object->id <= UINT32_MAX - map->id_shift;
    NewBody body = {
        .place = object->node,
        .id = keeps_id ? object->id + map->id_shift : 0,
        .position = vec_add(affine_point(map->projection, object->position), layer->offset),
        .angle = radians_of(object->degrees),
        .flags = properties_flags(properties),
        .layer = layer->name,
        .label = object_title(object),
    };
    TileSplit split = {0};
    bool made = tile ? split_tile_object(map, object, tile, properties, &split)
                     : properties_leave_out(properties) ||
                           figure_add(map->importer, object, affine_in_place(map->projection), NULL,
                                      &split.by_flags[body.flags]);
    return made && add_bodies(map, body, &split) &&
           summary_count(map->importer, tally, object->class[0] ? object->class : object->name,
                         summary_fate(properties, flag_sets_of(&split)), body.position);
}

bool object_layer_import(Map *map, const Layer *layer) {
    LayerTally *tally = summary_layer(map->importer, layer->name, CONTENT_OBJECTS);
    if (!tally) {
        return false;
    }
    EACH_ITEM(item, layer->node, "objects", "object") {
        Object object;
        if (!object_read(map->importer, item, &object) ||
            !import_object(map, layer, tally, &object)) {
            return false;
        }
    }
    return true;
}
