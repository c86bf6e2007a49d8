#include "net/connection.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>

// A buffer starts small, for the sake of idle sessions. It grows in proportion to what has arrived
// rather than to what a length prefix promises, but in steps so long that the loop copies little.
#define MAX_GROWTH 8

// The loop turns to other sockets after this much.
#define MAX_READ_AT_ONCE ((size_t)1 << 20)

void connection_abort(Connection *connection) {
    static const Error gone = {ERROR_UNAVAILABLE, .message = "the client has gone"};
    connection->gone = true;
    connection->job.stop = &gone;
}

void connection_dismiss(Connection *connection, DismissReason reason) {
    ServerContext *server = connection->channel.server;
    if (!connection->dismiss_error) {
        connection->dismiss_error = &server->dismiss_errors[reason];
        traffic_note_dismissal(&server->traffic, reason, connection->peer.text,
                               connection->dismiss_error);
    }
}

void connection_dismiss_if_revoked(Connection *connection) {
    const Session *session = connection->channel.session;
    if (session && !connection->dismiss_error && session_is_revoked(session)) {
        connection_dismiss(connection, DISMISS_REVOKED);
        connection->woken = true;
    }
}

bool connection_is_runnable(const Connection *connection) {
    const Channel *channel = &connection->channel;
    if (connection->gone || byte_queue_size(&channel->output) >= MAX_UNSENT) {
        return false;
    }
    return channel_is_ready(channel) ||
           (channel->parked && (connection->woken || channel->server->stopping));
}

static bool is_discarding(const Connection *connection) {
    return connection->dismiss_error ||
           (connection->phase != PHASE_WORKING && connection->channel.ended);
}

bool connection_wants_input(const Connection *connection) {
    const Channel *channel = &connection->channel;
    if (connection->gone || connection->input_ended) {
        return false;
    }
    if (is_discarding(connection)) {
        return true;
    }
    if (!connection->authenticated && connection->allowance == 0) {
        return false;
    }
    if (connection->phase == PHASE_WORKING) {
        return connection->backlog + byte_queue_size(&connection->arrived) < MAX_READ_AHEAD;
    }
    return byte_queue_size(&channel->input) < MAX_READ_AHEAD || !channel_has_work(channel);
}

// How much came: 0 if nothing did, for whatever reason.
static size_t receive(Connection *connection, uint8_t *into, size_t room) {
    ssize_t size = recv(connection->socket, into, room, 0);
    if (size > 0) {
        connection->channel.server->traffic.received_bytes += (size_t)size;
        return (size_t)size;
    }
    if (size == 0) {
        connection->input_ended = true;
    }
    if (size == 0 ? connection_peer_state(connection) == PEER_GONE
                  : errno != EAGAIN && errno != EINTR) {
        connection_abort(connection);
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
    const Channel *channel = &connection->channel;
    size_t extra = BYTE_QUEUE_SMALL;
    if (connection->phase != PHASE_WORKING && buffer->size > 0) {
        size_t wanted = MIN(channel_wanted(channel), MAX_GROWTH * buffer->size);
        extra += wanted - MIN(wanted, buffer->size);
    }
    return buffer_reserve(buffer, extra, &(Error){0});
}

// Like `discard`, returns how much came if there may be more, and otherwise 0.
static size_t keep(Connection *connection) {
    ByteQueue *queue =
        connection->phase == PHASE_WORKING ? &connection->arrived : &connection->channel.input;
    Buffer *buffer = &queue->buffer;
    if (buffer->size == buffer->capacity && !make_room(connection, buffer)) {
        if (connection->phase == PHASE_WORKING) {
            connection->backlog = MAX_READ_AHEAD; // the input may have room, once the job has run
        } else {
            connection_dismiss(connection, DISMISS_NO_MEMORY);
        }
        return 0;
    }
    size_t room = buffer->capacity - buffer->size;
    if (!connection->authenticated) {
        room = MIN(room, connection->allowance);
    }
    size_t size = receive(connection, buffer->data + buffer->size, room);
    buffer->size += size;
    connection->allowance -= connection->authenticated ? 0 : size;
    connection->made_progress |= size > 0;
    return size == room ? size : 0;
}

void connection_receive(Connection *connection) {
    size_t total = 0;
    while (total < MAX_READ_AT_ONCE && connection_wants_input(connection)) {
        size_t size = is_discarding(connection) ? discard(connection) : keep(connection);
        if (size == 0) {
            return;
        }
        total += size;
    }
}

bool connection_send(Connection *connection) {
    ByteQueue *output = &connection->channel.output;
    size_t end = MIN(output->buffer.size, connection->step_start);
    if (output->taken >= end || connection->gone) {
        return false;
    }
    ssize_t size =
        send(connection->socket, byte_queue_bytes(output).data, end - output->taken, MSG_NOSIGNAL);
    if (size < 0) {
        if (errno != EAGAIN && errno != EINTR) {
            connection_abort(connection);
        }
        return false;
    }
    output->taken += (size_t)size;
    connection->channel.server->traffic.sent_bytes += (size_t)size;
    return true;
}

PeerState connection_peer_state(const Connection *connection) {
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
