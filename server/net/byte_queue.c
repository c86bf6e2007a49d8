#include "net/byte_queue.h"

#include <string.h>

// A queue that is in use at all may keep this much, and this many times what it needs.
#define SMALL_CAPACITY ((size_t)8 << 10)
#define MAX_SLACK 8

void byte_queue_fini(ByteQueue *queue) {
    buffer_fini(&queue->buffer);
    queue->taken = 0;
}

void byte_queue_compact(ByteQueue *queue) {
    Bytes rest = byte_queue_bytes(queue);
    queue->peak = MAX(queue->peak, queue->buffer.size);
    if (queue->taken > 0) {
        memmove(queue->buffer.data, rest.data, rest.size);
        queue->buffer.size = rest.size;
        queue->taken = 0;
    }
}

void byte_queue_clear(ByteQueue *queue) {
    queue->taken = queue->buffer.size;
    byte_queue_compact(queue);
}

bool byte_queue_move(ByteQueue *to, ByteQueue *from, Error *error) {
    byte_queue_compact(to);
    byte_queue_compact(from);
    if (to->buffer.size == 0 && from->buffer.size > 0) {
        ByteQueue empty = *to;
        *to = *from;
        *from = empty;
        return true;
    }
    bool moved = buffer_append(&to->buffer, from->buffer.data, from->buffer.size, error);
    byte_queue_clear(from);
    return moved;
}

bool byte_queue_insert(ByteQueue *queue, size_t offset, Bytes header, Error *error) {
    Buffer *buffer = &queue->buffer;
    if (!buffer_reserve(buffer, header.size, error)) {
        return false;
    }
    memmove(buffer->data + offset + header.size, buffer->data + offset, buffer->size - offset);
    memcpy(buffer->data + offset, header.data, header.size);
    buffer->size += header.size;
    return true;
}

void byte_queue_trim(ByteQueue *queue) {
    size_t peak = MAX(queue->peak, queue->buffer.size);
    size_t allowed = peak > 0 ? SMALL_CAPACITY + MAX_SLACK * peak : 0;
    if (byte_queue_size(queue) == 0 && queue->buffer.capacity > allowed) {
        byte_queue_fini(queue);
    }
    queue->peak = 0;
}
