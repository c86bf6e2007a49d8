// How a sync begins on a new connection.
//
// A batch is packed as the game makes its calls, before anyone knows whether the server still has
// the world. So it begins with an upload for either case, and the answer to the Open picks one.
#include "failure.h"
#include "message.h"
#include "world_internal.h"

static bool add_removal(SyncBatch *batch, const BatchCommand *record, uint32_t *ids) {
    CollideRemoveBodies removal = COLLIDE__V1__REMOVE_BODIES__INIT;
    removal.n_ids = record->id_count;
    removal.ids = ids;
    return batch_add(batch, KIND(REMOVE_BODIES), &removal, record, ids);
}

bool world_keep_lost_removal(CollideWorld *world, size_t index, uint64_t done_at) {
    BatchCommand record = *batch_command(&world->sent, index);
    record.done_at = done_at;
    return record.kind == KIND(REMOVE_BODIES) && record.table &&
           add_removal(&world->lost_removals, &record, batch_ids(&world->sent, &record));
}

static void doubt(CollideWorld *world, uint32_t id) {
    const TableEntry *body = entry_table_find(&world->mirror.bodies, id);
    if (body && body->draft.wanted && !vector_append(&world->lease.doubts, &id, sizeof id)) {
        world->lease.step_revision = 0;
    }
}

void world_doubt_bodies(CollideWorld *world, const BatchCommand *command) {
    world->lease.is_blind = true;
    doubt(world, command->edit.body);
    for (size_t i = 0; i < command->id_count; i++) {
        doubt(world, batch_ids(&world->sent, command)[i]);
    }
}

static bool gather_lost_removals(CollideWorld *world) {
    const SyncBatch *lost = &world->lost_removals;
    bool added = true;
    for (size_t i = 0; added && i < batch_count(lost); i++) {
        const BatchCommand *record = batch_command(lost, i);
        added = add_removal(&world->gathering, record, batch_ids(lost, record));
    }
    return added;
}

// They are the first commands of the sync, and ran in their order.
static void skip_removals_that_ran(CollideWorld *world) {
    for (; world->concluded < batch_count(&world->sent); world->concluded++) {
        const BatchCommand *command = batch_command(&world->sent, world->concluded);
        if (command->done_at == 0 || command->done_at > world->lease.found_revision) {
            break;
        }
        step_log_note_removals(&world->steps, batch_ids(&world->sent, command), command->id_count);
    }
}

static bool gather_both_uploads(CollideWorld *world) {
    Lease *lease = &world->lease;
    Mirror *mirror = &world->mirror;
    SyncBatch *batch = &world->gathering;
    lease->wants_copy = mirror->is_copy;
    if (lease->open->read_only) {
        return true;
    }
    if (lease->open->lease != 0 && lease->is_complete &&
        !(gather_lost_removals(world) && world_upload_changes(world))) {
        return false;
    }
    batch->changes_end = batch_count(batch);
    mirror->changes |= CHANGE_RESET;
    bool gathered = world_upload_changes(world);
    batch->whole_end = batch_count(batch);
    lease->is_complete &= gathered;
    return gathered;
}

// The server would only refuse them at every sync.
static void deny_changes(CollideWorld *world) {
    Mirror *mirror = &world->mirror;
    if (mirror->changes | mirror->shapes.changes | mirror->bodies.changes) {
        failure_set(world_fault(world), COLLIDE_DENIED, "this world was opened with read_only");
        mirror_fini(mirror);
        *mirror = (Mirror){.is_copy = world->lease.open->copy_of[0] != '\0'};
    }
}

bool world_gather_changes(CollideWorld *world) {
    Lease *lease = &world->lease;
    if (lease->ended_by.code != COLLIDE_OK) {
        *world_fault(world) = lease->ended_by;
    }
    if (lease->open->read_only) {
        deny_changes(world);
    }
    if (world->fault.code != COLLIDE_OK) {
        return false;
    }
    // A batch is a difference from what one session holds, so it can change sessions only here.
    bool is_first = batch_count(&world->gathering) == 0 && !world->in_progress;
    if (is_first &&
        (world->mirror.is_adrift || lease->has_new_token || !client_is_alive(world->client))) {
        lease->has_new_token = false;
        lease->is_complete &= !world->mirror.is_adrift;
        lease->stage = LEASE_UNOPENED;
        world->mirror.is_adrift = false;
        if (!client_redial(world->client, &world->fault)) {
            return false;
        }
    }
    bool opens = is_first && lease->stage != LEASE_HELD;
    return (opens ? gather_both_uploads(world) : world_upload_changes(world)) ||
           failure_of_memory(&world->fault);
}

void collide_set_token(CollideWorld *world, const char *token) {
    Lease *lease = &world->lease;
    CollideOpen open = *lease->open;
    open.token = (char *)token;
    CollideOpen *copy =
        message_adopt(&collide__v1__open__descriptor, &open, NULL, world_fault(world));
    if (copy) {
        message_free(lease->open);
        lease->open = copy;
        lease->has_new_token = copy->world[0] != '\0' && !client_is_local(world->client);
    }
}

// False at a Clear, after which steps are counted from 0 whatever came before.
static bool count_steps_again(SyncBatch *batch, StepLog *steps) {
    for (size_t i = 0; i < batch_count(batch); i++) {
        BatchCommand *command = batch_command(batch, i);
        if (command->kind == KIND(CLEAR)) {
            return false;
        }
        if (command->timing != TIMING_NONE) {
            bool is_given = command->timing == TIMING_GIVEN;
            batch_set_step_time(batch, i, step_log_count(steps, is_given, &command->time));
        }
    }
    return true;
}

static void resume_steps(CollideWorld *world) {
    StepLog *steps = &world->steps;
    bool has_counted = steps->has_counted;
    double counted = steps->counted;
    step_log_resume(steps, world->lease.has_frame, world->lease.newest_time);
    if (!count_steps_again(&world->sent, steps) || !count_steps_again(&world->gathering, steps) ||
        (world->mirror.changes & CHANGE_RESET)) {
        steps->has_counted = has_counted;
        steps->counted = counted;
    }
}

CollideStatus world_open(CollideWorld *world) {
    Lease *lease = &world->lease;
    bool began = lease->began;
    CollideStatus status = lease_acquire(lease, world->client, &world->outcome);
    if (status != COLLIDE_READY) {
        return status;
    }
    world->steps.keeps_pairs = lease->open->lease != 0;
    batch_pick_upload(&world->sent, !lease->resumed);
    batch_empty(&world->lost_removals);
    if (lease->resumed) {
        skip_removals_that_ran(world);
        resume_steps(world);
    } else {
        world->was_reset = began;
        step_log_forget_frames(&world->steps);
    }
    return COLLIDE_READY;
}
