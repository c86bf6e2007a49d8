#include "world/dynamic_tree.h"

#include <string.h>

#include "index/order.h"
#include "world/view_cache.h"

// What sorting the tree costs for each body, in leaves entered.
#define SORT_COST 2.0

// Finding every pair loses as much to a degraded tree as one search for each this many bodies.
#define BODIES_PER_SEARCH 16

#define CHUNK_LEAVES 1024
#define BLOCK_LEAVES 32

#define NO_PLACE UINT32_MAX

// Bodies on their way into a new tree.
typedef struct TreeInput {
    TreeEntry *entries;
    Bounds *extents;
    uint32_t count;
} TreeInput;

typedef struct MoveJob {
    DynamicTree *dynamic;
    const State *state;
} MoveJob;

void dynamic_tree_fini(DynamicTree *dynamic) {
    tree_fini(&dynamic->tree);
    memory_free(dynamic->memory);
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        memory_free(dynamic->places[bank]);
    }
    *dynamic = (DynamicTree){0};
}

static bool input_init(TreeInput *input, uint32_t capacity, Work *work) {
    *input = (TreeInput){.entries = scratch_alloc(work, capacity, sizeof *input->entries),
                         .extents = scratch_alloc(work, capacity, sizeof *input->extents)};
    return work_ok(work);
}

static Bounds measure(const View *view, Slot slot) {
    Placed placed;
    view_place(view, slot, &placed);
    return extent_of(&placed);
}

static bool take_from_view(TreeInput *input, Tree *tree, const View *view, Work *work) {
    uint32_t count;
    const Slot *slots = view_list_dynamic(view, &count, work);
    if (!slots || !input_init(input, count, work)) {
        return false;
    }
    tree->origin = view_choose_origin(view, slots, count, tree->origin);
    for (uint32_t i = 0; i < count && work_poll(work, 2); i++) {
        view_prefetch_ahead(view, slots, i, count);
        Bounds extent = measure(view, slots[i]);
        Bounds bounds = bounds_at(extent, *state_position(view->state, slots[i]), tree);
        input->entries[input->count] =
            (TreeEntry){bounds, slots[i], category_of(state_props(view->state, slots[i]))};
        input->extents[input->count] = extent;
        input->count += !bounds_are_empty(extent);
    }
    return work_ok(work);
}

// Quicker, as it knows the extents.
static bool take_from_tree(TreeInput *input, const DynamicTree *dynamic, Work *work) {
    const Tree *tree = &dynamic->tree;
    if (!input_init(input, tree->count, work)) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t place = 0; place < tree->count; place++) {
        input->entries[count] = tree_get(tree, place);
        input->extents[count] = row_get(dynamic->extents, place);
        count += tree->items[place] != NO_ITEM;
    }
    input->count = count;
    return work_poll(work, count / 4);
}

// Makes the extents and the dirty list match the tree's capacity.
static bool reserve_memory(DynamicTree *dynamic, Budget *budget, Error *error) {
    uint32_t places = dynamic->tree.capacity;
    if (places <= dynamic->memory_places && places >= dynamic->memory_places / 4) {
        return true;
    }
    uint32_t leaves = row_width(places + (dynamic->memory ? places / 8 : 0));
    uint32_t dirty_capacity = leaves * LANES / 4 + LANES;
    memory_free(dynamic->memory);
    dynamic->memory = memory_new(
        budget, array_size(leaves, sizeof(Node)) + array_size(dirty_capacity, sizeof(Slot)), error);
    if (!dynamic->memory) {
        dynamic->memory_places = 0;
        return false;
    }
    dynamic->memory_places = leaves * LANES;
    dynamic->extents = dynamic->memory;
    dynamic->dirty = (Slot *)(dynamic->extents + leaves);
    dynamic->dirty_capacity = dirty_capacity;
    return true;
}

static bool build(DynamicTree *dynamic, const TreeInput *input, Budget *budget, Work *work) {
    Tree *tree = &dynamic->tree;
    uint32_t count = input->count;
    const uint32_t *order = tree_order(input->entries, count, work);
    if (!order || !tree_reserve(tree, count + count / 16, budget, &work->error) ||
        !tree_build(tree, input->entries, order, count, work) ||
        !reserve_memory(dynamic, budget, &work->error)) {
        return false;
    }
    for (uint32_t place = 0; place < tree->capacity; place++) {
        Bounds extent = place < count ? input->extents[order[place]] : BOUNDS_EMPTY;
        row_put(dynamic->extents, place, extent);
    }
    dynamic->knows_places = false;
    dynamic->vacancies = 0;
    dynamic->waste = 0;
    return work_poll(work, count / 4);
}

static uint32_t *place_of(const DynamicTree *dynamic, Slot slot) {
    return &dynamic->places[slot_bank(slot)][slot_index(slot)];
}

// Makes room for the slot in `places`.
static bool reserve_place(DynamicTree *dynamic, const State *state, Slot slot, Budget *budget,
                          Error *error) {
    uint32_t bank = slot_bank(slot);
    uint32_t known = dynamic->place_count[bank];
    if (slot_index(slot) < known) {
        return true;
    }
    uint32_t count = state->banks[bank].length + known / 4;
    uint32_t *places = memory_new_zeroed(budget, array_size(count, sizeof *places), error);
    if (!places) {
        return false;
    }
    if (known > 0) {
        memcpy(places, dynamic->places[bank], known * sizeof *places);
    }
    memory_free(dynamic->places[bank]);
    dynamic->places[bank] = places;
    dynamic->place_count[bank] = count;
    return true;
}

static bool learn_places(DynamicTree *dynamic, const State *state, Budget *budget, Work *work) {
    for (uint32_t place = 0; !dynamic->knows_places && place < dynamic->tree.count; place++) {
        Slot slot = dynamic->tree.items[place];
        if (!reserve_place(dynamic, state, slot, budget, &work->error) || !work_poll(work, 1)) {
            return false;
        }
        *place_of(dynamic, slot) = place;
    }
    dynamic->knows_places = true;
    return true;
}

static uint32_t find_place(const DynamicTree *dynamic, Slot slot) {
    uint32_t place = *place_of(dynamic, slot);
    return place < dynamic->tree.count && dynamic->tree.items[place] == slot ? place : NO_PLACE;
}

// In two passes, so that the second becomes vector code.
static void move_leaves(DynamicTree *dynamic, const State *state, uint32_t first, uint32_t count) {
    const Slot *slots = &dynamic->tree.items[(size_t)first * LANES];
    Vec2 origin = dynamic->tree.origin;
    float positions[BLOCK_LEAVES][LANES][2];
    for (uint32_t leaf = 0; leaf < count; leaf++) {
        for (uint32_t lane = 0; lane < LANES; lane++, slots++) {
            Vec2 position = *slots != NO_ITEM ? *state_position(state, *slots) : origin;
            positions[leaf][lane][0] = (float)(position.x - origin.x);
            positions[leaf][lane][1] = (float)(position.y - origin.y);
        }
    }
    for (uint32_t leaf = 0; leaf < count; leaf++) {
        node_move(&dynamic->tree.levels[0][first + leaf], &dynamic->extents[first + leaf],
                  &positions[leaf][0][0]);
    }
}

static void move_chunk(void *context, uint32_t chunk, Work *work) {
    const MoveJob *job = context;
    uint32_t end = MIN((chunk + 1) * CHUNK_LEAVES, row_width(job->dynamic->tree.count));
    for (uint32_t leaf = chunk * CHUNK_LEAVES; leaf < end; leaf += BLOCK_LEAVES) {
        move_leaves(job->dynamic, job->state, leaf, MIN(BLOCK_LEAVES, end - leaf));
        work_spend(work, BLOCK_LEAVES * LANES / 4);
    }
}

static bool move_all(DynamicTree *dynamic, const State *state, Work *work) {
    MoveJob job = {dynamic, state};
    uint32_t chunks = (row_width(dynamic->tree.count) + CHUNK_LEAVES - 1) / CHUNK_LEAVES;
    return work_split(work, chunks, move_chunk, &job);
}

// Sorts the bodies into a new tree. If `is_current`, the old tree's boxes are right, and are reused
// unless the bodies have strayed from its origin.
static bool rebuild(DynamicTree *dynamic, const View *view, bool is_current, Budget *budget,
                    Work *work) {
    Tree *tree = &dynamic->tree;
    bool reuse =
        is_current &&
        vec_equal(view_choose_origin(view, tree->items, tree->count, tree->origin), tree->origin);
    ArenaMark mark = arena_mark(&work->scratch);
    TreeInput input;
    bool built = (reuse ? take_from_tree(&input, dynamic, work)
                        : take_from_view(&input, tree, view, work)) &&
                 build(dynamic, &input, budget, work);
    arena_rewind(&work->scratch, mark);
    return built;
}

// Returns the place that it changed, if any. A new body goes at the end, if there is room.
static uint32_t update_leaf(DynamicTree *dynamic, const View *view, Slot slot) {
    Tree *tree = &dynamic->tree;
    uint32_t place = find_place(dynamic, slot);
    Bounds extent = state_is_dynamic(view->state, slot) ? measure(view, slot) : BOUNDS_EMPTY;
    TreeEntry entry = {BOUNDS_EMPTY, NO_ITEM, 0};
    if (!bounds_are_empty(extent)) {
        entry = (TreeEntry){bounds_at(extent, *state_position(view->state, slot), tree), slot,
                            category_of(state_props(view->state, slot))};
        place = place != NO_PLACE ? place : tree->count;
    }
    if (place < tree->capacity) {
        tree_put(tree, place, entry);
        row_put(dynamic->extents, place, extent);
        *place_of(dynamic, slot) = place;
        dynamic->vacancies += entry.item == NO_ITEM;
    }
    return place;
}

// False, with no error, if the tree has no room for the bodies that are new.
static bool refit(DynamicTree *dynamic, const View *view, Budget *budget, Work *work) {
    Tree *tree = &dynamic->tree;
    bool in_bulk = dynamic->all_moved || dynamic_tree_prefers_bulk(dynamic, dynamic->dirty_count);
    if (dynamic->dirty_count > 0 && !learn_places(dynamic, view->state, budget, work)) {
        return false;
    }
    for (uint32_t i = 0; i < dynamic->dirty_count; i++) {
        Slot slot = dynamic->dirty[i];
        if (!reserve_place(dynamic, view->state, slot, budget, &work->error) ||
            !work_poll(work, 8)) {
            return false;
        }
        uint32_t place = update_leaf(dynamic, view, slot);
        if (place == tree->capacity) {
            return false;
        }
        if (place != NO_PLACE && !in_bulk) {
            tree_refit_place(tree, place);
        }
    }
    if (dynamic->all_moved && !move_all(dynamic, view->state, work)) {
        return false;
    }
    if (in_bulk) {
        tree_refit(tree, work);
    }
    return true;
}

static bool is_worth_reordering(DynamicTree *dynamic, uint32_t searches) {
    const Tree *tree = &dynamic->tree;
    double load =
        searches == SEARCH_EVERYWHERE ? (double)tree->count / BODIES_PER_SEARCH : searches;
    dynamic->waste += tree->degradation * load;
    return dynamic->waste > SORT_COST * tree->count || dynamic->vacancies > tree->count / 2;
}

bool dynamic_tree_update(DynamicTree *dynamic, const View *present, uint32_t searches,
                         Budget *budget, Work *work) {
    if (dynamic->is_valid && refit(dynamic, present, budget, work)) {
        dynamic->is_valid = !is_worth_reordering(dynamic, searches) ||
                            rebuild(dynamic, present, true, budget, work);
    } else {
        dynamic->is_valid = work_ok(work) && rebuild(dynamic, present, false, budget, work);
    }
    dynamic->dirty_count = 0;
    dynamic->all_moved = false;
    return dynamic->is_valid;
}
