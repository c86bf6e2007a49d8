#include "import/ldtk.h"

#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "geom/box.h"
#include "import/choices.h"
#include "import/document.h"
#include "import/ldtk_layer.h"

#define MAX_LEVELS 4096

typedef struct LdtkLevel {
    const DocNode *node;
    const char *name;
    Box box;
    uint32_t world;
    int32_t depth;
    bool is_named; // by --level, and not just through its world
} LdtkLevel;

typedef LIST_OF(LdtkLevel) LdtkLevels;

bool ldtk_is_meant(const Document *document) {
    const DocNode *root = &document->root;
    return (node_child(root, "levels") || node_child(root, "worlds")) &&
           (node_child(root, "defs") || node_child(root, "jsonVersion"));
}

// Which way a linear layout runs. (0, 0) if each level says where it is.
static Vec2 direction_of(Importer *importer, const DocNode *world) {
    // Before LDtk had worlds, a level had no place.
    bool has_places = node_child(node_first_item(world, "levels", ""), "worldX") != NULL;
    const char *layout =
        node_text(importer, world, "worldLayout", has_places ? "Free" : "LinearHorizontal");
    Vec2 direction = {strcmp(layout, "LinearHorizontal") == 0,
                      strcmp(layout, "LinearVertical") == 0};
    if (vec_is_zero(direction) && strcmp(layout, "Free") != 0 && strcmp(layout, "GridVania") != 0) {
        importer_fail(importer, world, "the worldLayout \"%.40s\" is not supported", layout);
    }
    return direction;
}

// Lists the levels that --level allows. In a linear layout they lie end to end.
static bool gather_levels(Importer *importer, const DocNode *world, uint32_t index,
                          LdtkLevels *levels) {
    const char *name = node_text(importer, world, "identifier", NULL);
    bool takes_all = (name && choices_name_level(importer, name)) ||
                     importer->options.choices[CHOICE_LEVEL].count == 0;
    Vec2 direction = direction_of(importer, world);
    Vec2 next = {0, 0};
    EACH_ITEM(node, world, "levels", "") {
        LdtkLevel level = {node, node_text(importer, node, "identifier", ""), .world = index};
        level.is_named = choices_name_level(importer, level.name);
        if (!level.is_named && !takes_all) {
            continue;
        }
        if (levels->count == MAX_LEVELS) {
            return importer_fail(importer, node, "it has more than %d levels", MAX_LEVELS);
        }
        Vec2 size = node_pair(importer, node, "pxWid", "pxHei");
        Vec2 corner = vec_is_zero(direction) ? node_pair(importer, node, "worldX", "worldY") : next;
        next = vec_add(next, (Vec2){direction.x * size.x, direction.y * size.y});
        level.box = (Box){corner, vec_add(corner, size)};
        level.depth = node_integer(importer, node, "worldDepth", 0);
        if (!LIST_ADD(levels, importer->work, level)) {
            return false;
        }
    }
    return importer_ok(importer);
}

static bool share_area(Box a, Box b) {
    return a.min.x < b.max.x && b.min.x < a.max.x && a.min.y < b.max.y && b.min.y < a.max.y;
}

// By world, and then outwards from depth 0.
static int compare_levels(const void *left, const void *right) {
    const LdtkLevel *a = left;
    const LdtkLevel *b = right;
    return a->world != b->world ? COMPARE(a->world, b->world)
                                : COMPARE(abs(a->depth), abs(b->depth));
}

// A scene is one plane, so of several worlds, or of levels that are stacked in one place, only the
// first is taken. But what --level asks for is never left out.
static bool admit_level(Importer *importer, const LdtkLevel *taken, uint32_t count,
                        const LdtkLevel *level) {
    bool has_choices = importer->options.choices[CHOICE_LEVEL].count > 0;
    const LdtkLevel *overlapped = NULL;
    for (const LdtkLevel *other = taken; other < taken + count; other++) {
        bool is_near = other->world == level->world;
        bool overlaps =
            (!is_near || other->depth != level->depth) && share_area(other->box, level->box);
        if (is_near ? overlaps && !level->is_named : !has_choices) {
            importer_warn(importer, NULL,
                          "the level \"%.100s\" is left out, as it %s \"%.100s\"; --level chooses",
                          level->name, is_near ? "lies over or under" : "is in another world than",
                          other->name);
            return false;
        }
        overlapped = overlaps ? other : overlapped;
    }
    if (overlapped) {
        importer_warn(importer, NULL,
                      "the levels \"%.100s\" and \"%.100s\" overlap, as a scene is one plane; to "
                      "keep them apart, import each for a world of its own",
                      overlapped->name, level->name);
    }
    return true;
}

static bool import_level(LdtkProject *project, const LdtkLevel *level) {
    Importer *importer = project->builder->importer;
    const DocNode *node = level->node;
    if (!node_child(node, "layerInstances") && node_child(node, "externalRelPath")) {
        const Document *file = document_follow(importer, node, "externalRelPath", "level");
        if (!file) {
            return false;
        }
        node = &file->root;
    }
    if (!node_child(node, "layerInstances")) {
        return importer_fail(importer, node, "the level has no layerInstances");
    }
    EACH_ITEM(layer, node, "layerInstances", "") {
        if (!ldtk_layer_import(project, layer, level->box.min)) {
            return false;
        }
    }
    return true;
}

bool ldtk_import(SceneBuilder *builder, const DocNode *root) {
    Importer *importer = builder->importer;
    LdtkProject project = {.builder = builder};
    LdtkLevels levels = {0};
    uint32_t worlds = 0;
    bool ok = ldtk_read_definitions(&project, node_child(root, "defs")) &&
              gather_levels(importer, root, worlds++, &levels);
    EACH_ITEM(world, root, "worlds", "") {
        ok = ok && gather_levels(importer, world, worlds++, &levels);
    }
    ok = ok && sort(levels.items, levels.count, sizeof(LdtkLevel), compare_levels, importer->work);
    for (uint32_t i = 0, taken = 0; ok && i < levels.count; i++) {
        LdtkLevel level = levels.items[i];
        if (admit_level(importer, levels.items, taken, &level)) {
            levels.items[taken++] = level;
            ok = import_level(&project, &level);
        }
    }
    return ok;
}
