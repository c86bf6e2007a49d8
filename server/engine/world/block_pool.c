#include "world/block_pool.h"

struct FreeBlock {
    FreeBlock *next;
};

static void *list_pop(FreeList *list) {
    FreeBlock *spare = list->first;
    list->first = spare->next;
    list->count--;
    list->unused = MIN(list->unused, list->count);
    return spare;
}

static FreeList *find_list(BlockPool *pool, size_t size) {
    for (uint32_t i = 0; i < POOL_SIZES; i++) {
        if (pool->lists[i].size == size) {
            return &pool->lists[i];
        }
    }
    return NULL;
}

void block_pool_fini(BlockPool *pool) {
    for (uint32_t i = 0; i < POOL_SIZES; i++) {
        pool->lists[i].unused = pool->lists[i].count;
    }
    block_pool_trim(pool);
}

void *block_pool_take(BlockPool *pool, size_t size, Error *error) {
    FreeList *list = find_list(pool, size);
    return list && list->first ? list_pop(list) : memory_new(pool->budget, size, error);
}

void block_pool_give(BlockPool *pool, void *block, size_t size) {
    FreeList *list = NULL;
    if (pool) {
        list = find_list(pool, size);
        list = list ? list : find_list(pool, 0);
    }
    if (!list) {
        memory_free(block);
        return;
    }
    FreeBlock *spare = block;
    spare->next = list->first;
    list->first = spare;
    list->size = (uint32_t)size;
    list->count++;
}

void block_pool_trim(BlockPool *pool) {
    for (uint32_t i = 0; i < POOL_SIZES; i++) {
        FreeList *list = &pool->lists[i];
        for (uint32_t surplus = list->unused; surplus > 0; surplus--) {
            memory_free(list_pop(list));
        }
        list->unused = list->count;
        list->size = list->count > 0 ? list->size : 0;
    }
}
