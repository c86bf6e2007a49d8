// Settles fixed bodies into the tree that frames share.
//
// That tree never changes. A fixed body that is new or has changed is loose instead, like a mover,
// until it is worth building the tree again. So a door costs a tick what a mover does, and laying
// tiles one by one costs about what laying them at once does.
#include "world/world_private.h"

// The tree is built when this share of the bodies are fixed ones that were put or removed since,
#define CHURN_DIVISOR 8

// or when keeping fixed bodies loose has cost as much as this many ticks of every body.
#define RENT_TICKS 16

// One that moved in this tick has a path, which sweeps and blends look for among the loose.
static bool may_settle(const State *state, const Frame *last, Slot slot) {
    const Traits *traits = state_traits(state, slot);
    if (!traits->fixed || traits->continuous) {
        return false;
    }
    if (!last || !state_shares_path(state, &last->state, slot)) {
        return true;
    }
    return vec_equal(*state_position(state, slot), *state_position(&last->state, slot)) &&
           state_stance(state, slot)->angle == state_stance(&last->state, slot)->angle &&
           traits->scale == state_traits(&last->state, slot)->scale;
}

// Lists the bodies that will be settled. `newcomers` of them are loose now.
static Slot *list_settlers(World *world, uint32_t *newcomers, uint32_t *count, Work *work) {
    const State *state = &world->state;
    const Frame *last = history_newest(&world->shared.history);
    Slot *slots = scratch_alloc(work, state->fixed_count, sizeof *slots);
    uint32_t settled = state_body_count(state) - state->loose_count;
    if (!slots) {
        return NULL;
    }
    *count = 0;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        for (uint32_t i = 0; i < state->banks[bank].length && work_poll(work, 1); i++) {
            Slot slot = slot_of(bank, i);
            bool is_loose = state_is_loose(state, slot);
            if (is_loose ? may_settle(state, last, slot) : state_traits(state, slot)->id != 0) {
                slots[(*count)++] = slot;
            }
        }
    }
    *newcomers = *count - settled;
    return work_ok(work) ? slots : NULL;
}

static bool settle(World *world, const Slot *slots, uint32_t count, Work *work) {
    State *state = &world->state;
    for (uint32_t i = 0; i < count; i++) {
        if (state_is_loose(state, slots[i]) && !world_own(world, slots[i], COLUMN_LOOSE, work)) {
            return false;
        }
    }
    Scenery *scenery = memory_new_zeroed(world->budget, sizeof *scenery, &work->error);
    if (!scenery) {
        return false;
    }
    atomic_init(&scenery->references, 1);
    View view = world_plain_view(world);
    if (!view_build_tree(&view, slots, count, &scenery->tree, world->budget, work)) {
        scenery_release(scenery);
        return false;
    }
    scenery_release(state->scenery);
    state->scenery = scenery;
    for (uint32_t i = 0; i < count; i++) {
        if (state_is_loose(state, slots[i])) {
            *state_loose_word(state, slots[i]) &= ~slot_bit(slots[i]);
            state->loose_count--;
        }
    }
    world->tracker.is_valid = false;
    return true;
}

bool world_settle(World *world, Work *work) {
    uint64_t bodies = state_body_count(&world->state);
    if (world->scenery_churn <= bodies / CHURN_DIVISOR &&
        world->scenery_rent <= bodies * RENT_TICKS) {
        return true;
    }
    ArenaMark mark = arena_mark(&work->scratch);
    uint32_t newcomers = 0;
    uint32_t count = 0;
    const Slot *slots = list_settlers(world, &newcomers, &count, work);
    uint32_t listed = world->state.scenery ? world->state.scenery->tree.count : 0;
    bool would_change = newcomers > 0 || count < listed;
    bool settled = slots && (!would_change || settle(world, slots, count, work));
    arena_rewind(&work->scratch, mark);
    if (settled) {
        world->scenery_churn = 0;
        world->scenery_rent = 0;
    }
    return settled;
}
