#include "import/map.h"

#include <string.h>

#include "import/choices.h"
#include "import/document.h"
#include "import/project.h"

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

static Properties layer_properties(Importer *importer, const DocNode *node, const Layer *group) {
    const char *class = node_text(importer, node, "class", "");
    Properties own = properties_over(properties_read(importer, node),
                                     project_defaults(importer, class, USED_AS_LAYER));
    own = properties_over(choices_for_class(importer, NULL, class), own);
    return properties_over(own, group->properties);
}

// Lists the layers and groups within `group`, in file order.
static bool gather_layers(Importer *importer, const Layer *group, Layers *layers) {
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
        Properties asked = choices_for_layer(importer, layer.name);
        layer.properties = properties_over(asked, layer_properties(importer, node, group));
        if (!LIST_ADD(layers, importer->work, layer) ||
            (strcmp(layer.kind, "group") == 0 && !gather_layers(importer, &layer, layers))) {
            return false;
        }
    }
    importer->layer = NULL;
    return importer_ok(importer);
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
        return summary_layer(map->importer, layer->name, CONTENT_PICTURE) != NULL;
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

bool map_is_meant(const Document *document) {
    const DocNode *root = &document->root;
    const char *kind = document_kind(document);
    return strcmp(kind, "map") == 0 ||
           (kind[0] == '\0' && node_child(root, "layers") && node_child(root, "tilewidth"));
}

bool map_import(SceneBuilder *builder, const DocNode *node) {
    return map_import_at(builder, node, (Vec2){0, 0}, 0);
}

bool map_import_at(SceneBuilder *builder, const DocNode *node, Vec2 position, uint32_t id_shift) {
    Importer *importer = builder->importer;
    importer->map_path = node->file;
    Map map = {.builder = builder, .importer = importer, .node = node, .id_shift = id_shift};
    Layer root = {.node = node, .offset = position};
    Layers layers = {0};
    if (!read_grid(&map) || !gather_layers(importer, &root, &layers)) {
        return false;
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
