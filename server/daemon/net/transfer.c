// A connection's system calls.
#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "net/connection.h"

// A buffer starts small, for the sake of idle sessions. It grows in proportion to what has arrived
// rather than to what a length prefix promises, but in steps so long that the loop copies little.
#define MAX_GROWTH 8

// The loop turns to other sockets after this much.
#define MAX_READ_AT_ONCE ((size_t)1 << 20)

static bool is_discarding(const Connection *connection) {
    return connection->dismissal ||
           (connection->phase != PHASE_WORKING && connection->conversation.over);
}

bool transfer_wants_input(const Connection *connection) {
    const Conversation *conversation = &connection->conversation;
    if (connection->gone || connection->input_ended) {
        return false;
    }
    if (is_discarding(connection)) {
        return true;
    }
    if (!connection->admitted && connection->allowance == 0) {
        return false;
    }
    if (connection->phase == PHASE_WORKING) {
        return connection->backlog + byte_queue_size(&connection->arrived) < MAX_READ_AHEAD;
    }
    return byte_queue_size(&conversation->input) < MAX_READ_AHEAD ||
           !conversation_is_owed(conversation);
}

// How much came: 0 if nothing did, for whatever reason.
static size_t receive(Connection *connection, uint8_t *into, size_t room) {
    ssize_t size = recv(connection->socket, into, room, 0);
    if (size > 0) {
        connection->hub->site.traffic.received_bytes += (size_t)size;
        return (size_t)size;
    }
    if (size == 0) {
        connection->input_ended = true;
    }
    if (size == 0 ? transfer_peer_state(connection) == PEER_GONE
                  : errno != EAGAIN && errno != EINTR) {
        connection_lose(connection);
    }
    return 0;
}

static size_t discard(Connection *connection) {
    uint8_t bin[64 << 10];
    size_t size = receive(connection, bin, sizeof bin);
    connection->discarded |= size > 0;
    return size == sizeof bin ? size : 0;
}

static bool make_room(Connection *connection, Buffer *buffer) {
    const Conversation *conversation = &connection->conversation;
    size_t extra = BYTE_QUEUE_SMALL;
    if (connection->phase != PHASE_WORKING && buffer->size > 0) {
        size_t wanted = MIN(conversation_wanted(conversation), MAX_GROWTH * buffer->size);
        extra += wanted - MIN(wanted, buffer->size);
    }
    Error error = {0};
    return buffer_reserve(buffer, extra, &error);
}

// Like `discard`, returns how much came if there may be more, and otherwise 0.
static size_t keep(Connection *connection) {
    ByteQueue *queue =
        connection->phase == PHASE_WORKING ? &connection->arrived : &connection->conversation.input;
    Buffer *buffer = &queue->buffer;
    if (buffer->size == buffer->capacity && !make_room(connection, buffer)) {
        if (connection->phase == PHASE_WORKING) {
            connection->backlog = MAX_READ_AHEAD; // the input may have room, once the turn is over
        } else {
            connection_dismiss(connection, DISMISSAL_NO_MEMORY);
        }
        return 0;
    }
    size_t room = buffer->capacity - buffer->size;
    if (!connection->admitted) {
        room = MIN(room, connection->allowance);
    }
    size_t size = receive(connection, buffer->data + buffer->size, room);
    buffer->size += size;
    connection->allowance -= connection->admitted ? 0 : size;
    connection->moved |= size > 0;
    return size == room ? size : 0;
}

void transfer_receive(Connection *connection) {
    size_t total = 0;
    while (total < MAX_READ_AT_ONCE && transfer_wants_input(connection)) {
        size_t size = is_discarding(connection) ? discard(connection) : keep(connection);
        if (size == 0) {
            return;
        }
        total += size;
    }
}

bool transfer_send(Connection *connection) {
    ByteQueue *output = &connection->conversation.output;
    size_t end = MIN(output->buffer.size, connection->step_start);
    if (output->taken >= end || connection->gone) {
        return false;
    }
    ssize_t size =
        send(connection->socket, byte_queue_bytes(output).data, end - output->taken, MSG_NOSIGNAL);
    if (size < 0) {
        if (errno != EAGAIN && errno != EINTR) {
            connection_lose(connection);
        }
        return false;
    }
    output->taken += (size_t)size;
    connection->hub->site.traffic.sent_bytes += (size_t)size;
    return true;
}

PeerState transfer_peer_state(const Connection *connection) {
    struct pollfd state = {.fd = connection->socket, .events = POLLRDHUP};
    if (poll(&state, 1, 0) != 1) {
        return PEER_PRESENT;
    }
    if (state.revents & (POLLHUP | POLLERR)) {
        return PEER_GONE;
    }
    int unread = 0;
    ioctl(connection->socket, FIONREAD, &unread);
    return unread == 0 ? PEER_FINISHED : PEER_PRESENT;
}
