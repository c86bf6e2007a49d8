// Asking for memory before it is needed, so that the waits for it overlap.
#pragma once

#include <stddef.h>

#define CACHE_LINE 64

// `size` should be a small constant. The bytes need not exist.
static inline void prefetch(const void *start, size_t size) {
    // GCC drops the calls to a function that does nothing but prefetch.
    __asm__ volatile("");
    for (size_t offset = 0; offset + 1 < size; offset += CACHE_LINE) {
        __builtin_prefetch((const char *)start + offset);
    }
    __builtin_prefetch((const char *)start + size - 1);
}
