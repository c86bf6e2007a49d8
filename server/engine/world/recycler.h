// Keeps the blocks of the frame that left the history for the frame that is being made, so that a
// steady tick calls no malloc. For a world's writer alone.
#pragma once

#include <stdint.h>

#include "base/memory.h"

// More than the sizes of page, directory and frame that one tick uses.
#define RECYCLER_BINS 16

typedef struct Spare Spare;

typedef struct Bin {
    Spare *first;
    uint32_t size;
    uint32_t count;
    uint32_t unused; // the least that `count` has been since the last trim
} Bin;

typedef struct Recycler {
    Budget *budget; // borrowed
    Bin bins[RECYCLER_BINS];
} Recycler;

// Frees the spare blocks. It may be used again.
void recycler_fini(Recycler *recycler);

// As memory_new.
MUST_USE void *recycler_take(Recycler *recycler, size_t size, Error *error);

// With no recycler, as on a reader's thread, it frees the block.
void recycler_give(Recycler *recycler, void *block, size_t size);

// Frees the blocks that nothing has needed since the last call.
void recycler_trim(Recycler *recycler);
