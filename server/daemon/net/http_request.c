#include "net/http_request.h"

#include <ctype.h>
#include <http_parser.h>
#include <stdlib.h>
#include <string.h>

typedef enum HeadPart {
    HEAD_TARGET,
    HEAD_NAME,
    HEAD_VALUE,
} HeadPart;

struct HttpReader {
    http_parser parser;
    Buffer text;   // the target, and then the headers
    HeadPart part; // which kind of text is at its end
    HttpHead head;
    HttpProgress progress;
    Error *error; // of the call in progress
};

static bool end_part(HttpReader *reader) {
    Buffer *text = &reader->text;
    while (text->size > 0 && isblank(text->data[text->size - 1])) {
        text->size--;
    }
    return buffer_append(text, "", 1, reader->error);
}

// The parser hands each part over in as many pieces as it arrived in.
static int add_piece(http_parser *parser, HeadPart part, const char *piece, size_t size) {
    HttpReader *reader = parser->data;
    if (reader->progress.head) {
        return 0; // a trailer
    }
    if (reader->text.size + size > HTTP_MAX_HEAD_BYTES) {
        return !error_set(reader->error, ERROR_LIMIT,
                          "the request line and headers are longer than %zu bytes",
                          HTTP_MAX_HEAD_BYTES);
    }
    if (memchr(piece, '\0', size)) {
        return !error_set(reader->error, ERROR_INVALID, "a header holds a NUL");
    }
    bool ok = part == reader->part || end_part(reader);
    reader->part = part;
    return !(ok && buffer_append(&reader->text, piece, size, reader->error));
}

static int on_begin(http_parser *parser) {
    ((HttpReader *)parser->data)->progress.has_begun = true;
    return 0;
}

static int on_target(http_parser *parser, const char *piece, size_t size) {
    return add_piece(parser, HEAD_TARGET, piece, size);
}

static int on_name(http_parser *parser, const char *piece, size_t size) {
    return add_piece(parser, HEAD_NAME, piece, size);
}

static int on_value(http_parser *parser, const char *piece, size_t size) {
    return add_piece(parser, HEAD_VALUE, piece, size);
}

static int report(http_parser *parser, HttpEvent event) {
    ((HttpReader *)parser->data)->progress.event = event;
    http_parser_pause(parser, 1);
    return 0;
}

// Cuts one field out of the target, in place.
static const char *target_field(char *target, const struct http_parser_url *url, int field,
                                const char *absent) {
    if (!(url->field_set & 1 << field)) {
        return absent;
    }
    char *start = target + url->field_data[field].off;
    start[url->field_data[field].len] = '\0';
    return start;
}

static int on_head(http_parser *parser) {
    HttpReader *reader = parser->data;
    if (!end_part(reader)) {
        return -1;
    }
    char *target = (char *)reader->text.data;
    size_t length = strlen(target);
    struct http_parser_url url = {0};
    if (http_parser_parse_url(target, length, parser->method == HTTP_CONNECT, &url) != 0) {
        error_set(reader->error, ERROR_INVALID, "the request's target is no URL");
        return -1;
    }
    uint64_t declared = parser->flags & F_CONTENTLENGTH ? parser->content_length : 0;
    reader->head = (HttpHead){
        .method = http_method_str(parser->method),
        .path = target_field(target, &url, UF_PATH, "/"),
        .query = target_field(target, &url, UF_QUERY, ""),
        .body_bytes = parser->flags & F_CHUNKED ? HTTP_UNKNOWN_LENGTH : declared,
        .keep_alive = http_should_keep_alive(parser),
        .upgrade = parser->upgrade,
        .headers = {reader->text.data + length + 1, reader->text.size - length - 1},
    };
    // HTTP/1.0 has no interim responses, and would take one for the answer.
    bool is_modern = parser->http_major > 1 || (parser->http_major == 1 && parser->http_minor > 0);
    reader->head.awaits_continue = is_modern && reader->head.body_bytes > 0 &&
                                   http_header_is(&reader->head, "Expect", "100-continue");
    reader->progress.head = &reader->head;
    return report(parser, HTTP_GOT_HEAD);
}

// The parser ends a body of known length only in the call that reads its last byte, so only the
// pieces of a chunked one may pause it.
static int on_body(http_parser *parser, const char *piece, size_t size) {
    HttpReader *reader = parser->data;
    reader->progress.body = (Bytes){(const uint8_t *)piece, size};
    reader->progress.event = HTTP_GOT_BODY;
    return parser->flags & F_CHUNKED ? report(parser, HTTP_GOT_BODY) : 0;
}

static int on_end(http_parser *parser) {
    return report(parser, HTTP_GOT_END);
}

HttpReader *http_reader_new(Error *error) {
    HttpReader *reader = memory_new_zeroed(NULL, sizeof *reader, error);
    if (reader) {
        http_parser_init(&reader->parser, HTTP_REQUEST);
        reader->parser.data = reader;
    }
    return reader;
}

void http_reader_free(HttpReader *reader) {
    if (reader) {
        buffer_fini(&reader->text);
        memory_free(reader);
    }
}

HttpProgress http_read(HttpReader *reader, Bytes input, Error *error) {
    static const http_parser_settings settings = {
        .on_message_begin = on_begin,
        .on_url = on_target,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_head,
        .on_body = on_body,
        .on_message_complete = on_end,
    };
    http_parser *parser = &reader->parser;
    reader->progress.event = HTTP_NEED_MORE;
    reader->progress.body = (Bytes){0};
    reader->error = error;
    http_parser_pause(parser, 0);
    size_t taken = http_parser_execute(parser, &settings, (const char *)input.data, input.size);
    enum http_errno status = HTTP_PARSER_ERRNO(parser);
    if (status != HPE_OK && status != HPE_PAUSED) {
        error_set(error, ERROR_INVALID, "this is not an HTTP request: %s",
                  http_errno_description(status));
        return (HttpProgress){.event = HTTP_FAILED, .has_begun = reader->progress.has_begun};
    }
    reader->progress.taken = taken;
    return reader->progress;
}

const char *http_header(const HttpHead *head, const char *name) {
    const char *next = (const char *)head->headers.data;
    const char *end = next + head->headers.size;
    while (next < end) {
        const char *value = next + strlen(next) + 1;
        if (value >= end) {
            break;
        }
        if (strcasecmp(next, name) == 0) {
            return value;
        }
        next = value + strlen(value) + 1;
    }
    return NULL;
}

bool http_header_is(const HttpHead *head, const char *name, const char *value) {
    const char *given = http_header(head, name);
    size_t length = strlen(value);
    return given && strcspn(given, "; \t") == length && strncasecmp(given, value, length) == 0;
}

bool http_unescape(const char *text, size_t length, char *out, size_t room) {
    size_t size = 0;
    for (size_t i = 0; i < length; i++) {
        char byte = text[i];
        if (byte == '%') {
            if (length - i < 3 || !isxdigit((uint8_t)text[i + 1]) ||
                !isxdigit((uint8_t)text[i + 2])) {
                return false;
            }
            byte = (char)strtol((const char[]){text[i + 1], text[i + 2], '\0'}, NULL, 16);
            i += 2;
        }
        if (byte == '\0' || size + 1 >= room) {
            return false;
        }
        out[size++] = byte;
    }
    out[size] = '\0';
    return true;
}
