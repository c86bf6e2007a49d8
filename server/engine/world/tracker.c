#include "world/tracker.h"

#include <string.h>

#include "index/order.h"
#include "world/view_cache.h"

// What sorting the tree costs for each body, in leaves entered.
#define SORT_COST 2.0

// Finding every pair feels wear as much as one search for this many bodies does.
#define BODIES_PER_SEARCH 16

#define CHUNK_LEAVES 1024
#define BLOCK_LEAVES 32

#define NO_PLACE UINT32_MAX

// Bodies on their way into a new tree.
typedef struct Intake {
    TreeEntry *entries;
    Bounds *extents;
    uint32_t count;
} Intake;

typedef struct MoveJob {
    Tracker *tracker;
    const State *state;
} MoveJob;

void tracker_fini(Tracker *tracker) {
    tree_fini(&tracker->tree);
    memory_free(tracker->memory);
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        memory_free(tracker->places[bank]);
    }
    *tracker = (Tracker){0};
}

static bool intake_init(Intake *intake, uint32_t capacity, Work *work) {
    *intake = (Intake){.entries = scratch_alloc(work, capacity, sizeof *intake->entries),
                       .extents = scratch_alloc(work, capacity, sizeof *intake->extents)};
    return work_ok(work);
}

static Bounds measure(const View *view, Slot slot) {
    Placed placed;
    view_place(view, slot, &placed);
    return extent_of(&placed);
}

static bool take_from_view(Intake *intake, Tree *tree, const View *view, Work *work) {
    uint32_t count;
    const Slot *slots = view_list_loose(view, &count, work);
    if (!slots || !intake_init(intake, count, work)) {
        return false;
    }
    tree->origin = view_choose_origin(view, slots, count, tree->origin);
    for (uint32_t i = 0; i < count && work_poll(work, 2); i++) {
        view_prefetch_ahead(view, slots, i, count);
        Bounds extent = measure(view, slots[i]);
        Bounds bounds = bounds_at(extent, *state_position(view->state, slots[i]), tree);
        intake->entries[intake->count] = (TreeEntry){bounds, slots[i]};
        intake->extents[intake->count] = extent;
        intake->count += !bounds_are_empty(extent);
    }
    return work_ok(work);
}

// Quicker, as it knows the extents.
static bool take_from_tree(Intake *intake, const Tracker *tracker, Work *work) {
    const Tree *tree = &tracker->tree;
    if (!intake_init(intake, tree->count, work)) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t place = 0; place < tree->count; place++) {
        intake->entries[count] = (TreeEntry){row_get(tree->levels[0], place), tree->items[place]};
        intake->extents[count] = row_get(tracker->extents, place);
        count += tree->items[place] != NO_ITEM;
    }
    intake->count = count;
    return work_poll(work, count / 4);
}

// Makes the extents and the notes match the tree's capacity.
static bool reserve_memory(Tracker *tracker, Budget *budget, Error *error) {
    uint32_t places = tracker->tree.capacity;
    if (places <= tracker->memory_places && places >= tracker->memory_places / 4) {
        return true;
    }
    uint32_t leaves = row_width(places + (tracker->memory ? places / 8 : 0));
    uint32_t notes = leaves * LANES / 4 + LANES;
    memory_free(tracker->memory);
    tracker->memory = memory_new(
        budget, array_size(leaves, sizeof(Node)) + array_size(notes, sizeof(Slot)), error);
    if (!tracker->memory) {
        tracker->memory_places = 0;
        return false;
    }
    tracker->memory_places = leaves * LANES;
    tracker->extents = tracker->memory;
    tracker->notes = (Slot *)(tracker->extents + leaves);
    tracker->note_capacity = notes;
    return true;
}

static bool build(Tracker *tracker, const Intake *intake, Budget *budget, Work *work) {
    Tree *tree = &tracker->tree;
    uint32_t count = intake->count;
    const uint32_t *order = order_entries(intake->entries, count, work);
    if (!order || !tree_build(tree, intake->entries, order, count, count / 16, budget, work) ||
        !reserve_memory(tracker, budget, &work->error)) {
        return false;
    }
    for (uint32_t place = 0; place < tree->capacity; place++) {
        Bounds extent = place < count ? intake->extents[order[place]] : BOUNDS_EMPTY;
        row_put(tracker->extents, place, extent);
    }
    tracker->knows_places = false;
    tracker->vacancies = 0;
    tracker->waste = 0;
    return work_poll(work, count / 4);
}

static uint32_t *place_of(const Tracker *tracker, Slot slot) {
    return &tracker->places[slot_bank(slot)][slot_index(slot)];
}

// Makes room for the slot in `places`.
static bool reserve_place(Tracker *tracker, const State *state, Slot slot, Budget *budget,
                          Error *error) {
    uint32_t bank = slot_bank(slot);
    uint32_t known = tracker->place_count[bank];
    if (slot_index(slot) < known) {
        return true;
    }
    uint32_t count = state->banks[bank].length + known / 4;
    uint32_t *places = memory_new_zeroed(budget, count * sizeof *places, error);
    if (!places) {
        return false;
    }
    if (known > 0) {
        memcpy(places, tracker->places[bank], known * sizeof *places);
    }
    memory_free(tracker->places[bank]);
    tracker->places[bank] = places;
    tracker->place_count[bank] = count;
    return true;
}

static bool learn_places(Tracker *tracker, const State *state, Budget *budget, Work *work) {
    for (uint32_t place = 0; !tracker->knows_places && place < tracker->tree.count; place++) {
        Slot slot = tracker->tree.items[place];
        if (!reserve_place(tracker, state, slot, budget, &work->error) || !work_poll(work, 1)) {
            return false;
        }
        *place_of(tracker, slot) = place;
    }
    tracker->knows_places = true;
    return true;
}

static uint32_t find_place(const Tracker *tracker, Slot slot) {
    uint32_t place = *place_of(tracker, slot);
    return place < tracker->tree.count && tracker->tree.items[place] == slot ? place : NO_PLACE;
}

// In two passes, so that the second becomes vector code.
static void move_leaves(Tracker *tracker, const State *state, uint32_t first, uint32_t count) {
    const Slot *slots = &tracker->tree.items[(size_t)first * LANES];
    Vec2 origin = tracker->tree.origin;
    float positions[BLOCK_LEAVES][LANES][2];
    for (uint32_t leaf = 0; leaf < count; leaf++) {
        for (uint32_t lane = 0; lane < LANES; lane++, slots++) {
            Vec2 position = *slots != NO_ITEM ? *state_position(state, *slots) : origin;
            positions[leaf][lane][0] = (float)(position.x - origin.x);
            positions[leaf][lane][1] = (float)(position.y - origin.y);
        }
    }
    for (uint32_t leaf = 0; leaf < count; leaf++) {
        node_move(&tracker->tree.levels[0][first + leaf], &tracker->extents[first + leaf],
                  &positions[leaf][0][0]);
    }
}

static void move_chunk(void *context, uint32_t chunk, Work *work) {
    const MoveJob *job = context;
    uint32_t end = MIN((chunk + 1) * CHUNK_LEAVES, row_width(job->tracker->tree.count));
    for (uint32_t leaf = chunk * CHUNK_LEAVES; leaf < end; leaf += BLOCK_LEAVES) {
        move_leaves(job->tracker, job->state, leaf, MIN(BLOCK_LEAVES, end - leaf));
        work_spend(work, BLOCK_LEAVES * LANES / 4);
    }
}

static bool move_all(Tracker *tracker, const State *state, Work *work) {
    MoveJob job = {tracker, state};
    uint32_t chunks = (row_width(tracker->tree.count) + CHUNK_LEAVES - 1) / CHUNK_LEAVES;
    return work_split(work, chunks, move_chunk, &job);
}

static bool start_afresh(Tracker *tracker, const View *view, Budget *budget, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Intake intake;
    bool built = take_from_view(&intake, &tracker->tree, view, work) &&
                 build(tracker, &intake, budget, work);
    arena_rewind(&work->scratch, mark);
    return built;
}

static bool sort_anew(Tracker *tracker, const View *view, Budget *budget, Work *work) {
    const Tree *tree = &tracker->tree;
    if (!vec_equal(view_choose_origin(view, tree->items, tree->count, tree->origin),
                   tree->origin)) {
        return start_afresh(tracker, view, budget, work);
    }
    ArenaMark mark = arena_mark(&work->scratch);
    Intake intake;
    bool sorted = take_from_tree(&intake, tracker, work) && build(tracker, &intake, budget, work);
    arena_rewind(&work->scratch, mark);
    return sorted;
}

// Returns the place that it changed, if any. A new body goes at the end, if there is room.
static uint32_t mend_leaf(Tracker *tracker, const View *view, Slot slot) {
    Tree *tree = &tracker->tree;
    uint32_t place = find_place(tracker, slot);
    Bounds extent = state_is_loose(view->state, slot) ? measure(view, slot) : BOUNDS_EMPTY;
    TreeEntry entry = {BOUNDS_EMPTY, NO_ITEM};
    if (!bounds_are_empty(extent)) {
        entry = (TreeEntry){bounds_at(extent, *state_position(view->state, slot), tree), slot};
        place = place != NO_PLACE ? place : tree->count;
    }
    if (place < tree->capacity) {
        tree_put(tree, place, entry);
        row_put(tracker->extents, place, extent);
        *place_of(tracker, slot) = place;
        tracker->vacancies += entry.item == NO_ITEM;
    }
    return place;
}

// False, with no error, if the tree has no room for the bodies that are new.
static bool mend(Tracker *tracker, const View *view, Budget *budget, Work *work) {
    Tree *tree = &tracker->tree;
    bool in_bulk = tracker->all_moved || tracker_prefers_bulk(tracker, tracker->note_count);
    if (tracker->note_count > 0 && !learn_places(tracker, view->state, budget, work)) {
        return false;
    }
    for (uint32_t i = 0; i < tracker->note_count; i++) {
        Slot slot = tracker->notes[i];
        if (!reserve_place(tracker, view->state, slot, budget, &work->error) ||
            !work_poll(work, 8)) {
            return false;
        }
        uint32_t place = mend_leaf(tracker, view, slot);
        if (place == tree->capacity) {
            return false;
        }
        if (place != NO_PLACE && !in_bulk) {
            tree_refit_place(tree, place);
        }
    }
    if (tracker->all_moved && !move_all(tracker, view->state, work)) {
        return false;
    }
    if (in_bulk) {
        tree_refit(tree, work);
    }
    return true;
}

static bool is_worth_sorting(Tracker *tracker, uint32_t searches) {
    const Tree *tree = &tracker->tree;
    double load =
        searches == SEARCH_EVERYWHERE ? (double)tree->count / BODIES_PER_SEARCH : searches;
    tracker->waste += tree->wear * load;
    return tracker->waste > SORT_COST * tree->count || tracker->vacancies > tree->count / 2;
}

bool tracker_update(Tracker *tracker, const View *present, uint32_t searches, Budget *budget,
                    Work *work) {
    if (tracker->is_valid && mend(tracker, present, budget, work)) {
        tracker->is_valid =
            !is_worth_sorting(tracker, searches) || sort_anew(tracker, present, budget, work);
    } else {
        tracker->is_valid = work_ok(work) && start_afresh(tracker, present, budget, work);
    }
    tracker->note_count = 0;
    tracker->all_moved = false;
    return tracker->is_valid;
}
