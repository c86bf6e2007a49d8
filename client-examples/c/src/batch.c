#include "batch.h"

#include <stdlib.h>
#include <string.h>

#include "collide/world.h"
#include "message.h"

// Request.commands, with a length.
static const uint8_t commands_tag = 2 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;

void batch_fini(SyncBatch *batch) {
    vector_fini(&batch->bytes);
    vector_fini(&batch->commands);
    vector_fini(&batch->ids);
}

void batch_empty(SyncBatch *batch) {
    batch->bytes.size = batch->commands.size = batch->ids.size = 0;
}

bool batch_add(SyncBatch *batch, const CollideCommand *command, BatchCommand record,
               const uint32_t *ids) {
    size_t start = batch->bytes.size;
    record.kind = command->command_case;
    record.first_id = batch->ids.size / sizeof *ids;
    if (vector_append(&batch->ids, ids, record.id_count * sizeof *ids) &&
        vector_append(&batch->bytes, &commands_tag, 1) &&
        message_append(&batch->bytes, &command->base)) {
        record.end = batch->bytes.size;
        if (vector_append(&batch->commands, &record, sizeof record)) {
            return true;
        }
    }
    batch->bytes.size = start;
    return false;
}

static uint32_t id_of(const SyncBatch *batch, const BatchCommand *command, size_t index) {
    return ((const uint32_t *)batch->ids.data)[command->first_id + index];
}

static void put_back(const SyncBatch *batch, const BatchCommand *command, Mirror *mirror) {
    if (!command->table) {
        mirror->changes |= command->changes;
        return;
    }
    bool removal = command->changes == CHANGE_REMOVE;
    for (size_t i = 0; i < command->id_count; i++) {
        uint32_t id = id_of(batch, command, i);
        TableEntry *entry = removal ? entry_table_find_or_add(command->table, id)
                                    : entry_table_find(command->table, id);
        if (entry) {
            entry_table_mark(command->table, entry, command->changes);
        } else if (removal) {
            mirror->changes |= CHANGE_RESET; // no memory to remember it: start from nothing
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
        }
    }
    // Only now, since one command may move a body twice.
    for (size_t i = 0; i < command->id_count; i++) {
        TableEntry *body = entry_table_find(&mirror->bodies, id_of(batch, command, i));
        if (body && command->ticket == body->last_move) {
            body->first_move = body->last_move = 0;
        }
    }
}

// The world's own draft that the command carries, unless that has changed again since.
static Draft *world_draft_in(const BatchCommand *command, Mirror *mirror) {
    Draft *draft = command->changes == CHANGE_LAYERS ? &mirror->layers : &mirror->settings;
    return command->upload != 0 && draft->upload == command->upload ? draft : NULL;
}

// Likewise for one of its entries.
static TableEntry *entry_in(const SyncBatch *batch, const BatchCommand *command, size_t index) {
    TableEntry *entry = entry_table_find(command->table, id_of(batch, command, index));
    return entry && entry->draft.upload == command->upload ? entry : NULL;
}

static void confirm(const SyncBatch *batch, const BatchCommand *command, Mirror *mirror) {
    Draft *draft = world_draft_in(command, mirror);
    if (draft) {
        draft_accept(draft);
    }
    for (size_t i = 0; (command->changes & CHANGES_OF_DRAFT) && i < command->id_count; i++) {
        TableEntry *entry = entry_in(batch, command, i);
        if (entry) {
            mirror_accept(mirror, command->table, entry);
        }
    }
}

void batch_conclude(const SyncBatch *batch, size_t index, const CollideResult *result,
                    Mirror *mirror) {
    const BatchCommand *command = batch_command(batch, index);
    if (command->ticket != 0) {
        follow_moves(batch, command, result, mirror);
    } else if (result) {
        confirm(batch, command, mirror);
    } else {
        put_back(batch, command, mirror);
    }
}

static bool would_repeat(CollideCode code) {
    return code == COLLIDE_INVALID || code == COLLIDE_NOT_FOUND || code == COLLIDE_LIMIT ||
           code == COLLIDE_CONFLICT || code == COLLIDE_UNSUPPORTED;
}

void batch_refuse(SyncBatch *batch, size_t index, Mirror *mirror, CollideError *error) {
    BatchCommand *command = (BatchCommand *)batch->commands.data + index;
    // A path such as "put_bodies.bodies[3].pose.x" blames one entry; any other, all of them.
    const char *bracket = strchr(error->field, '[');
    size_t blamed = bracket ? strtoul(bracket + 1, NULL, 10) : 0;
    bool blames_one = blamed < command->id_count && (bracket || command->id_count == 1);
    error->id = blames_one ? id_of(batch, command, blamed) : 0;
    if (!would_repeat(error->code)) {
        return;
    }
    Draft *draft = world_draft_in(command, mirror);
    if (draft) {
        draft_take_back(draft);
    }
    for (size_t i = 0; i < command->id_count; i++) {
        TableEntry *entry = !blames_one || i == blamed ? entry_in(batch, command, i) : NULL;
        if (entry) {
            mirror_take_back(mirror, command->table, entry);
        }
    }
    // The level that is copied no longer has the mask that was edited.
    TableEntry *edited = command->kind == COLLIDE__V1__COMMAND__COMMAND_EDIT_MASK
                             ? entry_table_find(command->table, error->id)
                             : NULL;
    if (edited && edited->is_original) {
        edits_free(edited->edits);
        edited->edits = NULL;
    }
    // A body that the mirror does not know, of a copied level, still has one of these shapes.
    if (command->kind == COLLIDE__V1__COMMAND__COMMAND_REMOVE_SHAPES) {
        command->id_count = 0;
    }
}
