#include "codec/frame.h"

#include "codec/wire.h"

FrameStatus frame_find(const uint8_t *data, size_t size, size_t max_message_size, FrameSpan *span) {
    *span = (FrameSpan){0};
    if (size == 0) {
        return FRAME_PARTIAL;
    }
    Wire wire = {data, data + size};
    uint64_t message_size;
    if (!wire_read_varint(&wire, &message_size)) {
        return size < FRAME_MAX_PREFIX ? FRAME_PARTIAL : FRAME_MALFORMED;
    }
    *span = (FrameSpan){(size_t)(wire.next - data), message_size};
    if (message_size > max_message_size) {
        return FRAME_TOO_LARGE;
    }
    return message_size <= wire_size(wire) ? FRAME_COMPLETE : FRAME_PARTIAL;
}

size_t frame_write_prefix(uint8_t *out, size_t message_size) {
    size_t count = 0;
    for (; message_size > 0x7f; message_size >>= 7) {
        out[count++] = (uint8_t)(message_size | 0x80);
    }
    out[count++] = (uint8_t)message_size;
    return count;
}
