// A client of the service with no socket between them: a session, and a worker's memory.
//
// Whatever cannot go wrong unless the service is broken is asserted, so that fuzzers can use it
// too.
#pragma once

#include "message/protocol.h"
#include "service/service.h"

typedef struct Caller {
    Session *session;
    Work work;
    Buffer reply;
    Served served;        // of the last call
    PbResponse *response; // likewise; NULL if it parked or must close
    atomic_uint wakes;
    atomic_bool gone;
} Caller;

// With the default limits if `options` is NULL.
Service *test_service_new(const ServiceOptions *options);

// Limits under which no input keeps a fuzzer busy for long.
ServerLimits small_limits(void);

void caller_init(Caller *caller, Service *service);
void caller_fini(Caller *caller);

// Commands in JSON, with ' for ", as a binary Request. The caller frees the buffer.
PRINTF_LIKE(1, 2) Buffer request_of(const char *format, ...);
Buffer request_of_command(const PbCommand *command);

static inline Bytes bytes_of(const Buffer *buffer) {
    return (Bytes){buffer->data, buffer->size};
}

// Decodes the reply to a call that the test has made itself, and empties it for the next.
const PbResponse *caller_take(Caller *caller, Served served);

// These leave a request that parks parked.
const PbResponse *caller_send(Caller *caller, Bytes request);
const PbResponse *caller_one_shot(Caller *caller, OneShot options, const char *commands);
const PbResponse *caller_resume(Caller *caller);
const PbResponse *caller_send_and_free(Caller *caller, Buffer request);
#define caller_ask(caller, ...) caller_send_and_free(caller, request_of(__VA_ARGS__))

// The last result of commands that must all succeed.
const PbResult *last_result(const PbResponse *response);
#define caller_run(caller, ...) last_result(caller_ask(caller, __VA_ARGS__))

// The code of the refusal, or of the first error, or ERROR_NONE.
ErrorCode code_of(const PbResponse *response);

// The packed Response to a Save with history, which holds all that a world is.
Buffer caller_fingerprint(Caller *caller);

Buffer message_bytes(const ProtobufCMessage *message);

// Frees both.
void expect_same_bytes(Buffer a, Buffer b);

// Makes the work time out after `fuel`, or with 0 never.
void work_limit_fuel(Work *work, int64_t fuel);
