#include "import/foreign.h"

#include <stdlib.h>
#include <string.h>

#include "codec/text.h"

// How much of a file is enough to tell. A multiple of any encoding's unit.
#define HEAD_BYTES 1024

#define USE_TILED "draw the level in Tiled or LDtk, or save a PNG of what is solid, and import that"
#define USE_JSON_SHEET "export the sprites again as JSON (Hash) or JSON (Array), and import that"

typedef struct Signature {
    const char *mark;
    const char *refusal;
} Signature;

// How the text starts.
static const Signature OPENINGS[] = {
    {"[gd_scene", "it is a Godot scene; " USE_TILED},
    {"[gd_resource", "it is a Godot resource; " USE_TILED},
    {"%YAML", "it is YAML, such as a Unity scene; " USE_TILED},
    {"version https://git-lfs", "it is a Git LFS pointer; fetch the file with git lfs pull"},
};

// The root element, or a JSON file's type.
static const Signature KINDS[] = {
    {"tileset", "it is a Tiled tileset; import a map that uses it"},
    {"template", "it is a Tiled template; import a map that uses it"},
    {"TextureAtlas", "it is an XML atlas; " USE_JSON_SHEET},
    {"plist", "it is a property list, such as a Cocos atlas; " USE_JSON_SHEET},
};

// A member of the root.
static const Signature MEMBERS[] = {
    {"layerInstances", "it is one level of an LDtk project; import the .ldtk file, with --level"},
    {"propertyTypes", "it is a Tiled project; import one of its maps or worlds"},
    {"ogmoVersion", "it is an Ogmo file; " USE_TILED},
};

// An image's name on a line of its own, and then lines such as "size: 64, 64".
static bool is_libgdx_atlas(const char *text) {
    static const char *const FIELDS[] = {"size:", "format:", "filter:", "repeat:"};
    const char *line_end = text + strcspn(text, "\n");
    if (strchr("{[<", text[0]) || !memchr(text, '.', (size_t)(line_end - text))) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
        if (strncmp(skip_space(line_end), FIELDS[i], strlen(FIELDS[i])) == 0) {
            return true;
        }
    }
    return false;
}

static const char *refusal_of_text(const char *text) {
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++) {
        if (strncmp(text, OPENINGS[i].mark, strlen(OPENINGS[i].mark)) == 0) {
            return OPENINGS[i].refusal;
        }
    }
    return is_libgdx_atlas(text) ? "it is a libGDX or Spine atlas; " USE_JSON_SHEET : NULL;
}

static const char *refusal_of_binary(Bytes content) {
    if (content.size < 8) {
        return NULL;
    }
    if (memcmp(content.data, "RSRC", 4) == 0 || memcmp(content.data, "RSCC", 4) == 0) {
        return "it is a binary Godot scene or resource; " USE_TILED;
    }
    // Its own size, and then a magic number.
    const uint8_t *at = content.data;
    uint32_t size = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
    return size == content.size && at[4] == 0xe0 && at[5] == 0xa5
               ? "it is an Aseprite sprite; use Export Sprite Sheet with JSON Data, and import that"
               : NULL;
}

bool foreign_check_bytes(Importer *importer, Bytes content) {
    const char *refusal = refusal_of_binary(content);
    CodecError error;
    size_t length;
    char *head = text_decode(content.data, MIN(content.size, HEAD_BYTES), NULL, &length, &error);
    if (head && !refusal) {
        const char *text = skip_space(head);
        refusal = text == head + length && content.size <= HEAD_BYTES
                      ? "the file is empty; save or export it again"
                      : refusal_of_text(text);
    }
    free(head);
    return !refusal || importer_fail(importer, NULL, "%s", refusal);
}

bool foreign_check_document(Importer *importer, const Document *document) {
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        if (strcmp(document_kind(document), KINDS[i].mark) == 0) {
            return importer_fail(importer, NULL, "%s", KINDS[i].refusal);
        }
    }
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++) {
        if (node_child(&document->root, MEMBERS[i].mark)) {
            return importer_fail(importer, NULL, "%s", MEMBERS[i].refusal);
        }
    }
    return true;
}
