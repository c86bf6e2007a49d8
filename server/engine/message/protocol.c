#include "message/protocol.h"

// The work of decoding what one allocation holds: a small message, and then its bytes.
#define COST_PER_BLOCK 8
#define BYTES_PER_COST 32

static void *take(void *context, size_t size) {
    Work *work = context;
    uint32_t cost = (uint32_t)MIN(COST_PER_BLOCK + size / BYTES_PER_COST, UINT32_MAX);
    return work_poll(work, cost) ? arena_alloc(&work->results, size, &work->error) : NULL;
}

static void leave(void *context, void *block) {
    (void)context;
    (void)block;
}

ProtobufCAllocator protocol_allocator(Work *work) {
    return (ProtobufCAllocator){take, leave, work};
}

bool protocol_fail(const CodecError *cause, Work *work) {
    return error_at(&work->error, (ErrorCode)cause->code, cause->field, "%s", cause->message);
}
