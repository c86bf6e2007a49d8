// The bytes of an HTTP connection, which may go on as a WebSocket. However they are cut into reads,
// they get as many replies, with the same statuses.
#include <string.h>

#include "caller.h"
#include "fuzz.h"
#include "net/conversation.h"
#include "net/http_request.h"

typedef struct Observed {
    uint64_t replies;
    uint64_t statuses[HTTP_STATUS_COUNT];
} Observed;

static void run_steps(Conversation *conversation, bool may_wait, Observed *outcome, Work *work) {
    while (conversation_is_ready(conversation) || (conversation->parked && !may_wait)) {
        work_limit_fuel(work, FUZZ_FUEL);
        error_clear(&work->error);
        if (conversation_is_ready(conversation)) {
            conversation_step(conversation, work);
        } else {
            conversation->site->stopping = true;
            conversation_resume(conversation, work);
            conversation->site->stopping = false;
        }
        outcome->replies += byte_queue_size(&conversation->output) > 0;
        byte_queue_clear(&conversation->output);
    }
    byte_queue_compact(&conversation->input);
    conversation_trim(conversation);
}

static Observed converse(Bytes input, size_t piece, Pool *pool) {
    static const char *const origins[] = {"https://friend"};
    const char *token = memmem(input.data, input.size, "Bearer", 6) ? "t" : NULL;
    Site site = {.pool = pool, .limits = small_limits(), .web = {origins, 1, !token}};
    site.service = test_service_new(&(ServiceOptions){.limits = site.limits, .token = token});
    Work work = {.scratch.budget = service_budget(site.service)};
    work.results.budget = work.scratch.budget;
    Conversation conversation;
    conversation_init(&conversation, &site, &http_protocol, &(SessionOptions){.peer = "fuzzer"});

    Observed outcome = {0};
    for (size_t at = 0; at < input.size && !conversation.over; at += piece) {
        Error error = {0};
        assert(buffer_append(&conversation.input.buffer, input.data + at,
                             MIN(piece, input.size - at), &error));
        run_steps(&conversation, true, &outcome, &work);
    }
    run_steps(&conversation, false, &outcome, &work);
    for (int status = 0; status < HTTP_STATUS_COUNT; status++) {
        outcome.statuses[status] = site.traffic.http_responses[status];
    }
    if (!conversation.over) {
        conversation_end(&conversation, &(Error){ERROR_LIMIT, .message = "it stalled"});
    }
    conversation_fini(&conversation);
    work_fini(&work);
    service_free(site.service);
    return outcome;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Pool *pool; // only for /metrics to look at
    if (!pool) {
        pool = pool_new(&(PoolOptions){.workers = 1}, &(Error){0});
    }
    Observed whole = converse((Bytes){data, size}, size, pool);
    Observed in_pieces = converse((Bytes){data, size}, 1 + size % 7, pool);
    // Which fault of a head is met first depends on the cuts, if being too long is one of them.
    assert(size > HTTP_MAX_HEAD_BYTES || memcmp(&whole, &in_pieces, sizeof whole) == 0);
    return 0;
}
