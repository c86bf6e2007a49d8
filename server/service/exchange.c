// The way of one request: each command is decoded, run and answered before the next is looked at.
//
// So between two commands nothing lies in the work's arenas, and a request can park there with no
// more than its remaining bytes and its reply so far.
#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "codec/json.h"
#include "service/command.h"
#include "service/read_value.h"
#include "service/session.h"

#define COMMAND_COST 32
#define JSON_KILOBYTE_COST 2048

// A longer wait is made of several, so that whoever sets the timer need not fear an overflow.
#define LONGEST_PARK_SECONDS 3600

// A parked request keeps its memory for as long as it likes. Above this, that counts as growth.
#define SMALL_PARK_BYTES (64 * KIB)

bool exchange_may_wait(Exchange *exchange, double seconds) {
    int64_t now = clock_now();
    if (exchange->waiting_since == 0) {
        exchange->waiting_since = now;
    }
    double left = seconds - clock_seconds(now - exchange->waiting_since);
    exchange->wait_seconds = MIN(left, LONGEST_PARK_SECONDS);
    return left > 0;
}

// An idle session, or one that waits, must not hold on to much.
static void rest_seat(Session *session) {
    if (session->seat) {
        seat_end_request(session->seat);
        if (!service_may_keep_trees(session->service)) {
            viewer_drop_trees(session->seat->viewer);
        }
    }
}

void exchange_end(Session *session) {
    Exchange *exchange = &session->exchange;
    if (exchange->visit.applies) {
        session_leave(session);
        session->access = service_access(session->service, (Bytes){0});
    }
    rest_seat(session);
    if (exchange->overlays.arena.budget) {
        Budget *budget = exchange->overlays.arena.budget;
        overlays_fini(&exchange->overlays);
        budget_release(budget);
        exchange->overlays = (Overlays){0};
    }
    buffer_fini(&exchange->request);
    buffer_fini(&exchange->held_reply);
    exchange->has_parked = exchange->skipping = false;
    exchange->visit.applies = exchange->must_enter = false;
    exchange->worked = 0;
}

static Served refuse(Session *session, Encoding encoding, Buffer *out, Work *work) {
    uint32_t id = session->exchange.reader.id;
    exchange_end(session);
    return service_refuse_request(session->service, session->peer, id, encoding, out, work);
}

static bool poll_json(void *work) {
    return work_poll(work, JSON_KILOBYTE_COST);
}

// Makes `request` the same one in binary, so that there is one way to run it.
static bool translate_json(Exchange *exchange, Bytes *request, Work *work) {
    ProtobufCAllocator allocator = protocol_allocator(work);
    JsonOptions options = {.allocator = &allocator, .poll = poll_json, .context = work};
    CodecError error;
    const ProtobufCMessage *message = json_read_message(
        &collide__v1__request__descriptor, request->data, request->size, &options, &error);
    if (!message) {
        return protocol_fail(&error, work);
    }
    Buffer *binary = &exchange->request;
    if (!buffer_reserve(binary, protobuf_c_message_get_packed_size(message), &work->error)) {
        return false;
    }
    binary->size = protobuf_c_message_pack(message, binary->data);
    *request = (Bytes){binary->data, binary->size};
    return true;
}

// Queries leave a trace only if a Draw follows them.
static bool plan_overlays(Session *session, Error *error) {
    Exchange *exchange = &session->exchange;
    RequestReader ahead = exchange->reader;
    size_t count = ahead.command_count;
    exchange->after_last_draw = count;
    for (size_t i = 0; count > 1 && i < count; i++) {
        if (request_skip(&ahead) == COMMAND(DRAW)) {
            exchange->after_last_draw = count - 1 - i;
        }
    }
    if (exchange->after_last_draw == count) {
        return true;
    }
    Service *service = session->service;
    exchange->overlays.arena.budget =
        budget_new(service->budget, service->limits.scratch_bytes, "--max-scratch-bytes", error);
    return exchange->overlays.arena.budget != NULL;
}

static bool begin(Session *session, Bytes request, Encoding encoding, Buffer *out, Work *work) {
    Exchange *exchange = &session->exchange;
    RequestReader *reader = &exchange->reader;
    const Limits *limits = &session->service->limits;
    if (encoding == ENCODING_JSON) {
        if (!translate_json(exchange, &request, work)) {
            return false;
        }
        service_reset_work(session->service, work);
    }
    CodecError error;
    if (!request_open(reader, request.data, request.size, &error)) {
        return protocol_fail(&error, work);
    }
    return CHECK_LIMIT(limits, commands, reader->command_count, "commands", "commands",
                       &work->error) &&
           plan_overlays(session, &work->error) &&
           reply_init(&exchange->reply, reader->id, reader->command_count, encoding,
                      limits->response_bytes, out, work);
}

// Takes what a parked request needs out of its caller's memory.
static bool hold(Session *session, Error *error) {
    Exchange *exchange = &session->exchange;
    RequestReader *reader = &exchange->reader;
    size_t size = (size_t)(reader->end - reader->next);
    size_t answered = exchange->reply.result_start - exchange->reply.writer.start;
    if (size + answered > SMALL_PARK_BYTES && !service_allow_growth(session->service, error)) {
        return false;
    }
    if (!exchange->request.data && size > 0) {
        if (!buffer_append(&exchange->request, reader->next, size, error)) {
            return false;
        }
        reader->next = exchange->request.data;
        reader->end = reader->next + size;
    }
    exchange->has_parked =
        exchange->has_parked || reply_move(&exchange->reply, &exchange->held_reply, error);
    return exchange->has_parked;
}

// For what returned false. Either it parks, or the work has failed.
static bool park(Session *session, bool may_park, Work *work) {
    if (work_ok(work) && !may_park) {
        error_set(&work->error, ERROR_UNAVAILABLE, "the server cannot wait: it is shutting down");
    }
    if (!work_ok(work) || !hold(session, &work->error)) {
        return false;
    }
    rest_seat(session);
    service_reset_work(session->service, work);
    return true;
}

#define FAILURE_FIELDS                                                                             \
    LOG_TEXT("peer", session->peer),                                                               \
        LOG_TEXT("world", session->seat ? session->seat->room->name : NULL),                       \
        LOG_TEXT("code", code_name(error->code)), LOG_TEXT("field", error->field),                 \
        LOG_TEXT("cause", error->message)

// Each kind has its own line, and so its own allowance: a client's mistakes hide no intruder.
static void log_failure(const Session *session, uint32_t number, const Error *error) {
    bool routine = error->code == ERROR_SKIPPED ||
                   (error->code == ERROR_TIMEOUT && number == COMMAND(AWAIT_FRAME));
    if (error->code == ERROR_DENIED) {
        LOG(LOG_WARN, "command denied", FAILURE_FIELDS);
    } else if (!routine && (error->code == ERROR_LIMIT || error->code == ERROR_TIMEOUT)) {
        LOG(LOG_WARN, "command past a limit", FAILURE_FIELDS);
    } else if (!routine) {
        LOG(LOG_INFO, "command failed", FAILURE_FIELDS);
    }
}

static bool may_start_command(const Session *session, Work *work) {
    const Exchange *exchange = &session->exchange;
    uint64_t seconds = session->service->limits.request_seconds;
    if (exchange->skipping) {
        return error_set(&work->error, ERROR_SKIPPED, "an earlier change in this request failed");
    }
    // The caller's deadline knows only of the work since the request last parked.
    if (exchange->has_parked && clock_seconds(exchange->worked) > (double)seconds) {
        return error_set(&work->error, ERROR_TIMEOUT,
                         "the request took longer than --max-request-seconds allows (%" PRIu64 ")",
                         seconds);
    }
    return work_poll(work, COMMAND_COST);
}

static bool decode_and_run(Call *call, uint32_t *number) {
    ProtobufCAllocator allocator = protocol_allocator(call->work);
    Collide__V1__Command__CommandCase kind;
    CodecError error;
    const PbCommand *command =
        request_next(&call->session->exchange.reader, &allocator, &kind, &error);
    *number = kind;
    return command ? command_run(call, command) : protocol_fail(&error, call->work);
}

// Gives the next command its result. False if it has parked instead.
static bool answer_next(Session *session, bool may_park, int64_t *clock, Work *work) {
    Exchange *exchange = &session->exchange;
    Reply *reply = &exchange->reply;
    Call call = {
        .session = session,
        .limits = &session->service->limits,
        .reply = reply,
        .writer = &reply->writer,
        .work = work,
        .error = &work->error,
        .overlays = reply->owed > exchange->after_last_draw ? &exchange->overlays : NULL,
    };
    RequestReader before = exchange->reader;
    uint32_t number = 0;
    bool done = may_start_command(session, work) && decode_and_run(&call, &number);
    int64_t took = clock_now() - *clock;
    *clock += took;
    exchange->worked += took;
    if (!done) {
        exchange->reader = before;
        if (park(session, may_park, work)) {
            return false;
        }
        number = request_skip(&exchange->reader);
        exchange->skipping |= command_is_change(number);
        log_failure(session, number, &work->error);
        reply_put_error(reply, &work->error);
    }
    if (exchange->waiting_since != 0) {
        session_stop_waiting(session);
    }
    metrics_count_command(&session->service->metrics, number, work->error.code, call.verdict, took);
    reply_next(reply);
    service_reset_work(session->service, work);
    return true;
}

static bool enter_visited_world(Session *session, Work *work) {
    Exchange *exchange = &session->exchange;
    Entry entry = {
        .world = exchange->visit.world,
        .copy_of = "",
        .read_only = session->access == ACCESS_READ,
    };
    exchange->must_enter = !session_enter(session, &entry, NULL, work);
    return !exchange->must_enter;
}

static Served carry_on(Session *session, bool may_park, Buffer *out, Work *work) {
    Exchange *exchange = &session->exchange;
    Reply *reply = &exchange->reply;
    reply->writer.work = work;
    if (exchange->must_enter) {
        if (!enter_visited_world(session, work) && park(session, may_park, work)) {
            return (Served){.parked = true, .wait_seconds = exchange->wait_seconds};
        }
        session_stop_waiting(session);
        if (!work_ok(work)) {
            reply_abandon(reply);
            return refuse(session, reply->encoding, out, work);
        }
    }
    for (int64_t clock = clock_now(); reply->owed > 0;) {
        if (!answer_next(session, may_park, &clock, work)) {
            return (Served){.parked = true, .wait_seconds = exchange->wait_seconds};
        }
    }
    // The commands have run, so if their results cannot be delivered there is nothing true to say.
    bool delivered = !exchange->has_parked || reply_move(reply, out, &work->error);
    if (delivered) {
        reply_finish(reply);
    }
    exchange_end(session);
    error_clear(&work->error);
    return (Served){.must_close = !delivered};
}

// Only a session that runs a match may work in the memory that is kept for ticks.
static void take_up(const Session *session, Work *work) {
    service_reset_work(session->service, work);
    budget_set_headroom(work->scratch.budget,
                        session_runs_match(session) ? 0 : service_headroom(session->service));
}

Served session_serve(Session *session, Bytes request, Encoding encoding, Buffer *reply,
                     Work *work) {
    take_up(session, work);
    session->exchange.reader.id = 0;
    if (!begin(session, request, encoding, reply, work)) {
        return refuse(session, encoding, reply, work);
    }
    return carry_on(session, true, reply, work);
}

Served session_resume(Session *session, Buffer *reply, Work *work) {
    take_up(session, work);
    return carry_on(session, true, reply, work);
}

Served session_interrupt(Session *session, Buffer *reply, Work *work) {
    take_up(session, work);
    return carry_on(session, false, reply, work);
}

Served session_visit(Session *session, const Visit *visit, Bytes request, Encoding encoding,
                     Buffer *reply, Work *work) {
    Exchange *exchange = &session->exchange;
    take_up(session, work);
    exchange->reader.id = 0;
    confinement_init(&exchange->visit, visit->world ? visit->world : "");
    if (!check_access(visit->access, visit->read_only, &work->error) ||
        (visit->world && !check_world_name(visit->world, "world", &work->error)) ||
        !begin(session, request, encoding, reply, work)) {
        return refuse(session, encoding, reply, work);
    }
    session->access = visit->read_only ? ACCESS_READ : ACCESS_WRITE;
    // A request that begins with its own Open says more than a visit can, such as `copy_of`.
    RequestReader ahead = exchange->reader;
    exchange->must_enter =
        visit->world && (ahead.command_count == 0 || request_skip(&ahead) != COMMAND(OPEN));
    return carry_on(session, true, reply, work);
}
