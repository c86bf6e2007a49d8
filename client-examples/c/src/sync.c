// A world's life, and its round trips.
#include <stdlib.h>

#include "client_internal.h"
#include "failure.h"
#include "message.h"
#include "options.h"
#include "upload.h"
#include "world_internal.h"

CollideWorld *collide_world_new(const CollideOptions *options) {
    CollideError ignored;
    CollideWorld *world = calloc(1, sizeof *world);
    if (!world || !(world->client = client_new(options, &ignored)) ||
        !(world->tenure.open = options_new_open(options, &ignored))) {
        collide_world_free(world);
        return NULL;
    }
    world->mirror.is_copy = world->tenure.open->copy_of[0] != '\0';
    world->first_ticket = world->end_ticket = 1;
    return world;
}

void collide_world_free(CollideWorld *world) {
    if (!world) {
        return;
    }
    collide_disconnect(world->client);
    message_free(world->tenure.open);
    mirror_fini(&world->mirror);
    slab_fini(&world->scratch);
    batch_fini(&world->gathering);
    batch_fini(&world->sent);
    vector_fini(&world->answers);
    free(world);
}

void world_note_fault(CollideWorld *world, const CollideError *error) {
    if (world->fault.code == COLLIDE_OK && error->code != COLLIDE_OK) {
        world->fault = *error;
    }
}

bool world_gather_changes(CollideWorld *world) {
    world_note_fault(world, &world->tenure.ended_by);
    if (world->fault.code != COLLIDE_OK) {
        return false;
    }
    // A batch is a difference from what one session holds, so it can change sessions only here.
    if (batch_count(&world->gathering) == 0 && !world->in_progress &&
        !client_is_alive(world->client)) {
        world->mirror.changes |= CHANGE_RESET;
        world->reconnected = world->tenure.began;
        world->tenure.stage = TENURE_OUTSIDE;
        if (!client_redial(world->client, &world->fault)) {
            return false;
        }
    }
    return upload_changes(&world->mirror, &world->tenure, &world->gathering, &world->scratch) ||
           failure_of_memory(&world->fault);
}

static CollideStatus finish(CollideWorld *world, CollideError *error) {
    for (; world->settled < batch_count(&world->sent); world->settled++) {
        batch_settle(&world->sent, world->settled, NULL, &world->mirror);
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
    size_t size = batch_offset(&world->sent, end) - batch_offset(&world->sent, world->settled);
    return size <= world->tenure.limits.bytes &&
           end - world->settled <= world->tenure.limits.commands;
}

// Only uploads are split off, so that all the answers come in the last response.
static size_t end_of_request(const CollideWorld *world) {
    const Batch *batch = &world->sent;
    if (fits(world, batch_count(batch))) {
        return batch_count(batch);
    }
    size_t end = world->settled;
    while (batch_command(batch, end)->ticket == 0 && fits(world, end + 1)) {
        end++;
    }
    return end;
}

// The server would close the connection, and the world's history would go with it.
static bool refuse_as_too_large(CollideWorld *world) {
    const BatchCommand *command = batch_command(&world->sent, world->settled);
    failure_set(&world->outcome, COLLIDE_LIMIT, "%s",
                command->ticket == 0 ? "a change is past the server's --max-request-bytes"
                                     : "from its first query on, this sync is past the server's "
                                       "--max-request-bytes or --max-commands; sync more often");
    if (command->ticket == 0 && command->id_count <= 1) {
        batch_refuse(&world->sent, world->settled, &world->mirror, &world->outcome);
    }
    return false;
}

static bool send_request(CollideWorld *world) {
    const Batch *batch = &world->sent;
    size_t end = end_of_request(world);
    if (end == world->settled && end < batch_count(batch)) {
        return refuse_as_too_large(world);
    }
    double wait_seconds = 0;
    for (; world->sent_end < end; world->sent_end++) {
        const BatchCommand *command = batch_command(batch, world->sent_end);
        wait_seconds += command->wait_seconds;
        if (command->kind == COLLIDE__V1__COMMAND__COMMAND_STEP) {
            world->tenure.time_sent = command->time;
        }
    }
    size_t start = batch_offset(batch, world->settled);
    size_t size = batch_offset(batch, end) - start;
    const char *bytes = size > 0 ? (char *)batch->bytes.data + start : NULL;
    return client_send_packed(world->client, bytes, size, wait_seconds, &world->outcome);
}

// Sends what comes next, unless the world has yet to be opened. False if the sync has failed.
static bool go_on(CollideWorld *world) {
    CollideStatus status = world->tenure.stage == TENURE_INSIDE
                               ? COLLIDE_READY
                               : tenure_enter(&world->tenure, world->client, &world->outcome);
    return status == COLLIDE_PENDING || (status == COLLIDE_READY && send_request(world));
}

bool collide_sync_begin(CollideWorld *world, CollideError *error) {
    if (world->in_progress) {
        return failure_set(error, COLLIDE_INVALID, "the last sync is not over: continue it first");
    }
    world_gather_changes(world);
    Batch spare = world->sent;
    world->sent = world->gathering;
    world->gathering = spare;
    batch_empty(&world->gathering);

    world->outcome = world->fault;
    world->fault.code = COLLIDE_OK;
    world->first_ticket = world->end_ticket;
    world->end_ticket = world->last_ticket + 1;
    world->settled = world->sent_end = world->answers.size = 0;
    world->history_lost = false;
    world->in_progress = true;
    if (!vector_reserve(&world->answers, batch_count(&world->sent) * sizeof(CollideResult *))) {
        failure_of_memory(&world->outcome);
    }
    return (world->outcome.code == COLLIDE_OK && go_on(world)) ||
           finish(world, error) == COLLIDE_READY;
}

static void take_failure(CollideWorld *world, size_t index, CollideError *error) {
    const BatchCommand *command = batch_command(&world->sent, index);
    if (world->outcome.code != COLLIDE_OK) {
        return;
    }
    if (tenure_is_eviction(error)) {
        // A reader's next sync looks for a new world of that name.
        client_hang_up(world->client, error);
        if (!world->tenure.open->read_only) {
            world->tenure.ended_by = *error;
        }
    } else if (command->ticket == 0) {
        batch_refuse(&world->sent, index, &world->mirror, error);
    } else if (command->kind != COLLIDE__V1__COMMAND__COMMAND_STEP) {
        return; // a query fails alone
    }
    world->outcome = *error;
}

static void take_result(CollideWorld *world, const CollideResult *result) {
    size_t index = world->settled++;
    const BatchCommand *command = batch_command(&world->sent, index);
    CollideError error;
    bool succeeded = collide_check(result, &error);
    if (!succeeded) {
        take_failure(world, index, &error);
    } else if (command->kind == COLLIDE__V1__COMMAND__COMMAND_STEP) {
        world->tenure.time_recorded = command->time;
    }
    batch_settle(&world->sent, index, succeeded ? result : NULL, &world->mirror);
    if (command->ticket != 0) {
        (void)vector_append(&world->answers, &result, sizeof(CollideResult *)); // it was reserved
    }
}

CollideStatus collide_sync_continue(CollideWorld *world, CollideError *error) {
    if (!world->in_progress) {
        failure_set(error, COLLIDE_INVALID, "no sync has begun");
        return COLLIDE_FAILED;
    }
    if (world->tenure.stage != TENURE_INSIDE) {
        return go_on(world) ? COLLIDE_PENDING : finish(world, error);
    }
    const CollideResponse *response;
    CollideStatus status = collide_try_receive(world->client, &response, &world->outcome);
    if (status != COLLIDE_READY) {
        return status == COLLIDE_PENDING ? status : finish(world, error);
    }
    if (response->n_results != world->sent_end - world->settled) {
        failure_set(&world->outcome, COLLIDE_LOST, "%zu results came for %zu commands",
                    response->n_results, world->sent_end - world->settled);
        client_hang_up(world->client, &world->outcome);
        return finish(world, error);
    }
    for (size_t i = 0; i < response->n_results; i++) {
        take_result(world, response->results[i]);
    }
    bool more = world->outcome.code == COLLIDE_OK && world->settled < batch_count(&world->sent);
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

const CollideStepped *collide_tick(CollideWorld *world, const CollideStep *step,
                                   CollideError *error) {
    CollideStep with_contacts = {.contacts =
                                     &(CollideContactOptions)COLLIDE__V1__CONTACT_OPTIONS__INIT};
    CollideTicket ticket = collide_step(world, step ? step : &with_contacts);
    return collide_sync(world, error) ? collide_stepped(world, ticket, error) : NULL;
}

bool collide_history_lost(const CollideWorld *world) {
    return world->history_lost;
}
