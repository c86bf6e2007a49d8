#include "batch.h"

#include <string.h>

#include "codec/frame.h"
#include "message.h"

#define REQUEST_COMMANDS 2 // the number of that field
#define LENGTH_PREFIXED PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED

void batch_fini(SyncBatch *batch) {
    batch_empty(batch);
    vector_fini(&batch->bytes);
    vector_fini(&batch->commands);
    vector_fini(&batch->ids);
}

void batch_empty(SyncBatch *batch) {
    for (size_t i = 0; i < batch_count(batch); i++) {
        message_free(batch_command(batch, i)->edit.shapes);
    }
    batch->bytes.size = batch->commands.size = batch->ids.size = 0;
    batch->changes_end = batch->whole_end = 0;
}

bool batch_add(SyncBatch *batch, Collide__V1__Command__CommandCase kind, const void *message,
               const BatchCommand *record, const uint32_t *ids) {
    // The Command around it is written here, since protobuf-c would try each of its many fields.
    size_t size = protobuf_c_message_get_packed_size(message);
    uint8_t head[2 * FRAME_MAX_PREFIX];
    size_t head_size = frame_write_prefix(head, (size_t)kind << 3 | LENGTH_PREFIXED);
    head_size += frame_write_prefix(head + head_size, size);
    uint8_t *next = vector_reserve(&batch->bytes, 1 + FRAME_MAX_PREFIX + head_size + size);
    BatchCommand *added = vector_reserve(&batch->commands, sizeof *added);
    size_t first_id = batch->ids.size / sizeof *ids;
    if (!next || !added || !vector_append(&batch->ids, ids, record->id_count * sizeof *ids)) {
        return false;
    }
    *next++ = REQUEST_COMMANDS << 3 | LENGTH_PREFIXED;
    next += frame_write_prefix(next, head_size + size);
    memcpy(next, head, head_size);
    next += head_size + protobuf_c_message_pack(message, next + head_size);
    batch->bytes.size = (size_t)(next - (uint8_t *)batch->bytes.data);
    batch->commands.size += sizeof *added;
    *added = *record;
    added->kind = kind;
    added->first_id = first_id;
    added->end = batch->bytes.size;
    return true;
}

CollideRequest *batch_unpack(const SyncBatch *batch, size_t index) {
    size_t start = batch_offset(batch, index);
    return collide__v1__request__unpack(NULL, batch_offset(batch, index + 1) - start,
                                        (uint8_t *)batch->bytes.data + start);
}

void batch_pick_upload(SyncBatch *batch, bool whole) {
    size_t first = whole ? 0 : batch->changes_end;
    size_t count = (whole ? batch->changes_end : batch->whole_end) - first;
    size_t start = batch_offset(batch, first);
    size_t size = batch_offset(batch, first + count) - start;
    vector_erase(&batch->bytes, start, size);
    vector_erase(&batch->commands, first * sizeof(BatchCommand), count * sizeof(BatchCommand));
    for (size_t i = first; i < batch_count(batch); i++) {
        batch_command(batch, i)->end -= size;
    }
    batch->changes_end = 0;
    batch->whole_end = whole ? batch->whole_end - count : 0;
}

void batch_set_step_time(SyncBatch *batch, size_t index, double time) {
    uint8_t *next = (uint8_t *)batch->bytes.data + batch_offset(batch, index);
    const uint8_t *end = (uint8_t *)batch->bytes.data + batch_offset(batch, index + 1);
    // It is the first field of the Step in the Command in the Request, and every tag is one byte.
    for (int depth = 0; depth < 2; depth++) {
        FrameSpan span;
        (void)frame_find(next + 1, (size_t)(end - next) - 1, SIZE_MAX, &span);
        next += 1 + span.prefix_size;
    }
    uint64_t bits;
    memcpy(&bits, &time, sizeof bits);
    for (size_t i = 0; i < sizeof bits; i++) {
        next[1 + i] = (uint8_t)(bits >> 8 * i);
    }
}
