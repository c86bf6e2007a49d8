#include "base/arena.h"

#include <stdint.h>

// Blocks double from the first size to the last, so that both small and large jobs waste little.
#define FIRST_BLOCK_SIZE ((size_t)16 << 10)
#define LAST_BLOCK_SIZE ((size_t)4 << 20)

struct ArenaBlock {
    ArenaBlock *next;
    size_t size;
    alignas(ARENA_ALIGNMENT) char bytes[];
};

static void free_blocks(ArenaBlock **link) {
    while (*link) {
        ArenaBlock *block = *link;
        *link = block->next;
        memory_free(block);
    }
}

void arena_fini(Arena *arena) {
    arena_reset(arena, 0);
}

void arena_reset(Arena *arena, size_t keep) {
    ArenaBlock **link = &arena->first;
    while (*link && (*link)->size <= keep) {
        keep -= (*link)->size;
        link = &(*link)->next;
    }
    free_blocks(link);
    arena->top = (ArenaMark){0};
}

void *arena_alloc_from_next_block(Arena *arena, size_t size, Error *error) {
    size = (MIN(size, TOO_MANY_BYTES) + ARENA_ALIGNMENT - 1) & ~(ARENA_ALIGNMENT - 1);
    ArenaBlock *last = arena->top.block;
    ArenaBlock **link = last ? &last->next : &arena->first;
    if (!*link || (*link)->size < size) {
        // Spare blocks must not count against a job that needs a larger one.
        free_blocks(link);
        size_t usual = last ? MIN(2 * last->size, LAST_BLOCK_SIZE) : FIRST_BLOCK_SIZE;
        // A sixteenth to spare lets the next, slightly larger tick use the same block.
        size_t room = MAX(usual, size + (size / 16 & ~(ARENA_ALIGNMENT - 1)));
        ArenaBlock *block = memory_new(arena->budget, sizeof *block + room, error);
        if (!block) {
            return NULL;
        }
        block->next = NULL;
        block->size = room;
        *link = block;
    }
    arena->top = (ArenaMark){*link, (*link)->bytes + size, (*link)->size - size};
    return (*link)->bytes;
}
