#include "command/batch.h"

#include "codec/json.h"

#define COMMAND_COST 32
#define JSON_KILOBYTE_COST 2048

void batch_init(Batch *batch, const Limits *limits, Budget *budget) {
    *batch = (Batch){.limits = limits, .request.budget = budget, .held_reply.budget = budget};
}

static bool poll_json(void *work) {
    return work_poll(work, JSON_KILOBYTE_COST);
}

// Makes `request` the same one in binary, so that there is one way to run it.
static bool translate_json(Batch *batch, Bytes *request, Work *work) {
    ProtobufCAllocator allocator = protocol_allocator(work);
    JsonOptions options = {.allocator = &allocator, .poll = poll_json, .context = work};
    CodecError error;
    const ProtobufCMessage *message = json_read_message(
        &collide__v1__request__descriptor, request->data, request->size, &options, &error);
    if (!message) {
        return protocol_fail(&error, work);
    }
    Buffer *binary = &batch->request;
    if (!buffer_reserve(binary, protobuf_c_message_get_packed_size(message), &work->error)) {
        return false;
    }
    binary->size = protobuf_c_message_pack(message, binary->data);
    *request = (Bytes){binary->data, binary->size};
    return true;
}

// Queries leave a trace only if a Draw follows them.
static bool plan_overlays(Batch *batch, Error *error) {
    RequestReader ahead = batch->reader;
    size_t count = ahead.command_count;
    batch->after_last_draw = count;
    for (size_t i = 0; count > 1 && i < count; i++) {
        if (request_skip(&ahead) == COMMAND(DRAW)) {
            batch->after_last_draw = count - 1 - i;
        }
    }
    if (batch->after_last_draw == count) {
        return true;
    }
    batch->overlays.arena.budget =
        budget_new(batch->request.budget, batch->limits->scratch_bytes, error);
    return batch->overlays.arena.budget != NULL;
}

bool batch_begin(Batch *batch, Bytes request, Encoding encoding, Buffer *out, Work *work) {
    RequestReader *reader = &batch->reader;
    if (encoding == ENCODING_JSON) {
        if (!translate_json(batch, &request, work)) {
            return false;
        }
        arena_fini(&work->results); // what it took to parse must not count against a command
    }
    CodecError error;
    if (!request_open(reader, request.data, request.size, &error)) {
        return protocol_fail(&error, work);
    }
    return limit_check(batch->limits->commands, reader->command_count, "commands", "commands",
                       &work->error) &&
           plan_overlays(batch, &work->error) &&
           reply_init(&batch->reply, reader->id, reader->command_count, encoding,
                      batch->limits->response_bytes, out, work);
}

const PbCommand *batch_next(Batch *batch, Call *call, Work *work) {
    Reply *reply = &batch->reply;
    reply->writer.work = work;
    *call = (Call){
        .limits = batch->limits,
        .reply = reply,
        .writer = &reply->writer,
        .work = work,
        .error = &work->error,
        .overlays = reply->owed > batch->after_last_draw ? &batch->overlays : NULL,
    };
    if (batch->skipping) {
        error_set(&work->error, ERROR_SKIPPED, "an earlier change in this request failed");
    }
    if (!work_poll(work, COMMAND_COST)) {
        return NULL;
    }
    ProtobufCAllocator allocator = protocol_allocator(work);
    Collide__V1__Command__CommandCase number;
    CodecError error;
    batch->decoded = batch->reader;
    const PbCommand *command = request_next(&batch->decoded, &allocator, &number, &error);
    batch->number = number;
    if (!command) {
        protocol_fail(&error, work);
    }
    return command;
}

size_t batch_command_size(const Batch *batch) {
    return (size_t)(batch->decoded.next - batch->reader.next);
}

uint32_t batch_answer(Batch *batch, Work *work) {
    if (work_ok(work)) {
        batch->reader = batch->decoded;
    } else {
        batch->number = request_skip(&batch->reader);
        batch->skipping |= command_is_change(batch->number);
        reply_put_error(&batch->reply, &work->error);
    }
    reply_next(&batch->reply);
    return batch->number;
}

bool batch_hold(Batch *batch, Error *error) {
    RequestReader *reader = &batch->reader;
    size_t size = (size_t)(reader->end - reader->next);
    if (!batch->request.data && size > 0) {
        if (!buffer_append(&batch->request, reader->next, size, error)) {
            return false;
        }
        reader->next = batch->request.data;
        reader->end = reader->next + size;
    }
    batch->is_held = batch->is_held || reply_move(&batch->reply, &batch->held_reply, error);
    return batch->is_held;
}

bool batch_finish(Batch *batch, Buffer *out, Work *work) {
    if (batch->is_held && !reply_move(&batch->reply, out, &work->error)) {
        return false;
    }
    reply_finish(&batch->reply);
    return true;
}

void batch_end(Batch *batch) {
    Budget *budget = batch->overlays.arena.budget;
    if (budget) {
        overlays_fini(&batch->overlays);
        budget_release(budget);
        batch->overlays = (Overlays){0};
    }
    buffer_fini(&batch->request);
    buffer_fini(&batch->held_reply);
    batch->is_held = batch->skipping = false;
    batch->reader.id = 0;
}
