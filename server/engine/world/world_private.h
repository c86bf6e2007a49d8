// What a world is made of. For world/ alone.
#pragma once

#include "base/platform.h"
#include "world/dynamic_tree.h"
#include "world/history.h"
#include "world/past_trees.h"
#include "world/savepoint.h"
#include "world/tick.h"

// What other threads read. Only the writer changes it, and holds the lock to do so; nobody
// allocates or frees while holding it.
typedef struct Published {
    Mutex lock;
    History history;
    const Rules *rules;
    uint32_t body_count;
    uint32_t shape_count;
    PastTrees past_trees; // any session changes these, under a lock of their own
} Published;

typedef struct Savepoint {
    SavepointLabel label;
    State state;
    Frame *newest; // or NULL
    const Rules *rules;
    Report report; // but for its pairs, which follow
    uint64_t pairs[];
} Savepoint;

// It may be NULL, and so may the pool.
void savepoint_free(Savepoint *savepoint, BlockPool *pool);

struct World {
    Published shared;
    WorldLimits limits;
    Budget *budget;
    BlockPool pool;

    State state;
    View present;
    DynamicTree dynamic;
    Tree starts; // the dynamic tree with each box where its body began the tick

    // These decide when the static tree is rebuilt.
    uint32_t static_churn; // fixed bodies that it lacks, or lists wrongly, for a put or a removal
    uint64_t stale_cost;   // fixed bodies that were dynamic, summed over the ticks since

    uint64_t frames_recorded;
    Frame *next_frame; // taken ahead, so that recording cannot fail
    Report report;
    Savepoint *savepoint; // or NULL
};

// Takes the caller's reference to the rules.
void world_publish_rules(World *world, const Rules *rules);
void world_publish_counts(World *world);

// With no tree of dynamic bodies.
View world_plain_view(const World *world);

// Counts a tick's cost of the fixed bodies that are dynamic.
void world_charge_stale_tree(World *world);

// Rebuilds the static tree, if keeping it stale has cost as much as that will.
MUST_USE bool world_update_static_tree(World *world, Work *work);

// Must follow any change to a live body. Its word of COLUMN_DYNAMIC must be owned unless it is
// dynamic.
static inline void world_mark_dirty(World *world, Slot slot) {
    if (!state_is_dynamic(&world->state, slot)) {
        *state_dynamic_word(&world->state, slot) |= slot_bit(slot);
        world->state.dynamic_count++;
    }
    dynamic_tree_mark_dirty(&world->dynamic, slot);
}

// Copy-on-write: prepares to write to the slot's item of a column.
MUST_USE static inline bool world_own(World *world, Slot slot, ColumnName name, Work *work) {
    uint32_t index = name == COLUMN_DYNAMIC ? slot_index(slot) / PAGE_ITEMS : slot_index(slot);
    return column_own(&world->state.banks[slot_bank(slot)].columns[name], index, &world->pool,
                      &work->error);
}

// Prepares for world_mark_dirty.
MUST_USE static inline bool world_own_dynamic(World *world, Slot slot, Work *work) {
    return state_is_dynamic(&world->state, slot) || world_own(world, slot, COLUMN_DYNAMIC, work);
}

// For a body that is to get another shape, or be removed. They do nothing unless it was edited.
MUST_USE bool world_own_edited(World *world, uint32_t id, Work *work);
void world_forget_edited(World *world, uint32_t id);

// A large change that is refused must give back the memory that it grew into, or it would leave
// none for the ticks that follow. So it runs under a snapshot, which a small one cannot afford.
typedef struct Checkpoint {
    State state;
    bool is_taken;
} Checkpoint;

void checkpoint_init(Checkpoint *checkpoint, const World *world, uint32_t changes);
void checkpoint_restore(Checkpoint *checkpoint, World *world);

// `pool` is for a change that the next tick will make again; else NULL.
void checkpoint_fini(Checkpoint *checkpoint, BlockPool *pool);

// These return false.
bool no_such_body(uint32_t id, Error *error);
bool no_such_shape(uint32_t id, Error *error);
