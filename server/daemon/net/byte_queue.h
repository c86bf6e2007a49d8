// Bytes that are added at the back and taken from the front.
//
// It keeps its memory while it is in use, so that a steady tick calls no malloc, and lets a timer
// take back what it has stopped needing. Zero is an empty queue. Not thread-safe.
#pragma once

#include "base/buffer.h"

// Trimming leaves this much, so that a session that has been idle can still make a small request
// while others have taken all the memory.
#define BYTE_QUEUE_SMALL ((size_t)4 << 10)

typedef struct ByteQueue {
    Buffer buffer; // append to this
    size_t taken;  // add to this
    size_t peak;   // the most that it has held since it was last trimmed
} ByteQueue;

static inline size_t byte_queue_size(const ByteQueue *queue) {
    return queue->buffer.size - queue->taken;
}

static inline Bytes byte_queue_bytes(const ByteQueue *queue) {
    const uint8_t *data = queue->buffer.data ? queue->buffer.data : (const uint8_t *)"";
    return (Bytes){data + queue->taken, byte_queue_size(queue)};
}

void byte_queue_fini(ByteQueue *queue);

// Forgets what has been taken. Offsets into the buffer hold until this is called.
void byte_queue_compact(ByteQueue *queue);

void byte_queue_clear(ByteQueue *queue);

// Moves all of `from` to the back of `to`; without a copy if `to` is empty.
MUST_USE bool byte_queue_move(ByteQueue *to, ByteQueue *from, Error *error);

// Puts `header` in front of what the buffer holds from `offset` on.
MUST_USE bool byte_queue_insert(ByteQueue *queue, size_t offset, Bytes header, Error *error);

// Shrinks an empty queue if most of its memory has gone unused since the last call.
void byte_queue_trim(ByteQueue *queue);
