// A Tiled object, of a layer or of a tile, with its template applied.
#pragma once

#include "import/node.h"
#include "import/properties.h"

typedef enum ObjectKind {
    OBJECT_RECTANGLE,
    OBJECT_ELLIPSE,
    OBJECT_CAPSULE,
    OBJECT_POLYGON,
    OBJECT_POLYLINE,
    OBJECT_POINT,
    OBJECT_TEXT,
} ObjectKind;

typedef struct Object {
    const DocNode *node;
    uint32_t id;
    const char *name;
    const char *class;
    Vec2 position;
    Vec2 size;
    double degrees;
    ObjectKind figure;
    LIST_OF(Vec2) points;
    uint32_t gid;        // not 0 for a tile object
    Document *gid_owner; // the template whose tileset `gid` counts in; NULL means the map's
    Properties properties;
} Object;

MUST_USE bool object_read(Importer *importer, const DocNode *node, Object *object);

// All that is said of it but by its layer: by flags, by itself, by `tile`, and then by its class.
Properties object_properties(Importer *importer, const Object *object, const char *layer,
                             Properties tile);

// The class of an object or a tile, or `absent`.
const char *class_read(Importer *importer, const DocNode *node, const char *absent);

// Its name, else its class.
static inline const char *object_title(const Object *object) {
    return object->name[0] != '\0' ? object->name : object->class;
}
