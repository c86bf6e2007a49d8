// Radix sort by 32-bit keys, in linear time.
#pragma once

#include "base/work.h"

// A key in the high word, and whatever goes with it in the low one.
typedef uint64_t Keyed;

static inline Keyed keyed(uint32_t key, uint32_t value) {
    return (uint64_t)key << 32 | value;
}

static inline uint32_t keyed_key(Keyed item) {
    return (uint32_t)(item >> 32);
}

static inline uint32_t keyed_value(Keyed item) {
    return (uint32_t)item;
}

// Stable. Leaves the scratch arena as it found it.
MUST_USE bool radix_sort(Keyed *items, uint32_t count, Work *work);
