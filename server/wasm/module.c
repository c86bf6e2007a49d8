// The engine as a WebAssembly module. Each instance is one engine. Its host asks for room, writes a
// Request there, calls, and reads the Response.
#include <assert.h>
#include <collide/engine.h>
#include <stdlib.h>

#include "codec/json.h"

#define EXPORT(name) __attribute__((export_name(name)))
#define IMPORT(name) __attribute__((import_module("host"), import_name(name)))

EXPORT("reserve") void *module_reserve(size_t size);
EXPORT("call") const CollideEngineReply *module_call(size_t size);
IMPORT("fail") _Noreturn void host_fail(const char *condition, const char *file, int line);

static CollideEngine *engine;
static void *request;

// Room for the next request, or NULL if there is no memory.
void *module_reserve(size_t size) {
    engine = engine ? engine : collide_engine_new(NULL, NULL);
    free(request);
    request = engine ? malloc(size) : NULL;
    return request;
}

const CollideEngineReply *module_call(size_t size) {
    static CollideEngineReply reply;
    reply = collide_engine_call(engine, request, size);
    return &reply;
}

// In place of wasi-libc's, which needs a file to write to.
void __assert_fail(const char *condition, const char *file, int line, const char *function) {
    (void)function;
    host_fail(condition, file, line);
}

// The module takes no JSON, and these two keep its reader and writer from being linked.

ProtobufCMessage *json_read_message(const ProtobufCMessageDescriptor *descriptor,
                                    const uint8_t *data, size_t size, const JsonOptions *options,
                                    CodecError *error) {
    (void)descriptor, (void)data, (void)size, (void)options, (void)error;
    abort();
}

bool json_write_message(const ProtobufCMessage *message, JsonStyle style, JsonSink *sink,
                        void *context) {
    (void)message, (void)style, (void)sink, (void)context;
    abort();
}
