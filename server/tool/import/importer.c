#include "import/importer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "codec/utf8.h"
#include "import/node.h"

#define LINE_SIZE sizeof(((Import *)NULL)->error)

// A file's text must not steer the terminal that shows it.
static void make_printable(char *text) {
    uint8_t *bytes = (uint8_t *)text;
    size_t size = strlen(text);
    for (size_t i = 0; i < size; i++) {
        bool c1_control = bytes[i] == 0xc2 && bytes[i + 1] < 0xa0;
        if (bytes[i] < ' ' || bytes[i] == 0x7f || c1_control) {
            bytes[i] = '?';
        }
    }
    for (size_t i = 0; (i += utf8_valid_length(bytes + i, size - i)) < size;) {
        bytes[i] = '?';
    }
}

static void append_path(const DocNode *node, char *out, size_t size) {
    if (!node->parent) {
        return;
    }
    append_path(node->parent, out, size);
    size_t used = strlen(out);
    if (node->name[0] != '\0') {
        (void)snprintf(out + used, size - used, "%s%s", node->parent->parent ? "." : ": ",
                       node->name);
        return;
    }
    size_t index = 0;
    for (const DocNode *sibling = node->parent->first; sibling != node; sibling = sibling->next) {
        index++;
    }
    (void)snprintf(out + used, size - used, "[%zu]", index);
}

// Writes "map.tmx:12:3" or "map.json: layers[2].data".
static void node_locate(const DocNode *node, char *out, size_t size) {
    if (node->line > 0) {
        (void)snprintf(out, size, "%s:%u:%u", node->file, node->line, node->column);
        return;
    }
    (void)snprintf(out, size, "%s", node->file);
    append_path(node, out, size);
}

PRINTF_LIKE(4, 0)
static void write_line(const Importer *importer, const DocNode *place, char *line,
                       const char *format, va_list arguments) {
    node_locate(place ? place : &(DocNode){.file = importer->path}, line, LINE_SIZE / 2);
    size_t used = strlen(line);
    if (importer->layer) {
        used += (size_t)sprintf(line + used, ": layer \"%.200s\"", importer->layer);
    }
    used += (size_t)sprintf(line + used, ": ");
    (void)vsnprintf(line + used, LINE_SIZE - used, format, arguments);
    make_printable(line);
}

bool importer_fail(Importer *importer, const DocNode *place, const char *format, ...) {
    if (!importer_ok(importer)) {
        return false;
    }
    va_list arguments;
    va_start(arguments, format);
    write_line(importer, place, importer->result->error, format, arguments);
    va_end(arguments);
    return error_set(&importer->work->error, ERROR_INVALID, "the import is refused");
}

bool importer_blame(Importer *importer, const char *path) {
    if (importer->result->error[0] != '\0') {
        return false;
    }
    Error cause = importer->work->error;
    error_clear(&importer->work->error);
    return importer_fail(importer, &(DocNode){.file = path}, "%s", cause.message);
}

void importer_warn(Importer *importer, const DocNode *place, const char *format, ...) {
    for (uint32_t i = 0; i < importer->warnings.count; i++) {
        if (importer->warnings.items[i].cause == format) {
            importer->warnings.items[i].repeats++;
            return;
        }
    }
    char *line = importer_alloc(importer, LINE_SIZE, 1);
    if (line && LIST_ADD(&importer->warnings, importer->work, (Warning){format, line, 0})) {
        va_list arguments;
        va_start(arguments, format);
        write_line(importer, place, line, format, arguments);
        va_end(arguments);
    }
}

void importer_report(Importer *importer) {
    const char **lines = importer_alloc(importer, importer->warnings.count, sizeof *lines);
    for (uint32_t i = 0; lines && i < importer->warnings.count; i++) {
        Warning warning = importer->warnings.items[i];
        lines[i] = warning.repeats == 0 ? warning.text
                                        : importer_print(importer, "%s (and %" PRIu64 " more)",
                                                         warning.text, warning.repeats);
    }
    if (!importer_ok(importer)) {
        importer->result->scene = NULL;
        importer_blame(importer, importer->path);
        return;
    }
    importer->result->warnings = (ImportLines){lines, importer->warnings.count};
    importer->result->summary = (ImportLines){importer->summary.items, importer->summary.count};
}

void *importer_alloc(Importer *importer, size_t count, size_t size) {
    void *taken = result_alloc(importer->work, count, size);
    return taken ? memset(taken, 0, count * size) : NULL;
}

char *importer_print(Importer *importer, const char *format, ...) {
    char line[2 * LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    make_printable(line);
    size_t size = strlen(line) + 1;
    char *text = importer_alloc(importer, size, 1);
    return text ? memcpy(text, line, size) : NULL;
}
