// One tree for XML and JSON, so that a map is read by the same code in either form.
//
// An attribute, an element, an object's member and an array's item are all children. Every value
// is text. A JSON array of numbers is one text with commas, as a TMX file's CSV is.
//
// Each function takes NULL for a node that is absent, so that lookups can be chained.
#pragma once

#include "geom/vec.h"
#include "import/importer.h"

// Tiled nests one level for each group of layers, and JSON two.
#define NODE_MAX_DEPTH 200

struct DocNode {
    const char *file;
    const char *name; // empty for an array's item
    const char *text; // NULL for a JSON object or array
    DocNode *parent;
    DocNode *first;
    DocNode *last;
    DocNode *next;
    uint32_t line; // 0 in JSON, where the path tells the place
    uint32_t column;
    bool null; // counts as absent, except where a number is wanted
};

// Adds a last child, with a copy of `name`.
MUST_USE DocNode *node_add(Importer *importer, DocNode *parent, const char *name);
MUST_USE bool node_set_text(Importer *importer, DocNode *node, const char *text, size_t length);

static inline bool node_is_xml(const DocNode *node) {
    return node->line > 0;
}

const DocNode *node_child(const DocNode *node, const char *name);

// Loops over the items of the JSON list `plural`, or over the XML elements `singular`.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here
#define EACH_ITEM(item, node, plural, singular)                                                    \
    for (const DocNode *item = node_first_item(node, plural, singular); item;                      \
         item = node_next_item(item))
// NOLINTEND(bugprone-macro-parentheses)

const DocNode *node_first_item(const DocNode *node, const char *plural, const char *singular);
const DocNode *node_next_item(const DocNode *item);

// The value of a child, or `absent`. One of another kind fails the import.
const char *node_text(Importer *importer, const DocNode *node, const char *name,
                      const char *absent);
double node_number(Importer *importer, const DocNode *node, const char *name, double absent);
uint32_t node_count(Importer *importer, const DocNode *node, const char *name, uint32_t absent);
int32_t node_integer(Importer *importer, const DocNode *node, const char *name, int32_t absent);

// A count above 0 that must be there. On failure 1, so that it is safe to divide by.
uint32_t node_size(Importer *importer, const DocNode *node, const char *name);

// Two numbers that must both be there. (0, 0) if `node` itself is absent.
Vec2 node_pair(Importer *importer, const DocNode *node, const char *first, const char *second);

static inline Vec2 node_point(Importer *importer, const DocNode *node) {
    return node_pair(importer, node, "x", "y");
}

// A JSON array of just `count` coordinates, quoted or not. On failure they are 0.
void node_list(Importer *importer, const DocNode *list, double *numbers, size_t count);

// A child that must be there, as [x, y].
Vec2 node_list_point(Importer *importer, const DocNode *node, const char *name);

// True for true, 1 and an empty element.
bool node_flag(Importer *importer, const DocNode *node, const char *name);

// Reads a number within MAX_COORDINATE, and moves past it and any white space.
MUST_USE bool scan_coordinate(const char **text, double *value);

const char *skip_space(const char *text);
