#include "import/tiled_world.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/choices.h"
#include "import/disk.h"
#include "import/document.h"
#include "import/map.h"

// Every map numbers its objects from 1, so each gets a range of ids.
#define IDS_PER_MAP 10000
#define MAX_WORLD_MAPS 4096
#define MAX_PATTERN_BYTES 200

typedef struct TiledWorld {
    SceneBuilder *builder;
    Importer *importer;
    uint32_t map_count;
} TiledWorld;

bool tiled_world_is_meant(const Document *document) {
    const DocNode *root = &document->root;
    return !node_is_xml(root) && (strcmp(document_kind(document), "world") == 0 ||
                                  node_child(root, "maps") || node_child(root, "patterns"));
}

static bool add_map(TiledWorld *world, const DocNode *place, const char *name, Vec2 position) {
    Importer *importer = world->importer;
    if (world->map_count == MAX_WORLD_MAPS) {
        return importer_fail(importer, place, "the world has more than %d maps", MAX_WORLD_MAPS);
    }
    uint32_t id_shift = IDS_PER_MAP * world->map_count++;
    if (!choices_name_level(importer, path_name(name)) &&
        importer->options.choices[CHOICE_LEVEL].count > 0) {
        return true;
    }
    const char *path = path_beside(importer, place->file, name);
    const Document *map = path ? document_open(importer, place, "map", path) : NULL;
    if (map && !map_is_meant(map)) {
        return importer_fail(importer, place, "%s is not a Tiled map", path);
    }
    return map && map_import_at(world->builder, &map->root, position, id_shift);
}

// Tiled's patterns are Perl's. This writes the part of them that POSIX has too, less what could
// take long to match, such as a repeated group. `out` needs room for eight times the pattern.
static bool translate_pattern(const char *pattern, char *out) {
    bool in_set = false;
    bool may_repeat = false;
    for (const char *at = pattern; *at != '\0'; at++) {
        if (*at == '\\' && (at[1] == 'd' || at[1] == 'w')) {
            out = stpcpy(out, in_set ? "" : "[");
            out = stpcpy(out, *++at == 'd' ? "0-9" : "0-9A-Za-z_");
            out = stpcpy(out, in_set ? "" : "]");
            may_repeat = true;
        } else if (*at == '\\') {
            if (*++at == '\0' || !strchr(in_set ? "._+" : "._+-*?()[{|$ ", *at)) {
                return false;
            }
            out = stpcpy(out, in_set ? (char[]){*at, 0} : (char[]){'[', *at, ']', 0});
            may_repeat = true;
        } else if (!in_set && strchr("*+?{", *at)) {
            size_t length = *at == '{' ? strspn(at + 1, "0123456789,") + 2 : 1;
            bool is_small = length <= 3 || (length <= 5 && at[2] == ',');
            if (!may_repeat || !is_small || (*at == '{' && at[length - 1] != '}')) {
                return false;
            }
            out = mempcpy(out, at, length);
            at += length - 1;
            may_repeat = false;
        } else {
            may_repeat = in_set || !strchr("()|^$", *at);
            in_set = in_set ? *at != ']' : *at == '[';
            *out++ = *at;
        }
    }
    *out = '\0';
    return true;
}

// 0 if it is no number, as in Tiled.
static double captured_number(const char *name, regmatch_t capture) {
    char text[32];
    (void)snprintf(text, sizeof text, "%.*s", (int)(capture.rm_eo - capture.rm_so),
                   name + MAX(capture.rm_so, 0));
    char *end;
    long long number = strtoll(text, &end, 10);
    return *end == '\0' ? (double)number : 0;
}

static bool add_matches(TiledWorld *world, const DocNode *node, const regex_t *pattern) {
    Importer *importer = world->importer;
    Vec2 step = {node_number(importer, node, "multiplierX", 1), 0};
    step.y = node_number(importer, node, "multiplierY", 1);
    Vec2 offset = {node_number(importer, node, "offsetX", 0), 0};
    offset.y = node_number(importer, node, "offsetY", 0);
    const char *folder = path_beside(importer, node->file, ".");
    FileNames names = {0};
    const char *failure = folder ? disk_list(folder, &names, importer->work) : NULL;
    if (failure) {
        return importer_fail(importer, node, "cannot list the world's folder: %s", failure);
    }
    uint32_t before = world->map_count;
    for (uint32_t i = 0; i < names.count && importer_ok(importer); i++) {
        const char *name = names.items[i];
        regmatch_t found[3];
        if (name[0] != '.' && regexec(pattern, name, COUNT_OF(found), found, 0) == 0) {
            Vec2 position = {captured_number(name, found[1]) * step.x + offset.x,
                             captured_number(name, found[2]) * step.y + offset.y};
            (void)add_map(world, node, name, position);
        }
    }
    if (world->map_count == before) {
        importer_warn(importer, node, "no file beside the world matches this pattern");
    }
    return importer_ok(importer);
}

static bool add_pattern(TiledWorld *world, const DocNode *node) {
    Importer *importer = world->importer;
    const char *text = node_text(importer, node, "regexp", "");
    char posix[8 * MAX_PATTERN_BYTES + 1];
    regex_t pattern;
    if (strlen(text) > MAX_PATTERN_BYTES || !translate_pattern(text, posix) ||
        regcomp(&pattern, posix, REG_EXTENDED) != 0) {
        return importer_fail(importer, node,
                             "the regexp \"%.200s\" is not supported; list the maps under \"maps\"",
                             text);
    }
    bool ok = pattern.re_nsub == 2
                  ? add_matches(world, node, &pattern)
                  : importer_fail(importer, node, "the regexp needs two captures, x and y");
    regfree(&pattern);
    return ok;
}

bool tiled_world_import(SceneBuilder *builder, const DocNode *root) {
    Importer *importer = builder->importer;
    TiledWorld world = {.builder = builder, .importer = importer};
    EACH_ITEM(item, root, "maps", "") {
        const char *name = node_text(importer, item, "fileName", NULL);
        Vec2 position = {node_number(importer, item, "x", 0), 0};
        position.y = node_number(importer, item, "y", 0);
        if (!name) {
            return importer_fail(importer, item, "fileName is missing");
        }
        if (!add_map(&world, item, name, position)) {
            return false;
        }
    }
    EACH_ITEM(item, root, "patterns", "") {
        if (!add_pattern(&world, item)) {
            return false;
        }
    }
    return importer_ok(importer);
}
