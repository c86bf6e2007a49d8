// Heap memory that is charged to a budget: a world's, a request's, the whole server's.
//
// Thread-safe. A block remembers its budget and keeps it alive, so a shape may outlive the world
// that uploaded it.
#pragma once

#include <stddef.h>

#include "base/limit.h"

typedef struct Budget Budget;

// No block is this large, so a few sizes can be added up even in a 32-bit size_t.
#define TOO_MANY_BYTES (SIZE_MAX / 4)

// The size of an array; one that would overflow is too large for any allocation.
static inline size_t array_size(uint64_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? TOO_MANY_BYTES
                                                       : MIN(bytes, TOO_MANY_BYTES);
}

// `size`, after which comes an array. It saturates likewise, however often it is applied.
static inline size_t size_plus_array(size_t size, uint64_t count, size_t item_size) {
    return MIN(size + array_size(count, item_size), TOO_MANY_BYTES);
}

// What is charged to the budget is also charged to `parent`, which may be NULL. The limit's name
// must outlive the budget.
MUST_USE Budget *budget_new(Budget *parent, Limit limit, Error *error);
void budget_release(Budget *budget);

// Frees something, or returns false. It runs within an allocation, on any thread.
typedef bool Reclaim(void *context);

// Has `reclaim` called, until it fails, whenever what is charged to this budget does not fit in it
// or in a parent. Call it before the budget is in use.
void budget_set_reclaim(Budget *budget, Reclaim *reclaim, void *context);

// Calls the budget's own once. False if it has none, or that fails.
bool budget_reclaim(Budget *budget);

// Enough for a small request with its reply, or for an empty world.
#define SMALL_BUDGET_BYTES ((size_t)40 << 10)
#define HEADROOM_SHARE 32

// Unless `headroom` is 0, the budget outgrows SMALL_BUDGET_BYTES only while it leaves that much
// free in each budget above it, plus 1 / HEADROOM_SHARE of its own size. So of those that compete,
// the largest is refused first: Choudhury and Hahne's dynamic threshold. NULL is ignored.
void budget_set_headroom(Budget *budget, size_t headroom);

size_t budget_used(const Budget *budget);

// Leaves so many bytes out of the count against its own limit, or if negative takes that back. Its
// parents go on counting them.
void budget_excuse(Budget *budget, ptrdiff_t bytes);

// What it uses, less what is excused.
size_t budget_counted(const Budget *budget);

// What is left below its own limit; TOO_MANY_BYTES at most.
size_t budget_room(const Budget *budget);

// Uninitialised, and aligned as malloc's. Fails with LIMIT. A NULL budget has no limit.
MUST_USE void *memory_new(Budget *budget, size_t size, Error *error);
MUST_USE void *memory_new_zeroed(Budget *budget, size_t size, Error *error);
void memory_free(void *block);

// What the block is charged as.
size_t memory_size(const void *block);
