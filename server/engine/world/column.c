#include "world/column.h"

#include <string.h>

static size_t page_size(const ColumnKind *kind) {
    return sizeof(Page) + (size_t)PAGE_ITEMS * kind->item_size;
}

static size_t directory_size(uint32_t page_capacity) {
    return size_plus_array(sizeof(Column), page_capacity, sizeof(Page *));
}

static void for_each_item(const Page *page, const ColumnKind *kind, void (*act)(const void *)) {
    for (size_t i = 0; act && i < PAGE_ITEMS; i++) {
        act(page->items + i * kind->item_size);
    }
}

static void page_release(Page *page, const ColumnKind *kind, BlockPool *pool) {
    if (references_drop(&page->references)) {
        for_each_item(page, kind, kind->release);
        block_pool_give(pool, page, page_size(kind));
    }
}

Column *column_retain(Column *column) {
    if (column) {
        references_add(&column->references);
    }
    return column;
}

void column_release(Column *column, BlockPool *pool) {
    if (column && references_drop(&column->references)) {
        for (uint32_t page = 0; page < column->page_count; page++) {
            page_release(column->pages[page], column->kind, pool);
        }
        block_pool_give(pool, column, directory_size(column->page_capacity));
    }
}

// Makes the list of pages fit to be changed, with room for `page_count` of them.
static bool own_directory(Column **column, const ColumnKind *kind, uint32_t page_count,
                          BlockPool *pool, Error *error) {
    Column *old = *column;
    uint32_t capacity = old ? old->page_capacity : 1;
    if (old && page_count <= capacity && references_are_one(&old->references)) {
        return true;
    }
    while (capacity < page_count) {
        capacity *= 2;
    }
    Column *copy = block_pool_take(pool, directory_size(capacity), error);
    if (!copy) {
        return false;
    }
    atomic_init(&copy->references, 1);
    copy->page_count = old ? old->page_count : 0;
    copy->page_capacity = capacity;
    copy->kind = kind;
    for (uint32_t page = 0; page < copy->page_count; page++) {
        copy->pages[page] = old->pages[page];
        references_add(&copy->pages[page]->references);
    }
    column_release(old, NULL);
    *column = copy;
    return true;
}

bool column_grow(Column **column, const ColumnKind *kind, uint32_t length, BlockPool *pool,
                 Error *error) {
    if (length <= column_length(*column)) {
        return true;
    }
    uint32_t page_count = (length + PAGE_ITEMS - 1) / PAGE_ITEMS;
    if (!own_directory(column, kind, page_count, pool, error)) {
        return false;
    }
    while ((*column)->page_count < page_count) {
        Page *page = block_pool_take(pool, page_size(kind), error);
        if (!page) {
            return false;
        }
        memset(page, 0, page_size(kind));
        atomic_init(&page->references, 1);
        (*column)->pages[(*column)->page_count++] = page;
    }
    return true;
}

// If the page is shared, puts a new one in its place, and gives the caller the reference to `old`.
static bool replace_page(Column **column, uint32_t page, Page **old, BlockPool *pool,
                         Error *error) {
    const ColumnKind *kind = (*column)->kind;
    *old = NULL;
    if (!own_directory(column, kind, 0, pool, error)) {
        return false;
    }
    if (references_are_one(&(*column)->pages[page]->references)) {
        return true;
    }
    Page *fresh = block_pool_take(pool, page_size(kind), error);
    if (!fresh) {
        return false;
    }
    atomic_init(&fresh->references, 1);
    *old = (*column)->pages[page];
    (*column)->pages[page] = fresh;
    return true;
}

bool column_copy_page(Column **column, uint32_t page, BlockPool *pool, Error *error) {
    Page *old;
    bool owned = replace_page(column, page, &old, pool, error);
    if (old) {
        const ColumnKind *kind = (*column)->kind;
        Page *copy = (*column)->pages[page];
        memcpy(copy->items, old->items, page_size(kind) - sizeof(Page));
        for_each_item(copy, kind, kind->retain);
        page_release(old, kind, NULL);
    }
    return owned;
}

bool column_own_blank(Column **column, uint32_t index, bool *blank, BlockPool *pool, Error *error) {
    Page *old;
    bool owned = replace_page(column, index / PAGE_ITEMS, &old, pool, error);
    *blank = old != NULL;
    if (old) {
        page_release(old, (*column)->kind, NULL);
    }
    return owned;
}
