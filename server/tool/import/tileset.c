#include "import/tileset.h"

#include <stdlib.h>
#include <string.h>

#include "base/search.h"
#include "base/sort.h"
#include "image/png_mask.h"
#include "import/choices.h"
#include "import/document.h"

static const char *const ALIGNMENT_NAMES[] = {
    "unspecified", "topleft", "top",        "topright", "left",
    "center",      "right",   "bottomleft", "bottom",   "bottomright",
};
static const Vec2 ALIGNMENTS[] = {
    {0, 0}, {0.5, 0}, {1, 0}, {0, 0.5}, {0.5, 0.5}, {1, 0.5}, {0, 1}, {0.5, 1}, {1, 1},
};
static const char *const RENDER_SIZES[] = {"tile", "grid"};
static const char *const FILL_MODES[] = {"stretch", "preserve-aspect-fit"};
static const char *const GRIDS[] = {"orthogonal", "isometric"};

// The index of the word that is given; the first is the default.
#define CHOOSE(importer, node, name, words) choose(importer, node, name, words, COUNT_OF(words))

static size_t choose(Importer *importer, const DocNode *node, const char *name,
                     const char *const *words, size_t count) {
    const char *word = node_text(importer, node, name, words[0]);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(word, words[i]) == 0) {
            return i;
        }
    }
    importer_fail(importer, node_child(node, name), "%s \"%.40s\" is not supported", name, word);
    return 0;
}

// Of a tileset's or a tile's image; 0 where it is not written down.
static Vec2 written_image_size(Importer *importer, const DocNode *owner) {
    bool xml = node_is_xml(owner);
    const DocNode *node = xml ? node_child(owner, "image") : owner;
    double width = node_count(importer, node, xml ? "width" : "imagewidth", 0);
    return (Vec2){width, node_count(importer, node, xml ? "height" : "imageheight", 0)};
}

// Before Tiled 1.2, JSON had {"7": {...}} in place of a list of tiles with ids.
static uint32_t read_tile_id(Importer *importer, const DocNode *node) {
    DocNode key = *node;
    key.name = "id";
    key.text = node->name;
    const DocNode *holder = !node_is_xml(node) && node->name[0] ? &(DocNode){.first = &key} : node;
    if (!node_child(holder, "id")) {
        importer_fail(importer, node, "a tile has no id");
    }
    return node_count(importer, holder, "id", 0);
}

static bool read_tile(Importer *importer, const DocNode *node, Tileset *tileset) {
    Tile tile = tileset->plain;
    tile.node = node;
    tile.id = read_tile_id(importer, node);
    tile.class = class_read(importer, node, "");
    tile.properties = properties_read(importer, node);
    choices_for_class(importer, NULL, tile.class); // a flag may name it, even if no cell has it
    if (vec_is_zero(tile.size)) {
        Vec2 image = written_image_size(importer, node);
        tile.size.x = node_count(importer, node, "width", (uint32_t)image.x);
        tile.size.y = node_count(importer, node, "height", (uint32_t)image.y);
    }
    EACH_ITEM(item, node_child(node, "objectgroup"), "objects", "object") {
        Object object;
        if (!object_read(importer, item, &object)) {
            return false;
        }
        object.properties = object_properties(importer, &object, NULL, (Properties){0});
        if (!LIST_ADD(&tile.objects, importer->work, object)) {
            return false;
        }
    }
    if (tile.objects.count > DEFAULT_LIMITS.parts.most) {
        return importer_fail(importer, node, "a tile has too many collision objects");
    }
    return importer_ok(importer) && LIST_ADD(&tileset->tiles, importer->work, tile);
}

static int compare_tiles(const void *a, const void *b) {
    return COMPARE(((const Tile *)a)->id, ((const Tile *)b)->id);
}

static bool read_tiles(Importer *importer, const DocNode *node, Tileset *tileset) {
    EACH_ITEM(item, node, "tiles", "tile") {
        if (!read_tile(importer, item, tileset)) {
            return false;
        }
    }
    // Old JSON keeps the tiles' properties apart.
    EACH_ITEM(item, node, "tileproperties", "tileproperties") {
        Tile tile = tileset->plain;
        tile.id = read_tile_id(importer, item);
        tile.properties = properties_read_list(importer, item);
        if (!LIST_ADD(&tileset->tiles, importer->work, tile)) {
            return false;
        }
    }
    Tile *tiles = tileset->tiles.items;
    if (!sort(tiles, tileset->tiles.count, sizeof *tiles, compare_tiles, importer->work)) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tileset->tiles.count; i++) {
        if (kept == 0 || tiles[kept - 1].id != tiles[i].id) {
            tiles[kept++] = tiles[i];
        } else if (tiles[i].node == node) {
            tiles[kept - 1].properties = tiles[i].properties;
        } else {
            return importer_fail(importer, tiles[i].node, "a second tile has id %u", tiles[i].id);
        }
    }
    tileset->tiles.count = kept;
    return true;
}

// Tiled goes by the image, which may have grown since `tilecount` was written.
static uint32_t count_plain_tiles(Importer *importer, const DocNode *node, Vec2 tile) {
    Vec2 image = written_image_size(importer, node);
    if (image.x == 0 || image.y == 0) {
        return node_count(importer, node, "tilecount", UINT32_MAX);
    }
    double spacing = node_count(importer, node, "spacing", 0);
    double extra = spacing - node_count(importer, node, "margin", 0);
    double columns = floor(MAX(0, image.x + extra) / (tile.x + spacing));
    double rows = floor(MAX(0, image.y + extra) / (tile.y + spacing));
    return (uint32_t)clamp(columns * rows, node_count(importer, node, "tilecount", 0), UINT32_MAX);
}

static Tileset *read_tileset(Importer *importer, const DocNode *node) {
    Tileset *tileset = importer_alloc(importer, 1, sizeof *tileset);
    if (!tileset) {
        return NULL;
    }
    tileset->name = node_text(importer, node, "name", "");
    tileset->offset = node_point(importer, node_child(node, "tileoffset"));
    tileset->fits_cell = CHOOSE(importer, node, "tilerendersize", RENDER_SIZES) == 1;
    tileset->keeps_aspect = CHOOSE(importer, node, "fillmode", FILL_MODES) == 1;
    size_t alignment = CHOOSE(importer, node, "objectalignment", ALIGNMENT_NAMES);
    tileset->alignment = alignment > 0 ? &ALIGNMENTS[alignment - 1] : NULL;
    const DocNode *grid = node_child(node, "grid");
    if (CHOOSE(importer, grid, "orientation", GRIDS) == 1) {
        tileset->isometric_grid.x = node_size(importer, grid, "width");
        tileset->isometric_grid.y = node_size(importer, grid, "height");
    }
    tileset->plain = (Tile){.tileset = tileset, .node = node, .class = ""};
    // Otherwise it is a collection of images, each with a size of its own.
    if (node_child(node, "image")) {
        tileset->plain.size.x = node_size(importer, node, "tilewidth");
        tileset->plain.size.y = node_size(importer, node, "tileheight");
        tileset->plain_count = count_plain_tiles(importer, node, tileset->plain.size);
    }
    return read_tiles(importer, node, tileset) && importer_ok(importer) ? tileset : NULL;
}

static bool add_tileset(Importer *importer, const DocNode *node, Tilesets *tilesets) {
    TilesetUse use = {.first_gid = node_size(importer, node, "firstgid")};
    if (node_child(node, "source")) {
        Document *document = document_follow(importer, node, "source", "tileset");
        if (document && !document->tileset) {
            document->tileset = read_tileset(importer, &document->root);
        }
        use.tileset = document ? document->tileset : NULL;
    } else {
        use.tileset = read_tileset(importer, node);
    }
    return use.tileset && importer_ok(importer) && LIST_ADD(tilesets, importer->work, use);
}

static int compare_uses(const void *a, const void *b) {
    return COMPARE(((const TilesetUse *)a)->first_gid, ((const TilesetUse *)b)->first_gid);
}

bool tilesets_read(Importer *importer, const DocNode *owner, Tilesets *tilesets) {
    *tilesets = (Tilesets){0};
    // A JSON template has one tileset, not a list.
    const DocNode *only = node_is_xml(owner) ? NULL : node_child(owner, "tileset");
    if (only) {
        return add_tileset(importer, only, tilesets);
    }
    EACH_ITEM(item, owner, "tilesets", "tileset") {
        if (!add_tileset(importer, item, tilesets)) {
            return false;
        }
    }
    return sort(tilesets->items, tilesets->count, sizeof *tilesets->items, compare_uses,
                importer->work);
}

Tile *tilesets_find(Importer *importer, const Tilesets *tilesets, uint32_t gid,
                    const DocNode *place) {
    gid &= GID_NUMBER;
    uint32_t after;
    LOWER_BOUND(after, tilesets->count, tilesets->items[after].first_gid <= gid);
    if (after == 0) {
        importer_fail(importer, place, "GID %u belongs to no tileset", gid);
        return NULL;
    }
    Tileset *tileset = tilesets->items[after - 1].tileset;
    Tile key = {.id = gid - tilesets->items[after - 1].first_gid};
    Tile *tile =
        tileset->tiles.count == 0
            ? NULL
            : bsearch(&key, tileset->tiles.items, tileset->tiles.count, sizeof key, compare_tiles);
    // Tiled keeps such a GID in a map after its tile has been deleted, or its image cropped.
    if (!tile && key.id >= tileset->plain_count) {
        importer_warn(importer, place,
                      "GID %u is tile %u of the tileset \"%s\", which has no such tile", gid,
                      key.id, tileset->name);
    }
    return tile ? tile : &tileset->plain;
}

static bool measure_image(Importer *importer, Tile *tile) {
    const DocNode *node = tile->node;
    const char *source = node_is_xml(node)
                             ? node_text(importer, node_child(node, "image"), "source", NULL)
                             : node_text(importer, node, "image", NULL);
    if (!source) {
        return importer_fail(importer, node, "tile %u has neither a size nor an image", tile->id);
    }
    const char *path = path_beside(importer, node->file, source);
    Bytes content;
    PngSize size;
    if (!path ||
        !file_read(importer, node, "image, whose size is not written down,", path, &content)) {
        return false;
    }
    if (!png_mask_size(content, &size, importer->work)) {
        return importer_blame(importer, path);
    }
    tile->size.x = tile->size.x > 0 ? tile->size.x : size.width;
    tile->size.y = tile->size.y > 0 ? tile->size.y : size.height;
    return true;
}

bool tile_size(Importer *importer, Tile *tile, Vec2 *size) {
    bool known = (tile->size.x > 0 && tile->size.y > 0) || measure_image(importer, tile);
    *size = tile->size;
    return known;
}
