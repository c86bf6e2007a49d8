// The collide engine: one world, in the caller's process.
//
// A Request of collide/v1/collide.proto goes in, and its Response comes out: the same bytes that a
// server would send, errors included, on any machine.
//
//     CollideEngine *engine = collide_engine_new(NULL, NULL);
//     const char *request = "{\"commands\": [{\"step\": {}}]}";
//     CollideEngineReply reply = collide_engine_call_json(engine, request, strlen(request));
//     fwrite(reply.data, 1, reply.size, stdout);
//     collide_engine_free(engine);
//
// It starts no thread, reads no clock or file, and engines share nothing. One thread at a time may
// use an engine. An Open may name its world. Readers and copy_of need a server, and are
// UNSUPPORTED.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CollideEngine CollideEngine;

typedef struct CollideEngineLimit {
    const char *name; // as Describe lists it, such as "max-bodies"
    uint64_t value;
} CollideEngineLimit;

// Zero is a valid start.
typedef struct CollideEngineOptions {
    const CollideEngineLimit *limits; // those that are not to have their defaults
    size_t limit_count;

    // Called about every 40 microseconds of work. While it returns true, commands fail with TIMEOUT
    // and change nothing. It must not call the engine.
    bool (*should_stop)(void *context);
    void *context;

    bool scalar; // use no vector instructions; the answers are the same
} CollideEngineOptions;

typedef struct CollideEngineError {
    char message[256];
} CollideEngineError;

// An empty world. Either argument may be NULL. Returns NULL for a bad limit, or with no memory.
CollideEngine *collide_engine_new(const CollideEngineOptions *options, CollideEngineError *error);

// NULL is ignored.
void collide_engine_free(CollideEngine *engine);

// The bytes are the engine's, and last until its next call. `data` is NULL only if there was no
// memory even to say so, and then no command has run.
typedef struct CollideEngineReply {
    const uint8_t *data;
    size_t size;
} CollideEngineReply;

// In protobuf's binary format, with no length in front. Any bytes are safe to give.
CollideEngineReply collide_engine_call(CollideEngine *engine, const void *request, size_t size);

// The same in protobuf's JSON mapping. Neither text ends with a NUL.
CollideEngineReply collide_engine_call_json(CollideEngine *engine, const char *request,
                                            size_t size);

#ifdef __cplusplus
}
#endif
