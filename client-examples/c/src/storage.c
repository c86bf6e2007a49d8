#include "storage.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

// A round that wants more than this is no steady tick, and its memory is given back.
#define MAX_SLAB_BYTES ((size_t)32 << 20)

void *vector_reserve(Vector *vector, size_t extra) {
    if (!vector->data || extra > vector->capacity - vector->size) {
        size_t capacity = 2 * vector->size + extra + 256;
        void *data = extra < SIZE_MAX / 4 ? realloc(vector->data, capacity) : NULL;
        if (!data) {
            return NULL;
        }
        vector->data = data;
        vector->capacity = capacity;
    }
    return (char *)vector->data + vector->size;
}

bool vector_append(Vector *vector, const void *data, size_t size) {
    void *room = vector_reserve(vector, size);
    if (room && size > 0) {
        memcpy(room, data, size);
        vector->size += size;
    }
    return room != NULL;
}

void vector_erase(Vector *vector, size_t start, size_t count) {
    vector->size -= count;
    if (vector->size > start && count > 0) {
        char *gap = (char *)vector->data + start;
        memmove(gap, gap + count, vector->size - start);
    }
}

void vector_fini(Vector *vector) {
    free(vector->data);
    *vector = (Vector){0};
}

void *slab_take(ScratchSlab *slab, size_t size) {
    size_t start = slab->wanted;
    slab->wanted += (size / alignof(max_align_t) + 1) * alignof(max_align_t);
    if (slab->wanted <= slab->capacity) {
        return slab->data + start;
    }
    void *spill = malloc(size + 1);
    if (spill && !vector_append(&slab->spills, &spill, sizeof spill)) {
        free(spill);
        return NULL;
    }
    return spill;
}

static void *take_for_protobuf(void *slab, size_t size) {
    return slab_take(slab, size);
}

static void keep_for_protobuf(void *slab, void *block) {
    (void)slab;
    (void)block;
}

ProtobufCAllocator slab_allocator(ScratchSlab *slab) {
    return (ProtobufCAllocator){take_for_protobuf, keep_for_protobuf, slab};
}

void slab_fini(ScratchSlab *slab) {
    void **spills = slab->spills.data;
    for (size_t i = 0; i < slab->spills.size / sizeof *spills; i++) {
        free(spills[i]);
    }
    vector_fini(&slab->spills);
    free(slab->data);
    *slab = (ScratchSlab){0};
}

void slab_reset(ScratchSlab *slab) {
    if (slab->wanted > slab->capacity) {
        size_t capacity = slab->wanted + slab->wanted / 2;
        slab_fini(slab);
        slab->data = capacity <= MAX_SLAB_BYTES ? malloc(capacity) : NULL;
        slab->capacity = slab->data ? capacity : 0;
    }
    slab->wanted = 0;
}
