#include "app/file.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/text.h"
#include "codec/utf8.h"

#define READ_BYTES ((size_t)64 << 10)

// It must fit in an HTTP header.
#define MAX_TOKEN_BYTES 4096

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

static const char *keep_token(const char *path, const char *text, size_t length, Arena *arena,
                              Error *error) {
    for (; length > 0 && isspace((uint8_t)text[0]); length--) {
        text++;
    }
    while (length > 0 && isspace((uint8_t)text[length - 1])) {
        length--;
    }
    bool is_token = length > 0 && utf8_valid_length((const uint8_t *)text, length) == length;
    for (size_t i = 0; is_token && i < length; i++) {
        is_token = !iscntrl((uint8_t)text[i]);
    }
    if (!is_token) {
        error_set(error, ERROR_INVALID, "%s must hold one line of text, the token", path);
        return NULL;
    }
    char *token = arena_alloc(arena, length + 1, error);
    if (token) {
        memcpy(token, text, length);
        token[length] = '\0';
    }
    return token;
}

const char *file_read_token(const char *path, Arena *arena, Error *error) {
    Buffer content = {0};
    const char *token = NULL;
    if (file_read(path, MAX_TOKEN_BYTES, &content, error)) {
        CodecError cause;
        size_t length = 0;
        char *text = text_decode(content.data, content.size, NULL, &length, &cause);
        if (text) {
            token = keep_token(path, text, length, arena, error);
        } else {
            error_set(error, ERROR_INVALID, "%s: %s", path, cause.message);
        }
        free(text);
    }
    buffer_fini(&content);
    return token;
}
