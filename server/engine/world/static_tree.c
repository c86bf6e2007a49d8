// The static half of the broadphase: an immutable BVH of fixed bodies, which frames share.
//
// A fixed body that is new or has changed is dynamic instead, like a mover, until it is worth
// rebuilding this tree. So a door costs a tick what a mover does, and laying tiles one by one costs
// about what laying them at once does.
#include "world/world_private.h"

// The tree is built when this share of the bodies are fixed ones that were put or removed since,
#define CHURN_DIVISOR 8

// or when keeping fixed bodies dynamic has cost as much as this many ticks of every body.
#define STALE_TICKS 16

// This share of the bodies may stay dynamic for ever. They are likely to be doors, which would
// leave a new tree at once, and they cost a tick far less than building it would.
#define DOORS_DIVISOR 256

// One that moved in this tick has a path, which sweeps and blends look for in the dynamic tree.
static bool may_be_static(const State *state, const Frame *last, Slot slot) {
    const BodyProps *props = state_props(state, slot);
    if (!props->fixed || props->continuous) {
        return false;
    }
    if (!last || !state_shares_path(state, &last->state, slot)) {
        return true;
    }
    return vec_equal(*state_position(state, slot), *state_position(&last->state, slot)) &&
           state_oriented(state, slot)->angle == state_oriented(&last->state, slot)->angle &&
           props->scale == state_props(&last->state, slot)->scale;
}

// Lists the bodies that will be static. `newcomers` of them are dynamic now.
static Slot *list_static(World *world, uint32_t *newcomers, uint32_t *count, Work *work) {
    const State *state = &world->state;
    const Frame *last = history_newest(&world->shared.history);
    Slot *slots = scratch_alloc(work, state->fixed_count, sizeof *slots);
    uint32_t static_count = state_body_count(state) - state->dynamic_count;
    if (!slots) {
        return NULL;
    }
    *count = 0;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        for (uint32_t i = 0; i < state->banks[bank].length && work_poll(work, 1); i++) {
            Slot slot = slot_of(bank, i);
            bool is_dynamic = state_is_dynamic(state, slot);
            if (is_dynamic ? may_be_static(state, last, slot) : state_props(state, slot)->id != 0) {
                slots[(*count)++] = slot;
            }
        }
    }
    *newcomers = *count - static_count;
    return work_ok(work) ? slots : NULL;
}

static bool rebuild(World *world, const Slot *slots, uint32_t count, Work *work) {
    State *state = &world->state;
    for (uint32_t i = 0; i < count; i++) {
        if (state_is_dynamic(state, slots[i]) &&
            !world_own(world, slots[i], COLUMN_DYNAMIC, work)) {
            return false;
        }
    }
    StaticTree *static_tree = memory_new_zeroed(world->budget, sizeof *static_tree, &work->error);
    if (!static_tree) {
        return false;
    }
    atomic_init(&static_tree->references, 1);
    View view = world_plain_view(world);
    if (!tree_reserve(&static_tree->tree, count, world->budget, &work->error) ||
        !view_build_tree(&view, slots, count, false, &static_tree->tree, work)) {
        static_tree_release(static_tree);
        return false;
    }
    static_tree_release(state->static_tree);
    state->static_tree = static_tree;
    for (uint32_t i = 0; i < count; i++) {
        if (state_is_dynamic(state, slots[i])) {
            *state_dynamic_word(state, slots[i]) &= ~slot_bit(slots[i]);
            state->dynamic_count--;
        }
    }
    world->dynamic.is_valid = false;
    return true;
}

void world_charge_stale_tree(World *world) {
    const State *state = &world->state;
    uint32_t bodies = state_body_count(state);
    uint32_t outside = state->fixed_count - (bodies - state->dynamic_count);
    world->stale_cost += outside - MIN(outside, bodies / DOORS_DIVISOR);
}

bool world_update_static_tree(World *world, Work *work) {
    uint64_t bodies = state_body_count(&world->state);
    if (world->static_churn <= bodies / CHURN_DIVISOR &&
        world->stale_cost <= bodies * STALE_TICKS) {
        return true;
    }
    ArenaMark mark = arena_mark(&work->scratch);
    uint32_t newcomers = 0;
    uint32_t count = 0;
    const Slot *slots = list_static(world, &newcomers, &count, work);
    uint32_t listed = world->state.static_tree ? world->state.static_tree->tree.count : 0;
    bool would_change = newcomers > 0 || count < listed;
    bool updated = slots && (!would_change || rebuild(world, slots, count, work));
    arena_rewind(&work->scratch, mark);
    if (updated) {
        world->static_churn = 0;
        world->stale_cost = 0;
    }
    return updated;
}
