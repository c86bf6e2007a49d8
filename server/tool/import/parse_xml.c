// XML into nodes, with expat.

#include <expat.h>
#include <string.h>

#include "codec/utf8.h"
#include "import/parse.h"

typedef struct Parser {
    Importer *importer;
    XML_Parser expat;
    DocNode *root;
    DocNode *open; // the innermost element that has not ended
    uint32_t depth;
    uint32_t lines_skipped;
    Buffer text; // since the last tag
} Parser;

static void locate(const Parser *parser, DocNode *node) {
    node->line = (uint32_t)XML_GetCurrentLineNumber(parser->expat) + parser->lines_skipped;
    node->column = (uint32_t)XML_GetCurrentColumnNumber(parser->expat) + 1;
}

static bool fail_here(const Parser *parser, const char *cause) {
    DocNode place = {.file = parser->root->file};
    locate(parser, &place);
    return importer_fail(parser->importer, &place, "cannot read this XML: %s", cause);
}

static bool open_element(Parser *parser, const char *name, const char **attributes) {
    Importer *importer = parser->importer;
    if (++parser->depth > NODE_MAX_DEPTH) {
        return fail_here(parser, "it is nested too deeply");
    }
    DocNode *element = node_add(importer, parser->open, name);
    if (!element) {
        return false;
    }
    locate(parser, element);
    element->text = "";
    parser->open = element;
    parser->text.size = 0;
    for (; *attributes; attributes += 2) {
        DocNode *attribute = node_add(importer, element, attributes[0]);
        if (!attribute ||
            !node_set_text(importer, attribute, attributes[1], strlen(attributes[1]))) {
            return false;
        }
        attribute->line = element->line;
        attribute->column = element->column;
    }
    return true;
}

static void on_start(void *context, const char *name, const char **attributes) {
    Parser *parser = context;
    if (!open_element(parser, name, attributes)) {
        XML_StopParser(parser->expat, XML_FALSE);
    }
}

static void on_text(void *context, const char *text, int length) {
    Parser *parser = context;
    if (!buffer_append(&parser->text, text, (size_t)length, &parser->importer->work->error)) {
        XML_StopParser(parser->expat, XML_FALSE);
    }
}

static void on_end(void *context, const char *name) {
    (void)name;
    Parser *parser = context;
    Buffer *text = &parser->text;
    if (!importer_ok(parser->importer) ||
        !node_set_text(parser->importer, parser->open, (const char *)text->data, text->size)) {
        XML_StopParser(parser->expat, XML_FALSE);
        return;
    }
    text->size = 0;
    parser->open = parser->open->parent;
    parser->depth--;
}

// Old maps name a DTD, which is not fetched. Only one inside the file could define entities.
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_definitions) {
    (void)name;
    (void)system;
    (void)public;
    Parser *parser = context;
    if (has_definitions) {
        fail_here(parser, "its DOCTYPE has definitions, such as entities");
        XML_StopParser(parser->expat, XML_FALSE);
    }
}

bool parse_xml(Importer *importer, const char *text, size_t length, DocNode *root) {
    DocNode top = {.file = root->file};
    Parser parser = {.importer = importer, .root = root, .open = &top};
    // XML allows nothing before its declaration, but editors leave blank lines there.
    for (const char *start = skip_space(text); text < start; text++, length--) {
        parser.lines_skipped += *text == '\n';
    }
    // A file that was saved again in another encoding keeps its old declaration.
    bool utf8 = utf8_valid_length((const uint8_t *)text, length) == length;
    parser.expat = XML_ParserCreate(utf8 ? "UTF-8" : NULL);
    if (!parser.expat) {
        return importer_fail(importer, root, "out of memory");
    }
    XML_SetUserData(parser.expat, &parser);
    XML_SetElementHandler(parser.expat, on_start, on_end);
    XML_SetCharacterDataHandler(parser.expat, on_text);
    XML_SetStartDoctypeDeclHandler(parser.expat, on_doctype);
    if (XML_Parse(parser.expat, text, (int)length, XML_TRUE) != XML_STATUS_OK) {
        enum XML_Error code = XML_GetErrorCode(parser.expat);
        fail_here(&parser, code == XML_ERROR_INVALID_TOKEN && !utf8 ? "it is not UTF-8"
                                                                    : XML_ErrorString(code));
    }
    XML_ParserFree(parser.expat);
    buffer_fini(&parser.text);
    if (!importer_ok(importer) || !top.first) {
        return false;
    }
    top.first->parent = NULL;
    *root = *top.first;
    return true;
}
