// Lists of a view's ids: all of them, or those that differ from another view's.
#include <string.h>

#include "base/list.h"
#include "base/radix.h"
#include "world/view_private.h"

typedef LIST_OF(Keyed) KeyedList;

static bool add_id(KeyedList *found, uint32_t id, Work *work) {
    return id == 0 || LIST_ADD_SCRATCH(found, work, keyed(id, 0));
}

static bool sort_into(KeyedList *found, IdList *list, Work *work) {
    *list = (IdList){.ids = result_alloc(work, found->count, sizeof *list->ids)};
    if (!work_ok(work) || !radix_sort(found->items, found->count, work)) {
        return false;
    }
    for (uint32_t i = 0; i < found->count; i++) {
        if (i == 0 || found->items[i] != found->items[i - 1]) {
            list->ids[list->count++] = keyed_key(found->items[i]);
        }
    }
    return true;
}

static bool shares_pages(const Bank *a, const Bank *b, uint32_t index) {
    for (ColumnName name = 0; name < COLUMN_DYNAMIC; name++) {
        if (!column_shares_page(a->columns[name], b->columns[name], index)) {
            return false;
        }
    }
    return true;
}

static bool has_same_items(const Bank *a, const Bank *b, uint32_t index) {
    if (index >= b->length) {
        return false;
    }
    for (ColumnName name = 0; name < COLUMN_DYNAMIC; name++) {
        size_t size = COLUMN_KINDS[name].item_size;
        if (memcmp(column_at(a->columns[name], index, size),
                   column_at(b->columns[name], index, size), size) != 0) {
            return false;
        }
    }
    return true;
}

// Adds the bodies of `bank` that differ in `other`.
static void add_bodies(const Bank *bank, const Bank *other, KeyedList *found, Work *work) {
    for (uint32_t first = 0; first < bank->length && work_poll(work, 8); first += PAGE_ITEMS) {
        if (shares_pages(bank, other, first)) {
            continue;
        }
        const BodyProps *props = column_at(bank->columns[COLUMN_PROPS], first, sizeof *props);
        for (uint32_t i = 0; i < PAGE_ITEMS && work_poll(work, 1); i++) {
            if (!has_same_items(bank, other, first + i) && !add_id(found, props[i].id, work)) {
                return;
            }
        }
    }
}

// Adds the ids of a map of shapes whose shapes are not the same in `other`.
static void add_entries(const IdMap *map, const IdMap *other, KeyedList *found, Work *work) {
    if (map->entries == other->entries) {
        return;
    }
    for (uint32_t index = 0; index < column_length(map->entries) && work_poll(work, 1); index++) {
        const ShapeEntry *entry = column_at(map->entries, index, sizeof *entry);
        const ShapeEntry *there = idmap_find(other, entry->id);
        if ((!there || there->shape != entry->shape) && !add_id(found, entry->id, work)) {
            return;
        }
    }
}

static void add_shapes(const State *state, const State *other, KeyedList *found, Work *work) {
    add_entries(&state->shapes, &other->shapes, found, work);
}

static void add_banks(const State *state, const State *other, KeyedList *found, Work *work) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        add_bodies(&state->banks[bank], &other->banks[bank], found, work);
    }
    add_entries(&state->edited, &other->edited, found, work);
}

typedef void Adder(const State *state, const State *other, KeyedList *found, Work *work);

static bool list_differences(const View *view, const View *since, Adder *add, IdList *list,
                             Work *work) {
    static const State NOTHING;
    const State *other = since ? since->state : &NOTHING;
    ArenaMark mark = arena_mark(&work->scratch);
    KeyedList found = {0};
    add(view->state, other, &found, work);
    add(other, view->state, &found, work);
    bool listed = sort_into(&found, list, work);
    arena_rewind(&work->scratch, mark);
    return listed;
}

bool view_list_bodies(const View *view, const View *since, IdList *list, Work *work) {
    return list_differences(view, since, add_banks, list, work);
}

bool view_list_shapes(const View *view, const View *since, IdList *list, Work *work) {
    return list_differences(view, since, add_shapes, list, work);
}
