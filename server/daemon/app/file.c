#include "app/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define READ_BYTES ((size_t)64 << 10)

static bool read_all(FILE *file, const char *path, size_t limit, Buffer *content, Error *error) {
    while (!feof(file) && content->size <= limit) {
        if (!buffer_reserve(content, READ_BYTES, error)) {
            return false;
        }
        content->size += fread(content->data + content->size, 1, READ_BYTES, file);
        if (ferror(file)) {
            return error_set(error, ERROR_INVALID, "cannot read %s: %s", path, strerror(errno));
        }
    }
    return content->size <= limit ||
           error_set(error, ERROR_LIMIT, "%s has more than %zu bytes", path, limit);
}

bool file_read(const char *path, size_t limit, Buffer *content, Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return error_set(error, ERROR_INVALID, "cannot read %s: %s", path, strerror(errno));
    }
    bool ok = read_all(file, path, limit, content, error);
    fclose(file);
    return ok;
}
