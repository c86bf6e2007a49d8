// Bytes that are borrowed, and bytes that are owned and grow.
#pragma once

#include <stdint.h>

#include "base/memory.h"

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

// Zero is an empty buffer with no limit.
typedef struct Buffer {
    Budget *budget; // borrowed
    uint8_t *data;
    size_t size;
    size_t capacity;
} Buffer;

// Frees the bytes. The buffer may be used again.
void buffer_fini(Buffer *buffer);

// Makes room for `extra` bytes after `size`.
MUST_USE bool buffer_reserve(Buffer *buffer, size_t extra, Error *error);

MUST_USE bool buffer_append(Buffer *buffer, const void *data, size_t size, Error *error);

// Appends text, without its terminator.
MUST_USE PRINTF_LIKE(3, 4) bool buffer_print(Buffer *buffer, Error *error, const char *format, ...);
