#include "caller.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/json.h"

Service *test_service_new(const ServiceOptions *options) {
    Error error = {0};
    Service *service =
        service_new(options ? options : &(ServiceOptions){.limits = DEFAULT_SERVER_LIMITS}, &error);
    assert(service);
    return service;
}

ServerLimits small_limits(void) {
    ServerLimits limits = DEFAULT_SERVER_LIMITS;
    limits.engine.scratch_bytes.most = limits.engine.world_bytes.most = 16 * MIB;
    limits.engine.response_bytes.most = MIB;
    limits.engine.mask_cells.most = 64 * KIB;
    limits.engine.results.most = 256;
    limits.worlds.most = 3;
    return limits;
}

static void count_wake(void *caller) {
    ((Caller *)caller)->wakes++;
}

static bool has_gone(void *caller) {
    return ((Caller *)caller)->gone;
}

void caller_init(Caller *caller, Service *service) {
    Error error = {0};
    SessionOptions options = {.wake = count_wake, .has_gone = has_gone, .context = caller};
    *caller = (Caller){.reply.budget = service_budget(service)};
    caller->work.scratch.budget = caller->work.results.budget = service_budget(service);
    caller->session = session_new(service, &options, &error);
    assert(caller->session);
}

static void forget_response(Caller *caller) {
    if (caller->response) {
        protobuf_c_message_free_unpacked(&caller->response->base, NULL);
        caller->response = NULL;
    }
}

void caller_fini(Caller *caller) {
    session_free(caller->session);
    work_fini(&caller->work);
    buffer_fini(&caller->reply);
    forget_response(caller);
}

Buffer message_bytes(const ProtobufCMessage *message) {
    Buffer bytes = {0};
    Error error = {0};
    bool reserved = buffer_reserve(&bytes, protobuf_c_message_get_packed_size(message), &error);
    assert(reserved);
    bytes.size = protobuf_c_message_pack(message, bytes.data);
    return bytes;
}

void expect_same_bytes(Buffer a, Buffer b) {
    assert(a.size == b.size && memcmp(a.data, b.data, a.size) == 0);
    buffer_fini(&a);
    buffer_fini(&b);
}

Buffer request_of(const char *format, ...) {
    char commands[8192];
    char text[sizeof commands + sizeof "{'commands':[]}"];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(commands, sizeof commands, format, arguments);
    va_end(arguments);
    assert(length < (int)sizeof commands);
    (void)snprintf(text, sizeof text, "{'commands':[%s]}", commands);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    CodecError error;
    ProtobufCMessage *request =
        json_read_message(&collide__v1__request__descriptor, (uint8_t *)text, strlen(text),
                          &(JsonOptions){0}, &error);
    if (!request) {
        (void)fprintf(stderr, "%s: %s in %s\n", error.field, error.message, text);
        abort();
    }
    Buffer bytes = message_bytes(request);
    protobuf_c_message_free_unpacked(request, NULL);
    return bytes;
}

Buffer request_of_command(const PbCommand *command) {
    PbRequest request = PB(REQUEST);
    request.n_commands = 1;
    request.commands = (PbCommand *[]){(PbCommand *)command};
    return message_bytes(&request.base);
}

const PbResponse *caller_take(Caller *caller, Served served) {
    forget_response(caller);
    caller->served = served;
    if (served.parked || served.must_close) {
        assert(caller->reply.size == 0);
        return NULL;
    }
    caller->response = collide__v1__response__unpack(NULL, caller->reply.size, caller->reply.data);
    assert(caller->response);
    caller->reply.size = 0;
    return caller->response;
}

const PbResponse *caller_send(Caller *caller, Bytes request) {
    return caller_take(caller, session_serve(caller->session, request, ENCODING_BINARY,
                                             &caller->reply, &caller->work));
}

const PbResponse *caller_one_shot(Caller *caller, OneShot options, const char *commands) {
    Buffer request = request_of("%s", commands);
    Served served = session_serve_one_shot(caller->session, &options, bytes_of(&request),
                                           ENCODING_BINARY, &caller->reply, &caller->work);
    buffer_fini(&request);
    return caller_take(caller, served);
}

const PbResponse *caller_resume(Caller *caller) {
    return caller_take(caller, session_resume(caller->session, &caller->reply, &caller->work));
}

const PbResponse *caller_send_and_free(Caller *caller, Buffer request) {
    caller_send(caller, bytes_of(&request));
    buffer_fini(&request);
    return caller->response;
}

const PbResult *last_result(const PbResponse *response) {
    assert(response);
    if (code_of(response) != ERROR_NONE) {
        (void)!json_write_message(&response->base, JSON_STYLE_SCENE, json_sink_file, stderr);
        abort();
    }
    return response->results[response->n_results - 1];
}

ErrorCode code_of(const PbResponse *response) {
    for (size_t i = 0; i < response->n_results; i++) {
        if (response->results[i]->result_case == RESULT(ERROR)) {
            return (ErrorCode)response->results[i]->error->code;
        }
    }
    return response->error ? (ErrorCode)response->error->code : ERROR_NONE;
}

Buffer caller_fingerprint(Caller *caller) {
    PbSave save = PB(SAVE);
    save.history = true;
    PbCommand command = PB(COMMAND);
    command.command_case = COMMAND(SAVE);
    command.save = &save;
    return message_bytes(&caller_send_and_free(caller, request_of_command(&command))->base);
}

static void time_out(Work *work) {
    error_set(&work->error, ERROR_TIMEOUT, "the test's fuel ran out");
}

static void run_in_order(Work *work, uint32_t chunks, ChunkFunction *function, void *context) {
    for (uint32_t chunk = 0; chunk < chunks && work_ok(work); chunk++) {
        function(context, chunk, work);
    }
}

void work_limit_fuel(Work *work, int64_t fuel) {
    static const Scheduler impatient = {time_out, run_in_order};
    work->scheduler = fuel > 0 ? &impatient : NULL;
    work->fuel = fuel;
}
