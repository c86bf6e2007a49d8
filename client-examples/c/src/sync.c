// A world's life, and its round trips.
#include <stdlib.h>
#include <sys/param.h>

#include "failure.h"
#include "message.h"
#include "options.h"
#include "outcome.h"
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
    vector_fini(&world->lease.doubts);
    mirror_fini(&world->mirror);
    slab_fini(&world->scratch);
    step_log_fini(&world->steps);
    batch_fini(&world->gathering);
    batch_fini(&world->sent);
    batch_fini(&world->lost_removals);
    vector_fini(&world->answers);
    free(world);
}

static bool adds_revision(const BatchCommand *command) {
    return command->applies || !command_is_query(command->kind);
}

static CollideStatus finish(CollideWorld *world, CollideError *error) {
    SyncBatch *batch = &world->sent;
    if (world->lease.stage != LEASE_HELD) {
        batch_pick_upload(batch, false);
    }
    uint64_t revision = world->lease.revision;
    for (; world->concluded < batch_count(batch); world->concluded++) {
        const BatchCommand *command = batch_command(batch, world->concluded);
        bool is_kept = command->done_at != 0 && world->lease.stage != LEASE_HELD;
        if (world->outcome.code == COLLIDE_LOST && world->concluded < world->sent_end) {
            revision += adds_revision(command);
            is_kept = world_keep_lost_removal(world, world->concluded, revision);
            if (command->is_blind) {
                world_doubt_bodies(world, command);
            }
            outcome_undo(batch, world->concluded, &world->mirror);
        }
        if (!is_kept) {
            outcome_conclude(batch, world->concluded, NULL, &world->mirror);
        }
    }
    world->in_progress = false;
    if (sieve_is_on(&world->sieve)) {
        world->outcome = sieve_finish(&world->sieve);
    }
    if (world->outcome.code == COLLIDE_OK) {
        world->history_lost = world->was_reset;
        world->was_reset = false;
        return COLLIDE_READY;
    }
    if (world->outcome.code != COLLIDE_LOST && world->lease.stage == LEASE_HELD &&
        !(world->mirror.changes & CHANGE_RESET)) {
        step_log_rewind(&world->steps);
    }
    if (batch_count(&world->gathering) > 0 && world->fault.code == COLLIDE_OK) {
        failure_set(&world->fault, COLLIDE_SKIPPED,
                    "these queries were made during a sync that failed, and relied on it");
    }
    *error = world->outcome;
    return COLLIDE_FAILED;
}

// The sync goes on with the puts that follow a refused one, and with nothing else.
static void sift(CollideWorld *world, size_t index, const CollideError *refusal) {
    SyncBatch *batch = &world->sent;
    bool is_first = !sieve_is_on(&world->sieve);
    if (!sieve_note_refusal(&world->sieve, refusal, batch, index, &world->mirror)) {
        world->outcome = *refusal;
        return;
    }
    if (is_first) {
        size_t end = batch_count(batch);
        sieve_add_puts(&world->sieve, batch, index, &world->mirror);
        for (; world->concluded < end; world->concluded++) {
            outcome_conclude(batch, world->concluded, NULL, &world->mirror);
        }
    }
    world->sent_end = world->concluded; // the server has skipped the rest of the request
}

static void take_failure(CollideWorld *world, size_t index, const CollideResult *result,
                         CollideError *error) {
    const BatchCommand *command = batch_command(&world->sent, index);
    if (world->outcome.code != COLLIDE_OK) {
        return;
    }
    if (lease_note_eviction(&world->lease, result)) {
        client_hang_up(world->client, error);
    } else if (command_is_query(command->kind)) {
        return; // it fails alone
    } else if (command->ticket == 0 && result->result_case == COLLIDE__V1__RESULT__RESULT_ERROR) {
        size_t stakes = outcome_count_stakes(&world->sent, index, &world->mirror);
        error->id = outcome_refuse(&world->sent, index, result->error, &world->mirror);
        size_t taken_back = stakes - outcome_count_stakes(&world->sent, index, &world->mirror);
        if (taken_back > 0) {
            world->sieve.taken_back += taken_back;
            sift(world, index, error);
            return;
        }
    } else {
        error->id = command->edit.body;
    }
    world->outcome = *error;
}

static void take_success(CollideWorld *world, BatchCommand *command, const CollideResult *result) {
    StepLog *steps = &world->steps;
    world->lease.revision += adds_revision(command);
    if (command->kind == KIND(CLEAR) || command->kind == KIND(ROLLBACK)) {
        step_log_forget_frames(steps);
        steps->has_time &= world->concluded <= world->sent.whole_end; // a reset keeps it
    } else if (command->kind == KIND(REMOVE_BODIES)) {
        step_log_note_removals(steps, batch_ids(&world->sent, command), command->id_count);
    } else if (command->timing != TIMING_NONE &&
               result->result_case == COLLIDE__V1__RESULT__RESULT_STEPPED) {
        world->lease.step_revision = world->lease.revision;
        world->lease.step_time = result->stepped->time;
        if (!step_log_take_answer(steps, command->time, result->stepped)) {
            failure_of_memory(&world->outcome);
        }
    } else if (result->result_case == COLLIDE__V1__RESULT__RESULT_EDITED) {
        mirror_end_edit(&world->mirror, &command->edit, result->edited, &world->outcome);
    }
}

static void take_result(CollideWorld *world, const CollideResult *result) {
    size_t index = world->concluded++;
    BatchCommand *command = batch_command(&world->sent, index);
    bool has_ticket = command->ticket != 0; // a failure may move the commands
    CollideError error;
    bool succeeded = collide_check(result, &error);
    if (succeeded) {
        take_success(world, command, result);
    } else {
        take_failure(world, index, result, &error);
    }
    outcome_conclude(&world->sent, index, succeeded ? result : NULL, &world->mirror);
    if (has_ticket) {
        (void)vector_append(&world->answers, &result, sizeof(CollideResult *)); // it was reserved
    }
}

// Of a sieve's put: whether its body or shape has been taken back since.
static bool is_moot(const CollideWorld *world, size_t index) {
    return outcome_count_stakes(&world->sent, index, &world->mirror) == 0;
}

// As many commands as fit.
static size_t end_of_request(const CollideWorld *world) {
    const SyncBatch *batch = &world->sent;
    RequestLimits limits = world->lease.limits;
    if (sieve_is_on(&world->sieve)) {
        limits.commands = MIN(limits.commands, world->sieve.window);
    }
    size_t start = batch_offset(batch, world->concluded);
    size_t end = world->concluded;
    while (end < batch_count(batch) && end - world->concluded < limits.commands &&
           batch_offset(batch, end + 1) - start <= limits.bytes &&
           !(sieve_is_on(&world->sieve) && end > world->concluded && is_moot(world, end))) {
        end++;
    }
    return end;
}

// Said for the server, which would close the connection.
static const CollideResult too_large = {
    .base = PROTOBUF_C_MESSAGE_INIT(&collide__v1__result__descriptor),
    .result_case = COLLIDE__V1__RESULT__RESULT_ERROR,
    .error = &(Collide__V1__Error){.base = PROTOBUF_C_MESSAGE_INIT(&collide__v1__error__descriptor),
                                   .code = COLLIDE__V1__CODE__CODE_LIMIT,
                                   .message = "this is past the server's --max-request-bytes",
                                   .field = ""}};

// False if the sync has failed. With nothing left it sends an empty request.
static bool send_request(CollideWorld *world) {
    const SyncBatch *batch = &world->sent;
    size_t end;
    while ((end = end_of_request(world)) == world->concluded && end < batch_count(batch)) {
        take_result(world, &too_large);
        if (world->outcome.code != COLLIDE_OK) {
            return false;
        }
    }
    double wait_seconds = 0;
    for (size_t i = world->concluded; i < end; i++) {
        wait_seconds += batch_command(batch, i)->wait_seconds;
    }
    world->sent_end = end;
    if (world->answers.size > 0) {
        client_keep_response(world->client);
    }
    size_t start = batch_offset(batch, world->concluded);
    size_t size = batch_offset(batch, end) - start;
    const char *bytes = size > 0 ? (char *)batch->bytes.data + start : NULL;
    return client_send_packed(world->client, bytes, size, wait_seconds, &world->outcome);
}

// Sends what comes next, unless the world has yet to be opened. False if the sync has failed.
static bool send_next(CollideWorld *world) {
    CollideStatus status = world->lease.stage == LEASE_HELD ? COLLIDE_READY : world_open(world);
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
    size_t taken_back = world->sieve.taken_back;
    for (size_t i = 0; world->concluded < world->sent_end; i++) {
        take_result(world, response->results[i]);
    }
    if (world->sieve.taken_back == taken_back) {
        world->sieve.window = 2 * response->n_results;
    }
    while (sieve_is_on(&world->sieve) && world->concluded < batch_count(&world->sent) &&
           is_moot(world, world->concluded)) {
        outcome_conclude(&world->sent, world->concluded++, NULL, &world->mirror);
    }
    bool more = world->outcome.code == COLLIDE_OK && world->concluded < batch_count(&world->sent);
    // What follows a refusal is in the mirror again, among its changes.
    world->lease.is_complete |= !more || world->concluded >= world->sent.whole_end;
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

static bool try_to_drop(CollideWorld *world, CollideError *error) {
    // Nothing that has been noted matters now, and so nothing can be refused ahead of the Drop.
    batch_empty(&world->gathering);
    world->fault.code = COLLIDE_OK;
    mirror_fini(&world->mirror);
    world->mirror = (Mirror){0};
    world_pass_on(world, &(CollideCommand){.command_case = KIND(DROP)});
    world->mirror.is_adrift = !collide_sync(world, error);
    return !world->mirror.is_adrift;
}

bool collide_drop(CollideWorld *world, CollideError *error) {
    if (world->in_progress) {
        return collide_sync(world, error); // which says so
    }
    // One that is cut off is made once more.
    CollideError cause;
    if (!try_to_drop(world, &cause) &&
        (cause.code != COLLIDE_LOST || !try_to_drop(world, &cause))) {
        *error = cause;
        return false;
    }
    failure_set(&world->lease.ended_by, COLLIDE_NOT_FOUND, "the world has been dropped");
    client_hang_up(world->client, &world->lease.ended_by);
    return true;
}

bool collide_history_lost(const CollideWorld *world) {
    return world->history_lost;
}
