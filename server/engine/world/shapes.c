// PutShapes and RemoveShapes.
//
// Nothing counts a shape's users, which would burden every change of an animation frame. Replacing
// or removing a shape looks at each body instead.
#include "base/list.h"
#include "base/radix.h"
#include "base/search.h"
#include "world/world_private.h"

typedef LIST_OF(Slot) Slots;

// A set of shape ids, each with its index in the command.
typedef struct ShapeIdSet {
    Keyed *sorted;
    uint32_t count;
} ShapeIdSet;

static const Keyed *find_named(const ShapeIdSet *named, uint32_t id) {
    uint32_t i;
    LOWER_BOUND(i, named->count, keyed_key(named->sorted[i]) < id);
    return i < named->count && keyed_key(named->sorted[i]) == id ? &named->sorted[i] : NULL;
}

static bool find_users(const State *state, ShapeIdSet *named, Slots *users, Work *work) {
    if (named->count == 0 || !radix_sort(named->sorted, named->count, work)) {
        return work_ok(work);
    }
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        for (uint32_t i = 0; i < state->banks[bank].length && work_poll(work, 1); i++) {
            Slot slot = slot_of(bank, i);
            if (find_named(named, state_oriented(state, slot)->shape_id) &&
                state_props(state, slot)->id != 0 && !LIST_ADD_SCRATCH(users, work, slot)) {
                return false;
            }
        }
    }
    return work_ok(work);
}

// A new id gets an entry with no shape yet.
static bool reserve_entry(World *world, uint32_t id, ShapeIdSet *replaced, IdList *added,
                          Work *work) {
    IdMap *table = &world->state.shapes;
    const ShapeEntry *entry = idmap_find(table, id);
    if (entry) {
        if (entry->shape) {
            replaced->sorted[replaced->count++] = keyed(id, 0);
        }
        return idmap_own(table, id, &world->pool, &work->error);
    }
    if (table->count >= world->limits.bodies.most) {
        return error_set(&work->error, ERROR_LIMIT,
                         "the world would have more shapes than %s allows (%" PRIu64 ")",
                         world->limits.bodies.name, world->limits.bodies.most);
    }
    if (!idmap_add(table, &SHAPE_ENTRIES, id, &world->pool, work)) {
        return false;
    }
    added->ids[added->count++] = id;
    return true;
}

static bool prepare_put(World *world, const ShapeEntry *shapes, uint32_t count, IdList *added,
                        Slots *users, Work *work) {
    added->ids = scratch_alloc(work, count, sizeof *added->ids);
    ShapeIdSet replaced = {.sorted = scratch_alloc(work, count, sizeof(Keyed))};
    for (uint32_t i = 0; i < count && work_poll(work, 4); i++) {
        if (!reserve_entry(world, shapes[i].id, &replaced, added, work)) {
            return error_within(&work->error, "shapes[%u]", i);
        }
    }
    if (!work_ok(work) || !find_users(&world->state, &replaced, users, work)) {
        return false;
    }
    for (uint32_t i = 0; i < users->count; i++) {
        if (!world_own(world, users->items[i], COLUMN_ORIENTED_SHAPES, work) ||
            !world_own_dynamic(world, users->items[i], work) || !work_poll(work, 1)) {
            return false;
        }
    }
    return true;
}

static void commit_put(World *world, const ShapeEntry *shapes, uint32_t count, const Slots *users,
                       Work *work) {
    State *state = &world->state;
    for (uint32_t i = 0; i < count; i++) {
        ShapeEntry *entry = idmap_find(&state->shapes, shapes[i].id);
        shape_retain(shapes[i].shape);
        SHAPE_ENTRIES.release(entry);
        entry->shape = shapes[i].shape;
        work_yield(work, 4);
    }
    for (uint32_t i = 0; i < users->count; i++) {
        OrientedShape *oriented = state_oriented(state, users->items[i]);
        oriented->shape = state_find_shape(state, oriented->shape_id);
        world_mark_dirty(world, users->items[i]);
        work_yield(work, 1);
    }
    world_publish_counts(world);
}

bool world_put_shapes(World *world, const ShapeEntry *shapes, uint32_t count, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    Checkpoint checkpoint;
    checkpoint_init(&checkpoint, world, count);
    IdList added = {0};
    Slots users = {0};
    bool prepared = prepare_put(world, shapes, count, &added, &users, work);
    if (prepared) {
        commit_put(world, shapes, count, &users, work);
    } else {
        while (added.count > 0) {
            idmap_remove(&world->state.shapes, added.ids[--added.count]);
        }
        checkpoint_restore(&checkpoint, world);
    }
    checkpoint_fini(&checkpoint, NULL);
    arena_rewind(&work->scratch, mark);
    return prepared;
}

// Names the earliest shape of the command and its lowest user, which slots do not decide.
static bool refuse_removal(const State *state, const ShapeIdSet *named, const Slots *users,
                           const uint32_t *ids, Error *error) {
    Keyed first = UINT64_MAX;
    for (uint32_t i = 0; i < users->count; i++) {
        Slot slot = users->items[i];
        uint32_t index = keyed_value(*find_named(named, state_oriented(state, slot)->shape_id));
        first = MIN(first, keyed(index, state_props(state, slot)->id));
    }
    error_set(error, ERROR_CONFLICT,
              "shape %u is in use by body %u; remove that, or give it another shape",
              ids[keyed_key(first)], keyed_value(first));
    return error_within(error, "ids[%u]", keyed_key(first));
}

static bool prepare_removal(World *world, const uint32_t *ids, uint32_t count, Work *work) {
    State *state = &world->state;
    ShapeIdSet named = {.sorted = scratch_alloc(work, count, sizeof(Keyed))};
    for (uint32_t i = 0; i < count && work_poll(work, 4); i++) {
        if (state_find_shape(state, ids[i]) &&
            idmap_own(&state->shapes, ids[i], &world->pool, &work->error)) {
            named.sorted[named.count++] = keyed(ids[i], i);
        }
    }
    Slots users = {0};
    return work_ok(work) && find_users(state, &named, &users, work) &&
           (users.count == 0 || refuse_removal(state, &named, &users, ids, &work->error));
}

bool world_remove_shapes(World *world, const uint32_t *ids, uint32_t count, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    bool prepared = prepare_removal(world, ids, count, work);
    arena_rewind(&work->scratch, mark);
    if (!prepared) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const ShapeEntry *entry = idmap_find(&world->state.shapes, ids[i]);
        if (entry) {
            shape_release(entry->shape);
            idmap_remove(&world->state.shapes, ids[i]);
        }
        work_yield(work, 4);
    }
    world_publish_counts(world);
    return true;
}
