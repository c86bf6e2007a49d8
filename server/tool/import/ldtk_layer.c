#include "import/ldtk_layer.h"

#include <string.h>

#include "base/search.h"
#include "base/sort.h"
#include "import/cell_masks.h"
#include "import/choices.h"
#include "import/start.h"

typedef struct IntGridValue {
    uint32_t number;
    const char *name; // its identifier, or else its number
    Properties properties;
} IntGridValue;

typedef struct LdtkDefinition {
    const char *name;
    LIST_OF(IntGridValue) values; // by number
} LdtkDefinition;

typedef struct LdtkLayer {
    LdtkProject *project;
    Importer *importer;
    const DocNode *node;
    const char *name;
    Vec2 offset;
    Properties properties;
    LayerTally *tally;
} LdtkLayer;

static int compare_values(const void *a, const void *b) {
    return COMPARE(((const IntGridValue *)a)->number, ((const IntGridValue *)b)->number);
}

static const char *group_of(Importer *importer, const DocNode *layer, const DocNode *value) {
    uint32_t uid = node_count(importer, value, "groupUid", 0);
    EACH_ITEM(group, layer, "intGridValuesGroups", "") {
        if (node_count(importer, group, "uid", 0) == uid) {
            return node_text(importer, group, "identifier", "");
        }
    }
    return "";
}

// A flag may name a value by its identifier, its number or its group.
static bool read_values(Importer *importer, const DocNode *node, LdtkDefinition *layer) {
    EACH_ITEM(item, node, "intGridValues", "") {
        // Old files number them by their order.
        IntGridValue value = {.number =
                                  node_count(importer, item, "value", layer->values.count + 1)};
        const char *number = importer_print(importer, "%u", value.number);
        if (!number) {
            return false;
        }
        value.name = node_text(importer, item, "identifier", number);
        Properties own = choices_for_class(importer, layer->name, value.name);
        own = properties_beside(own, choices_for_class(importer, layer->name, number));
        const char *group = group_of(importer, node, item);
        value.properties = properties_over(own, choices_for_class(importer, layer->name, group));
        if (!LIST_ADD(&layer->values, importer->work, value)) {
            return false;
        }
    }
    return sort(layer->values.items, layer->values.count, sizeof(IntGridValue), compare_values,
                importer->work);
}

bool ldtk_read_definitions(LdtkProject *project, const DocNode *definitions) {
    Importer *importer = project->builder->importer;
    EACH_ITEM(item, definitions, "layers", "") {
        choices_for_layer(importer, node_text(importer, item, "identifier", ""));
    }
    EACH_ITEM(item, definitions, "layers", "") {
        LdtkDefinition layer = {.name = node_text(importer, item, "identifier", "")};
        if (!read_values(importer, item, &layer) ||
            !LIST_ADD(&project->layers, importer->work, layer)) {
            return false;
        }
    }
    EACH_ITEM(item, definitions, "entities", "") {
        choices_for_class(importer, NULL, node_text(importer, item, "identifier", ""));
    }
    project->entities = node_first_item(definitions, "entities", "");
    return importer_ok(importer);
}

static bool begin_masks(const LdtkLayer *layer, const DocNode *list, CellMasks *masks) {
    Importer *importer = layer->importer;
    double side = node_size(importer, layer->node, "__gridSize");
    *masks = (CellMasks){
        .builder = layer->project->builder,
        .body = {.place = layer->node, .position = layer->offset, .layer = layer->name},
        .cell = {side, side},
    };
    TileChunk chunk = {.node = list ? list : layer->node};
    chunk.width = node_size(importer, layer->node, "__cWid");
    chunk.height = node_size(importer, layer->node, "__cHei");
    return cells_read_list(importer, list, &chunk) &&
           LIST_ADD(&masks->chunks, importer->work, chunk) &&
           LIST_ADD(&layer->tally->grids, importer->work,
                    (TalliedGrid){masks->chunks, {{side, 0}, {0, side}, layer->offset}});
}

// Counts a cell, and returns its code.
static uint32_t judge_cell(const LdtkLayer *layer, CellMasks *masks, const IntGridValue *value) {
    Properties properties = properties_over(value->properties, layer->properties);
    unsigned flag_sets = (unsigned)properties_make_whole(properties, false)
                         << properties_flags(properties);
    ClassTally *tally = summary_class(layer->importer, layer->tally, value->name);
    if (!tally) {
        return 0;
    }
    tally->counts[summary_fate(properties, flag_sets)]++;
    return cell_masks_code(masks, flag_sets, properties, value->name, tally);
}

// Before LDtk 0.8, a layer listed only the cells that were set, with values from 0.
static bool read_old_cells(const LdtkLayer *layer, TileChunk *chunk) {
    Importer *importer = layer->importer;
    if (!node_child(layer->node, "intGrid")) {
        return importer_fail(importer, layer->node, "intGridCsv is missing");
    }
    EACH_ITEM(item, layer->node, "intGrid", "") {
        uint32_t index = node_count(importer, item, "coordId", UINT32_MAX);
        if (index >= (uint64_t)chunk->width * chunk->height) {
            return importer_fail(importer, item, "coordId is not a cell of the layer");
        }
        chunk->gids[index] = node_count(importer, item, "v", 0) + 1;
    }
    return importer_ok(importer);
}

static LdtkDefinition definition_of(const LdtkLayer *layer) {
    for (uint32_t i = 0; i < layer->project->layers.count; i++) {
        if (strcmp(layer->project->layers.items[i].name, layer->name) == 0) {
            return layer->project->layers.items[i];
        }
    }
    return (LdtkDefinition){0};
}

static bool import_int_grid(const LdtkLayer *layer) {
    const DocNode *list = node_child(layer->node, "intGridCsv");
    CellMasks masks;
    if (!begin_masks(layer, list, &masks) ||
        (!list && !read_old_cells(layer, masks.chunks.items))) {
        return false;
    }
    LdtkDefinition definition = definition_of(layer);
    const IntGridValue *values = definition.values.items;
    const IntGridValue undefined = {.name = ""};
    TileChunk *chunk = masks.chunks.items;
    for (size_t i = 0; i < (size_t)chunk->width * chunk->height; i++) {
        uint32_t number = chunk->gids[i];
        if (number != 0) {
            uint32_t at;
            LOWER_BOUND(at, definition.values.count, values[at].number < number);
            bool is_defined = at < definition.values.count && values[at].number == number;
            chunk->gids[i] = judge_cell(layer, &masks, is_defined ? &values[at] : &undefined);
        }
    }
    return cell_masks_finish(&masks);
}

static bool import_tiles(const LdtkLayer *layer) {
    CellMasks masks;
    if (!begin_masks(layer, NULL, &masks)) {
        return false;
    }
    TileChunk *chunk = masks.chunks.items;
    EACH_ITEM(item, layer->node, "gridTiles", "") {
        Vec2 pixel = node_list_point(layer->importer, item, "px");
        Vec2 cell = {floor(pixel.x / masks.cell.x), floor(pixel.y / masks.cell.y)};
        if (cell.x >= 0 && cell.x < chunk->width && cell.y >= 0 && cell.y < chunk->height) {
            chunk->gids[(size_t)cell.y * chunk->width + (size_t)cell.x] =
                judge_cell(layer, &masks, &(IntGridValue){.name = ""});
        }
    }
    return cell_masks_finish(&masks);
}

// Its identifier outranks its tags, and they its fields.
static Properties entity_properties(const LdtkLayer *layer, const DocNode *node, const char *name) {
    Importer *importer = layer->importer;
    Properties fields = {0};
    EACH_ITEM(field, node, "fieldInstances", "") {
        const char *key = node_text(importer, field, "__identifier", "");
        const DocNode *value = node_child(field, "__value");
        if (value && value->text) {
            fields =
                properties_beside(fields, properties_read_one(importer, field, key, value->text));
        }
    }
    Properties named = choices_for_class(importer, layer->name, name);
    Properties tags = {0};
    EACH_ITEM(tag, node, "__tags", "") {
        const char *text = tag->text ? tag->text : "";
        tags = properties_beside(tags, choices_for_class(importer, layer->name, text));
    }
    return properties_over(properties_over(named, tags),
                           properties_over(fields, layer->properties));
}

// Old files give an entity's size and pivot only in its definition.
static Part entity_rect(const LdtkLayer *layer, const DocNode *node, const char *name) {
    Importer *importer = layer->importer;
    const DocNode *definition = layer->project->entities;
    while (definition && strcmp(node_text(importer, definition, "identifier", ""), name) != 0) {
        definition = definition->next;
    }
    const DocNode *sized = node_child(node, "width") || !definition ? node : definition;
    Vec2 size = {node_size(importer, sized, "width"), 0};
    size.y = node_size(importer, sized, "height");
    Vec2 pivot = node_child(node, "__pivot") ? node_list_point(importer, node, "__pivot")
                                             : node_pair(importer, definition, "pivotX", "pivotY");
    Vec2 corner = tidy((Vec2){-pivot.x * size.x, -pivot.y * size.y}, FINE_STEPS);
    if (MAX(fabs(corner.x), fabs(corner.y)) > MAX_COORDINATE) {
        importer_fail(importer, node, "the entity lies beyond 1e9 from its pivot");
    }
    const char *iid = node_text(importer, node, "iid", "");
    return (Part){.kind = PART_RECT, .name = iid, .rect = {corner, size}};
}

static bool import_entities(const LdtkLayer *layer) {
    Importer *importer = layer->importer;
    EACH_ITEM(node, layer->node, "entityInstances", "") {
        const char *name = node_text(importer, node, "__identifier", "");
        Properties properties = entity_properties(layer, node, name);
        bool is_body = properties_make_whole(properties, false);
        bool is_start = start_is_named(importer, name);
        Part rect = is_body || is_start ? entity_rect(layer, node, name) : (Part){0};
        NewBody body = {
            .place = node,
            .parts = {&rect, 1, 1},
            .position = vec_add(layer->offset, node_list_point(importer, node, "px")),
            .flags = properties_flags(properties),
            .layer = layer->name,
            .label = name,
        };
        if (is_start) {
            Vec2 middle = vec_advance(rect.rect.corner, rect.rect.size, 0.5);
            importer->start =
                (LevelStart){node, name, body.position, vec_add(body.position, middle)};
        }
        Fate fate = summary_fate(properties, (unsigned)is_body << body.flags);
        if (!summary_count(importer, layer->tally, name, fate) ||
            (is_body && !builder_add_body(layer->project->builder, &body))) {
            return false;
        }
    }
    return true;
}

static bool import_auto_layer(const LdtkLayer *layer) {
    if (properties_make_whole(layer->properties, false)) {
        importer_warn(layer->importer, layer->node,
                      "an auto-layer is only drawn; name the IntGrid layer that it follows");
    }
    return true;
}

static const struct {
    const char *type;
    LayerContent content;
    bool (*import)(const LdtkLayer *layer);
} LAYER_TYPES[] = {
    {"IntGrid", CONTENT_CELLS, import_int_grid},
    {"Tiles", CONTENT_TILES, import_tiles},
    {"Entities", CONTENT_ENTITIES, import_entities},
    {"AutoLayer", CONTENT_PICTURE, import_auto_layer},
};

bool ldtk_layer_import(LdtkProject *project, const DocNode *node, Vec2 corner) {
    Importer *importer = project->builder->importer;
    LdtkLayer layer = {.project = project, .importer = importer, .node = node};
    importer->layer = layer.name = node_text(importer, node, "__identifier", NULL);
    if (!layer.name) {
        return importer_fail(importer, node, "__identifier is missing");
    }
    layer.offset.x = corner.x + node_number(importer, node, "__pxTotalOffsetX", 0);
    layer.offset.y = corner.y + node_number(importer, node, "__pxTotalOffsetY", 0);
    layer.properties = choices_for_layer(importer, layer.name);
    const char *type = node_text(importer, node, "__type", "");
    for (size_t i = 0; i < COUNT_OF(LAYER_TYPES); i++) {
        if (strcmp(type, LAYER_TYPES[i].type) == 0) {
            layer.tally = summary_layer(importer, layer.name, LAYER_TYPES[i].content);
            bool ok = layer.tally && LAYER_TYPES[i].import(&layer) && importer_ok(importer);
            importer->layer = NULL;
            return ok;
        }
    }
    return importer_fail(importer, node, "a layer of type \"%.40s\" is not supported", type);
}
