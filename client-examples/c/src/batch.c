#include "batch.h"

#include <stdlib.h>
#include <string.h>

#include "message.h"

// Request.commands, with a length.
static const uint8_t commands_tag = 2 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;

void batch_fini(Batch *batch) {
    vector_fini(&batch->bytes);
    vector_fini(&batch->commands);
    vector_fini(&batch->ids);
}

void batch_empty(Batch *batch) {
    batch->bytes.size = batch->commands.size = batch->ids.size = 0;
}

bool batch_add(Batch *batch, const CollideCommand *command, BatchCommand record,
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

static uint32_t id_of(const Batch *batch, const BatchCommand *command, size_t index) {
    return ((const uint32_t *)batch->ids.data)[command->first_id + index];
}

static void put_back(const Batch *batch, const BatchCommand *command, Mirror *mirror) {
    if (!command->roster) {
        mirror->changes |= command->changes;
        return;
    }
    bool removal = command->changes == CHANGE_REMOVE;
    for (size_t i = 0; i < command->id_count; i++) {
        uint32_t id = id_of(batch, command, i);
        Entry *entry =
            removal ? roster_find_or_add(command->roster, id) : roster_find(command->roster, id);
        if (entry) {
            roster_mark(command->roster, entry, command->changes);
        } else if (removal) {
            mirror->changes |= CHANGE_RESET; // no memory to remember it: start from nothing
        }
    }
}

static void follow_move(const BatchCommand *command, const CollideResult *result, Mirror *mirror) {
    Entry *body = roster_find(&mirror->bodies, command->mover);
    if (!body || body->first_move == 0 || command->ticket < body->first_move) {
        return;
    }
    if (result && result->result_case == COLLIDE__V1__RESULT__RESULT_MOVED &&
        result->moved->position) {
        body->pose.x = result->moved->position->x;
        body->pose.y = result->moved->position->y;
    }
    if (command->ticket == body->last_move) {
        body->first_move = body->last_move = 0;
    }
}

static void remember_body_layers(const Batch *batch, const BatchCommand *command, Mirror *mirror) {
    for (size_t i = 0; i < command->id_count; i++) {
        const Entry *body = roster_find(&mirror->bodies, id_of(batch, command, i));
        if (body && body->message && !(body->changes & CHANGE_PUT)) {
            mirror_remember_layer(mirror, ((Collide__V1__Body *)body->message)->layer);
        }
    }
}

void batch_settle(const Batch *batch, size_t index, const CollideResult *result, Mirror *mirror) {
    const BatchCommand *command = batch_command(batch, index);
    if (command->mover != 0) {
        follow_move(command, result, mirror);
    } else if (!result) {
        put_back(batch, command, mirror);
    } else if (command->kind == COLLIDE__V1__COMMAND__COMMAND_PUT_BODIES) {
        remember_body_layers(batch, command, mirror);
    }
}

uint32_t batch_blame(const Batch *batch, size_t index, const char *field) {
    const BatchCommand *command = batch_command(batch, index);
    const char *bracket = strchr(field, '[');
    size_t item = bracket ? strtoul(bracket + 1, NULL, 10) : SIZE_MAX;
    return item < command->id_count ? id_of(batch, command, item) : 0;
}
