// Turns a Tiled map, a sprite sheet or a PNG into a scene. The content tells which it is.
#pragma once

#include <stddef.h>

#include "collide/v1/collide.pb-c.h"

typedef struct ImportOptions {
    const char *const *solid; // names of a map's layers or groups whose tiles are whole
    size_t solid_count;
} ImportOptions;

typedef enum ImportStatus {
    IMPORT_DONE,
    IMPORT_REFUSED, // a map, sheet or image that cannot be read rightly, or an unreadable file
    IMPORT_OTHER,   // none of those kinds: it may be a scene already
} ImportStatus;

// Each text is one line that starts with a file's name, and holds no control character.
typedef struct Import {
    Collide__V1__Request *scene; // set when done; not for protobuf-c to free
    const char **warnings;       // one for each cause
    size_t warning_count;
    char error[2048];  // set unless done
    struct Work *work; // holds the scene and the warnings
} Import;

// Call import_fini afterwards, whatever the status. Not thread-safe.
ImportStatus import_file(Import *import, const char *path, const ImportOptions *options);
void import_fini(Import *import);
