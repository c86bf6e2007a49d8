#include "service/copies.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "telemetry/log.h"

// Of --max-memory-bytes.
#define COPIES_PERCENT 25

void copies_init(Copies *copies, const ServerLimits *limits) {
    *copies = (Copies){.lock = PTHREAD_MUTEX_INITIALIZER,
                       .most_bytes = limits->memory_bytes.most / 100 * COPIES_PERCENT};
    TAILQ_INIT(&copies->worlds);
}

void copies_fini(Copies *copies) {
    pthread_mutex_destroy(&copies->lock);
}

static bool evict_copy_of(void *context) {
    const SharedWorld *source = context;
    return copies_evict(source->copies, source->name);
}

void copies_yield_to(Copies *copies, SharedWorld *source) {
    source->copies = copies;
    budget_set_reclaim(source->budget, evict_copy_of, source);
}

bool copy_weigh(SharedWorld *copy, const char *source, Work *work) {
    (void)snprintf(copy->source, sizeof copy->source, "%s", source);
    return world_weigh_frames(copy->world, &copy->kept_bytes, work);
}

bool copies_add(Copies *copies, SharedWorld *copy, const SharedWorld *leaving, Error *error) {
    pthread_mutex_lock(&copies->lock);
    uint64_t others = copies->bytes - (leaving && leaving->is_counted ? leaving->kept_bytes : 0);
    bool fits = others + copy->kept_bytes <= copies->most_bytes;
    if (fits) {
        TAILQ_INSERT_TAIL(&copies->worlds, copy, copy_link);
        copies->bytes += copy->kept_bytes;
        copy->is_counted = true;
    }
    pthread_mutex_unlock(&copies->lock);
    return fits || error_at(error, ERROR_LIMIT, "with_history",
                            "this copy would keep %" PRIu64 " bytes and others keep %" PRIu64
                            ", but readers' copies may have only %d%% of --max-memory-bytes",
                            copy->kept_bytes, others, COPIES_PERCENT);
}

// Needs the lock.
static void unlist(Copies *copies, SharedWorld *copy) {
    TAILQ_REMOVE(&copies->worlds, copy, copy_link);
    copies->bytes -= copy->kept_bytes;
    copy->is_counted = false;
}

void copies_remove(Copies *copies, SharedWorld *copy) {
    pthread_mutex_lock(&copies->lock);
    if (copy->is_counted) {
        unlist(copies, copy);
    }
    pthread_mutex_unlock(&copies->lock);
}

bool copies_evict(Copies *copies, const char *source) {
    pthread_mutex_lock(&copies->lock);
    SharedWorld *copy = TAILQ_FIRST(&copies->worlds);
    while (copy && source && strcmp(copy->source, source) != 0) {
        copy = TAILQ_NEXT(copy, copy_link);
    }
    if (copy) {
        unlist(copies, shared_world_retain(copy));
    }
    pthread_mutex_unlock(&copies->lock);
    if (!copy) {
        return false;
    }
    LOG(LOG_WARN, "reader's copy dropped for memory", LOG_TEXT("copy_of", copy->source),
        LOG_NUMBER("bytes", copy->kept_bytes));
    // It has no writer, and only one thread can have taken it off the list.
    shared_world_mark_dropped(copy);
    world_abandon(copy->world);
    shared_world_release(copy);
    return true;
}
