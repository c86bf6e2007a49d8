// Reads one HTTP/1 request as its bytes arrive. The only user of http-parser.
#pragma once

#include "base/buffer.h"

// The request line and the headers together.
#define HTTP_MAX_HEAD_BYTES ((size_t)16 << 10)

#define HTTP_UNKNOWN_LENGTH UINT64_MAX

typedef struct HttpReader HttpReader;

// Lasts as long as its reader.
typedef struct HttpHead {
    const char *method;
    const char *path;     // still percent-encoded
    const char *query;    // likewise; empty if there is none
    uint64_t body_bytes;  // unknown if it comes in chunks
    bool awaits_continue; // the client holds its body back until it is asked for it
    bool keep_alive;
    bool upgrade;
    Bytes headers; // name, value, name, value..., each with a terminator
} HttpHead;

typedef enum HttpEvent {
    HTTP_NEED_MORE,
    HTTP_GOT_HEAD,
    HTTP_GOT_BODY, // a piece of it, which lies in the input
    HTTP_GOT_END,
    HTTP_FAILED, // and nothing after it can be read
} HttpEvent;

typedef struct HttpProgress {
    HttpEvent event;
    size_t taken;
    bool has_begun;       // false while only blank lines have come
    const HttpHead *head; // NULL until HTTP_GOT_HEAD
    Bytes body;           // may come with HTTP_GOT_END as well
} HttpProgress;

MUST_USE HttpReader *http_reader_new(Error *error);
void http_reader_free(HttpReader *reader);

// Reads up to the next event. `input` must not be empty.
HttpProgress http_read(HttpReader *reader, Bytes input, Error *error);

// The first header of that name, in any case, or NULL.
const char *http_header(const HttpHead *head, const char *name);

// True if it has such a header, whose value is `value` in any case, but for parameters after a ';'.
bool http_header_is(const HttpHead *head, const char *name, const char *value);

// Decodes percent signs into a terminated text. False if they are malformed or stand for a NUL, or
// if it does not fit.
MUST_USE bool http_unescape(const char *text, size_t length, char *out, size_t room);
