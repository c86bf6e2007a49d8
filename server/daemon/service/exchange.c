// Drives a session's request through the engine, and parks it while a command must wait.
#include "service/session.h"
#include "telemetry/clock.h"
#include "telemetry/log.h"

static Served refuse(Session *session, Encoding encoding, Buffer *out, Work *work) {
    uint32_t id = session->exchange.batch.reader.id;
    session_end_exchange(session);
    return service_refuse_request(session->service, session->peer, id, encoding, out, work);
}

// False if the request cannot wait after all, with the cause in the work.
static bool park(Session *session, bool may_park, Work *work) {
    Batch *batch = &session->exchange.batch;
    if (!may_park) {
        return error_set(&work->error, ERROR_UNAVAILABLE,
                         "the server cannot wait: it is shutting down");
    }
    if (!batch_hold(batch, &work->error)) {
        return false;
    }
    session_end_viewing(session);
    service_reset_work(session->service, work);
    return true;
}

#define FAILURE_FIELDS                                                                             \
    LOG_TEXT("peer", session->peer),                                                               \
        LOG_TEXT("world", session->member ? session->member->shared->name : NULL),                 \
        LOG_TEXT("code", code_name(error->code)), LOG_TEXT("field", error->field),                 \
        LOG_TEXT("cause", error->message)

// Each kind has its own LOG, and so its own rate limit: a client's mistakes hide no intruder.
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

// The caller's deadline knows only of the work since the request last parked.
static void check_time_worked(const Session *session, Error *error) {
    const Batch *batch = &session->exchange.batch;
    Limit seconds = session->service->limits.request_seconds;
    if (batch->is_held && !batch->skipping &&
        clock_seconds(session->exchange.worked) > (double)seconds.most) {
        error_set(error, ERROR_TIMEOUT, "the request took longer than %s allows (%" PRIu64 ")",
                  seconds.name, seconds.most);
    }
}

static void set_urgency(const Session *session, const Work *work) {
    bool runs_match = session_runs_match(session);
    service_set_urgency(session->service, session->budget, runs_match);
    service_set_urgency(session->service, work->scratch.budget, runs_match);
}

// Gives the next command its result. False if it has parked instead.
static bool answer_next(Session *session, bool may_park, int64_t *clock, Work *work) {
    Exchange *exchange = &session->exchange;
    check_time_worked(session, &work->error);
    set_urgency(session, work);
    Call call;
    const PbCommand *command = batch_next(&exchange->batch, &call, work);
    Outcome outcome = command ? session_run(session, &call, command) : OUTCOME_FAILED;
    int64_t took = clock_now() - *clock;
    *clock += took;
    exchange->worked += took;
    if (outcome == OUTCOME_WAIT && park(session, may_park, work)) {
        return false;
    }
    uint32_t number = batch_answer(&exchange->batch, work);
    if (!work_ok(work)) {
        log_failure(session, number, &work->error);
    }
    if (exchange->waiting_since != 0) {
        session_stop_waiting(session);
    }
    metrics_count_command(&session->service->metrics, number, work->error.code, call.verdict, took);
    service_reset_work(session->service, work);
    return true;
}

static Outcome enter_one_shot_world(Session *session, Work *work) {
    OpenOptions open = {
        .world = session->exchange.one_shot.world,
        .copy_of = "",
        .read_only = session->rights.access == ACCESS_READ,
        .rights = &session->rights,
    };
    Outcome outcome = rights_check_open(open.rights, open.world, open.read_only, 0, &work->error)
                          ? session_enter(session, &open, NULL, work)
                          : OUTCOME_FAILED;
    session->exchange.must_enter = outcome != OUTCOME_DONE;
    return outcome;
}

static Served carry_on(Session *session, bool may_park, Buffer *out, Work *work) {
    Exchange *exchange = &session->exchange;
    Batch *batch = &exchange->batch;
    if (exchange->must_enter) {
        if (enter_one_shot_world(session, work) == OUTCOME_WAIT && park(session, may_park, work)) {
            return (Served){.parked = true, .wait_seconds = exchange->wait_seconds};
        }
        session_stop_waiting(session);
        if (!work_ok(work)) {
            reply_abandon(&batch->reply);
            return refuse(session, batch->reply.encoding, out, work);
        }
    }
    for (int64_t clock = clock_now(); batch_has_next(batch);) {
        if (!answer_next(session, may_park, &clock, work)) {
            return (Served){.parked = true, .wait_seconds = exchange->wait_seconds};
        }
    }
    // The commands have run, so if their results cannot be delivered there is nothing true to say.
    bool delivered = batch_finish(batch, out, work);
    session_end_exchange(session);
    error_clear(&work->error);
    return (Served){.must_close = !delivered};
}

Served session_serve(Session *session, Bytes request, Encoding encoding, Buffer *reply,
                     Work *work) {
    service_reset_work(session->service, work);
    set_urgency(session, work);
    if (!batch_begin(&session->exchange.batch, request, encoding, reply, work)) {
        return refuse(session, encoding, reply, work);
    }
    return carry_on(session, true, reply, work);
}

Served session_resume(Session *session, Buffer *reply, Work *work) {
    service_reset_work(session->service, work);
    return carry_on(session, true, reply, work);
}

Served session_interrupt(Session *session, Buffer *reply, Work *work) {
    service_reset_work(session->service, work);
    return carry_on(session, false, reply, work);
}

Served session_serve_one_shot(Session *session, const OneShot *one_shot, Bytes request,
                              Encoding encoding, Buffer *reply, Work *work) {
    Exchange *exchange = &session->exchange;
    service_reset_work(session->service, work);
    confinement_init(&exchange->one_shot, one_shot->world ? one_shot->world : "");
    if (!rights_check_open(one_shot->rights, exchange->one_shot.world, one_shot->read_only, 0,
                           &work->error) ||
        (one_shot->world && !check_world_name(one_shot->world, "world", &work->error)) ||
        !batch_begin(&session->exchange.batch, request, encoding, reply, work)) {
        return refuse(session, encoding, reply, work);
    }
    session->rights = *one_shot->rights;
    session->rights.access = one_shot->read_only ? ACCESS_READ : ACCESS_WRITE;
    // A request that begins with an Open enters the world by that, which may say more, such as
    // `copy_of`.
    RequestReader ahead = exchange->batch.reader;
    exchange->must_enter =
        one_shot->world && (ahead.command_count == 0 || request_skip(&ahead) != COMMAND(OPEN));
    return carry_on(session, true, reply, work);
}
