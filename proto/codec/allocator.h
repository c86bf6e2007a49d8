// A ProtobufCAllocator, where NULL means malloc, as it does to protobuf-c.
#pragma once

#include <stdlib.h>

#include "codec/error.h"

static inline bool allocator_refused(CodecError *error) {
    return codec_error_set(error, COLLIDE__V1__CODE__CODE_LIMIT, "too little memory to decode it");
}

// NULL only on failure, even for a size of 0.
static inline void *allocator_take(ProtobufCAllocator *allocator, size_t size, CodecError *error) {
    size = size > 0 ? size : 1;
    void *block = allocator ? allocator->alloc(allocator->allocator_data, size) : malloc(size);
    if (!block) {
        allocator_refused(error);
    }
    return block;
}

static inline void allocator_free(ProtobufCAllocator *allocator, void *block) {
    if (allocator) {
        allocator->free(allocator->allocator_data, block);
    } else {
        free(block);
    }
}
