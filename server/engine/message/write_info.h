// What is said of a world and its limits. Each writes fields of the open Info.
#pragma once

#include "message/limits.h"
#include "message/writer.h"
#include "world/view_cache.h"

// It points into the rules. Its name, revision and sessions are the host's to add.
PbWorldInfo world_message(WorldSummary summary, const Rules *rules, const Budget *budget);

// How the session stands to its world. Only the answer to an Open has either flag.
typedef struct Standing {
    uint64_t lease;
    bool created;
    bool resumed;
} Standing;

// All but the limits, which follow. `boot_id` may be NULL.
void write_info(Writer *writer, PbWorldInfo *world, const char *boot_id, Standing standing);

void write_limits(Writer *writer, const Limits *limits);
void write_limit(Writer *writer, const char *name, Limit limit);

// Those of the newest `most` frames that the cache sees. They follow the limits.
void write_frame_times(Writer *writer, ViewCache *cache, uint32_t most);

// For a table such as EACH_ENGINE_LIMIT, where `writer` and `limits` are in scope.
#define WRITE_LIMIT(field, name, value, meaning) write_limit(writer, name, limits->field);
