// The inspector's files, which the build embeds in the program.
#pragma once

#include "base/buffer.h"

// Send this as Content-Security-Policy: the page loads nothing but its own files and socket.
#define INSPECTOR_POLICY "default-src 'self'; frame-ancestors 'none'"

typedef struct InspectorFile {
    const char *path; // "/" for the page, "/inspector/NAME" for what it loads
    const char *media_type;
    Bytes data;
} InspectorFile;

// NULL if there is no such file. `path` has no query string.
const InspectorFile *inspector_find(const char *path);
