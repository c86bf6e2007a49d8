#include "service/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>

#include "base/platform.h"
#include "telemetry/log.h"

// Shares of --max-memory-bytes. Above the first, nothing may grow. What is left above the second is
// for requests and replies alone, so one large upload cannot take what other worlds' ticks need.
#define SHORT_PERCENT 80
#define WORLDS_PERCENT 90

// Kept free for the ticks of matches; see service_headroom.
#define HEADROOM_PERCENT 5

// Sessions keep their trees of past moments only while all of those fit in this share.
#define KEPT_TREES_PERCENT 5

// What each of a worker's arenas keeps between commands, as shares of the limits that count it.
#define KEPT_SHARE_OF_SCRATCH 8
#define KEPT_SHARE_OF_MEMORY 64

static uint64_t percent_of(uint64_t whole, unsigned percent) {
    return whole / 100 * percent;
}

static bool make_boot_id(Service *service, Error *error) {
    uint8_t random[BOOT_ID_BYTES];
    if (getrandom(random, sizeof random, 0) != (ssize_t)sizeof random) {
        return error_set(error, ERROR_UNAVAILABLE, "the system gave no random bytes for a boot id");
    }
    for (size_t i = 0; i < sizeof random; i++) {
        (void)snprintf(&service->boot_id[2 * i], 3, "%02x", random[i]);
    }
    return true;
}

static bool evict_idle_world(void *directory) {
    return directory_evict(directory);
}

Service *service_new(const ServiceOptions *options, Error *error) {
    Service *service = memory_new_zeroed(NULL, sizeof *service, error);
    if (!service) {
        return NULL;
    }
    Limit memory = options->limits.memory_bytes;
    Limit worlds = {percent_of(memory.most, WORLDS_PERCENT),
                    "the worlds' share of --max-memory-bytes"};
    service->limits = options->limits;
    service->next_lease = entropy_start_series(service);
    service->budget = budget_new(NULL, memory, error);
    service->worlds_budget = budget_new(service->budget, worlds, error);
    service->buffers_budget = budget_new(service->budget, memory, error);
    service->members_budget = budget_new(service->budget, memory, error);
    directory_init(&service->directory, &service->limits, service->budget);
    keyring_init(&service->keyring, &options->tokens.write, &options->tokens.read);
    if (!service->budget || !service->worlds_budget || !service->buffers_budget ||
        !service->members_budget || !make_boot_id(service, error)) {
        service_free(service);
        return NULL;
    }
    // One upload can pass both shares. It must not fail for the sake of a world that nobody is in.
    budget_set_reclaim(service->worlds_budget, evict_idle_world, &service->directory);
    budget_set_headroom(service->buffers_budget, service_headroom(service));
    return service;
}

void service_free(Service *service) {
    directory_fini(&service->directory);
    keyring_fini(&service->keyring);
    budget_release(service->members_budget);
    budget_release(service->buffers_budget);
    budget_release(service->worlds_budget);
    budget_release(service->budget);
    memory_free(service);
}

Budget *service_budget(Service *service) {
    return service->budget;
}

size_t service_headroom(const Service *service) {
    return percent_of(service->limits.memory_bytes.most, HEADROOM_PERCENT);
}

Budget *service_buffers_budget(Service *service) {
    return service->buffers_budget;
}

Rights service_rights(Service *service, Bytes token) {
    return keyring_rights(&service->keyring, token);
}

size_t service_replace_tokens(Service *service, const ServerTokens *tokens) {
    return keyring_replace(&service->keyring, &tokens->write, &tokens->read);
}

static bool is_past_short_mark(const Service *service) {
    return budget_used(service->budget) >
           percent_of(service->limits.memory_bytes.most, SHORT_PERCENT);
}

// Drops readers' copies and idle worlds while memory is short. True if it still is.
static bool is_short_of_memory(Service *service) {
    while (is_past_short_mark(service)) {
        if (!directory_evict(&service->directory)) {
            return true;
        }
    }
    return false;
}

static bool refuse_growth(const Service *service, Error *error) {
    return error_set(error, ERROR_LIMIT,
                     "nothing may grow while more than %d%% of --max-memory-bytes (%" PRIu64
                     ") is in use",
                     SHORT_PERCENT, service->limits.memory_bytes.most);
}

bool service_allow_growth(Service *service, Error *error) {
    return !is_short_of_memory(service) || refuse_growth(service, error);
}

bool service_allow_copy(const Service *service, Error *error) {
    return !is_past_short_mark(service) || refuse_growth(service, error);
}

bool service_may_keep_trees(const Service *service) {
    return budget_used(service->members_budget) <=
           percent_of(service->limits.memory_bytes.most, KEPT_TREES_PERCENT);
}

void service_tidy(Service *service) {
    directory_expire(&service->directory);
    if (is_short_of_memory(service)) {
        LOG(LOG_WARN, "memory is short", LOG_NUMBER("bytes", budget_used(service->budget)),
            LOG_NUMBER("limit", service->limits.memory_bytes.most));
    }
}

void service_reset_work(const Service *service, Work *work) {
    work_reset(work, MIN(service->limits.engine.scratch_bytes.most / KEPT_SHARE_OF_SCRATCH,
                         service->limits.memory_bytes.most / KEPT_SHARE_OF_MEMORY));
}

bool service_refuse(const Error *error, Encoding encoding, Buffer *reply) {
    return reply_refuse(0, error, encoding, reply);
}

Served service_refuse_request(Service *service, const char *peer, uint32_t id, Encoding encoding,
                              Buffer *reply, Work *work) {
    const Error *error = &work->error;
    LOG(LOG_WARN, "request refused", LOG_TEXT("peer", peer),
        LOG_TEXT("code", code_name(error->code)), LOG_TEXT("field", error->field),
        LOG_TEXT("cause", error->message));
    atomic_fetch_add_explicit(&service->metrics.refusals[error->code], 1, memory_order_relaxed);
    Served served = {.refusal = error->code};
    served.must_close = !reply_refuse(id, error, encoding, reply);
    service_reset_work(service, work);
    return served;
}
