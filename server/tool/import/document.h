// The files of an import: where they are, and their trees. Each is parsed once.
#pragma once

#include "base/buffer.h"
#include "import/node.h"

struct Document {
    DocNode root;
    // What has been made of it so far.
    struct Tileset *tileset;
    struct Object *template;
    struct Tile *tile; // the one that the template shows
};

// The last component, after a slash of either kind.
const char *path_name(const char *path);

// The path that the file `holder` means by `relative`. NULL only on failure.
MUST_USE const char *path_beside(Importer *importer, const char *holder, const char *relative);

// `place` is where the file was named, and `role` says what it is, such as "tileset".
MUST_USE bool file_read(Importer *importer, const DocNode *place, const char *role,
                        const char *path, Bytes *content);

// XML or JSON, whichever the content is. `is_xml` is set even if parsing fails.
MUST_USE Document *document_parse(Importer *importer, const char *path, Bytes content,
                                  bool *is_xml);

// Reads and parses a file, or finds that it has been already.
MUST_USE Document *document_open(Importer *importer, const DocNode *place, const char *role,
                                 const char *path);

// The file that the child `name` of `node` names, which must be of the kind `role`.
MUST_USE Document *document_follow(Importer *importer, const DocNode *node, const char *name,
                                   const char *role);

// What a Tiled file says it is: "map", "tileset", "template" or "world". Old JSON files give "".
const char *document_kind(const Document *document);
