#include "base/sort.h"

#include <string.h>

typedef struct Merge {
    size_t size;
    Comparison *compare;
    char *spare; // room for half of the items
    Work *work;
} Merge;

static bool merge_sort(const Merge *merge, char *items, size_t count) {
    if (count < 2) {
        return true;
    }
    size_t size = merge->size;
    size_t half = count / 2;
    char *right = items + half * size;
    if (!merge_sort(merge, items, half) || !merge_sort(merge, right, count - half)) {
        return false;
    }
    if (merge->compare(right - size, right) > 0) {
        const char *left = memcpy(merge->spare, items, half * size);
        const char *left_end = left + half * size;
        const char *right_end = items + count * size;
        for (char *out = items; left < left_end; out += size) {
            if (right < right_end && merge->compare(right, left) < 0) {
                memcpy(out, right, size);
                right += size;
            } else {
                memcpy(out, left, size);
                left += size;
            }
        }
    }
    return work_poll(merge->work, (uint32_t)count);
}

bool sort(void *items, size_t count, size_t size, Comparison *compare, Work *work) {
    if (count < 2) {
        return work_ok(work);
    }
    ArenaMark mark = arena_mark(&work->scratch);
    Merge merge = {size, compare, scratch_alloc(work, count / 2, size), work};
    bool sorted = merge.spare && merge_sort(&merge, items, count);
    arena_rewind(&work->scratch, mark);
    return sorted;
}

static int compare_ids(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

bool sort_ids(uint32_t *ids, size_t count, Work *work) {
    return sort(ids, count, sizeof *ids, compare_ids, work);
}
