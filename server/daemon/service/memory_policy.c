#include "service/memory_policy.h"

#include "telemetry/log.h"

// Of --max-memory-bytes, if the server records.
#define RECORDER_PERCENT 10

// Percentages of the rest. The first three are of what worlds hold, and so depend on no
// request; the last is of all that is in use.
#define NEW_WORLDS_PERCENT 80
#define GROWTH_PERCENT 85
#define WORLDS_PERCENT 90
#define REQUESTS_PERCENT 95

// A match need leave only this, and the share of its own size that any headroom implies.
#define MATCH_HEADROOM ((size_t)64 << 10)

// An upload of up to this size is part of a tick: a volley of bullets, or a crater.
#define TICK_UPLOAD_BYTES ((size_t)32 << 10)

static size_t percent_of_memory(const Service *service, unsigned percent) {
    return MIN(service->memory.most, TOO_MANY_BYTES) / 100 * percent;
}

static bool evict(void *directory) {
    return directory_evict(directory);
}

bool memory_policy_init(Service *service, bool will_record, Error *error) {
    service->memory = service->limits.memory_bytes;
    if (will_record) {
        service->memory.most -= service->memory.most / 100 * RECORDER_PERCENT;
        service->memory.name = "what --record leaves of --max-memory-bytes";
    }
    Limit worlds = {percent_of_memory(service, WORLDS_PERCENT),
                    "the worlds' share of --max-memory-bytes"};
    service->budget = budget_new(NULL, service->memory, error);
    if (!service->budget) {
        return false;
    }
    service->worlds_budget = budget_new(service->budget, worlds, error);
    service->trees_budget = service_new_budget(service, NO_LIMIT, error);
    if (!service->worlds_budget || !service->trees_budget) {
        return false;
    }
    budget_set_reclaim(service->worlds_budget, evict, &service->directory);
    return true;
}

void memory_policy_fini(Service *service) {
    budget_release(service->trees_budget);
    budget_release(service->worlds_budget);
    budget_release(service->budget);
}

// Negative if the worlds hold more.
static int64_t room_below(const Service *service, unsigned percent) {
    return (int64_t)percent_of_memory(service, percent) -
           (int64_t)budget_used(service->worlds_budget);
}

static bool is_short(Service *service, bool may_evict) {
    while (room_below(service, NEW_WORLDS_PERCENT) < 0) {
        if (!may_evict || !directory_evict(&service->directory)) {
            return true;
        }
    }
    return false;
}

bool memory_policy_admit_world(Service *service, bool may_evict, Error *error) {
    return !is_short(service, may_evict) ||
           error_set(error, ERROR_LIMIT,
                     "no world may begin while worlds hold more than %d%% of %s (%" PRIu64 ")",
                     NEW_WORLDS_PERCENT, service->memory.name, service->memory.most);
}

// A match with no frame is putting its world back.
static size_t headroom_for_upload(const Service *service, SharedWorld *shared, size_t bytes) {
    if (!shared_world_has_begun(shared)) {
        return percent_of_memory(service, WORLDS_PERCENT - NEW_WORLDS_PERCENT);
    }
    if (bytes > TICK_UPLOAD_BYTES && world_summary(shared->world).frames > 0) {
        return percent_of_memory(service, WORLDS_PERCENT - GROWTH_PERCENT);
    }
    return MATCH_HEADROOM;
}

void memory_policy_limit_world(const Service *service, SharedWorld *shared, uint32_t command,
                               size_t bytes) {
    size_t headroom = command_is_upload(command) ? headroom_for_upload(service, shared, bytes) : 0;
    budget_set_headroom(shared->budget, headroom);
}

void memory_policy_trim_history(Service *service, SharedWorld *shared, uint32_t trimmed) {
    if (is_short(service, true)) {
        trimmed += world_trim_history(shared->world, room_below(service, GROWTH_PERCENT),
                                      DEFAULT_HISTORY_FRAMES);
    }
    trimmed += world_trim_history(shared->world, room_below(service, WORLDS_PERCENT), 1);
    if (trimmed == 0) {
        return;
    }
    service->metrics.frames_trimmed += trimmed;
    // It goes on at every tick, so the log hears only when it begins and when it has got much
    // worse.
    WorldSummary world = world_summary(shared->world);
    if (shared->trimmed_to == 0 || world.frames <= shared->trimmed_to / 2) {
        shared->trimmed_to = world.frames;
        LOG(LOG_WARN, "history trimmed for memory", LOG_TEXT("world", shared->name),
            LOG_NUMBER("frames", world.frames), LOG_NUMBER("history_frames", world.history_frames),
            LOG_NUMBER("bytes", budget_used(shared->budget)),
            LOG_NUMBER("max_world_bytes", service->limits.engine.world_bytes.most));
    }
}

bool memory_policy_keeps_trees(const Service *service) {
    return budget_used(service->trees_budget) <= service_headroom(service);
}

void memory_policy_tidy(Service *service) {
    if (is_short(service, true)) {
        LOG(LOG_WARN, "memory is short", LOG_NUMBER("bytes", budget_used(service->worlds_budget)),
            LOG_NUMBER("limit", service->limits.memory_bytes.most));
    }
}

size_t service_headroom(const Service *service) {
    return percent_of_memory(service, 100 - REQUESTS_PERCENT);
}

Budget *service_new_budget(Service *service, Limit limit, Error *error) {
    Budget *budget = budget_new(service->budget, limit, error);
    service_set_urgency(service, budget, false);
    return budget;
}

void service_set_urgency(const Service *service, Budget *budget, bool is_urgent) {
    budget_set_headroom(budget, is_urgent ? MATCH_HEADROOM : service_headroom(service));
}

bool service_wants_back(const Service *service, const Budget *budget) {
    return budget_used(budget) > SMALL_BUDGET_BYTES &&
           budget_room(service->budget) < service_headroom(service);
}
