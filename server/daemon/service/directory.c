#include "service/directory.h"

#include <string.h>

#include "base/search.h"
#include "telemetry/clock.h"
#include "telemetry/log.h"

void directory_init(Directory *directory, const ServerLimits *limits, Budget *budget) {
    *directory = (Directory){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .worlds.budget = budget,
        .limits = limits,
    };
    TAILQ_INIT(&directory->idle);
    copies_init(&directory->copies, limits);
}

// The static functions need the lock.

static SharedWorld **worlds_of(const Directory *directory) {
    return (SharedWorld **)directory->worlds.data;
}

static size_t count_of(const Directory *directory) {
    return directory->worlds.size / sizeof(SharedWorld *);
}

// Where the name is, or would be.
static size_t place_of(const Directory *directory, const char *name) {
    uint32_t i;
    LOWER_BOUND(i, count_of(directory), strcmp(worlds_of(directory)[i]->name, name) < 0);
    return i;
}

static SharedWorld *world_named(const Directory *directory, const char *name) {
    size_t place = place_of(directory, name);
    SharedWorld *shared = place < count_of(directory) ? worlds_of(directory)[place] : NULL;
    return shared && strcmp(shared->name, name) == 0 ? shared : NULL;
}

static bool is_idle(const SharedWorld *shared) {
    return shared->listed && shared->members == 0 && !shared->pinned;
}

static bool has_expired(const SharedWorld *shared, int64_t now) {
    double linger = shared->linger_seconds;
    return is_idle(shared) && linger >= 0 && clock_seconds(now - shared->idle_since) >= linger;
}

static bool list(Directory *directory, SharedWorld *shared, Error *error) {
    size_t count = count_of(directory);
    if (!limit_check(directory->limits->worlds, count + 1, "worlds", "world", error) ||
        !buffer_reserve(&directory->worlds, sizeof(SharedWorld *), error)) {
        return false;
    }
    size_t place = place_of(directory, shared->name);
    SharedWorld **worlds = worlds_of(directory);
    memmove(&worlds[place + 1], &worlds[place], (count - place) * sizeof *worlds);
    worlds[place] = shared_world_retain(shared);
    directory->worlds.size += sizeof(SharedWorld *);
    shared->listed = true;
    return true;
}

// The directory's reference becomes the caller's.
static void unlist(Directory *directory, SharedWorld *shared) {
    if (is_idle(shared)) {
        TAILQ_REMOVE(&directory->idle, shared, idle_link);
    }
    size_t place = place_of(directory, shared->name);
    directory->worlds.size -= sizeof(SharedWorld *);
    SharedWorld **worlds = worlds_of(directory);
    memmove(&worlds[place], &worlds[place + 1], (count_of(directory) - place) * sizeof *worlds);
    shared->listed = false;
    shared_world_mark_dropped(shared);
}

void directory_fini(Directory *directory) {
    for (size_t i = 0; i < count_of(directory); i++) {
        shared_world_release(worlds_of(directory)[i]);
    }
    buffer_fini(&directory->worlds);
    copies_fini(&directory->copies);
    pthread_mutex_destroy(&directory->lock);
}

size_t directory_count(Directory *directory) {
    pthread_mutex_lock(&directory->lock);
    size_t count = count_of(directory);
    pthread_mutex_unlock(&directory->lock);
    return count;
}

SharedWorld *directory_find(Directory *directory, const char *name) {
    pthread_mutex_lock(&directory->lock);
    SharedWorld *shared = world_named(directory, name);
    bool expired = shared && has_expired(shared, clock_now());
    shared = shared && !expired ? shared_world_retain(shared) : NULL;
    pthread_mutex_unlock(&directory->lock);
    if (expired) {
        directory_expire(directory);
    }
    return shared;
}

SharedWorld **directory_list(Directory *directory, size_t *count, Work *work) {
    pthread_mutex_lock(&directory->lock);
    SharedWorld **worlds = result_alloc(work, count_of(directory), sizeof *worlds);
    *count = worlds ? count_of(directory) : 0;
    for (size_t i = 0; i < *count; i++) {
        worlds[i] = shared_world_retain(worlds_of(directory)[i]);
    }
    pthread_mutex_unlock(&directory->lock);
    return worlds;
}

Admission directory_admit(Directory *directory, Membership *member, const Membership *leaving,
                          Error *error) {
    SharedWorld *shared = member->shared;
    if (shared->source[0] &&
        !copies_add(&directory->copies, shared, leaving ? leaving->shared : NULL, error)) {
        return ADMISSION_REFUSED;
    }
    if (shared->name[0] == '\0') {
        return shared_world_admit(member, leaving, error);
    }
    pthread_mutex_lock(&directory->lock);
    bool was_idle = is_idle(shared);
    Admission admission;
    if (shared->dropped || (!shared->listed && world_named(directory, shared->name))) {
        admission = ADMISSION_STALE;
    } else if (!shared->listed && !list(directory, shared, error)) {
        admission = ADMISSION_REFUSED;
    } else {
        admission = shared_world_admit(member, leaving, error);
    }
    shared->members += member->admitted;
    if (was_idle && member->admitted) {
        TAILQ_REMOVE(&directory->idle, shared, idle_link);
    }
    pthread_mutex_unlock(&directory->lock);
    return admission;
}

void directory_leave(Directory *directory, Membership *member) {
    if (!member) {
        return;
    }
    bool counted = member->admitted && member->shared->name[0] != '\0';
    SharedWorld *shared = shared_world_retain(member->shared);
    membership_free(member);
    if (shared->source[0]) {
        copies_remove(&directory->copies, shared);
    }
    if (counted) {
        pthread_mutex_lock(&directory->lock);
        shared->members--;
        if (is_idle(shared)) {
            shared->idle_since = clock_now();
            TAILQ_INSERT_TAIL(&directory->idle, shared, idle_link);
        }
        pthread_mutex_unlock(&directory->lock);
    }
    shared_world_release(shared);
}

void directory_pin(Directory *directory, SharedWorld *shared) {
    pthread_mutex_lock(&directory->lock);
    shared->pinned = true;
    pthread_mutex_unlock(&directory->lock);
}

void directory_drop(Directory *directory, SharedWorld *shared) {
    pthread_mutex_lock(&directory->lock);
    bool listed = shared->listed;
    if (listed) {
        unlist(directory, shared);
    }
    pthread_mutex_unlock(&directory->lock);
    if (listed) {
        shared_world_release(shared);
    }
}

void directory_expire(Directory *directory) {
    WorldList expired = TAILQ_HEAD_INITIALIZER(expired);
    pthread_mutex_lock(&directory->lock);
    int64_t now = clock_now();
    for (SharedWorld *shared = TAILQ_FIRST(&directory->idle), *next; shared; shared = next) {
        next = TAILQ_NEXT(shared, idle_link);
        if (has_expired(shared, now)) {
            unlist(directory, shared);
            TAILQ_INSERT_TAIL(&expired, shared, idle_link);
        }
    }
    pthread_mutex_unlock(&directory->lock);
    for (SharedWorld *shared = TAILQ_FIRST(&expired), *next; shared; shared = next) {
        next = TAILQ_NEXT(shared, idle_link);
        LOG(LOG_INFO, "world expired", LOG_TEXT("world", shared->name));
        shared_world_release(shared);
    }
}

bool directory_evict(Directory *directory) {
    if (copies_evict(&directory->copies, NULL)) {
        return true;
    }
    pthread_mutex_lock(&directory->lock);
    SharedWorld *shared = TAILQ_FIRST(&directory->idle);
    while (shared && shared_world_is_running(shared)) {
        shared = TAILQ_NEXT(shared, idle_link);
    }
    if (shared) {
        unlist(directory, shared);
    }
    pthread_mutex_unlock(&directory->lock);
    if (!shared) {
        return false;
    }
    LOG(LOG_WARN, "idle world dropped for memory", LOG_TEXT("world", shared->name),
        LOG_NUMBER("bytes", budget_used(shared->budget)));
    shared_world_release(shared);
    return true;
}
