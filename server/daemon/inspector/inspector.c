#include "inspector/inspector.h"

#include <string.h>

// Written by embed.cmake.
static const InspectorFile FILES[] = {
#include "files.inc"
};

const InspectorFile *inspector_find(const char *path) {
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        if (strcmp(FILES[i].path, path) == 0) {
            return &FILES[i];
        }
    }
    return NULL;
}
