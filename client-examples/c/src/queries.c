// Tickets out, answers in.
#include "failure.h"
#include "generated/commands.h"
#include "level.h"
#include "message.h"
#include "world_internal.h"

static void number_step(CollideWorld *world, CollideStep *step, BatchCommand *record) {
    bool is_given = step->when_case == COLLIDE__V1__STEP__WHEN_TIME;
    record->timing = is_given ? TIMING_GIVEN : TIMING_COUNTED;
    record->time = step->time;
    step->when_case = COLLIDE__V1__STEP__WHEN_TIME;
    step->time = step_log_count(&world->steps, is_given, &record->time);
}

// Returns the bodies that a command moves with `apply`, and notes how many in its record.
static const uint32_t *movers_of(const CollideCommand *command, BatchCommand *record) {
    if (command->command_case == KIND(MOVE) && command->move->apply && command->move->probe) {
        record->applies = true;
        record->id_count = 1;
        return &command->move->probe->body;
    }
    if (command->command_case == KIND(MOVES) && command->moves->rules &&
        command->moves->rules->apply) {
        record->applies = true;
        record->id_count = command->moves->n_ids;
        return command->moves->ids;
    }
    return NULL;
}

static void begin_moves(CollideWorld *world, BatchCommand *record, const uint32_t *ids) {
    for (size_t i = 0; i < record->id_count; i++) {
        TableEntry *mover;
        if (!level_find_body(&world->mirror, ids[i], &mover)) {
            failure_of_memory(world_fault(world));
        }
        record->is_blind |= mover ? (mover->unknown & CHANGE_POSITION) != 0 : world->follows;
        if (mover) {
            mover->first_move = mover->first_move != 0 ? mover->first_move : record->ticket;
            mover->last_move = record->ticket;
        }
    }
}

// `record` may have an edit, whose memory this takes over.
static CollideTicket ask(CollideWorld *world, Collide__V1__Command__CommandCase kind,
                         const void *message, BatchCommand record) {
    record.ticket = ++world->last_ticket;
    bool viable = world_gather_changes(world);
    // Every member of the oneof is the same pointer.
    CollideCommand adopted = {
        .command_case = kind,
        .step = message_adopt_member(kind, message, &world->scratch, world_fault(world))};
    CollideCommand *command = adopted.step ? &adopted : NULL;
    const uint32_t *movers = NULL;
    if (command) {
        movers = movers_of(command, &record);
        record.wait_seconds = command_wait_seconds(command);
        if (kind == KIND(STEP) && !world->follows) {
            number_step(world, command->step, &record);
        } else if (kind == KIND(EDIT_MASK)) {
            command->edit_mask->tiles = true;
        }
    }
    SyncBatch *batch = &world->gathering;
    if (viable && command &&
        (batch_add(batch, kind, command->step, &record, movers) ||
         failure_of_memory(&world->fault))) {
        begin_moves(world, batch_command(batch, batch_count(batch) - 1), movers);
    } else {
        message_free(record.edit.shapes);
    }
    return record.ticket;
}

CollideTicket world_ask(CollideWorld *world, Collide__V1__Command__CommandCase kind,
                        const void *message) {
    return ask(world, kind, message, (BatchCommand){0});
}

CollideTicket collide_edit_mask(CollideWorld *world, const CollideEditMask *edit) {
    PendingEdit pending = {.body = edit ? edit->body : 0, .part = edit ? edit->part : 0};
    mirror_begin_edit(&world->mirror, &pending, world_fault(world));
    bool is_blind = pending.is_blind || (world->follows && pending.geometry == 0);
    return ask(world, KIND(EDIT_MASK), edit, (BatchCommand){.edit = pending, .is_blind = is_blind});
}

#define DEFINE_QUERY(name, NAME, Type)                                                             \
    CollideTicket collide_##name(CollideWorld *world, const Type *query) {                         \
        return world_ask(world, KIND(NAME), query);                                                \
    }

DEFINE_QUERY(step, STEP, CollideStep)
EACH_QUERY(DEFINE_QUERY)

const CollideResult *collide_result(const CollideWorld *world, CollideTicket ticket,
                                    CollideError *error) {
    if (world->in_progress || ticket < world->first_ticket || ticket >= world->end_ticket) {
        failure_set(error, COLLIDE_INVALID,
                    "a ticket is good from the end of its sync to the start of the next");
        return NULL;
    }
    const CollideResult *const *answers = world->answers.data;
    size_t index = ticket - world->first_ticket;
    if (index >= world->answers.size / sizeof(CollideResult *)) {
        *error = world->outcome;
        return NULL;
    }
    return collide_check(answers[index], error) ? answers[index] : NULL;
}

static const CollideResult *result_of_kind(const CollideWorld *world, CollideTicket ticket,
                                           Collide__V1__Result__ResultCase kind,
                                           CollideError *error) {
    const CollideResult *result = collide_result(world, ticket, error);
    if (result && result->result_case != kind) {
        const ProtobufCMessageDescriptor *kinds = &collide__v1__result__descriptor;
        failure_set(error, COLLIDE_INVALID, "the answer to this ticket is \"%s\", not \"%s\"",
                    protobuf_c_message_descriptor_get_field(kinds, result->result_case)->name,
                    protobuf_c_message_descriptor_get_field(kinds, kind)->name);
        return NULL;
    }
    return result;
}

#define DEFINE_ANSWER(name, NAME, Type)                                                            \
    const Type *collide_##name(const CollideWorld *world, CollideTicket ticket,                    \
                               CollideError *error) {                                              \
        const CollideResult *result =                                                              \
            result_of_kind(world, ticket, COLLIDE__V1__RESULT__RESULT_##NAME, error);              \
        return result ? result->name : NULL;                                                       \
    }

EACH_ANSWER(DEFINE_ANSWER)

const CollideStepped *collide_tick(CollideWorld *world, const CollideStep *step,
                                   CollideError *error) {
    CollideStep with_contacts = {.contacts = &(CollideContactOptions){.packed = false}};
    CollideTicket ticket = collide_step(world, step ? step : &with_contacts);
    return collide_sync(world, error) ? collide_stepped(world, ticket, error) : NULL;
}
