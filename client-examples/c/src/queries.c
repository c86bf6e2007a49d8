// Tickets out, answers in.
#include <math.h>

#include "failure.h"
#include "generated/commands.h"
#include "message.h"
#include "world_internal.h"

static void number_step(CollideWorld *world, CollideStep *step) {
    if (step->when_case != COLLIDE__V1__STEP__WHEN_TIME && !world->follows) {
        step->when_case = COLLIDE__V1__STEP__WHEN_TIME;
        step->time = world->has_stepped ? world->last_time + 1 : 0;
    }
    // The server will refuse any other.
    if (isfinite(step->time) && (!world->has_stepped || step->time > world->last_time)) {
        world->has_stepped = true;
        world->last_time = step->time;
    }
}

// The bodies that a command moves with `apply`. Returns how many.
static size_t movers_of(const CollideCommand *command, const uint32_t **ids) {
    if (command->command_case == KIND(MOVE) && command->move->apply && command->move->probe) {
        *ids = &command->move->probe->body;
        return 1;
    }
    if (command->command_case == KIND(MOVES) && command->moves->rules &&
        command->moves->rules->apply) {
        *ids = command->moves->ids;
        return command->moves->n_ids;
    }
    return 0;
}

// `geometry` is for an EditMask.
static CollideTicket ask(CollideWorld *world, Collide__V1__Command__CommandCase kind,
                         const void *message, uint64_t geometry) {
    CollideTicket ticket = ++world->last_ticket;
    bool viable = world_gather_changes(world);
    slab_reset(&world->scratch);
    ProtobufCAllocator allocator = slab_allocator(&world->scratch);
    // Every member of the oneof is the same pointer.
    CollideCommand given = {.command_case = kind, .step = (CollideStep *)message};
    CollideCommand *command =
        message_adopt(&collide__v1__command__descriptor, &given, &allocator, world_fault(world));
    if (!command) {
        return ticket;
    }
    const uint32_t *movers = NULL;
    BatchCommand record = {.ticket = ticket,
                           .id_count = movers_of(command, &movers),
                           .wait_seconds = command_wait_seconds(command)};
    if (kind == KIND(STEP)) {
        number_step(world, command->step);
        record.time = command->step->time;
    } else if (kind == KIND(EDIT_MASK)) {
        command->edit_mask->tiles = true;
        record.edited_body = command->edit_mask->body;
        record.edited_part = command->edit_mask->part;
        record.geometry = geometry;
    }
    if (viable && !batch_add(&world->gathering, command, record, movers)) {
        viable = failure_of_memory(&world->fault);
    }
    for (size_t i = 0; viable && i < record.id_count; i++) {
        TableEntry *mover = entry_table_find(&world->mirror.bodies, movers[i]);
        if (mover) {
            mover->first_move = mover->first_move != 0 ? mover->first_move : ticket;
            mover->last_move = ticket;
        }
    }
    return ticket;
}

CollideTicket world_ask(CollideWorld *world, Collide__V1__Command__CommandCase kind,
                        const void *message) {
    return ask(world, kind, message, 0);
}

CollideTicket collide_edit_mask(CollideWorld *world, const CollideEditMask *edit) {
    uint64_t geometry = 0;
    mirror_begin_edit(&world->mirror, edit ? edit->body : 0, &geometry, world_fault(world));
    return ask(world, KIND(EDIT_MASK), edit, geometry);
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
