// Atomic reference counts, for something immutable that threads share.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

// The count is no part of the value, so holders of a const pointer may change it.
static inline void references_add(const atomic_uint *references) {
    atomic_fetch_add_explicit((atomic_uint *)references, 1, memory_order_relaxed);
}

// Whether the caller is the only holder. If so it stays the only one, and may make changes.
static inline bool references_are_one(const atomic_uint *references) {
    return atomic_load_explicit((atomic_uint *)references, memory_order_acquire) == 1;
}

// Whether the caller was the last holder, and must free it.
static inline bool references_drop(const atomic_uint *references) {
    return references_are_one(references) ||
           atomic_fetch_sub_explicit((atomic_uint *)references, 1, memory_order_acq_rel) == 1;
}
