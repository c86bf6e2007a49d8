// On a stream, each message has its length in front of it, as a varint.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define FRAME_MAX_PREFIX 10

typedef enum FrameStatus {
    FRAME_COMPLETE,
    FRAME_PARTIAL,   // more bytes are needed
    FRAME_TOO_LARGE, // known from the prefix alone
    FRAME_MALFORMED, // the prefix is no varint: the stream is lost
} FrameStatus;

typedef struct FrameSpan {
    size_t prefix_size;    // 0 until the whole prefix has arrived
    uint64_t message_size; // the message follows the prefix
} FrameSpan;

// Looks for a frame at the start of `data`.
FrameStatus frame_find(const uint8_t *data, size_t size, size_t max_message_size, FrameSpan *span);

// Writes at most FRAME_MAX_PREFIX bytes, and returns how many.
size_t frame_write_prefix(uint8_t *out, size_t message_size);
