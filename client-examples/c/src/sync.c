// A world's life, and its round trips.
#include <stdlib.h>

#include "failure.h"
#include "message.h"
#include "options.h"
#include "world_internal.h"

CollideWorld *collide_world_new(const CollideOptions *options) {
    CollideError ignored;
    CollideWorld *world = calloc(1, sizeof *world);
    if (!world || !(world->client = client_new(options, &ignored)) ||
        !(world->lease.open = options_new_open(options, &ignored))) {
        collide_world_free(world);
        return NULL;
    }
    world->mirror.is_copy = world->lease.open->copy_of[0] != '\0';
    world->first_ticket = world->end_ticket = 1;
    return world;
}

void collide_world_free(CollideWorld *world) {
    if (!world) {
        return;
    }
    collide_disconnect(world->client);
    message_free(world->lease.open);
    mirror_fini(&world->mirror);
    slab_fini(&world->scratch);
    batch_fini(&world->gathering);
    batch_fini(&world->sent);
    vector_fini(&world->answers);
    free(world);
}

CollideError *world_fault(CollideWorld *world) {
    return world->fault.code == COLLIDE_OK ? &world->fault : &world->later_fault;
}

bool world_gather_changes(CollideWorld *world) {
    if (world->lease.ended_by.code != COLLIDE_OK) {
        *world_fault(world) = world->lease.ended_by;
    }
    if (world->fault.code != COLLIDE_OK) {
        return false;
    }
    // A batch is a difference from what one session holds, so it can change sessions only here.
    if (batch_count(&world->gathering) == 0 && !world->in_progress &&
        !client_is_alive(world->client)) {
        world->mirror.changes |= CHANGE_RESET;
        world->reconnected = world->lease.began;
        world->lease.stage = LEASE_UNOPENED;
        if (!client_redial(world->client, &world->fault)) {
            return false;
        }
    }
    return world_upload_changes(world) || failure_of_memory(&world->fault);
}

static CollideStatus finish(CollideWorld *world, CollideError *error) {
    for (; world->concluded < batch_count(&world->sent); world->concluded++) {
        batch_conclude(&world->sent, world->concluded, NULL, &world->mirror);
    }
    world->in_progress = false;
    if (world->outcome.code == COLLIDE_OK) {
        world->history_lost = world->reconnected;
        world->reconnected = false;
        return COLLIDE_READY;
    }
    if (batch_count(&world->gathering) > 0 && world->fault.code == COLLIDE_OK) {
        failure_set(&world->fault, COLLIDE_SKIPPED,
                    "these queries were made during a sync that failed, and relied on it");
    }
    *error = world->outcome;
    return COLLIDE_FAILED;
}

static bool fits(const CollideWorld *world, size_t end) {
    size_t size = batch_offset(&world->sent, end) - batch_offset(&world->sent, world->concluded);
    return size <= world->lease.limits.bytes &&
           end - world->concluded <= world->lease.limits.commands;
}

// Only uploads are split off, so that all the answers come in the last response.
static size_t end_of_request(const CollideWorld *world) {
    const SyncBatch *batch = &world->sent;
    if (fits(world, batch_count(batch))) {
        return batch_count(batch);
    }
    size_t end = world->concluded;
    while (batch_command(batch, end)->ticket == 0 && fits(world, end + 1)) {
        end++;
    }
    return end;
}

// The server would close the connection, and the world's history would go with it.
static bool refuse_as_too_large(CollideWorld *world) {
    const BatchCommand *command = batch_command(&world->sent, world->concluded);
    failure_set(&world->outcome, COLLIDE_LIMIT, "%s",
                command->ticket == 0 ? "a change is past the server's --max-request-bytes"
                                     : "from its first query on, this sync is past the server's "
                                       "--max-request-bytes or --max-commands; sync more often");
    if (command->ticket == 0 && command->id_count <= 1) {
        batch_refuse(&world->sent, world->concluded, &world->mirror, &world->outcome);
    }
    return false;
}

static bool send_request(CollideWorld *world) {
    const SyncBatch *batch = &world->sent;
    size_t end = end_of_request(world);
    if (end == world->concluded && end < batch_count(batch)) {
        return refuse_as_too_large(world);
    }
    double wait_seconds = 0;
    for (; world->sent_end < end; world->sent_end++) {
        const BatchCommand *command = batch_command(batch, world->sent_end);
        wait_seconds += command->wait_seconds;
        if (command->kind == KIND(STEP)) {
            world->lease.time_sent = command->time;
        }
    }
    size_t start = batch_offset(batch, world->concluded);
    size_t size = batch_offset(batch, end) - start;
    const char *bytes = size > 0 ? (char *)batch->bytes.data + start : NULL;
    return client_send_packed(world->client, bytes, size, wait_seconds, &world->outcome);
}

// Sends what comes next, unless the world has yet to be opened. False if the sync has failed.
static bool send_next(CollideWorld *world) {
    CollideStatus status = world->lease.stage == LEASE_HELD
                               ? COLLIDE_READY
                               : lease_acquire(&world->lease, world->client, &world->outcome);
    return status == COLLIDE_PENDING || (status == COLLIDE_READY && send_request(world));
}

bool collide_sync_begin(CollideWorld *world, CollideError *error) {
    if (world->in_progress) {
        return failure_set(error, COLLIDE_INVALID, "the last sync is not over: continue it first");
    }
    world_gather_changes(world);
    SyncBatch spare = world->sent;
    world->sent = world->gathering;
    world->gathering = spare;
    batch_empty(&world->gathering);

    world->outcome = world->fault;
    world->fault.code = COLLIDE_OK;
    world->first_ticket = world->end_ticket;
    world->end_ticket = world->last_ticket + 1;
    world->concluded = world->sent_end = world->answers.size = 0;
    world->history_lost = false;
    world->in_progress = true;
    if (!vector_reserve(&world->answers, batch_count(&world->sent) * sizeof(CollideResult *))) {
        failure_of_memory(&world->outcome);
    }
    return (world->outcome.code == COLLIDE_OK && send_next(world)) ||
           finish(world, error) == COLLIDE_READY;
}

static void take_failure(CollideWorld *world, size_t index, CollideError *error) {
    const BatchCommand *command = batch_command(&world->sent, index);
    if (world->outcome.code != COLLIDE_OK) {
        return;
    }
    if (lease_is_eviction(error)) {
        // A reader's next sync looks for a new world of that name.
        client_hang_up(world->client, error);
        if (!world->lease.open->read_only) {
            world->lease.ended_by = *error;
        }
    } else if (command->ticket == 0) {
        batch_refuse(&world->sent, index, &world->mirror, error);
    } else if (command->kind == KIND(EDIT_MASK)) {
        error->id = command->edited_body;
    } else if (command->kind != KIND(STEP)) {
        return; // a query fails alone
    }
    world->outcome = *error;
}

static void take_result(CollideWorld *world, const CollideResult *result) {
    size_t index = world->concluded++;
    const BatchCommand *command = batch_command(&world->sent, index);
    CollideError error;
    bool succeeded = collide_check(result, &error);
    if (!succeeded) {
        take_failure(world, index, &error);
    } else if (command->kind == KIND(STEP)) {
        world->lease.time_recorded = command->time;
    } else if (command->edited_body != 0 &&
               result->result_case == COLLIDE__V1__RESULT__RESULT_EDITED) {
        mirror_end_edit(&world->mirror, command->edited_body, command->geometry,
                        command->edited_part, result->edited, &world->outcome);
    }
    batch_conclude(&world->sent, index, succeeded ? result : NULL, &world->mirror);
    if (command->ticket != 0) {
        (void)vector_append(&world->answers, &result, sizeof(CollideResult *)); // it was reserved
    }
}

CollideStatus collide_sync_continue(CollideWorld *world, CollideError *error) {
    if (!world->in_progress) {
        failure_set(error, COLLIDE_INVALID, "no sync has begun");
        return COLLIDE_FAILED;
    }
    if (world->lease.stage != LEASE_HELD) {
        return send_next(world) ? COLLIDE_PENDING : finish(world, error);
    }
    const CollideResponse *response;
    CollideStatus status = collide_try_receive(world->client, &response, &world->outcome);
    if (status != COLLIDE_READY) {
        return status == COLLIDE_PENDING ? status : finish(world, error);
    }
    if (response->n_results != world->sent_end - world->concluded) {
        failure_set(&world->outcome, COLLIDE_LOST, "%zu results came for %zu commands",
                    response->n_results, world->sent_end - world->concluded);
        client_hang_up(world->client, &world->outcome);
        return finish(world, error);
    }
    for (size_t i = 0; i < response->n_results; i++) {
        take_result(world, response->results[i]);
    }
    bool more = world->outcome.code == COLLIDE_OK && world->concluded < batch_count(&world->sent);
    return more && send_request(world) ? COLLIDE_PENDING : finish(world, error);
}

CollideWait collide_world_wait(const CollideWorld *world) {
    return world->in_progress ? collide_client_wait(world->client)
                              : (CollideWait){.descriptor = -1, .timeout_ms = -1};
}

bool collide_sync(CollideWorld *world, CollideError *error) {
    CollideStatus status = collide_sync_begin(world, error) ? COLLIDE_PENDING : COLLIDE_FAILED;
    while (status == COLLIDE_PENDING) {
        client_block(world->client);
        status = collide_sync_continue(world, error);
    }
    return status == COLLIDE_READY;
}

bool collide_history_lost(const CollideWorld *world) {
    return world->history_lost;
}
