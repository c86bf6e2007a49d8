#include "base/buffer.h"

#include <stdio.h>
#include <string.h>

#define FIRST_CAPACITY 256

void buffer_fini(Buffer *buffer) {
    memory_free(buffer->data);
    *buffer = (Buffer){.budget = buffer->budget};
}

bool buffer_reserve(Buffer *buffer, size_t extra, Error *error) {
    if (buffer->data && extra <= buffer->capacity - buffer->size) {
        return true;
    }
    size_t needed = buffer->size + MIN(extra, TOO_MANY_BYTES);
    size_t capacity = MAX(needed, buffer->capacity + buffer->capacity / 2 + FIRST_CAPACITY);
    uint8_t *data = memory_new(buffer->budget, capacity, error);
    if (!data) {
        return false;
    }
    if (buffer->data) {
        memcpy(data, buffer->data, buffer->size);
        memory_free(buffer->data);
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_append(Buffer *buffer, const void *data, size_t size, Error *error) {
    if (size == 0) {
        return true;
    }
    if (!buffer_reserve(buffer, size, error)) {
        return false;
    }
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    return true;
}

bool buffer_print(Buffer *buffer, Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!buffer_reserve(buffer, length + 1, error)) {
        return false;
    }
    va_start(arguments, format);
    (void)vsnprintf((char *)buffer->data + buffer->size, length + 1, format, arguments);
    va_end(arguments);
    buffer->size += length;
    return true;
}
