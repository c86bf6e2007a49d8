#include "local.h"

#include <collide/engine.h>

#include "clock.h"
#include "failure.h"
#include "message.h"

static bool is_late(void *context) {
    const LocalEngine *local = context;
    return now_seconds() >= local->deadline;
}

bool local_begin(LocalEngine *local, CollideError *error) {
    CollideEngineOptions options = {.should_stop = is_late, .context = local};
    local->engine = collide_engine_new(&options, NULL);
    return local->engine || failure_of_memory(error);
}

bool local_answer(LocalEngine *local, const uint8_t *request, size_t size, double deadline,
                  Vector *replies) {
    local->deadline = deadline;
    CollideEngineReply reply = collide_engine_call(local->engine, request, size);
    return reply.data && message_append_packed(replies, reply.data, reply.size);
}

void local_end(LocalEngine *local) {
    collide_engine_free(local->engine);
    local->engine = NULL;
}
