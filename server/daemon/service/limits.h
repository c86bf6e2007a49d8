// The engine's limits and the server's own. The tables drive flags, the environment, --help and
// Describe.
#pragma once

#include "message/limits.h"

// As EACH_ENGINE_LIMIT. The program lowers the defaults of memory and connections to fit its
// machine.
#define EACH_SERVER_LIMIT(X)                                                                       \
    X(memory_bytes, "max-memory-bytes", 1024 * GIB, "all worlds and buffers together")             \
    X(record_bytes, "max-record-bytes", 16 * GIB, "the folder of --record")                        \
    X(worlds, "max-worlds", 10000, "named worlds at once")                                         \
    X(connections, "max-connections", 10000, "connections at once")                                \
    X(request_seconds, "max-request-seconds", 5, "work on one request")                            \
    X(stall_seconds, "max-stall-seconds", 10, "a request half sent, or replies unread")

typedef struct ServerLimits {
    Limits engine;
    EACH_SERVER_LIMIT(LIMIT_FIELD)
} ServerLimits;

// Errors name each by its flag.
#define FLAG_DEFAULT(field, name, value, meaning) .field = {value, "--" name},
#define DEFAULT_SERVER_LIMITS                                                                      \
    ((ServerLimits){{EACH_ENGINE_LIMIT(FLAG_DEFAULT)}, EACH_SERVER_LIMIT(FLAG_DEFAULT)})
