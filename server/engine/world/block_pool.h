// Free lists, one for each size. The blocks of the frame that leaves the history serve the frame
// that is being made, so a steady tick calls no malloc. For a world's writer alone.
#pragma once

#include <stdint.h>

#include "base/memory.h"

// More than the sizes of page, directory and frame that one tick uses.
#define POOL_SIZES 16

typedef struct FreeBlock FreeBlock;

typedef struct FreeList {
    FreeBlock *first;
    uint32_t size;
    uint32_t count;
    uint32_t unused; // the least that `count` has been since the last trim
} FreeList;

typedef struct BlockPool {
    Budget *budget; // borrowed
    FreeList lists[POOL_SIZES];
} BlockPool;

// Frees the spare blocks. It may be used again.
void block_pool_fini(BlockPool *pool);

// As memory_new.
MUST_USE void *block_pool_take(BlockPool *pool, size_t size, Error *error);

// With no pool, as on a reader's thread, it frees the block.
void block_pool_give(BlockPool *pool, void *block, size_t size);

// Frees the blocks that nothing has needed since the last call.
void block_pool_trim(BlockPool *pool);
