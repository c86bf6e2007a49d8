#include "sieve.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "client_internal.h"
#include "message.h"
#include "outcome.h"

// Whether it is the world that is full, rather than one body or shape that is too large.
static bool is_out_of_room(const CollideError *error) {
    return error->code == COLLIDE_LIMIT &&
           (strstr(error->message, "--max-bodies") || strstr(error->message, "--max-world-bytes") ||
            strstr(error->message, "--max-memory-bytes"));
}

// Removes what is new and has been taken since the last step or query before `index`.
static size_t withdraw(const SyncBatch *batch, size_t index, Mirror *mirror) {
    size_t count = 0;
    CollideError in_use;
    while (index-- > 0 && batch_command(batch, index)->ticket == 0) {
        const BatchCommand *command = batch_command(batch, index);
        for (size_t i = 0; command_is_put(command) && i < command->id_count; i++) {
            uint32_t id = batch_ids(batch, command)[i];
            const TableEntry *entry = entry_table_find(command->table, id);
            if (entry && entry->draft.wanted && entry->first_accepted == command->upload &&
                entry->origin == ORIGIN_GAME) {
                count += command->table == &mirror->bodies
                             ? mirror_remove_body(mirror, id, &in_use)
                             : mirror_remove_shape(mirror, id, &in_use);
            }
        }
    }
    return count;
}

bool sieve_note_refusal(Sieve *sieve, const CollideError *error, const SyncBatch *batch,
                        size_t index, Mirror *mirror) {
    if (!sieve_is_on(sieve)) {
        sieve->refusal = *error;
    }
    sieve->window = MAX(sieve->window / 2, 1);
    if (!is_out_of_room(error)) {
        return true;
    }
    // Backwards, so that a shape has few bodies left to look through.
    for (size_t i = batch_count(batch); i-- > index;) {
        const BatchCommand *command = batch_command(batch, i);
        for (size_t j = 0; j < command->id_count; j++) {
            TableEntry *entry = outcome_stake(batch, command, j, mirror);
            if (entry && !entry->draft.accepted) {
                mirror_take_back(mirror, command->table, entry);
                sieve->taken_back++;
            }
        }
    }
    // Those that were taken might leave no room for a step.
    size_t withdrawn = withdraw(batch, index, mirror);
    sieve->taken_back += withdrawn;
    return withdrawn == 0;
}

static bool add_put(SyncBatch *batch, BatchCommand record, const CollideCommand *whole,
                    size_t index) {
    uint32_t id = batch_ids(batch, &record)[index];
    record.id_count = 1;
    if (record.kind == KIND(PUT_SHAPES)) {
        CollidePutShapes put = *whole->put_shapes;
        put.n_shapes = 1;
        put.shapes += index;
        return batch_add(batch, record.kind, &put, &record, &id);
    }
    CollidePutBodies put = *whole->put_bodies;
    put.n_bodies = 1;
    put.bodies += index;
    return batch_add(batch, record.kind, &put, &record, &id);
}

void sieve_add_puts(Sieve *sieve, SyncBatch *batch, size_t index, const Mirror *mirror) {
    size_t end = batch_count(batch);
    bool added = true;
    for (; added && index < end && command_is_put(batch_command(batch, index)); index++) {
        BatchCommand record = *batch_command(batch, index);
        CollideRequest *sent = batch_unpack(batch, index);
        added = sent != NULL;
        for (size_t i = 0; added && i < record.id_count; i++) {
            if (outcome_stake(batch, &record, i, mirror)) {
                added = add_put(batch, record, sent->commands[0], i);
            } else if (record.kind == KIND(PUT_SHAPES)) {
                // Bodies that follow may need it, and must not be refused for the lack of it.
                const TableEntry *shape =
                    entry_table_find(record.table, batch_ids(batch, &record)[i]);
                added = !shape || !shape->draft.wanted;
            }
        }
        message_free(sent);
    }
    sieve->window = batch_count(batch) - end;
}

CollideError sieve_finish(Sieve *sieve) {
    CollideError error = sieve->refusal;
    size_t length = strlen(error.message);
    if (sieve->taken_back > 1) {
        (void)snprintf(error.message + length, sizeof error.message - length,
                       "; %zu bodies or shapes were taken back", sieve->taken_back);
    }
    *sieve = (Sieve){0};
    return error;
}
