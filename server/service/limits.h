// Every limit, in the one table that drives flags, the environment, --help and Describe.
#pragma once

#include <stdint.h>

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

// X(field, flag, default, meaning). The program lowers the memory and connection defaults to what
// its machine allows.
#define EACH_LIMIT(X)                                                                              \
    X(request_bytes, "max-request-bytes", 16 * MIB, "one request; past it the connection closes")  \
    X(scratch_bytes, "max-scratch-bytes", 256 * MIB, "one request's decoding and working memory")  \
    X(response_bytes, "max-response-bytes", 64 * MIB, "one response")                              \
    X(commands, "max-commands", 65536, "commands in a request")                                    \
    X(bodies, "max-bodies", 1000000, "bodies in a world; also its shapes")                         \
    X(parts, "max-parts", 4096, "parts in a shape")                                                \
    X(points, "max-points", 16384, "points in an outline")                                         \
    X(mask_cells, "max-mask-cells", 64 * MIB, "cells in a mask; also a picture's pixels")          \
    X(name_bytes, "max-name-bytes", 256, "a part's name, a layer or a label")                      \
    X(results, "max-results", 1000000, "contacts or hits of one command")                          \
    X(history_frames, "max-history-frames", 4096, "frames that a world may keep")                  \
    X(world_bytes, "max-world-bytes", GIB, "a world with its history")                             \
    X(memory_bytes, "max-memory-bytes", 1024 * GIB, "all worlds and buffers together")             \
    X(worlds, "max-worlds", 10000, "named worlds at once")                                         \
    X(connections, "max-connections", 10000, "connections at once")                                \
    X(request_seconds, "max-request-seconds", 5, "work on one request")                            \
    X(stall_seconds, "max-stall-seconds", 10, "a request half sent, or replies unread")

typedef struct Limits {
#define LIMIT_FIELD(field, flag, value, meaning) uint64_t field;
    EACH_LIMIT(LIMIT_FIELD)
#undef LIMIT_FIELD
} Limits;

#define LIMIT_DEFAULT(field, flag, value, meaning) .field = (value),
#define DEFAULT_LIMITS ((Limits){EACH_LIMIT(LIMIT_DEFAULT)})

// For the engine, which counts in 32 bits.
static inline uint32_t limit_narrow(uint64_t limit) {
    return limit < UINT32_MAX ? (uint32_t)limit : UINT32_MAX;
}
