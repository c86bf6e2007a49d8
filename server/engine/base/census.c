#include "base/census.h"

#include <string.h>

#define FIRST_CAPACITY 256
#define LOOKUP_COST 4

// Where the block is, or would be. Fibonacci hashing.
static const void **place_of(const Census *census, const void *block) {
    uint32_t i = (uint32_t)((uint64_t)(uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; i++) {
        const void **place = &census->seen[i & (census->capacity - 1)];
        if (!*place || *place == block) {
            return place;
        }
    }
}

static bool grow(Census *census) {
    Census larger = *census;
    larger.capacity = MAX(2 * census->capacity, FIRST_CAPACITY);
    larger.seen = scratch_alloc(census->work, larger.capacity, sizeof *larger.seen);
    if (!larger.seen) {
        return false;
    }
    memset(larger.seen, 0, larger.capacity * sizeof *larger.seen);
    for (uint32_t i = 0; i < census->capacity && work_poll(census->work, LOOKUP_COST); i++) {
        if (census->seen[i]) {
            *place_of(&larger, census->seen[i]) = census->seen[i];
        }
    }
    *census = larger;
    return work_ok(census->work);
}

bool census_add(Census *census, const void *block) {
    if (!work_poll(census->work, LOOKUP_COST) || !block ||
        (census->count == census->capacity / 2 && !grow(census))) {
        return false;
    }
    const void **place = place_of(census, block);
    if (*place) {
        return false;
    }
    *place = block;
    census->count++;
    census->bytes += memory_size(block);
    return true;
}
