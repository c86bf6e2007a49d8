// The limits on a world and its requests, in one table.
#pragma once

#include "base/limit.h"

// X(field, the protocol's name for it, default, meaning)
#define EACH_ENGINE_LIMIT(X)                                                                       \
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
    X(world_bytes, "max-world-bytes", GIB, "a world with its history")

#define LIMIT_FIELD(field, name, value, meaning) Limit field;

typedef struct Limits {
    EACH_ENGINE_LIMIT(LIMIT_FIELD)
} Limits;

#define LIMIT_DEFAULT(field, name, value, meaning) .field = {value, name},
#define DEFAULT_LIMITS ((Limits){EACH_ENGINE_LIMIT(LIMIT_DEFAULT)})

// Counts are held in 32 bits, and a message's size in 31. Only limits on memory may be greater.
#define GREATEST_COUNT_LIMIT ((uint64_t)INT32_MAX)
