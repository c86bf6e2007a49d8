#include "base/heap.h"

#include <assert.h>

static bool precedes(HeapEntry a, HeapEntry b) {
    return a.key < b.key || (a.key == b.key && a.value < b.value);
}

bool heap_push(Heap *heap, double key, uint32_t value, Work *work) {
    HeapEntry entry = {key, value};
    uint32_t hole = heap->count;
    if (!LIST_ADD_SCRATCH(heap, work, entry)) {
        return false;
    }
    while (hole > 0 && precedes(entry, heap->items[(hole - 1) / 2])) {
        heap->items[hole] = heap->items[(hole - 1) / 2];
        hole = (hole - 1) / 2;
    }
    heap->items[hole] = entry;
    return true;
}

HeapEntry heap_pop(Heap *heap) {
    assert(heap->count > 0);
    HeapEntry *items = heap->items;
    HeapEntry least = items[0];
    HeapEntry last = items[--heap->count];
    uint32_t hole = 0;
    for (uint32_t child = 1; child < heap->count; child = 2 * hole + 1) {
        child += child + 1 < heap->count && precedes(items[child + 1], items[child]);
        if (!precedes(items[child], last)) {
            break;
        }
        items[hole] = items[child];
        hole = child;
    }
    items[hole] = last;
    return least;
}
