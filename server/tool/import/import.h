// Turns a level, a sprite sheet or a PNG into a scene. The content tells which it is.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "collide/v1/collide.pb-c.h"

// The flags that name things in a level.
typedef enum ChoiceKind {
    CHOICE_SOLID, // these four take NAME, or LAYER=NAME,...
    CHOICE_SENSOR,
    CHOICE_ONE_WAY,
    CHOICE_SKIP,
    CHOICE_SOLID_PROPERTY, // these three take NAME, or NAME=VALUE,...
    CHOICE_SENSOR_PROPERTY,
    CHOICE_ONE_WAY_PROPERTY,
    CHOICE_LEVEL,
    CHOICE_KINDS,
} ChoiceKind;

typedef struct ImportLines {
    const char *const *items;
    size_t count;
} ImportLines;

typedef struct Import Import;

// Its texts must last as long as the import.
typedef struct ImportOptions {
    ImportLines choices[CHOICE_KINDS];
    const char *project;    // a .tiled-project; NULL means the nearest one above the map
    const Import *previous; // the last import into the same world, whose chain keeps its ids
    uint32_t first_id;      // 0 means the file's own ids
    bool keep_shapes;       // no tile that has collision objects is made whole
    bool smooth;
    bool summary; // even if there are choices
    bool gallery;
} ImportOptions;

typedef enum ImportStatus {
    IMPORT_DONE,
    IMPORT_REFUSED, // a file that cannot be read rightly
    IMPORT_OTHER,   // of no kind that is known here: it may be a scene already
} ImportStatus;

// Each text is one line, and holds no control character.
struct Import {
    Collide__V1__Request *scene;   // set when done; not for protobuf-c to free
    Collide__V1__Command *gallery; // if asked for, and of a sheet: it puts a body for each frame
    ImportLines warnings;          // one for each cause, starting with a file's name
    ImportLines summary;           // what each layer became, and flags to try
    char error[2048];              // set unless done
    struct Importer *importer;     // holds all the rest
};

// Call import_fini afterwards, whatever the status. Not thread-safe.
ImportStatus import_file(Import *import, const char *path, const ImportOptions *options);

// After the last import that was done: false, with its `error` set, if a choice names something
// that no level in the chain has.
bool import_check_choices(Import *last);

void import_fini(Import *import);
