// PutBodies and RemoveBodies.
#include "world/world_private.h"

// All that one body needs, found or made before anything is committed.
typedef struct Plan {
    const Shape *shape;
    const char *label; // a text of the plan's own, or NULL
    Slot slot;
    uint8_t layer;
    bool claimed; // it took the slot, and entered it in the bank's map
} Plan;

typedef struct Putting {
    World *world;
    Rules *draft; // made when a layer is first new
    Plan *plans;
    uint32_t planned;
    uint32_t lengths[BANK_COUNT]; // the banks as they will be, with the slots claimed so far
    uint32_t first_vacant[BANK_COUNT];
    Work *work;
} Putting;

static bool plan_layer(Putting *putting, const char *name, uint8_t *layer) {
    World *world = putting->world;
    Error *error = &putting->work->error;
    if (!putting->draft) {
        if (rules_find_layer(world->shared.rules, name, layer)) {
            return true;
        }
        putting->draft = rules_new_draft(world->shared.rules, world->budget, error);
    }
    return putting->draft && rules_name_layer(putting->draft, name, layer, world->budget, error);
}

// A vacant slot of the bank, or else a new one.
static Slot claim_slot(Putting *putting, uint32_t bank) {
    World *world = putting->world;
    if (putting->first_vacant[bank] != 0) {
        Slot slot = slot_of(bank, putting->first_vacant[bank] - 1);
        putting->first_vacant[bank] = state_traits(&world->state, slot)->next_vacant;
        return slot;
    }
    uint32_t index = putting->lengths[bank]++;
    for (ColumnName name = 0; index % PAGE_ITEMS == 0 && name < COLUMN_COUNT; name++) {
        uint32_t length = (name == COLUMN_LOOSE ? index / PAGE_ITEMS : index) + 1;
        if (!column_grow(&world->state.banks[bank].columns[name], &COLUMN_KINDS[name], length,
                         &world->recycler, &putting->work->error)) {
            return NO_SLOT;
        }
    }
    return slot_of(bank, index);
}

static bool plan_slot(Putting *putting, const BodySpec *spec, Plan *plan) {
    World *world = putting->world;
    plan->slot = state_find(&world->state, spec->id);
    if (plan->slot != NO_SLOT) {
        return true;
    }
    if (state_body_count(&world->state) >= world->limits.bodies.most) {
        return error_set(&putting->work->error, ERROR_LIMIT,
                         "the world would have more bodies than %s allows (%" PRIu64 ")",
                         world->limits.bodies.name, world->limits.bodies.most);
    }
    uint32_t bank = spec->fixed ? BANK_FIXED : BANK_MOVERS;
    plan->slot = claim_slot(putting, bank);
    if (plan->slot == NO_SLOT) {
        return false;
    }
    SlotEntry *entry = idmap_add(&world->state.banks[bank].slots, &SLOT_ENTRIES, spec->id,
                                 &world->recycler, putting->work);
    if (!entry) {
        return false;
    }
    entry->slot = plan->slot;
    plan->claimed = true;
    return true;
}

static bool has_extras(const State *state, Slot slot) {
    const Extras *extras = state_extras(state, slot);
    return extras->own_shape || extras->label || !vec_is_zero(extras->one_way);
}

static bool needs_extras(const BodySpec *spec, const Plan *plan) {
    return spec->own_shape || plan->label || !vec_is_zero(spec->one_way);
}

static bool plan_body(Putting *putting, const BodySpec *spec, Plan *plan) {
    World *world = putting->world;
    Work *work = putting->work;
    plan->shape =
        spec->own_shape ? spec->own_shape : state_find_shape(&world->state, spec->shape_id);
    if (!plan->shape) {
        no_such_shape(spec->shape_id, &work->error);
        return error_within(&work->error, "shape");
    }
    if (!plan_layer(putting, spec->layer, &plan->layer)) {
        return error_within(&work->error, "layer");
    }
    if (spec->label && spec->label[0] != '\0') {
        plan->label = text_new(spec->label, world->budget, &work->error);
    }
    if (!work_ok(work) || !plan_slot(putting, spec, plan)) {
        return false;
    }
    Slot slot = plan->slot;
    bool sets_extras = needs_extras(spec, plan) || has_extras(&world->state, slot);
    return world_own(world, slot, COLUMN_POSITIONS, work) &&
           world_own(world, slot, COLUMN_STANCES, work) &&
           world_own(world, slot, COLUMN_TRAITS, work) && world_own_loose(world, slot, work) &&
           (!sets_extras || world_own(world, slot, COLUMN_EXTRAS, work));
}

static bool plan_bodies(Putting *putting, const BodySpec *specs, uint32_t count) {
    Work *work = putting->work;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        putting->lengths[bank] = putting->world->state.banks[bank].length;
        putting->first_vacant[bank] = putting->world->state.banks[bank].first_vacant;
    }
    putting->plans = scratch_alloc(work, count, sizeof *putting->plans);
    for (uint32_t i = 0; i < count && work_poll(work, 16); i++) {
        putting->plans[putting->planned++] = (Plan){0};
        if (!plan_body(putting, &specs[i], &putting->plans[i])) {
            return error_within(&work->error, "bodies[%u]", i);
        }
    }
    return work_ok(work);
}

static void drop_plans(Putting *putting, const BodySpec *specs) {
    for (uint32_t i = putting->planned; i-- > 0;) {
        const Plan *plan = &putting->plans[i];
        if (plan->claimed) {
            idmap_remove(&putting->world->state.banks[slot_bank(plan->slot)].slots, specs[i].id);
        }
        text_release(plan->label);
    }
    rules_release(putting->draft);
}

static void set_extras(State *state, Slot slot, Extras extras) {
    COLUMN_KINDS[COLUMN_EXTRAS].release(state_extras(state, slot));
    *state_extras(state, slot) = extras;
}

static void uncount(State *state, const Traits *traits) {
    state->fixed_count -= traits->fixed;
    state->continuous_count -= traits->continuous;
}

static void set_pose(State *state, Slot slot, const Pose *pose) {
    Stance *stance = state_stance(state, slot);
    *state_position(state, slot) = pose->position;
    stance->angle = pose->angle;
    stance->rotation = trig_rotation(pose->angle);
    stance->flips = (pose->flip_x ? FLIP_X : 0) | (pose->flip_y ? FLIP_Y : 0);
    state_traits(state, slot)->scale = pose->scale;
}

static void commit_body(World *world, const BodySpec *spec, const Plan *plan) {
    State *state = &world->state;
    Traits *traits = state_traits(state, plan->slot);
    if (plan->claimed) {
        *traits = (Traits){.id = spec->id, .birth = state->births++};
    } else {
        uncount(state, traits);
        world->report.may_swap |= traits->fixed != spec->fixed;
    }
    if (plan->claimed || spec->has_pose) {
        set_pose(state, plan->slot, spec->has_pose ? &spec->pose : &(Pose){.scale = 1});
    }
    state_stance(state, plan->slot)->shape = plan->shape;
    state_stance(state, plan->slot)->shape_id = spec->own_shape ? 0 : spec->shape_id;
    if (needs_extras(spec, plan) || has_extras(state, plan->slot)) {
        const Shape *own_shape = spec->own_shape ? shape_retain(spec->own_shape) : NULL;
        set_extras(state, plan->slot, (Extras){spec->one_way, own_shape, plan->label});
    }
    traits->group = spec->group;
    traits->layer = plan->layer;
    traits->fixed = spec->fixed;
    traits->sensor = spec->sensor;
    traits->continuous = spec->continuous;
    traits->one_way = !vec_is_zero(spec->one_way);
    state->fixed_count += spec->fixed;
    state->continuous_count += spec->continuous;
    world->scenery_churn += spec->fixed;
    world_disturb(world, plan->slot);
}

static void commit_bodies(Putting *putting, const BodySpec *specs) {
    World *world = putting->world;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        world->state.banks[bank].length = putting->lengths[bank];
        world->state.banks[bank].first_vacant = putting->first_vacant[bank];
    }
    for (uint32_t i = 0; i < putting->planned; i++) {
        commit_body(world, &specs[i], &putting->plans[i]);
        work_yield(putting->work, 4);
    }
    if (putting->draft) {
        world_publish_rules(world, putting->draft);
    }
    world_publish_counts(world);
}

bool world_put_bodies(World *world, const BodySpec *bodies, uint32_t count, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Checkpoint checkpoint;
    checkpoint_init(&checkpoint, world, count);
    Putting putting = {.world = world, .work = work};
    bool planned = plan_bodies(&putting, bodies, count);
    if (planned) {
        commit_bodies(&putting, bodies);
    } else {
        drop_plans(&putting, bodies);
        checkpoint_restore(&checkpoint, world);
    }
    checkpoint_fini(&checkpoint, NULL);
    arena_rewind(&work->scratch, mark);
    return planned;
}

static bool prepare_removal(World *world, uint32_t id, Work *work) {
    State *state = &world->state;
    Slot slot = state_find(state, id);
    return slot == NO_SLOT ||
           (idmap_own(&state->banks[slot_bank(slot)].slots, id, &world->recycler, &work->error) &&
            world_own(world, slot, COLUMN_TRAITS, work) &&
            (!state_is_loose(state, slot) || world_own(world, slot, COLUMN_LOOSE, work)) &&
            (!has_extras(state, slot) || world_own(world, slot, COLUMN_EXTRAS, work)));
}

static void commit_removal(World *world, uint32_t id) {
    State *state = &world->state;
    Slot slot = state_find(state, id);
    if (slot == NO_SLOT) {
        return;
    }
    if (state_is_loose(state, slot)) {
        *state_loose_word(state, slot) &= ~slot_bit(slot);
        state->loose_count--;
        tracker_note(&world->tracker, slot);
    } else {
        world->scenery_churn++;
    }
    if (has_extras(state, slot)) {
        set_extras(state, slot, (Extras){0});
    }
    Bank *bank = &state->banks[slot_bank(slot)];
    uncount(state, state_traits(state, slot));
    *state_traits(state, slot) = (Traits){.next_vacant = bank->first_vacant};
    bank->first_vacant = slot_index(slot) + 1;
    idmap_remove(&bank->slots, id);
}

bool world_remove_bodies(World *world, const uint32_t *ids, uint32_t count, Work *work) {
    for (uint32_t i = 0; i < count; i++) {
        if (!prepare_removal(world, ids[i], work) || !work_poll(work, 4)) {
            return false;
        }
    }
    // Backwards, so that bodies put next take the slots in the order that these had them.
    for (uint32_t i = count; i-- > 0;) {
        commit_removal(world, ids[i]);
        work_yield(work, 4);
    }
    world_publish_counts(world);
    return true;
}
