// Lists of a view's ids: all of them, or those that differ from another view's.
#include "base/list.h"
#include "base/radix.h"
#include "base/search.h"
#include "world/changes.h"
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

static void add_entries(const IdMap *map, const IdMap *other, KeyedList *found, Work *work) {
    uint32_t index = 0;
    uint32_t id;
    do {
        id = shapes_next_change(map, other, &index, work);
    } while (id != 0 && add_id(found, id, work));
}

static void add_shapes(const State *state, const State *other, KeyedList *found, Work *work) {
    add_entries(&state->shapes, &other->shapes, found, work);
    add_entries(&other->shapes, &state->shapes, found, work);
}

static void add_slots(const State *state, const State *other, KeyedList *found, Work *work) {
    for (Slot slot = NO_SLOT; state_next_change(state, other, &slot, work);) {
        if (!add_id(found, state_props(state, slot)->id, work)) {
            return;
        }
    }
}

static bool have_same_ids(const State *a, const State *b) {
    return a->banks[BANK_MOVERS].slots.entries == b->banks[BANK_MOVERS].slots.entries &&
           a->banks[BANK_FIXED].slots.entries == b->banks[BANK_FIXED].slots.entries;
}

static void add_bodies(const State *state, const State *other, KeyedList *found, Work *work) {
    add_slots(state, other, found, work);
    if (!have_same_ids(state, other)) {
        add_slots(other, state, found, work);
    }
    add_entries(&state->edited, &other->edited, found, work);
    add_entries(&other->edited, &state->edited, found, work);
}

typedef void Adder(const State *state, const State *other, KeyedList *found, Work *work);

static bool list_differences(const View *view, const View *since, Adder *add, IdList *list,
                             Work *work) {
    static const State NOTHING;
    const State *other = since ? since->state : &NOTHING;
    ArenaMark mark = arena_mark(&work->scratch);
    KeyedList found = {0};
    add(view->state, other, &found, work);
    bool listed = sort_into(&found, list, work);
    arena_rewind(&work->scratch, mark);
    return listed;
}

bool view_list_bodies(const View *view, const View *since, IdList *list, Work *work) {
    return list_differences(view, since, add_bodies, list, work);
}

bool view_find_shifted(const View *view, const View *since, uint32_t id, Shift *shift) {
    const State *state = view->state;
    Slot slot = state_find(state, id);
    // An edited shape is in no column.
    if (slot == NO_SLOT || !state_oriented(state, slot)->shape ||
        !state_differs_only_in_position(state, since->state, slot)) {
        return false;
    }
    const OrientedShape *oriented = state_oriented(state, slot);
    const BodyProps *props = state_props(state, slot);
    *shift = (Shift){
        .from = *state_position(since->state, slot),
        .to = {.position = *state_position(state, slot),
               .angle = oriented->angle,
               .scale = props->scale,
               .flip_x = oriented->flips & FLIP_X,
               .flip_y = oriented->flips & FLIP_Y},
        .layer = (uint8_t)props->layer,
    };
    return true;
}

bool view_list_shapes(const View *view, const View *since, IdList *list, Work *work) {
    return list_differences(view, since, add_shapes, list, work);
}

bool view_find_used_shapes(const View *view, uint64_t layers, IdList shapes, bool *used,
                           Work *work) {
    const State *state = view->state;
    uint32_t missing = 0;
    for (uint32_t i = 0; i < shapes.count; i++) {
        missing += !used[i] && state_find_shape(state, shapes.ids[i]);
    }
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        for (uint32_t index = 0;
             missing > 0 && index < state->banks[bank].length && work_poll(work, 1); index++) {
            const BodyProps *props = state_props(state, slot_of(bank, index));
            if (props->id == 0 || !(layers >> props->layer & 1)) {
                continue;
            }
            uint32_t i = ids_find(shapes, state_oriented(state, slot_of(bank, index))->shape_id);
            if (i < shapes.count && !used[i]) {
                used[i] = true;
                missing--;
            }
        }
    }
    return work_ok(work);
}

uint32_t ids_find(IdList list, uint32_t id) {
    uint32_t i;
    LOWER_BOUND(i, list.count, list.ids[i] < id);
    return i < list.count && list.ids[i] == id ? i : list.count;
}

bool ids_sort(const Ids *ids, IdList *list, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    KeyedList found = {0};
    for (uint32_t i = 0; i < ids->count && add_id(&found, ids->items[i], work); i++) {
    }
    bool sorted = sort_into(&found, list, work);
    arena_rewind(&work->scratch, mark);
    return sorted;
}
