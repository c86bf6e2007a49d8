// The bytes of an HTTP connection, which may go on as a WebSocket. However they are cut into reads,
// they get as many replies, with the same statuses.
#include <string.h>

#include "caller.h"
#include "fuzz.h"
#include "net/channel.h"
#include "net/http_request.h"

typedef struct Observed {
    uint64_t replies;
    uint64_t statuses[HTTP_STATUS_COUNT];
} Observed;

static void run_steps(Channel *channel, bool may_wait, Observed *outcome, Work *work) {
    while (channel_is_ready(channel) || (channel->parked && !may_wait)) {
        work_limit_fuel(work, FUZZ_FUEL);
        error_clear(&work->error);
        if (channel_is_ready(channel)) {
            channel->protocol->step(channel, work);
        } else {
            channel->server->stopping = true;
            channel_resume(channel, work);
            channel->server->stopping = false;
        }
        outcome->replies += byte_queue_size(&channel->output) > 0;
        byte_queue_clear(&channel->output);
    }
    byte_queue_compact(&channel->input);
    channel_trim(channel);
}

static Observed converse(Bytes input, size_t piece, Pool *pool) {
    static const char *const origins[] = {"https://friend"};
    const char *token = memmem(input.data, input.size, "Bearer", 6) ? "t" : NULL;
    ServerContext server = {
        .pool = pool, .limits = small_limits(), .web = {origins, 1, !token, NULL}};
    ServerTokens tokens = {.write = {.items = {token}, .count = token ? 1 : 0}};
    server.service = test_service_new(&(ServiceOptions){.limits = server.limits, .tokens = tokens});
    Work work = {.scratch.budget = service_budget(server.service)};
    work.results.budget = work.scratch.budget;
    Channel channel;
    channel_init(&channel, &server, &http_protocol, &(SessionOptions){.peer = "fuzzer"});

    Observed outcome = {0};
    for (size_t at = 0; at < input.size && !channel.ended; at += piece) {
        bool appended = buffer_append(&channel.input.buffer, input.data + at,
                                      MIN(piece, input.size - at), &(Error){0});
        assert(appended);
        run_steps(&channel, true, &outcome, &work);
    }
    run_steps(&channel, false, &outcome, &work);
    for (int status = 0; status < HTTP_STATUS_COUNT; status++) {
        outcome.statuses[status] = server.traffic.http_responses[status];
    }
    if (!channel.ended) {
        channel_end(&channel, &(Error){ERROR_LIMIT, .message = "it stalled"});
    }
    channel_fini(&channel);
    work_fini(&work);
    service_free(server.service);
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
