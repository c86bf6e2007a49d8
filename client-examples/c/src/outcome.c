#include "outcome.h"

#include "client_internal.h"
#include "level.h"
#include "message.h"

static uint32_t id_of(const SyncBatch *batch, const BatchCommand *command, size_t index) {
    return batch_ids(batch, command)[index];
}

static void put_back(const SyncBatch *batch, const BatchCommand *command, Mirror *mirror) {
    if (!command->table) {
        mirror->changes |= command->changes;
        return;
    }
    bool removal = command->changes == CHANGE_REMOVE;
    for (size_t i = 0; i < command->id_count; i++) {
        uint32_t id = id_of(batch, command, i);
        if (id == 0) {
            continue; // its removal was refused
        }
        TableEntry *entry = removal ? entry_table_find_or_add(command->table, id)
                                    : entry_table_find(command->table, id);
        if (entry) {
            entry_table_mark(command->table, entry, command->changes);
        } else if (removal) {
            mirror->is_adrift = true;
        }
    }
}

// Where the command's move number `index` ended. False if it was not made.
static bool find_reached(const CollideResult *result, size_t index, CollideVec2 *reached) {
    if (result && result->result_case == COLLIDE__V1__RESULT__RESULT_MOVED &&
        result->moved->position) {
        *reached = *result->moved->position;
        return true;
    }
    if (!result || result->result_case != COLLIDE__V1__RESULT__RESULT_PACKED_MOVED) {
        return false;
    }
    const CollidePackedMoved *moved = result->packed_moved;
    if (index >= moved->n_x || index >= moved->n_y || index >= moved->flags.len ||
        (moved->flags.data[index] & COLLIDE_MOVED_NO_BODY)) {
        return false;
    }
    *reached = (CollideVec2){.x = moved->x[index], .y = moved->y[index]};
    return true;
}

static void follow_moves(const SyncBatch *batch, const BatchCommand *command,
                         const CollideResult *result, Mirror *mirror) {
    for (size_t i = 0; i < command->id_count; i++) {
        TableEntry *body = entry_table_find(&mirror->bodies, id_of(batch, command, i));
        CollideVec2 reached;
        if (body && body->first_move != 0 && command->ticket >= body->first_move &&
            find_reached(result, i, &reached)) {
            body->pose.x = reached.x;
            body->pose.y = reached.y;
            body->unknown &= ~CHANGE_POSITION;
        }
    }
    // Only now, since one command may move a body twice.
    for (size_t i = 0; i < command->id_count; i++) {
        TableEntry *body = entry_table_find(&mirror->bodies, id_of(batch, command, i));
        if (body && command->ticket == body->last_move) {
            body->first_move = body->last_move = 0;
            entry_table_mark(&mirror->bodies, body, entry_is_needed(body) ? 0 : CHANGE_NOTHING);
        }
    }
}

// The world's own draft that the command carries, unless that has changed again since.
static Draft *world_draft_in(const BatchCommand *command, Mirror *mirror) {
    Draft *draft = command->changes == CHANGE_LAYERS ? &mirror->layers : &mirror->settings;
    bool has_draft = command->changes == CHANGE_LAYERS || command->changes == CHANGE_SETTINGS;
    return has_draft && draft_is_in(draft, command->upload) ? draft : NULL;
}

static TableEntry *entry_of(const SyncBatch *batch, const BatchCommand *command, size_t index) {
    return entry_table_find(command->table, id_of(batch, command, index));
}

static void remember_pair_layers(CollideLayerPair *const *pairs, size_t count, Mirror *mirror) {
    for (size_t i = 0; i < count; i++) {
        mirror_remember_layer(mirror, pairs[i]->a, 0);
        mirror_remember_layer(mirror, pairs[i]->b, 0);
    }
}

// For a shape that was replaced or removed while its put was under way.
static void accept_former_shape(const CollideShape *shape, Mirror *mirror) {
    TableEntry *entry = entry_table_find_or_add(&mirror->shapes, shape->id);
    if (entry && (!entry->draft.wanted || entry->draft.accepted != entry->draft.wanted)) {
        draft_forget_accepted(&entry->draft);
        entry->draft.accepted =
            message_adopt(&collide__v1__shape__descriptor, shape, NULL, &(CollideError){0});
    }
}

// Learns from the command's own bytes what the mirror no longer holds.
static void remember_sent(const SyncBatch *batch, size_t index, Mirror *mirror) {
    CollideRequest *sent = batch_unpack(batch, index);
    const CollideCommand *command = sent ? sent->commands[0] : NULL;
    if (command && command->command_case == KIND(SET_LAYERS)) {
        const CollideLayers *layers = command->set_layers;
        for (size_t i = 0; i < layers->n_names; i++) {
            mirror_remember_layer(mirror, layers->names[i], 0);
        }
        remember_pair_layers(layers->only, layers->n_only, mirror);
        remember_pair_layers(layers->never, layers->n_never, mirror);
    } else if (command && command->command_case == KIND(PUT_SHAPES)) {
        for (size_t i = 0; i < command->put_shapes->n_shapes; i++) {
            accept_former_shape(command->put_shapes->shapes[i], mirror);
        }
    } else if (command && command->command_case == KIND(PUT_BODIES)) {
        for (size_t i = 0; i < command->put_bodies->n_bodies; i++) {
            const Collide__V1__Body *body = command->put_bodies->bodies[i];
            mirror_remember_layer(mirror, body->layer, body->id);
        }
    }
    message_free(sent);
}

static void confirm(const SyncBatch *batch, size_t index, Mirror *mirror) {
    const BatchCommand *command = batch_command(batch, index);
    Draft *draft = world_draft_in(command, mirror);
    if (draft) {
        draft_accept(draft);
    }
    for (size_t i = 0; command->kind == KIND(REMOVE_SHAPES) && i < command->id_count; i++) {
        TableEntry *shape = entry_of(batch, command, i);
        if (shape) {
            draft_forget_accepted(&shape->draft);
            entry_table_mark(command->table, shape, CHANGE_NOTHING);
        }
    }
    bool is_outdated = false;
    for (size_t i = 0; (command->changes & CHANGES_OF_DRAFT) && i < command->id_count; i++) {
        TableEntry *entry = entry_of(batch, command, i);
        if (entry && entry->unknown == 0) {
            entry->hides_original = entry->origin != ORIGIN_GAME;
        }
        if (entry && draft_is_in(&entry->draft, command->upload)) {
            entry->first_accepted = entry->draft.accepted ? entry->first_accepted : command->upload;
            mirror_accept(mirror, command->table, entry);
        } else {
            is_outdated = true;
        }
    }
    if ((command->kind == KIND(SET_LAYERS) || is_outdated) &&
        command->upload > mirror->cleared_at) {
        remember_sent(batch, index, mirror);
    }
}

// An id whose question has no answer stays unknown: by now the game may have put or removed it.
static void take_origins(const SyncBatch *batch, const BatchCommand *command,
                         const CollideResult *result) {
    if (result && result->result_case == COLLIDE__V1__RESULT__RESULT_BODIES) {
        for (size_t i = 0; i < result->bodies->n_bodies; i++) {
            level_take_origin(command->table, result->bodies->bodies[i]->id, true);
        }
    } else if (result && result->result_case == COLLIDE__V1__RESULT__RESULT_SHAPES) {
        for (size_t i = 0; i < result->shapes->n_shapes; i++) {
            level_take_origin(command->table, result->shapes->shapes[i]->id, true);
        }
    } else {
        return;
    }
    for (size_t i = 0; i < command->id_count; i++) {
        level_take_origin(command->table, id_of(batch, command, i), false);
    }
}

void outcome_conclude(const SyncBatch *batch, size_t index, const CollideResult *result,
                      Mirror *mirror) {
    const BatchCommand *command = batch_command(batch, index);
    if (command->ticket != 0) {
        follow_moves(batch, command, result, mirror);
    } else if (command->changes == CHANGE_ORIGIN) {
        take_origins(batch, command, result);
    } else if (result) {
        confirm(batch, index, mirror);
    } else {
        put_back(batch, command, mirror);
    }
}

void outcome_undo(const SyncBatch *batch, size_t index, Mirror *mirror) {
    const BatchCommand *command = batch_command(batch, index);
    EntryTable *bodies = &mirror->bodies;
    for (size_t i = 0; command->applies && i < command->id_count; i++) {
        TableEntry *mover = entry_table_find(bodies, id_of(batch, command, i));
        if (mover && mover->draft.wanted) {
            entry_table_mark(bodies, mover, CHANGE_POSITION);
        }
    }
    TableEntry *edited = command->is_blind ? NULL : entry_table_find(bodies, command->edit.body);
    if (edited && edited->draft.wanted && edited->geometry == command->edit.geometry) {
        entry_table_mark(bodies, edited, CHANGE_WHOLE);
    }
}

static bool would_repeat(CollideCode code) {
    return code == COLLIDE_INVALID || code == COLLIDE_NOT_FOUND || code == COLLIDE_LIMIT ||
           code == COLLIDE_CONFLICT || code == COLLIDE_UNSUPPORTED;
}

static bool is_as_accepted(const TableEntry *body) {
    const Collide__V1__Body *wanted = body->draft.wanted;
    return wanted == body->draft.accepted && wanted->shape == body->accepted_shape &&
           body->pose.scale == body->accepted_scale;
}

TableEntry *outcome_stake(const SyncBatch *batch, const BatchCommand *command, size_t index,
                          const Mirror *mirror) {
    TableEntry *entry = command_is_put(command) ? entry_of(batch, command, index) : NULL;
    if (!entry || !entry->draft.wanted || !draft_is_in(&entry->draft, command->upload)) {
        return NULL;
    }
    bool is_same = command->table == &mirror->bodies ? is_as_accepted(entry)
                                                     : entry->draft.wanted == entry->draft.accepted;
    return is_same ? NULL : entry;
}

size_t outcome_count_stakes(const SyncBatch *batch, size_t index, const Mirror *mirror) {
    const BatchCommand *command = batch_command(batch, index);
    size_t count = 0;
    for (size_t i = 0; i < command->id_count; i++) {
        count += outcome_stake(batch, command, i, mirror) != NULL;
    }
    return count;
}

// For a body of a copied level: whether nothing that the game has just given it can be at fault.
static bool blames_level(const BatchCommand *command, CollideCode code, const TableEntry *body) {
    return is_as_accepted(body) || !(command->changes & CHANGES_OF_DRAFT) ||
           (code == COLLIDE_NOT_FOUND && (body->unknown & CHANGE_GEOMETRY));
}

static void refuse_entry(SyncBatch *batch, const BatchCommand *command, size_t index,
                         CollideCode code, Mirror *mirror) {
    TableEntry *entry = entry_of(batch, command, index);
    if (command->kind == KIND(REMOVE_SHAPES)) {
        // A body still has it: one of a copied level, or one whose edit changed no cell.
        batch_ids(batch, command)[index] = 0;
        if (entry && !entry->draft.wanted) {
            draft_take_back(&entry->draft);
            entry->hides_original = false;
        }
    } else if (entry && entry->unknown != 0 && blames_level(command, code, entry)) {
        level_forget(mirror, entry);
    } else if (entry && (command->changes & CHANGES_OF_DRAFT) &&
               draft_is_in(&entry->draft, command->upload)) {
        mirror_take_back(mirror, command->table, entry);
    }
}

uint32_t outcome_refuse(SyncBatch *batch, size_t index, const Collide__V1__Error *error,
                        Mirror *mirror) {
    const BatchCommand *command = batch_command(batch, index);
    bool has_index = error->entry_case == COLLIDE__V1__ERROR__ENTRY_INDEX;
    size_t blamed = has_index ? error->index : 0;
    bool blames_one = blamed < command->id_count && (has_index || command->id_count == 1);
    uint32_t id = blames_one ? id_of(batch, command, blamed) : 0;
    // Poses and removals have been checked, so a limit is none of their own doing.
    bool must_wait = (CollideCode)error->code == COLLIDE_LIMIT && command->table &&
                     !(command->changes & CHANGES_OF_DRAFT);
    if (!would_repeat((CollideCode)error->code) || must_wait) {
        return id;
    }
    Draft *draft = world_draft_in(command, mirror);
    if (draft) {
        draft_take_back(draft);
    }
    for (size_t i = 0; i < command->id_count; i++) {
        if (!blames_one || i == blamed) {
            refuse_entry(batch, command, i, (CollideCode)error->code, mirror);
        }
    }
    return id;
}
