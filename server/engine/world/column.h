// A paged copy-on-write array. Retaining it takes a snapshot, in one step.
//
// A change first "owns" its pages, copying those that are shared. That may fail but alters no item.
// Then it writes, which cannot fail. NULL is an empty column.
#pragma once

#include <stdalign.h>

#include "base/references.h"
#include "world/block_pool.h"

#define PAGE_ITEMS 64

typedef struct ColumnKind {
    uint32_t item_size;
    // For items that hold references; else NULL. They also meet items that are all zeros.
    void (*retain)(const void *item);
    void (*release)(const void *item);
} ColumnKind;

typedef struct Page {
    atomic_uint references;
    alignas(max_align_t) char items[];
} Page;

typedef struct Column {
    atomic_uint references;
    uint32_t page_count;
    uint32_t page_capacity;
    const ColumnKind *kind;
    Page *pages[];
} Column;

Column *column_retain(Column *column);

// `pool` may be NULL.
void column_release(Column *column, BlockPool *pool);

static inline uint32_t column_length(const Column *column) {
    return column ? column->page_count * PAGE_ITEMS : 0;
}

// Makes it at least `length` long, with items that are all zeros.
MUST_USE bool column_grow(Column **column, const ColumnKind *kind, uint32_t length, BlockPool *pool,
                          Error *error);

MUST_USE bool column_copy_page(Column **column, uint32_t page, BlockPool *pool, Error *error);

// Makes the page with this item fit to be written to, until the column is next retained.
MUST_USE static inline bool column_own(Column **column, uint32_t index, BlockPool *pool,
                                       Error *error) {
    uint32_t page = index / PAGE_ITEMS;
    return (references_are_one(&(*column)->references) &&
            references_are_one(&(*column)->pages[page]->references)) ||
           column_copy_page(column, page, pool, error);
}

// The same for a page of plain items that will all be written. If it is shared it is replaced by
// one that is `blank`, so the caller must hold a snapshot to go back to.
MUST_USE bool column_own_blank(Column **column, uint32_t index, bool *blank, BlockPool *pool,
                               Error *error);

// The rest of the page follows it. `item_size` is the kind's, given so that it can be a constant.
static inline void *column_at(const Column *column, uint32_t index, size_t item_size) {
    return column->pages[index / PAGE_ITEMS]->items + index % PAGE_ITEMS * item_size;
}

// If so, the items of that page are the same in both.
static inline bool column_shares_page(const Column *a, const Column *b, uint32_t index) {
    return index < column_length(a) && index < column_length(b) &&
           a->pages[index / PAGE_ITEMS] == b->pages[index / PAGE_ITEMS];
}
