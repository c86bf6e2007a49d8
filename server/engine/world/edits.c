// The shapes of bodies whose masks have been edited.
//
// They are in a map of their own. So after its first edit a body writes to no column, and a frame
// costs the same however many other bodies there are.
#include "world/world_private.h"

// The body's columns let go of its shape.
static bool add_entry(World *world, Slot slot, uint32_t id, Work *work) {
    State *state = &world->state;
    bool has_own = state_oriented(state, slot)->shape_id == 0;
    if (!world_own(world, slot, COLUMN_ORIENTED_SHAPES, work) ||
        (has_own && !world_own(world, slot, COLUMN_EXTRAS, work)) ||
        !idmap_add(&state->edited, &SHAPE_ENTRIES, id, &world->pool, work)) {
        return false;
    }
    if (has_own) {
        shape_release(state_extras(state, slot)->own_shape);
        state_extras(state, slot)->own_shape = NULL;
    }
    state_oriented(state, slot)->shape = NULL;
    state_oriented(state, slot)->shape_id = 0;
    return true;
}

bool world_set_edited_shape(World *world, uint32_t id, const Shape *shape, Work *work) {
    State *state = &world->state;
    Slot slot = state_find(state, id);
    if (!world_own_dynamic(world, slot, work) ||
        !(idmap_find(&state->edited, id) ? world_own_edited(world, id, work)
                                         : add_entry(world, slot, id, work))) {
        return false;
    }
    ShapeEntry *entry = idmap_find(&state->edited, id);
    shape_release(entry->shape);
    entry->shape = shape_retain(shape);
    world_mark_dirty(world, slot);
    return true;
}

bool world_own_edited(World *world, uint32_t id, Work *work) {
    IdMap *edited = &world->state.edited;
    return !idmap_find(edited, id) || idmap_own(edited, id, &world->pool, &work->error);
}

void world_forget_edited(World *world, uint32_t id) {
    const ShapeEntry *entry = idmap_find(&world->state.edited, id);
    if (entry) {
        shape_release(entry->shape);
        idmap_remove(&world->state.edited, id);
    }
}
