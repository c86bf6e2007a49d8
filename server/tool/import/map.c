#include "import/map.h"

#include <stdio.h>
#include <string.h>

// Over all layers. At four bytes a cell, it bounds what compressed data may grow to.
#define MAX_CELLS (64 * MIB)

typedef LIST_OF(Layer) Layers;

// As JSON names it; NULL for an attribute or an element that is no layer.
static const char *kind_of_element(const DocNode *node) {
    static const char *const SAME[] = {"objectgroup", "imagelayer", "group"};
    for (size_t i = 0; i < COUNT_OF(SAME); i++) {
        if (strcmp(node->name, SAME[i]) == 0) {
            return SAME[i];
        }
    }
    return strcmp(node->name, "layer") == 0 ? "tilelayer" : NULL;
}

static bool is_named_solid(const ImportOptions *options, const char *name) {
    for (size_t i = 0; i < options->solid_count; i++) {
        if (strcmp(options->solid[i], name) == 0) {
            return true;
        }
    }
    return false;
}

// Lists the layers and groups within `group`, in file order.
static bool gather_layers(Importer *importer, const Layer *group, const ImportOptions *options,
                          Layers *layers) {
    bool xml = node_is_xml(group->node);
    const DocNode *list = xml ? group->node : node_child(group->node, "layers");
    for (const DocNode *node = list ? list->first : NULL; node; node = node->next) {
        Layer layer = {node,
                       .kind = xml ? kind_of_element(node) : node_text(importer, node, "type", "")};
        if (!layer.kind) {
            continue;
        }
        importer->layer = layer.name = node_text(importer, node, "name", "");
        layer.offset.x = group->offset.x + node_number(importer, node, "offsetx", 0);
        layer.offset.y = group->offset.y + node_number(importer, node, "offsety", 0);
        layer.properties = properties_over(properties_read(importer, node), group->properties);
        if (is_named_solid(options, layer.name)) {
            Properties solid = {PROPERTY_SOLID, PROPERTY_SOLID};
            layer.properties = properties_over(solid, layer.properties);
        }
        if (!LIST_ADD(layers, importer->work, layer) ||
            (strcmp(layer.kind, "group") == 0 &&
             !gather_layers(importer, &layer, options, layers))) {
            return false;
        }
    }
    importer->layer = NULL;
    return importer_ok(importer);
}

static bool check_solid_name(Importer *importer, const Layers *layers, const char *wanted) {
    char names[1500] = "";
    for (uint32_t i = 0; i < layers->count; i++) {
        if (strcmp(layers->items[i].name, wanted) == 0) {
            return true;
        }
        size_t used = strlen(names);
        (void)snprintf(names + used, sizeof names - used, "%s\"%s\"", i > 0 ? ", " : "",
                       layers->items[i].name);
    }
    return importer_fail(importer, NULL,
                         "--solid: no layer or group is named \"%.100s\"; it has %s", wanted,
                         layers->count > 0 ? names : "none");
}

static bool import_layer(Map *map, const Layer *layer) {
    if (strcmp(layer->kind, "tilelayer") == 0) {
        return tile_layer_import(map, layer);
    }
    if (strcmp(layer->kind, "objectgroup") == 0) {
        return object_layer_import(map, layer);
    }
    if (strcmp(layer->kind, "imagelayer") == 0) {
        if (!properties_leave_out(layer->properties)) {
            importer_warn(map->importer, layer->node, "an image layer is skipped");
        }
        return true;
    }
    return strcmp(layer->kind, "group") == 0 ||
           importer_fail(map->importer, layer->node, "a layer of type \"%.40s\" is not supported",
                         layer->kind);
}

static bool read_grid(Map *map) {
    Importer *importer = map->importer;
    const char *orientation = node_text(importer, map->node, "orientation", "orthogonal");
    map->isometric = strcmp(orientation, "isometric") == 0;
    if (!map->isometric && strcmp(orientation, "orthogonal") != 0) {
        return importer_fail(importer, map->node,
                             "the map is %.40s; only orthogonal and isometric maps can be read",
                             orientation);
    }
    map->cell.x = node_size(importer, map->node, "tilewidth");
    map->cell.y = node_size(importer, map->node, "tileheight");
    map->projection = affine_shift((Vec2){0, 0});
    if (map->isometric) {
        map->projection = affine_isometric(map->cell, node_count(importer, map->node, "height", 0));
    }
    return importer_ok(importer);
}

bool map_import(SceneBuilder *builder, const DocNode *node, const ImportOptions *options) {
    Importer *importer = builder->importer;
    Map map = {.builder = builder, .importer = importer, .node = node, .cells_left = MAX_CELLS};
    Layers layers = {0};
    if (!read_grid(&map) || !gather_layers(importer, &(Layer){.node = node}, options, &layers)) {
        return false;
    }
    for (size_t i = 0; i < options->solid_count; i++) {
        if (!check_solid_name(importer, &layers, options->solid[i])) {
            return false;
        }
    }
    if (!tilesets_read(importer, node, &map.tilesets)) {
        return false;
    }
    for (uint32_t i = 0; i < layers.count; i++) {
        importer->layer = layers.items[i].name;
        if (!import_layer(&map, &layers.items[i])) {
            return false;
        }
    }
    importer->layer = NULL;
    return true;
}
