#include "world/state.h"

#include "world/text.h"

static void extras_retain(const void *item) {
    const Extras *extras = item;
    shape_retain(extras->own_shape);
    text_retain(extras->label);
}

static void extras_release(const void *item) {
    const Extras *extras = item;
    shape_release(extras->own_shape);
    text_release(extras->label);
}

static void shape_entry_retain(const void *item) {
    shape_retain(((const ShapeEntry *)item)->shape);
}

static void shape_entry_release(const void *item) {
    shape_release(((const ShapeEntry *)item)->shape);
}

const ColumnKind COLUMN_KINDS[COLUMN_COUNT] = {
    [COLUMN_POSITIONS] = {.item_size = sizeof(Vec2)},
    [COLUMN_ORIENTED_SHAPES] = {.item_size = sizeof(OrientedShape)},
    [COLUMN_PROPS] = {.item_size = sizeof(BodyProps)},
    [COLUMN_EXTRAS] = {sizeof(Extras), extras_retain, extras_release},
    [COLUMN_DYNAMIC] = {.item_size = sizeof(uint64_t)},
};

const ColumnKind SLOT_ENTRIES = {.item_size = sizeof(SlotEntry)};
const ColumnKind SHAPE_ENTRIES = {sizeof(ShapeEntry), shape_entry_retain, shape_entry_release};

State state_retain(const State *state) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        for (uint32_t name = 0; name < COLUMN_COUNT; name++) {
            column_retain(state->banks[bank].columns[name]);
        }
        column_retain(state->banks[bank].slots.entries);
    }
    column_retain(state->shapes.entries);
    column_retain(state->edited.entries);
    if (state->static_tree) {
        references_add(&state->static_tree->references);
    }
    return *state;
}

void state_release(State *state, BlockPool *pool) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        for (uint32_t name = 0; name < COLUMN_COUNT; name++) {
            column_release(state->banks[bank].columns[name], pool);
        }
        column_release(state->banks[bank].slots.entries, pool);
    }
    column_release(state->shapes.entries, pool);
    column_release(state->edited.entries, pool);
    static_tree_release(state->static_tree);
    *state = (State){0};
}

void static_tree_release(StaticTree *static_tree) {
    if (static_tree && references_drop(&static_tree->references)) {
        tree_fini(&static_tree->tree);
        memory_free(static_tree);
    }
}

Slot state_find(const State *state, uint32_t id) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const SlotEntry *entry = idmap_find(&state->banks[bank].slots, id);
        if (entry) {
            return entry->slot;
        }
    }
    return NO_SLOT;
}

const Shape *state_find_shape(const State *state, uint32_t id) {
    const ShapeEntry *entry = idmap_find(&state->shapes, id);
    return entry ? entry->shape : NULL;
}

const Shape *state_edited_shape(const State *state, uint32_t id) {
    const ShapeEntry *entry = idmap_find(&state->edited, id);
    return entry->shape;
}
