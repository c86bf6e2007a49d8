// JSON into nodes, with jansson.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/json_parse.h"
#include "import/parse.h"

// The codec asks for jansson's memory in one block before it parses, so this bounds all of it.
static void *take_at_most_a_gibibyte(void *context, size_t size) {
    (void)context;
    return size <= GIB ? malloc(size) : NULL;
}

static void give_back(void *context, void *block) {
    (void)context;
    free(block);
}

static bool is_list_of_numbers(const json_t *value) {
    size_t count = json_array_size(value);
    for (size_t i = 0; i < count; i++) {
        if (!json_is_number(json_array_get(value, i))) {
            return false;
        }
    }
    return count > 0;
}

static bool convert_numbers(Importer *importer, const json_t *list, DocNode *node) {
    Buffer text = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        ok = buffer_print(&text, &importer->work->error, "%s%.17g", i > 0 ? "," : "",
                          json_number_value(json_array_get(list, i)));
    }
    ok = ok && node_set_text(importer, node, (const char *)text.data, text.size);
    buffer_fini(&text);
    return ok;
}

static bool convert(Importer *importer, json_t *value, DocNode *node, uint32_t depth);

static bool convert_child(Importer *importer, const char *name, json_t *value, DocNode *parent,
                          uint32_t depth) {
    if (depth >= NODE_MAX_DEPTH) {
        return importer_fail(importer, &(DocNode){.file = parent->file},
                             "cannot read this JSON: it is nested too deeply");
    }
    DocNode *child = node_add(importer, parent, name);
    return child && convert(importer, value, child, depth + 1);
}

static bool convert(Importer *importer, json_t *value, DocNode *node, uint32_t depth) {
    node->null = json_is_null(value);
    if (json_is_string(value)) {
        const char *text = json_string_value(value);
        return strlen(text) == json_string_length(value)
                   ? node_set_text(importer, node, text, strlen(text))
                   : importer_fail(importer, node, "the text holds a NUL");
    }
    if (json_is_boolean(value)) {
        node->text = json_is_true(value) ? "true" : "false";
        return true;
    }
    if (json_is_number(value)) {
        char text[32];
        int length = snprintf(text, sizeof text, "%.17g", json_number_value(value));
        return node_set_text(importer, node, text, (size_t)length);
    }
    if (is_list_of_numbers(value)) {
        return convert_numbers(importer, value, node);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!convert_child(importer, "", json_array_get(value, i), node, depth)) {
            return false;
        }
    }
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member) {
        if (!convert_child(importer, key, member, node, depth)) {
            return false;
        }
    }
    return true;
}

bool parse_json(Importer *importer, const char *text, size_t length, DocNode *root) {
    ProtobufCAllocator allocator = {take_at_most_a_gibibyte, give_back, NULL};
    CodecError error;
    json_t *value =
        json_parse((const uint8_t *)text, length, &(JsonOptions){.allocator = &allocator}, &error);
    if (!value) {
        return importer_fail(importer, root, "%s", error.message);
    }
    bool ok = convert(importer, value, root, 0);
    json_decref(value);
    return ok;
}
