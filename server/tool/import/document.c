#include "import/document.h"

#include <stdlib.h>
#include <string.h>

#include "codec/text.h"
#include "codec/utf8.h"
#include "import/disk.h"
#include "import/parse.h"

#define MAX_DOCUMENTS 4096

const char *path_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\') {
        name--;
    }
    return name;
}

const char *path_beside(Importer *importer, const char *holder, const char *relative) {
    const char *slash = strrchr(holder, '/');
    size_t folder = slash && relative[0] != '/' ? (size_t)(slash - holder) + 1 : 0;
    size_t size = strlen(relative) + 1;
    char *path = importer_alloc(importer, folder + size, 1);
    if (!path) {
        return NULL;
    }
    memcpy(path, holder, folder);
    memcpy(path + folder, relative, size);
    // Some tools write Windows' separators.
    for (char *at = path + folder; (at = strchr(at, '\\'));) {
        *at = '/';
    }
    return path;
}

bool file_read(Importer *importer, const DocNode *place, const char *role, const char *path,
               Bytes *content) {
    const char *failure = disk_read(path, content, importer->work);
    return !failure ||
           importer_fail(importer, place, "cannot read the %s %s: %s", role, path, failure);
}

Document *document_parse(Importer *importer, const char *path, Bytes content, bool *is_xml) {
    *is_xml = false;
    Document *document = importer_alloc(importer, 1, sizeof *document);
    if (!document) {
        return NULL;
    }
    DocNode *root = &document->root;
    *root = (DocNode){.file = path, .name = ""};

    CodecError error;
    size_t length;
    char *text = text_decode(content.data, content.size, NULL, &length, &error);
    if (!text) {
        importer_fail(importer, root, "%s", error.message);
        return NULL;
    }
    *is_xml = *skip_space(text) == '<';
    bool ok = false;
    if (*is_xml) {
        ok = parse_xml(importer, text, length, root);
    } else if (*skip_space(text) == '{' || utf8_valid_length((uint8_t *)text, length) == length) {
        ok = parse_json(importer, text, length, root);
    } else {
        importer_fail(importer, root, "it is not XML, JSON or a PNG");
    }
    free(text);
    return ok ? document : NULL;
}

Document *document_open(Importer *importer, const DocNode *place, const char *role,
                        const char *path) {
    for (uint32_t i = 0; i < importer->documents.count; i++) {
        if (strcmp(importer->documents.items[i]->root.file, path) == 0) {
            return importer->documents.items[i];
        }
    }
    if (importer->documents.count == MAX_DOCUMENTS) {
        importer_fail(importer, place, "it uses more than %d files", MAX_DOCUMENTS);
        return NULL;
    }
    Bytes content;
    if (!file_read(importer, place, role, path, &content)) {
        return NULL;
    }
    bool is_xml;
    Document *document = document_parse(importer, path, content, &is_xml);
    return document && LIST_ADD(&importer->documents, importer->work, document) ? document : NULL;
}

Document *document_follow(Importer *importer, const DocNode *node, const char *name,
                          const char *role) {
    const char *path = path_beside(importer, node->file, node_text(importer, node, name, ""));
    Document *document = path ? document_open(importer, node, role, path) : NULL;
    if (!document) {
        return NULL;
    }
    const char *kind = document_kind(document);
    if (kind[0] != '\0' && strcmp(kind, role) != 0) {
        importer_fail(importer, node, "%s is a %.40s, not a %s", path, kind, role);
        return NULL;
    }
    return document;
}

const char *document_kind(const Document *document) {
    if (node_is_xml(&document->root)) {
        return document->root.name;
    }
    const DocNode *type = node_child(&document->root, "type");
    return type && type->text ? type->text : "";
}
