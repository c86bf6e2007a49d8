// A bump allocator: memory is handed out by moving a pointer, and taken back all at once.
//
// Rewinding keeps the blocks, so work that repeats stops calling malloc. Zero is an empty arena
// with no limit. Not thread-safe.
#pragma once

#include <stdalign.h>
#include <stddef.h>

#include "base/memory.h"

#define ARENA_ALIGNMENT alignof(max_align_t) // as malloc's

typedef struct ArenaBlock ArenaBlock;

typedef struct ArenaMark {
    ArenaBlock *block;
    char *next;
    size_t room; // a multiple of the alignment
} ArenaMark;

typedef struct Arena {
    Budget *budget; // borrowed
    ArenaBlock *first;
    ArenaMark top;
} Arena;

// Frees every block. The arena may be used again.
void arena_fini(Arena *arena);

// Rewinds to the start, and frees the blocks beyond the first `keep` bytes.
void arena_reset(Arena *arena, size_t keep);

MUST_USE void *arena_alloc_from_next_block(Arena *arena, size_t size, Error *error);

// Uninitialised. NULL only on failure, even for a size of 0.
MUST_USE static inline void *arena_alloc(Arena *arena, size_t size, Error *error) {
    if (UNLIKELY(size >= arena->top.room)) {
        return arena_alloc_from_next_block(arena, size, error);
    }
    size = (size + ARENA_ALIGNMENT - 1) & ~(ARENA_ALIGNMENT - 1);
    void *taken = arena->top.next;
    arena->top.next += size;
    arena->top.room -= size;
    return taken;
}

static inline ArenaMark arena_mark(const Arena *arena) {
    return arena->top;
}

static inline void arena_rewind(Arena *arena, ArenaMark mark) {
    arena->top = mark;
}
