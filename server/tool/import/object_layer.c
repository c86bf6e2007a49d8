// Each object is a body, posed at its own origin and turned by its own rotation.

#include <stdlib.h>

#include "import/document.h"
#include "import/figure.h"
#include "import/map.h"
#include "import/project.h"
#include "import/start.h"
#include "import/tile.h"

// A body needs some extent, so a point becomes a dot one pixel wide.
#define POINT_RADIUS 0.5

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

static Vec2 alignment_of(const Map *map, const Tile *tile) {
    const Vec2 *given = tile->tileset->alignment;
    return given ? *given : (Vec2){map->isometric ? 0.5 : 0, 1};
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
    Vec2 alignment = alignment_of(map, tile);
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

static bool split_figure(Map *map, const Object *object, Properties properties, TileSplit *split) {
    if (properties_leave_out(properties)) {
        return true;
    }
    unsigned flags = properties_flags(properties);
    Parts *parts = &split->by_flags[flags];
    // Before Tiled had points, they were rectangles with no size.
    bool is_point = object->figure == OBJECT_POINT ||
                    (object->figure == OBJECT_RECTANGLE && vec_is_zero(object->size));
    bool is_asked_for = properties_have_role(properties, CHOICE_SENSOR) || properties.mark;
    if (is_point && is_asked_for && flags & FLAG_SENSOR) {
        Part dot = {.kind = PART_CIRCLE, .circle.radius = POINT_RADIUS};
        return LIST_ADD(parts, map->importer->work, dot);
    }
    return figure_add(map->importer, object, affine_in_place(map->projection), NULL, parts);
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

static void note_if_start(Map *map, const Object *object, const Tile *tile, const NewBody *body) {
    const char *names[] = {object->class, object->name, object_title(object)[0] ? "" : body->layer};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (start_is_named(map->importer, names[i])) {
            Vec2 share = vec_sub((Vec2){0.5, 0.5}, tile ? alignment_of(map, tile) : (Vec2){0, 0});
            Vec2 middle = {share.x * object->size.x, share.y * object->size.y};
            middle = tile ? middle : affine_point(affine_in_place(map->projection), middle);
            middle = affine_point(affine_turn(object->degrees, body->position), middle);
            map->importer->start = (LevelStart){object->node, names[i], body->position, middle};
        }
    }
}

// In cells. Only advice depends on it, so a bad number refuses nothing.
static double map_extent(const Map *map, const char *name) {
    const DocNode *node = node_child(map->node, name);
    return node && node->text ? strtod(node->text, NULL) : 0;
}

static bool covers_map(const Map *map, const Object *object) {
    Vec2 size = {map_extent(map, "width") * (map->isometric ? map->cell.y : map->cell.x),
                 map_extent(map, "height") * map->cell.y};
    Vec2 near = object->position;
    Vec2 far = vec_add(near, object->size);
    Vec2 shared = {MIN(far.x, size.x) - MAX(near.x, 0), MIN(far.y, size.y) - MAX(near.y, 0)};
    return object->gid == 0 && object->degrees == 0 && shared.x > 0 && shared.y > 0 &&
           shared.x * shared.y >= NEARLY_ALL * size.x * size.y;
}

static bool count_object(Map *map, LayerTally *layer, const Object *object, Fate fate) {
    const char *class = object->class[0] ? object->class : object->name;
    ClassTally *tally = summary_class(map->importer, layer, class);
    if (tally) {
        tally->counts[fate]++;
        tally->is_vast |= fate == FATE_SOLID && covers_map(map, object);
    }
    return tally != NULL;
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
    if (body.label[0] == '\0' && properties.mark) {
        body.label = properties.mark;
    }
    note_if_start(map, object, tile, &body);
    TileSplit split = {0};
    bool made = tile ? split_tile_object(map, object, tile, properties, &split)
                     : split_figure(map, object, properties, &split);
    return made && add_bodies(map, body, &split) &&
           count_object(map, tally, object, summary_fate(properties, flag_sets_of(&split)));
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
