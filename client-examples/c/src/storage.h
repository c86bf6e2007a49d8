// Two kinds of memory that are used again, so that a steady tick does not call malloc. Zero is an
// empty one of either.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <protobuf-c/protobuf-c.h>

// Bytes, or items of one type, that move as they grow.
typedef struct Vector {
    void *data;
    size_t size; // in bytes
    size_t capacity;
} Vector;

// Makes room after `size`, and returns where. NULL only on failure.
void *vector_reserve(Vector *vector, size_t extra);
bool vector_append(Vector *vector, const void *data, size_t size);

// Takes `count` bytes out, and closes the gap.
void vector_erase(Vector *vector, size_t start, size_t count);
void vector_fini(Vector *vector);

// Blocks that stay where they are, and end all at once. What does not fit comes from malloc, and
// makes the slab larger for the next round.
typedef struct ScratchSlab {
    char *data;
    size_t capacity;
    size_t wanted;
    Vector spills; // of void *
} ScratchSlab;

// NULL only on failure.
void *slab_take(ScratchSlab *slab, size_t size);
ProtobufCAllocator slab_allocator(ScratchSlab *slab);
void slab_reset(ScratchSlab *slab);
void slab_fini(ScratchSlab *slab);
