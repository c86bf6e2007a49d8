// The simplest host of a world: it has one, and runs each request to its end.
#pragma GCC visibility push(default) // all else in the engine is hidden
#include "collide/engine.h"
#pragma GCC visibility pop

#include <stdio.h>
#include <string.h>

#include "base/simd.h"
#include "command/batch.h"

// Between commands, each arena keeps this share of the limit on scratch memory.
#define KEPT_SHARE 8

struct CollideEngine {
    Limits limits;
    CollideEngineOptions options;
    SoleWorld sole;
    Work work;
    Batch batch;
    Buffer reply;
};

static Limit *find_limit(Limits *limits, const char *name) {
#define RETURN_IF_NAMED(field, text, value, meaning)                                               \
    if (strcmp(name, text) == 0) {                                                                 \
        return &limits->field;                                                                     \
    }
    EACH_ENGINE_LIMIT(RETURN_IF_NAMED)
    return NULL;
}

static bool set_limit(Limits *limits, CollideEngineLimit given, Error *error) {
    const char *name = given.name ? given.name : "";
    Limit *limit = find_limit(limits, name);
    if (!limit) {
        return error_set(error, ERROR_INVALID, "there is no limit \"%s\"", name);
    }
    bool is_memory = limit == &limits->scratch_bytes || limit == &limits->world_bytes;
    uint64_t greatest = is_memory ? UINT64_MAX : GREATEST_COUNT_LIMIT;
    limit->most = given.value;
    return (given.value > 0 && given.value <= greatest) ||
           error_set(error, ERROR_INVALID, "%s must be from 1 to %" PRIu64 ", but is %" PRIu64,
                     name, greatest, given.value);
}

static void poll_caller(Work *work) {
    const CollideEngineOptions *options = work->task;
    if (options->should_stop && options->should_stop(options->context)) {
        error_set(&work->error, ERROR_TIMEOUT, "the caller stopped the request");
    }
}

static bool engine_init(CollideEngine *engine, Error *error) {
    static const Scheduler scheduler = {.poll = poll_caller};
    Limits *limits = &engine->limits;
    *limits = DEFAULT_LIMITS;
    for (size_t i = 0; i < engine->options.limit_count; i++) {
        if (!set_limit(limits, engine->options.limits[i], error)) {
            return false;
        }
    }
    batch_init(&engine->batch, limits, NULL);
    Budget *scratch = budget_new(NULL, limits->scratch_bytes, error);
    engine->work = (Work){
        .scratch.budget = scratch,
        .results.budget = scratch,
        .simd = !engine->options.scalar && simd_is_present(),
        .scheduler = &scheduler,
        .task = &engine->options,
    };
    return scratch && sole_world_init(&engine->sole, "", limits, error);
}

CollideEngine *collide_engine_new(const CollideEngineOptions *options, CollideEngineError *error) {
    Error cause = {0};
    CollideEngine *engine = memory_new_zeroed(NULL, sizeof *engine, &cause);
    if (engine && options) {
        engine->options = *options;
    }
    if (engine && engine_init(engine, &cause)) {
        return engine;
    }
    if (error) {
        (void)snprintf(error->message, sizeof error->message, "%.255s", cause.message);
    }
    collide_engine_free(engine);
    return NULL;
}

void collide_engine_free(CollideEngine *engine) {
    if (!engine) {
        return;
    }
    sole_world_fini(&engine->sole);
    work_fini(&engine->work);
    buffer_fini(&engine->reply);
    budget_release(engine->work.scratch.budget);
    memory_free(engine);
}

static void reset_work(CollideEngine *engine) {
    work_reset(&engine->work,
               (size_t)MIN(engine->limits.scratch_bytes.most / KEPT_SHARE, SIZE_MAX));
}

static void run_commands(CollideEngine *engine) {
    view_cache_begin(engine->sole.cache);
    while (batch_has_next(&engine->batch)) {
        Call call;
        const PbCommand *command = batch_next(&engine->batch, &call, &engine->work);
        call.world = engine->sole.world;
        call.cache = engine->sole.cache;
        call.sole = &engine->sole;
        if (command && command_run(&call, command) == OUTCOME_DONE) {
            engine->sole.revision += command_revises(command);
        } else if (command) {
            command_blame(command, call.error);
        }
        view_cache_close(engine->sole.cache);
        batch_answer(&engine->batch, &engine->work);
        reset_work(engine);
    }
    view_cache_end(engine->sole.cache);
}

static CollideEngineReply serve(CollideEngine *engine, Bytes request, Encoding encoding) {
    Batch *batch = &engine->batch;
    Work *work = &engine->work;
    Buffer *reply = &engine->reply;
    reply->size = 0;
    work->fuel = 0;
    bool answered;
    if (limit_check(engine->limits.request_bytes, request.size, "bytes of request", "",
                    &work->error) &&
        batch_begin(batch, request, encoding, reply, work)) {
        run_commands(engine);
        answered = batch_finish(batch, reply, work);
    } else {
        answered = reply_refuse(batch->reader.id, &work->error, encoding, reply);
    }
    batch_end(batch);
    reset_work(engine);
    return answered ? (CollideEngineReply){reply->data, reply->size} : (CollideEngineReply){0};
}

CollideEngineReply collide_engine_call(CollideEngine *engine, const void *request, size_t size) {
    return serve(engine, (Bytes){request, size}, ENCODING_BINARY);
}

CollideEngineReply collide_engine_call_json(CollideEngine *engine, const char *request,
                                            size_t size) {
    return serve(engine, (Bytes){(const uint8_t *)request, size}, ENCODING_JSON);
}
