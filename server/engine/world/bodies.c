// PutBodies and RemoveBodies.
#include "world/world_private.h"

// All that one body needs, found or made before anything is committed.
typedef struct BodyPlan {
    const Shape *shape; // NULL if it keeps its own
    const char *label;  // from text_new, or NULL
    Slot slot;
    uint8_t layer;
    bool claimed; // it took the slot, and entered it in the bank's map
} BodyPlan;

typedef struct PutPlan {
    World *world;
    Rules *draft; // made when a layer is first new
    BodyPlan *plans;
    uint32_t planned;
    uint32_t lengths[BANK_COUNT]; // the banks as they will be, with the slots claimed so far
    uint32_t first_vacant[BANK_COUNT];
    Work *work;
} PutPlan;

static bool plan_layer(PutPlan *put, const char *name, uint8_t *layer) {
    World *world = put->world;
    Error *error = &put->work->error;
    if (!put->draft) {
        if (rules_find_layer(world->shared.rules, name, layer)) {
            return true;
        }
        put->draft = rules_new_draft(world->shared.rules, world->budget, error);
    }
    return put->draft && rules_name_layer(put->draft, name, layer, world->budget, error);
}

// A slot from the bank's free list, or else a new one.
static Slot claim_slot(PutPlan *put, uint32_t bank) {
    World *world = put->world;
    if (put->first_vacant[bank] != 0) {
        Slot slot = slot_of(bank, put->first_vacant[bank] - 1);
        put->first_vacant[bank] = state_props(&world->state, slot)->next_vacant;
        return slot;
    }
    uint32_t index = put->lengths[bank]++;
    for (ColumnName name = 0; index % PAGE_ITEMS == 0 && name < COLUMN_COUNT; name++) {
        uint32_t length = (name == COLUMN_DYNAMIC ? index / PAGE_ITEMS : index) + 1;
        if (!column_grow(&world->state.banks[bank].columns[name], &COLUMN_KINDS[name], length,
                         &world->pool, &put->work->error)) {
            return NO_SLOT;
        }
    }
    return slot_of(bank, index);
}

static bool plan_slot(PutPlan *put, const BodySpec *spec, BodyPlan *plan) {
    World *world = put->world;
    plan->slot = state_find(&world->state, spec->id);
    if (plan->slot != NO_SLOT) {
        return true;
    }
    if (state_body_count(&world->state) >= world->limits.bodies.most) {
        return error_set(&put->work->error, ERROR_LIMIT,
                         "the world would have more bodies than %s allows (%" PRIu64 ")",
                         world->limits.bodies.name, world->limits.bodies.most);
    }
    uint32_t bank = spec->fixed ? BANK_FIXED : BANK_MOVERS;
    plan->slot = claim_slot(put, bank);
    if (plan->slot == NO_SLOT) {
        return false;
    }
    SlotEntry *entry = idmap_add(&world->state.banks[bank].slots, &SLOT_ENTRIES, spec->id,
                                 &world->pool, put->work);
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

static bool needs_extras(const BodySpec *spec, const BodyPlan *plan) {
    return spec->own_shape || plan->label || !vec_is_zero(spec->one_way);
}

static bool plan_shape(PutPlan *put, const BodySpec *spec, BodyPlan *plan) {
    World *world = put->world;
    Error *error = &put->work->error;
    if (spec->keep_shape) {
        return state_find(&world->state, spec->id) != NO_SLOT ||
               error_at(error, ERROR_NOT_FOUND, "keep_shape",
                        "there is no body %u, so it has no shape to keep", spec->id);
    }
    plan->shape =
        spec->own_shape ? spec->own_shape : state_find_shape(&world->state, spec->shape_id);
    if (!plan->shape) {
        no_such_shape(spec->shape_id, error);
        return error_within(error, "shape");
    }
    return world_own_edited(world, spec->id, put->work);
}

static bool plan_body(PutPlan *put, const BodySpec *spec, BodyPlan *plan) {
    World *world = put->world;
    Work *work = put->work;
    if (!plan_shape(put, spec, plan)) {
        return false;
    }
    if (!plan_layer(put, spec->layer, &plan->layer)) {
        return error_within(&work->error, "layer");
    }
    if (spec->label && spec->label[0] != '\0') {
        plan->label = text_new(spec->label, world->budget, &work->error);
    }
    if (!work_ok(work) || !plan_slot(put, spec, plan)) {
        return false;
    }
    Slot slot = plan->slot;
    bool sets_extras = needs_extras(spec, plan) || has_extras(&world->state, slot);
    return world_own(world, slot, COLUMN_POSITIONS, work) &&
           world_own(world, slot, COLUMN_ORIENTED_SHAPES, work) &&
           world_own(world, slot, COLUMN_PROPS, work) && world_own_dynamic(world, slot, work) &&
           (!sets_extras || world_own(world, slot, COLUMN_EXTRAS, work));
}

static bool plan_bodies(PutPlan *put, const BodySpec *specs, uint32_t count) {
    Work *work = put->work;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        put->lengths[bank] = put->world->state.banks[bank].length;
        put->first_vacant[bank] = put->world->state.banks[bank].first_vacant;
    }
    put->plans = scratch_alloc(work, count, sizeof *put->plans);
    for (uint32_t i = 0; i < count && work_poll(work, 16); i++) {
        put->plans[put->planned++] = (BodyPlan){0};
        if (!plan_body(put, &specs[i], &put->plans[i])) {
            return error_within(&work->error, "bodies[%u]", i);
        }
    }
    return work_ok(work);
}

static void drop_plans(PutPlan *put, const BodySpec *specs) {
    for (uint32_t i = put->planned; i-- > 0;) {
        const BodyPlan *plan = &put->plans[i];
        if (plan->claimed) {
            idmap_remove(&put->world->state.banks[slot_bank(plan->slot)].slots, specs[i].id);
        }
        text_release(plan->label);
    }
    rules_release(put->draft);
}

static void set_extras(State *state, Slot slot, Extras extras) {
    COLUMN_KINDS[COLUMN_EXTRAS].release(state_extras(state, slot));
    *state_extras(state, slot) = extras;
}

static void uncount(State *state, const BodyProps *props) {
    state->fixed_count -= props->fixed;
    state->continuous_count -= props->continuous;
}

static void set_pose(State *state, Slot slot, const Pose *pose) {
    OrientedShape *oriented = state_oriented(state, slot);
    *state_position(state, slot) = pose->position;
    oriented->angle = pose->angle;
    oriented->rotation = trig_rotation(pose->angle);
    oriented->flips = (pose->flip_x ? FLIP_X : 0) | (pose->flip_y ? FLIP_Y : 0);
    state_props(state, slot)->scale = pose->scale;
}

static void commit_body(World *world, const BodySpec *spec, const BodyPlan *plan) {
    State *state = &world->state;
    BodyProps *props = state_props(state, plan->slot);
    world->static_churn += spec->fixed && !(props->fixed && state_is_dynamic(state, plan->slot));
    if (plan->claimed) {
        *props = (BodyProps){.id = spec->id, .birth = state->births++};
    } else {
        uncount(state, props);
        world->report.may_swap |= props->fixed != spec->fixed;
    }
    if (plan->claimed || spec->has_pose) {
        set_pose(state, plan->slot, spec->has_pose ? &spec->pose : &(Pose){.scale = 1});
    }
    if (plan->shape) {
        world_forget_edited(world, spec->id);
        state_oriented(state, plan->slot)->shape = plan->shape;
        state_oriented(state, plan->slot)->shape_id = spec->own_shape ? 0 : spec->shape_id;
    }
    if (needs_extras(spec, plan) || has_extras(state, plan->slot)) {
        const Shape *own =
            plan->shape ? spec->own_shape : state_extras(state, plan->slot)->own_shape;
        set_extras(state, plan->slot, (Extras){spec->one_way, shape_retain(own), plan->label});
    }
    props->group = spec->group;
    props->layer = plan->layer;
    props->fixed = spec->fixed;
    props->sensor = spec->sensor;
    props->continuous = spec->continuous;
    props->one_way = !vec_is_zero(spec->one_way);
    state->fixed_count += spec->fixed;
    state->continuous_count += spec->continuous;
    world_mark_dirty(world, plan->slot);
}

static void commit_bodies(PutPlan *put, const BodySpec *specs) {
    World *world = put->world;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        world->state.banks[bank].length = put->lengths[bank];
        world->state.banks[bank].first_vacant = put->first_vacant[bank];
    }
    for (uint32_t i = 0; i < put->planned; i++) {
        commit_body(world, &specs[i], &put->plans[i]);
        work_yield(put->work, 4);
    }
    if (put->draft) {
        world_publish_rules(world, put->draft);
    }
    world_publish_counts(world);
}

bool world_put_bodies(World *world, const BodySpec *bodies, uint32_t count, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Checkpoint checkpoint;
    checkpoint_init(&checkpoint, world, count);
    PutPlan put = {.world = world, .work = work};
    bool planned = plan_bodies(&put, bodies, count);
    if (planned) {
        commit_bodies(&put, bodies);
    } else {
        drop_plans(&put, bodies);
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
           (idmap_own(&state->banks[slot_bank(slot)].slots, id, &world->pool, &work->error) &&
            world_own(world, slot, COLUMN_PROPS, work) && world_own_edited(world, id, work) &&
            (!state_is_dynamic(state, slot) || world_own(world, slot, COLUMN_DYNAMIC, work)) &&
            (!has_extras(state, slot) || world_own(world, slot, COLUMN_EXTRAS, work)));
}

static void commit_removal(World *world, uint32_t id) {
    State *state = &world->state;
    Slot slot = state_find(state, id);
    if (slot == NO_SLOT) {
        return;
    }
    if (state_is_dynamic(state, slot)) {
        *state_dynamic_word(state, slot) &= ~slot_bit(slot);
        state->dynamic_count--;
        dynamic_tree_mark_dirty(&world->dynamic, slot);
    } else {
        world->static_churn++;
    }
    if (has_extras(state, slot)) {
        set_extras(state, slot, (Extras){0});
    }
    world_forget_edited(world, id);
    Bank *bank = &state->banks[slot_bank(slot)];
    uncount(state, state_props(state, slot));
    *state_props(state, slot) = (BodyProps){.next_vacant = bank->first_vacant};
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
