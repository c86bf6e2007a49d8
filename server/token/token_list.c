#include "token/token_list.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/text.h"
#include "codec/utf8.h"
#include "token/world_token.h"

// It must fit in an HTTP header.
#define MAX_TOKEN_BYTES 4096

#define MAX_FILE_BYTES ((size_t)MAX_TOKENS * MAX_TOKEN_BYTES)

// Files that have been joined have a byte order mark where each began.
static char *skip_mark(char *line) {
    static const char mark[] = "\xef\xbb\xbf";
    return strncmp(line, mark, strlen(mark)) == 0 ? line + strlen(mark) : line;
}

static char *trim(char *line) {
    while (isspace((uint8_t)*line)) {
        line++;
    }
    for (char *end = line + strlen(line); end > line && isspace((uint8_t)end[-1]); end--) {
        end[-1] = '\0';
    }
    return line;
}

static bool has_control_character(const char *line) {
    while (*line && !iscntrl((uint8_t)*line)) {
        line++;
    }
    return *line != '\0';
}

// What is wrong with a line, or NULL. A heading or a comment must not become a token that anyone
// could guess. Alone in its file, such a line is a passphrase.
static const char *find_fault(const char *line, bool is_alone) {
    if (strlen(line) > MAX_TOKEN_BYTES) {
        return "is too long for a token";
    }
    if (has_control_character(line)) {
        return "has a control character";
    }
    if (!is_alone && (line[0] == '#' || strchr(line, ' '))) {
        return "has a space or begins with '#': a file of several tokens takes no comments";
    }
    return NULL;
}

static bool split_lines(TokenList *list, size_t length, Error *error) {
    char *rest = list->text;
    if (strlen(rest) != length || utf8_valid_length((const uint8_t *)rest, length) != length) {
        return error_set(error, ERROR_INVALID, "it is not text in UTF-8");
    }
    trim(rest);
    for (size_t number = 1; rest; number++) {
        const char *line = trim(skip_mark(strsep(&rest, "\n")));
        if (!line[0]) {
            continue;
        }
        const char *fault = find_fault(line, list->count == 0 && !rest);
        if (fault) {
            return error_set(error, ERROR_INVALID, "line %zu %s", number, fault);
        }
        if (list->count == MAX_TOKENS) {
            return error_set(error, ERROR_LIMIT, "it has more than %d tokens", MAX_TOKENS);
        }
        list->items[list->count++] = line;
    }
    return list->count > 0 ||
           error_set(error, ERROR_INVALID, "it holds no token, which is one line of text");
}

bool token_list_parse(TokenList *list, Bytes content, Error *error) {
    CodecError cause;
    size_t length = 0;
    *list = (TokenList){.text = text_decode(content.data, content.size, NULL, &length, &cause)};
    if (!list->text) {
        return error_set(error, ERROR_INVALID, "%s", cause.message);
    }
    if (!split_lines(list, length, error)) {
        token_list_fini(list);
        return false;
    }
    return true;
}

// It may be a pipe, so its size is not known beforehand.
static bool read_content(const char *path, Buffer *content, Error *error) {
    if (!buffer_reserve(content, MAX_FILE_BYTES + 1, error)) {
        return false;
    }
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return error_set(error, ERROR_INVALID, "%s", strerror(errno));
    }
    content->size = fread(content->data, 1, MAX_FILE_BYTES + 1, file);
    bool ok = !ferror(file) || error_set(error, ERROR_INVALID, "%s", strerror(errno));
    (void)fclose(file);
    return ok && (content->size <= MAX_FILE_BYTES ||
                  error_set(error, ERROR_LIMIT, "it has more than %zu bytes", MAX_FILE_BYTES));
}

bool token_list_read(TokenList *list, const char *path, Error *error) {
    *list = (TokenList){0};
    Buffer content = {0};
    Error cause = {0};
    bool ok = read_content(path, &content, &cause) &&
              token_list_parse(list, (Bytes){content.data, content.size}, &cause);
    buffer_fini(&content);
    return ok || error_set(error, cause.code, "cannot read %s: %s", path, cause.message);
}

void token_list_fini(TokenList *list) {
    free(list->text);
    *list = (TokenList){0};
}

bool token_list_has(const TokenList *list, const char *token) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], token) == 0) {
            return true;
        }
    }
    return false;
}

bool token_list_has_world_token(const TokenList *list) {
    for (size_t i = 0; i < list->count; i++) {
        Bytes text = {(const uint8_t *)list->items[i], strlen(list->items[i])};
        if (world_token_parse(text, &(WorldToken){0})) {
            return true;
        }
    }
    return false;
}
