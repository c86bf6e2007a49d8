// A binary min-heap in scratch memory: the least key first, and of equal keys the least value.
#pragma once

#include "base/list.h"

typedef struct HeapEntry {
    double key;
    uint32_t value;
} HeapEntry;

typedef LIST_OF(HeapEntry) Heap;

MUST_USE bool heap_push(Heap *heap, double key, uint32_t value, Work *work);

// The heap must not be empty.
HeapEntry heap_pop(Heap *heap);
