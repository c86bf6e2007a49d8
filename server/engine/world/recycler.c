#include "world/recycler.h"

struct Spare {
    Spare *next;
};

static void *bin_pop(Bin *bin) {
    Spare *spare = bin->first;
    bin->first = spare->next;
    bin->count--;
    bin->unused = MIN(bin->unused, bin->count);
    return spare;
}

static Bin *find_bin(Recycler *recycler, size_t size) {
    for (uint32_t i = 0; i < RECYCLER_BINS; i++) {
        if (recycler->bins[i].size == size) {
            return &recycler->bins[i];
        }
    }
    return NULL;
}

void recycler_fini(Recycler *recycler) {
    for (uint32_t i = 0; i < RECYCLER_BINS; i++) {
        recycler->bins[i].unused = recycler->bins[i].count;
    }
    recycler_trim(recycler);
}

void *recycler_take(Recycler *recycler, size_t size, Error *error) {
    Bin *bin = find_bin(recycler, size);
    return bin && bin->first ? bin_pop(bin) : memory_new(recycler->budget, size, error);
}

void recycler_give(Recycler *recycler, void *block, size_t size) {
    Bin *bin = NULL;
    if (recycler) {
        bin = find_bin(recycler, size);
        bin = bin ? bin : find_bin(recycler, 0);
    }
    if (!bin) {
        memory_free(block);
        return;
    }
    Spare *spare = block;
    spare->next = bin->first;
    bin->first = spare;
    bin->size = (uint32_t)size;
    bin->count++;
}

void recycler_trim(Recycler *recycler) {
    for (uint32_t i = 0; i < RECYCLER_BINS; i++) {
        Bin *bin = &recycler->bins[i];
        for (uint32_t surplus = bin->unused; surplus > 0; surplus--) {
            memory_free(bin_pop(bin));
        }
        bin->unused = bin->count;
        bin->size = bin->count > 0 ? bin->size : 0;
    }
}
