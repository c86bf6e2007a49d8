#include "base/list.h"

#include <string.h>

#define FIRST_CAPACITY 8

bool list_grow(void *items, uint32_t *capacity, size_t size, ListAllocator *allocate, Work *work) {
    if (*capacity > UINT32_MAX / 2) {
        return error_set(&work->error, ERROR_LIMIT, "a list has too many entries");
    }
    uint32_t larger = MAX(FIRST_CAPACITY, 2 * *capacity);
    void *grown = allocate(work, larger, size);
    if (!grown) {
        return false;
    }
    if (*capacity > 0) {
        const void *old;
        memcpy(&old, items, sizeof old);
        memcpy(grown, old, *capacity * size);
    }
    memcpy(items, &grown, sizeof grown);
    *capacity = larger;
    return true;
}
