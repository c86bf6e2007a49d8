// A world's life, and its round trips.
#include <stdlib.h>

#include "client_internal.h"
#include "failure.h"
#include "upload.h"
#include "world_internal.h"

// An upload larger than this takes several requests, to stay well below --max-request-bytes.
#define MAX_UPLOAD_BYTES ((size_t)4 << 20)

CollideWorld *collide_world_new(const CollideOptions *options) {
    CollideError ignored;
    CollideWorld *world = calloc(1, sizeof *world);
    if (!world || !(world->client = client_new(options, &ignored))) {
        free(world);
        return NULL;
    }
    world->first_ticket = world->end_ticket = 1;
    return world;
}

void collide_world_free(CollideWorld *world) {
    if (!world) {
        return;
    }
    collide_disconnect(world->client);
    mirror_fini(&world->mirror);
    slab_fini(&world->scratch);
    batch_fini(&world->gathering);
    batch_fini(&world->sent);
    vector_fini(&world->answers);
    free(world);
}

void world_note_fault(CollideWorld *world, const CollideError *error) {
    if (world->fault.code == COLLIDE_OK) {
        world->fault = *error;
    }
}

bool world_gather_changes(CollideWorld *world) {
    if (world->fault.code != COLLIDE_OK) {
        return false;
    }
    // A batch is a difference from what one session holds, so it can change sessions only here.
    if (batch_count(&world->gathering) == 0 && !world->in_progress &&
        !client_is_alive(world->client)) {
        world->mirror.changes |= CHANGE_RESET;
        world->reconnected = world->was_answered;
        if (!client_redial(world->client, &world->fault)) {
            return false;
        }
    }
    return upload_changes(&world->mirror, client_open_command(world->client), &world->gathering,
                          &world->scratch) ||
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

// Only uploads are split off, so that all the answers come in the last response.
static bool send_request(CollideWorld *world) {
    const Batch *batch = &world->sent;
    size_t start = world->settled > 0 ? batch_command(batch, world->settled - 1)->end : 0;
    size_t end = start;
    bool asks = false;
    while (world->sent_end < batch_count(batch) && (asks || end - start < MAX_UPLOAD_BYTES)) {
        const BatchCommand *command = batch_command(batch, world->sent_end++);
        asks = asks || command->ticket != 0;
        end = command->end;
    }
    const char *bytes = end > start ? (char *)batch->bytes.data + start : NULL;
    return client_send_packed(world->client, bytes, end - start, &world->outcome);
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
    return (world->outcome.code == COLLIDE_OK && send_request(world)) ||
           finish(world, error) == COLLIDE_READY;
}

static void take_result(CollideWorld *world, const CollideResult *result) {
    size_t index = world->settled++;
    const BatchCommand *command = batch_command(&world->sent, index);
    CollideError error;
    bool succeeded = collide_check(result, &error);
    batch_settle(&world->sent, index, succeeded ? result : NULL, &world->mirror);
    if (command->ticket != 0) {
        (void)vector_append(&world->answers, &result, sizeof(CollideResult *)); // it was reserved
    }
    bool is_change = command->ticket == 0 || command->kind == COLLIDE__V1__COMMAND__COMMAND_STEP;
    if (!succeeded && is_change && world->outcome.code == COLLIDE_OK) {
        world->outcome = error;
        world->outcome.id = batch_blame(&world->sent, index, error.field);
    }
}

CollideStatus collide_sync_continue(CollideWorld *world, CollideError *error) {
    if (!world->in_progress) {
        failure_set(error, COLLIDE_INVALID, "no sync has begun");
        return COLLIDE_FAILED;
    }
    const CollideResponse *response;
    CollideStatus status = collide_try_receive(world->client, &response, &world->outcome);
    if (status != COLLIDE_READY) {
        return status == COLLIDE_PENDING ? status : finish(world, error);
    }
    world->was_answered = true;
    if (response->n_results != world->sent_end - world->settled) {
        failure_set(&world->outcome, COLLIDE_LOST, "%zu results came for %zu commands",
                    response->n_results, world->sent_end - world->settled);
        world->mirror.changes |= CHANGE_RESET;
        world->reconnected = true;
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
