// A typed array that grows in a Work's results. Zero is an empty one.
#pragma once

#include "base/work.h"

#define LIST_OF(Item)                                                                              \
    struct {                                                                                       \
        Item *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        uint32_t count;                                                                            \
        uint32_t capacity;                                                                         \
    }

// Appends the last argument. False if there was no room, with the cause in `work`.
#define LIST_ADD(list, work, ...) LIST_ADD_WITH(result_alloc, list, work, __VA_ARGS__)

// The same for a list in scratch memory. Nobody may rewind past it while it grows.
#define LIST_ADD_SCRATCH(list, work, ...) LIST_ADD_WITH(scratch_alloc, list, work, __VA_ARGS__)

#define LIST_ADD_WITH(allocate, list, work, ...)                                                   \
    (((list)->count < (list)->capacity ||                                                          \
      list_grow(&(list)->items, &(list)->capacity, sizeof *(list)->items, allocate, work)) &&      \
     ((list)->items[(list)->count] = (__VA_ARGS__), (list)->count++, true))

typedef void *ListAllocator(Work *work, uint64_t count, size_t size);

// Doubles a full list. `items` is the address of its pointer.
MUST_USE bool list_grow(void *items, uint32_t *capacity, size_t size, ListAllocator *allocate,
                        Work *work);
