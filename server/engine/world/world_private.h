// What a world is made of. For world/ alone.
#pragma once

#include <pthread.h>

#include "world/history.h"
#include "world/tick.h"
#include "world/tracker.h"

// What other threads read. Only the writer changes it, and holds the lock to do so; nobody
// allocates or frees while holding it.
typedef struct Shared {
    pthread_mutex_t lock;
    History history;
    const Rules *rules;
    uint32_t body_count;
    uint32_t shape_count;
} Shared;

struct World {
    Shared shared;
    WorldLimits limits;
    Budget *budget;
    Recycler recycler;

    State state;
    View present;
    Tracker tracker;
    Tree paths; // the tracker's tree with each box stretched over the tick

    // What the scenery's being out of date has come to; see world_settle.
    uint32_t scenery_churn;
    uint64_t scenery_rent;

    uint64_t frames_recorded;
    Frame *next_frame; // taken ahead, so that recording cannot fail
    Report report;
};

// Takes the caller's reference to the rules.
void world_publish_rules(World *world, const Rules *rules);
void world_publish_counts(World *world);

// With no tree of loose bodies.
View world_plain_view(const World *world);

// Builds the scenery's tree again, if its being out of date has cost enough to repay that.
MUST_USE bool world_settle(World *world, Work *work);

// Must follow any change to a live body. Its word of COLUMN_LOOSE must be owned unless it is loose.
static inline void world_disturb(World *world, Slot slot) {
    if (!state_is_loose(&world->state, slot)) {
        *state_loose_word(&world->state, slot) |= slot_bit(slot);
        world->state.loose_count++;
    }
    tracker_note(&world->tracker, slot);
}

MUST_USE static inline bool world_own(World *world, Slot slot, ColumnName name, Work *work) {
    return state_own(&world->state, slot, name, &world->recycler, &work->error);
}

// Prepares for world_disturb.
MUST_USE static inline bool world_own_loose(World *world, Slot slot, Work *work) {
    return state_is_loose(&world->state, slot) || world_own(world, slot, COLUMN_LOOSE, work);
}

// A large change that is refused must give back the memory that it grew into, or it would leave
// none for the ticks that follow. So it runs under a snapshot, which a small one cannot afford.
typedef struct Checkpoint {
    State state;
    bool is_taken;
} Checkpoint;

void checkpoint_init(Checkpoint *checkpoint, const World *world, uint32_t changes);
void checkpoint_restore(Checkpoint *checkpoint, World *world);

// `recycler` is for a change that the next tick will make again; else NULL.
void checkpoint_fini(Checkpoint *checkpoint, Recycler *recycler);

// These return false.
bool no_such_body(uint32_t id, Error *error);
bool no_such_shape(uint32_t id, Error *error);
