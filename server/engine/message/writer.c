#include "message/writer.h"

#include <assert.h>
#include <string.h>

#include "codec/frame.h"
#include "codec/json.h"

#define COST_PER_PIECE 8
#define BYTES_PER_COST 16

bool writer_fits(Writer *writer, size_t extra) {
    return (uint64_t)(writer->buffer->size - writer->start) + extra <= writer->limit.most ||
           error_set(&writer->work->error, ERROR_LIMIT,
                     "the response would be larger than %s allows (%" PRIu64 ")",
                     writer->limit.name, writer->limit.most);
}

// Returns the `size` bytes that it adds to the end, or NULL.
static uint8_t *extend(Writer *writer, size_t size) {
    Buffer *buffer = writer->buffer;
    uint32_t cost = (uint32_t)MIN(COST_PER_PIECE + size / BYTES_PER_COST, UINT32_MAX);
    if (!work_poll(writer->work, cost) || !writer_fits(writer, size) ||
        !buffer_reserve(buffer, size + writer->spare, &writer->work->error)) {
        return NULL;
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

// What comes before a message in a field: two varints.
typedef struct FieldHead {
    uint8_t bytes[2 * FRAME_MAX_PREFIX];
    size_t size;
} FieldHead;

static FieldHead field_head(uint32_t field, size_t length) {
    FieldHead head;
    head.size = frame_write_prefix(head.bytes, field << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
    head.size += frame_write_prefix(head.bytes + head.size, length);
    return head;
}

void writer_append(Writer *writer, const void *data, size_t size) {
    uint8_t *out = extend(writer, size);
    if (out) {
        memcpy(out, data, size);
    }
}

Nest writer_open(Writer *writer, uint32_t field) {
    FieldHead head = field_head(field, 0); // the length has one byte until it is known
    writer_append(writer, head.bytes, head.size);
    return (Nest){writer->buffer->size};
}

void writer_close(Writer *writer, Nest nest) {
    size_t size = writer->buffer->size - nest.start;
    uint8_t prefix[FRAME_MAX_PREFIX];
    size_t prefix_size = frame_write_prefix(prefix, size);
    if (!work_poll(writer->work, (uint32_t)(size / BYTES_PER_COST)) ||
        !extend(writer, prefix_size - 1)) {
        return;
    }
    uint8_t *contents = writer->buffer->data + nest.start;
    if (prefix_size > 1) {
        memmove(contents + prefix_size - 1, contents, size);
    }
    memcpy(contents - 1, prefix, prefix_size);
}

void writer_merge(Writer *writer, const ProtobufCMessage *message) {
    uint8_t *out = extend(writer, protobuf_c_message_get_packed_size(message));
    if (out) {
        protobuf_c_message_pack(message, out);
    }
}

void writer_put(Writer *writer, uint32_t field, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    FieldHead head = field_head(field, size);
    uint8_t *out = extend(writer, head.size + size);
    if (out) {
        memcpy(out, head.bytes, head.size);
        protobuf_c_message_pack(message, out + head.size);
    }
}

static bool append_json(void *context, const char *text, size_t size) {
    Writer *writer = context;
    writer_append(writer, text, size);
    return work_poll(writer->work, (uint32_t)size); // printing numbers is slow
}

void writer_turn_to_json(Writer *writer, size_t start, const ProtobufCMessageDescriptor *kind) {
    Buffer *buffer = writer->buffer;
    if (!work_ok(writer->work)) {
        return;
    }
    ProtobufCAllocator allocator = protocol_allocator(writer->work);
    size_t size = buffer->size - start;
    const ProtobufCMessage *message =
        protobuf_c_message_unpack(kind, &allocator, size, size > 0 ? buffer->data + start : NULL);
    buffer->size = start;
    bool written = message && json_write_message(message, JSON_STYLE_FULL, append_json, writer);
    assert(written || !work_ok(writer->work));
}
