#include "import/node.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static char *copy_text(Importer *importer, const char *text, size_t length) {
    char *copy = importer_alloc(importer, length + 1, 1);
    return copy && length > 0 ? memcpy(copy, text, length) : copy;
}

DocNode *node_add(Importer *importer, DocNode *parent, const char *name) {
    DocNode *node = importer_alloc(importer, 1, sizeof *node);
    const char *copy = copy_text(importer, name, strlen(name));
    if (!node || !copy) {
        return NULL;
    }
    *node = (DocNode){.file = parent->file, .name = copy, .parent = parent};
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    return node;
}

bool node_set_text(Importer *importer, DocNode *node, const char *text, size_t length) {
    node->text = copy_text(importer, text, length);
    return node->text != NULL;
}

static const DocNode *find_from(const DocNode *node, const char *name) {
    while (node && strcmp(node->name, name) != 0) {
        node = node->next;
    }
    return node;
}

const DocNode *node_child(const DocNode *node, const char *name) {
    const DocNode *child = node ? find_from(node->first, name) : NULL;
    return child && !child->null ? child : NULL;
}

const DocNode *node_first_item(const DocNode *node, const char *plural, const char *singular) {
    if (node && node_is_xml(node)) {
        return node_child(node, singular);
    }
    const DocNode *list = node_child(node, plural);
    return list ? list->first : NULL;
}

const DocNode *node_next_item(const DocNode *item) {
    return node_is_xml(item) ? find_from(item->next, item->name) : item->next;
}

const char *node_text(Importer *importer, const DocNode *node, const char *name,
                      const char *absent) {
    const DocNode *child = node_child(node, name);
    if (child && !child->text) {
        importer_fail(importer, child, "%s must be a single value", name);
    }
    return child && child->text ? child->text : absent;
}

const char *skip_space(const char *text) {
    return text + strspn(text, " \t\r\n");
}

static bool scan_number(const char **text, double *value) {
    char *end;
    *value = strtod(*text, &end);
    bool found = end != *text;
    *text = skip_space(end);
    return found;
}

bool scan_coordinate(const char **text, double *value) {
    return scan_number(text, value) && fabs(*value) <= MAX_COORDINATE;
}

typedef struct NumberRange {
    double least;
    double most;
    bool whole;
} NumberRange;

static const NumberRange COORDINATES = {-MAX_COORDINATE, MAX_COORDINATE, false};

static double read_number(Importer *importer, const DocNode *node, const char *name,
                          NumberRange range, double absent) {
    const char *text = node_text(importer, node, name, NULL);
    if (!text) {
        const DocNode *null = node ? find_from(node->first, name) : NULL;
        if (null) {
            importer_fail(importer, null, "%s is null, not a number", name);
        }
        return absent;
    }
    const char *rest = text;
    double value;
    if (scan_number(&rest, &value) && *rest == '\0' && value >= range.least &&
        value <= range.most && (!range.whole || value == floor(value))) {
        return value;
    }
    importer_fail(importer, node_child(node, name), "%s is \"%.40s\", not a %s from %.0f to %.0f",
                  name, text, range.whole ? "whole number" : "number", range.least, range.most);
    return absent;
}

double node_number(Importer *importer, const DocNode *node, const char *name, double absent) {
    return read_number(importer, node, name, COORDINATES, absent);
}

uint32_t node_count(Importer *importer, const DocNode *node, const char *name, uint32_t absent) {
    return (uint32_t)read_number(importer, node, name, (NumberRange){0, UINT32_MAX, true}, absent);
}

int32_t node_integer(Importer *importer, const DocNode *node, const char *name, int32_t absent) {
    return (int32_t)read_number(importer, node, name,
                                (NumberRange){-MAX_COORDINATE, MAX_COORDINATE, true}, absent);
}

static double read_required(Importer *importer, const DocNode *node, const char *name,
                            NumberRange range) {
    double value = read_number(importer, node, name, range, NAN);
    if (isnan(value)) {
        importer_fail(importer, node, "%s is missing", name);
        return 1;
    }
    return value;
}

uint32_t node_size(Importer *importer, const DocNode *node, const char *name) {
    return (uint32_t)read_required(importer, node, name, (NumberRange){1, MAX_COORDINATE, true});
}

Vec2 node_pair(Importer *importer, const DocNode *node, const char *first, const char *second) {
    if (!node) {
        return (Vec2){0, 0};
    }
    double x = read_required(importer, node, first, COORDINATES);
    return (Vec2){x, read_required(importer, node, second, COORDINATES)};
}

void node_list(Importer *importer, const DocNode *list, double *numbers, size_t count) {
    const DocNode *item = list->text ? list : list->first;
    const char *text = item ? item->text : NULL;
    size_t found = 0;
    while (text && found < count && scan_coordinate(&text, &numbers[found])) {
        found++;
        if (*text == ',') {
            text++;
        } else if (*text == '\0') {
            item = item == list ? NULL : item->next;
            text = item ? item->text : NULL;
        } else {
            break;
        }
    }
    if (found < count || item) {
        memset(numbers, 0, count * sizeof *numbers);
        importer_fail(importer, list, "this must be a list of %zu numbers", count);
    }
}

Vec2 node_list_point(Importer *importer, const DocNode *node, const char *name) {
    const DocNode *list = node_child(node, name);
    double numbers[2] = {0, 0};
    if (list) {
        node_list(importer, list, numbers, 2);
    } else {
        importer_fail(importer, node, "%s is missing", name);
    }
    return (Vec2){numbers[0], numbers[1]};
}

bool node_flag(Importer *importer, const DocNode *node, const char *name) {
    const char *text = skip_space(node_text(importer, node, name, "false"));
    if (strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0 || text[0] == '\0') {
        return true;
    }
    if (strcasecmp(text, "false") != 0 && strcmp(text, "0") != 0) {
        importer_fail(importer, node_child(node, name), "%s is \"%.40s\", not true or false", name,
                      text);
    }
    return false;
}
