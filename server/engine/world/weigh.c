// How much memory a world's frames keep alive, whichever budgets it is charged to.
#include "base/census.h"
#include "world/world_private.h"

static void weigh_node(const MaskNode *node, uint32_t level, Census *census) {
    if (census_add(census, node) && level > TILE_LEVEL) {
        const MaskBranch *branch = (const MaskBranch *)node;
        for (size_t i = 0; i < COUNT_OF(branch->children); i++) {
            weigh_node(branch->children[i], level - NODE_LEVELS, census);
        }
    }
}

static void weigh_shape(const Shape *shape, Census *census) {
    uint32_t count = census_add(census, shape) ? shape->part_count : 0;
    for (uint32_t i = 0; i < count && work_poll(census->work, 1); i++) {
        if (shape->parts[i].kind == PART_MASK) {
            const Mask *mask = shape->parts[i].mask.tiles;
            weigh_node(mask->root, mask->root_level, census);
        }
    }
}

typedef void ItemWeigher(const void *item, Census *census);

static void weigh_extras(const void *item, Census *census) {
    const Extras *extras = item;
    weigh_shape(extras->own_shape, census);
    census_add(census, text_block(extras->label));
}

static void weigh_shape_entry(const void *item, Census *census) {
    weigh_shape(((const ShapeEntry *)item)->shape, census);
}

// `weigh_item` is for items that hold references; else NULL.
static void weigh_column(const Column *column, ItemWeigher *weigh_item, Census *census) {
    uint32_t count = census_add(census, column) ? column->page_count : 0;
    for (uint32_t i = 0; i < count && work_ok(census->work); i++) {
        const Page *page = column->pages[i];
        if (census_add(census, page) && weigh_item) {
            for (size_t item = 0; item < PAGE_ITEMS; item++) {
                weigh_item(page->items + item * column->kind->item_size, census);
            }
        }
    }
}

static void weigh_state(const State *state, Census *census) {
    for (const Bank *bank = state->banks; bank < state->banks + BANK_COUNT; bank++) {
        for (uint32_t name = 0; name < COLUMN_COUNT; name++) {
            weigh_column(bank->columns[name], name == COLUMN_EXTRAS ? weigh_extras : NULL, census);
        }
        weigh_column(bank->slots.entries, NULL, census);
    }
    weigh_column(state->shapes.entries, weigh_shape_entry, census);
    weigh_column(state->edited.entries, weigh_shape_entry, census);
    if (census_add(census, state->static_tree)) {
        census_add(census, state->static_tree->tree.memory);
    }
}

bool world_weigh_frames(const World *world, uint64_t *bytes, Work *work) {
    const History *history = &world->shared.history;
    const Rules *rules = world->shared.rules;
    ArenaMark mark = arena_mark(&work->scratch);
    Census census = {.work = work};
    census_add(&census, rules);
    for (uint32_t layer = 0; layer < rules->layer_count; layer++) {
        census_add(&census, text_block(rules->names[layer]));
    }
    for (uint32_t i = 0; i < history->count && census_add(&census, history_at(history, i)); i++) {
        weigh_state(&history_at(history, i)->state, &census);
    }
    arena_rewind(&work->scratch, mark);
    *bytes = census.bytes;
    return work_ok(work);
}

static size_t weigh_own_pages(const Column *column, const Column *next) {
    if (!column || column == next) {
        return 0;
    }
    size_t bytes = memory_size(column);
    for (uint32_t i = 0; i < column->page_count; i++) {
        bytes +=
            column_shares_page(column, next, i * PAGE_ITEMS) ? 0 : memory_size(column->pages[i]);
    }
    return bytes;
}

size_t frame_weigh_own(const Frame *frame, const Frame *next) {
    const State *state = &frame->state;
    size_t bytes = memory_size(frame);
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const Bank *own = &state->banks[bank];
        const Bank *later = &next->state.banks[bank];
        for (uint32_t name = 0; name < COLUMN_COUNT; name++) {
            bytes += weigh_own_pages(own->columns[name], later->columns[name]);
        }
        bytes += weigh_own_pages(own->slots.entries, later->slots.entries);
    }
    bool has_own_tree = state->static_tree && state->static_tree != next->state.static_tree;
    return bytes + (has_own_tree ? state->static_tree->tree.memory_size : 0);
}
