// Adds up the blocks of memory that a structure keeps alive, each once however often it is shared.
//
// Each kind of structure has a `weigh` function, which adds its own block and, if that was new,
// weighs what it points to.
#pragma once

#include "base/work.h"

// Zero, with a `work`, is an empty one. Its table lies in the work's scratch arena.
typedef struct Census {
    Work *work;
    uint64_t bytes;
    const void **seen; // a hash set with linear probing, at most half full
    uint32_t capacity;
    uint32_t count;
} Census;

// `block` is from memory_new, or NULL. True if it is new to the census; false after a failure.
bool census_add(Census *census, const void *block);
