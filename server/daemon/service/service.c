#include "service/state.h"

#include <stdio.h>
#include <sys/random.h>

#include "base/platform.h"
#include "service/memory_policy.h"
#include "telemetry/log.h"

// What each of a worker's arenas keeps between commands, as shares of the limits that count it.
#define KEPT_SHARE_OF_SCRATCH 8
#define KEPT_SHARE_OF_MEMORY 64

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

Service *service_new(const ServiceOptions *options, Error *error) {
    Service *service = memory_new_zeroed(NULL, sizeof *service, error);
    if (!service) {
        return NULL;
    }
    service->limits = options->limits;
    service->next_lease = entropy_start_series(service);
    bool has_budgets = memory_policy_init(service, options->will_record, error);
    directory_init(&service->directory, &service->limits, service->budget);
    keyring_init(&service->keyring, &options->tokens.write, &options->tokens.read);
    if (!has_budgets || !make_boot_id(service, error)) {
        service_free(service);
        return NULL;
    }
    return service;
}

void service_free(Service *service) {
    directory_fini(&service->directory);
    recorder_free(service->recorder, service->limits.stall_seconds.most);
    keyring_fini(&service->keyring);
    memory_policy_fini(service);
    memory_free(service);
}

bool service_record(Service *service, const char *folder, Error *error) {
    const ServerLimits *limits = &service->limits;
    RecorderOptions options = {folder, limits->record_bytes.most,
                               limits->memory_bytes.most - service->memory.most};
    service->recorder = recorder_new(&options, error);
    return service->recorder != NULL;
}

Budget *service_budget(Service *service) {
    return service->budget;
}

Rights service_rights(Service *service, Bytes token) {
    return keyring_rights(&service->keyring, token);
}

size_t service_replace_tokens(Service *service, const ServerTokens *tokens) {
    return keyring_replace(&service->keyring, &tokens->write, &tokens->read);
}

void service_tidy(Service *service) {
    directory_expire(&service->directory);
    memory_policy_tidy(service);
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
