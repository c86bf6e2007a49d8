#include "net/byte_queue.h"

#include <string.h>

// A queue may keep this many times what it needs.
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
    size_t allowed = BYTE_QUEUE_SMALL + MAX_SLACK * MAX(queue->peak, queue->buffer.size);
    queue->peak = 0;
    if (byte_queue_size(queue) > 0 || queue->buffer.capacity <= allowed) {
        return;
    }
    Buffer small = {.budget = queue->buffer.budget};
    byte_queue_fini(queue);
    if (buffer_reserve(&small, BYTE_QUEUE_SMALL, &(Error){0})) {
        queue->buffer = small;
    }
}
