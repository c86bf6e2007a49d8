#include "world/changes.h"

#include <string.h>

static bool shares_columns(const Bank *a, const Bank *b) {
    return a->length == b->length && memcmp(a->columns, b->columns, sizeof a->columns) == 0;
}

static uint64_t dynamic_word(const Bank *bank, uint32_t index) {
    return *(uint64_t *)column_at(bank->columns[COLUMN_DYNAMIC], index / PAGE_ITEMS,
                                  sizeof(uint64_t));
}

static bool shares_pages(const Bank *a, const Bank *b, uint32_t index) {
    for (ColumnName name = 0; name < COLUMN_DYNAMIC; name++) {
        if (!column_shares_page(a->columns[name], b->columns[name], index)) {
            return false;
        }
    }
    return dynamic_word(a, index) == dynamic_word(b, index);
}

// In the columns from `first` on.
static bool has_same_items(const Bank *a, const Bank *b, uint32_t index, ColumnName first) {
    if (index >= b->length) {
        return false;
    }
    for (ColumnName name = first; name < COLUMN_DYNAMIC; name++) {
        size_t size = COLUMN_KINDS[name].item_size;
        const void *in_a = column_at(a->columns[name], index, size);
        const void *in_b = column_at(b->columns[name], index, size);
        if (in_a != in_b && memcmp(in_a, in_b, size) != 0) {
            return false;
        }
    }
    return !((dynamic_word(a, index) ^ dynamic_word(b, index)) & slot_bit(index));
}

bool state_differs_only_in_position(const State *state, const State *other, Slot slot) {
    const Bank *a = &state->banks[slot_bank(slot)];
    const Bank *b = &other->banks[slot_bank(slot)];
    return has_same_items(a, b, slot_index(slot), COLUMN_POSITIONS + 1);
}

static bool bank_next_change(const Bank *bank, const Bank *other, uint32_t *index, Work *work) {
    if (shares_columns(bank, other)) {
        return false;
    }
    while (*index < bank->length && work_poll(work, 1)) {
        if (*index % PAGE_ITEMS == 0 && shares_pages(bank, other, *index)) {
            *index += PAGE_ITEMS;
        } else if (has_same_items(bank, other, *index, COLUMN_POSITIONS)) {
            ++*index;
        } else {
            return true;
        }
    }
    return false;
}

bool state_next_change(const State *state, const State *other, Slot *slot, Work *work) {
    Slot next = *slot == NO_SLOT ? 0 : *slot + 1;
    uint32_t index = slot_index(next);
    for (uint32_t bank = slot_bank(next); bank < BANK_COUNT; bank++, index = 0) {
        if (bank_next_change(&state->banks[bank], &other->banks[bank], &index, work)) {
            *slot = slot_of(bank, index);
            return true;
        }
    }
    return false;
}

uint32_t shapes_next_change(const IdMap *map, const IdMap *other, uint32_t *index, Work *work) {
    while (map->entries != other->entries && *index < column_length(map->entries) &&
           work_poll(work, 1)) {
        if (*index % PAGE_ITEMS == 0 && column_shares_page(map->entries, other->entries, *index)) {
            *index += PAGE_ITEMS;
            continue;
        }
        const ShapeEntry *entry = column_at(map->entries, (*index)++, sizeof *entry);
        const ShapeEntry *there = idmap_find(other, entry->id);
        if (entry->id != 0 && (!there || there->shape != entry->shape)) {
            return entry->id;
        }
    }
    return 0;
}
