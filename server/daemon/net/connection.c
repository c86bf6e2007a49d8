// The loop's side of a connection: its life, and its limits on time.
#include "net/connection.h"

#include <unistd.h>

#include "telemetry/log.h"

// Closing a TCP socket with input unread resets it, and the client may lose the last reply. So the
// server closes its own side, and discards input for this long or until the client closes too.
#define LINGER_MILLISECONDS 2000

#define STRANGER_MILLISECONDS (UINT64_C(1000) * STRANGER_SECONDS)

static void on_socket(uv_poll_t *poll, int status, int events);

void connection_lose(Connection *connection) {
    static const Error gone = {ERROR_UNAVAILABLE, .message = "the client has gone"};
    connection->gone = true;
    connection->job.stop = &gone;
}

void connection_dismiss(Connection *connection, Dismissal dismissal) {
    Hub *hub = connection->hub;
    if (!connection->dismissal) {
        connection->dismissal = &hub->dismissals[dismissal];
        traffic_note_dismissal(&hub->site.traffic, dismissal, connection->peer.text,
                               connection->dismissal);
    }
}

// Probes and scrapes come over HTTP all day, and are not news.
static LogLevel log_level_of(const Connection *connection) {
    bool is_session = connection->conversation.protocol->is_session;
    return is_session && !connection->turned_away ? LOG_INFO : LOG_DEBUG;
}

static void on_handle_closed(uv_handle_t *handle) {
    Connection *connection = handle->data;
    if (--connection->open_handles == 0) {
        uv_mutex_destroy(&connection->lock);
        memory_free(connection);
    }
}

static void close_socket(Connection *connection) {
    Hub *hub = connection->hub;
    LOG(log_level_of(connection), "disconnected", LOG_TEXT("peer", connection->peer.text));
    uv_timer_stop(&connection->timer);
    uv_close((uv_handle_t *)&connection->poll, on_handle_closed);
    close(connection->socket);
    byte_queue_fini(&connection->arrived);
    if (connection->turned_away) {
        hub->turning_away--;
    } else {
        hub->site.traffic.connections--;
    }
    connection->phase = PHASE_FREEING;
}

static void leave_hub(Connection *connection) {
    Hub *hub = connection->hub;
    hub_forget(hub, connection);
    TAILQ_REMOVE(&hub->connections, connection, among_all);
    hub->in_hand -= !connection->conversation.late;
    uv_close((uv_handle_t *)&connection->timer, on_handle_closed);
}

static void on_wait_over(uv_timer_t *timer) {
    Connection *connection = timer->data;
    connection->woken = true;
    connection_attend(connection);
}

static void wait_parked(Connection *connection) {
    int64_t left = connection->wake_at - clock_now();
    uv_update_time(&connection->hub->loop);
    uv_timer_start(&connection->timer, on_wait_over, MAX(left, 0) / MILLISECOND + 1, 0);
}

// A client with no request under way is owed neither news of a shutdown nor time to read it.
static bool leaves_quietly(const Connection *connection) {
    return connection->dismissal == &connection->hub->dismissals[DISMISSAL_SHUTDOWN] &&
           !connection->discarded;
}

static void say_goodbye_if_due(Connection *connection) {
    Conversation *conversation = &connection->conversation;
    if (conversation->over || conversation_is_owed(conversation)) {
        return;
    }
    if (!connection->admitted && connection->allowance == 0) {
        connection_dismiss(connection, DISMISSAL_NO_TOKEN);
    }
    if (connection->dismissal || connection->input_ended) {
        connection->discarded |= conversation_has_request(conversation);
        conversation_end(conversation, leaves_quietly(connection) ? NULL : connection->dismissal);
    }
}

static void advance_resting(Connection *connection) {
    Conversation *conversation = &connection->conversation;
    say_goodbye_if_due(connection);
    connection->moved |= transfer_send(connection);
    if (turn_is_due(connection)) {
        uv_timer_stop(&connection->timer);
        connection->phase = PHASE_WORKING;
    } else if (conversation->parked && !connection->woken) {
        wait_parked(connection);
    } else if (conversation->over && byte_queue_size(&conversation->output) == 0) {
        shutdown(connection->socket, SHUT_WR);
        connection->phase = PHASE_LINGERING;
        connection->still_since = uv_now(&connection->hub->loop);
    }
}

static bool is_done_with_socket(const Connection *connection) {
    if (connection->phase == PHASE_LINGERING) {
        return connection->gone || connection->input_ended || leaves_quietly(connection);
    }
    return connection->phase == PHASE_RESTING && connection->gone;
}

static void watch_socket(Connection *connection) {
    bool has_output =
        connection->phase == PHASE_RESTING && byte_queue_size(&connection->conversation.output) > 0;
    int events =
        (transfer_wants_input(connection) ? UV_READABLE : 0) | (has_output ? UV_WRITABLE : 0);
    if (events != connection->events) {
        connection->events = events;
        uv_poll_start(&connection->poll, events, on_socket);
    }
}

// Every event ends here. A worker is woken only once the lock is free for it to take.
static void advance_and_unlock(Connection *connection) {
    Phase before = connection->phase;
    if (connection->phase == PHASE_RESTING) {
        advance_resting(connection);
    }
    if (is_done_with_socket(connection)) {
        close_socket(connection);
    }
    Phase phase = connection->phase;
    if (phase < PHASE_FREEING) {
        watch_socket(connection);
    }
    uv_mutex_unlock(&connection->lock);
    if (phase != before && (phase == PHASE_WORKING || phase == PHASE_FREEING)) {
        pool_submit(connection->hub->site.pool, &connection->job);
    } else if (phase == PHASE_FREED) {
        leave_hub(connection);
    }
}

void connection_attend(Connection *connection) {
    uv_mutex_lock(&connection->lock);
    advance_and_unlock(connection);
}

static void on_socket(uv_poll_t *poll, int status, int events) {
    Connection *connection = poll->data;
    uv_mutex_lock(&connection->lock);
    if (status < 0) {
        connection_lose(connection);
    } else if (events & UV_READABLE) {
        transfer_receive(connection);
    }
    advance_and_unlock(connection);
}

static void enforce_resting_limits(Connection *connection, uint64_t now) {
    const Conversation *conversation = &connection->conversation;
    uint64_t stall = connection->hub->site.limits.stall_seconds.most * 1000;
    bool is_stalled = now - connection->still_since >= stall;
    if (is_stalled && byte_queue_size(&conversation->output) > 0) {
        connection_dismiss(connection, DISMISSAL_UNREAD);
        connection_lose(connection);
    } else if (is_stalled && !conversation->parked && conversation_has_request(conversation)) {
        connection_dismiss(connection, DISMISSAL_HALF_SENT);
    }
    uint64_t as_stranger = now - connection->stranger_since;
    if (as_stranger >= STRANGER_MILLISECONDS) {
        connection_dismiss(connection, DISMISSAL_NO_TOKEN);
    }
    if (as_stranger >= STRANGER_MILLISECONDS + LINGER_MILLISECONDS) {
        connection_lose(connection); // it is spinning out the reading of its refusals
    }
}

void connection_sweep(Connection *connection) {
    uint64_t now = uv_now(&connection->hub->loop);
    uv_mutex_lock(&connection->lock);
    if (connection->admitted) {
        connection->stranger_since = now;
    }
    if (connection->phase == PHASE_RESTING) {
        if (connection->moved) {
            connection->moved = false;
            connection->still_since = now;
        }
        enforce_resting_limits(connection, now);
    }
    bool has_lingered = connection->phase == PHASE_LINGERING &&
                        now - connection->still_since >= LINGER_MILLISECONDS;
    // A socket that is not being watched does not report its end.
    bool is_unwatched = connection->phase < PHASE_FREEING && connection->events == 0;
    if (has_lingered || (is_unwatched && transfer_peer_state(connection) == PEER_GONE)) {
        connection_lose(connection);
    }
    advance_and_unlock(connection);
}

void connection_trim(Connection *connection) {
    uv_mutex_lock(&connection->lock);
    if (connection->phase == PHASE_RESTING) {
        conversation_trim(&connection->conversation);
        byte_queue_trim(&connection->arrived);
    }
    uv_mutex_unlock(&connection->lock);
}

void connection_drain(Connection *connection) {
    uv_mutex_lock(&connection->lock);
    if (connection->phase < PHASE_LINGERING) {
        transfer_receive(connection);
        connection_dismiss(connection, DISMISSAL_SHUTDOWN);
        transfer_receive(connection);
    }
    advance_and_unlock(connection);
}

void connection_interrupt(Connection *connection) {
    connection->job.stop = &connection->hub->dismissals[DISMISSAL_SHUTDOWN];
}

void connection_drop(Connection *connection) {
    connection_lose(connection);
    connection_attend(connection);
}

static void wake(void *context) {
    Connection *connection = context;
    connection->woken = true;
    hub_call(connection->hub, connection);
}

static bool has_run_everything(const Connection *connection) {
    if (connection->phase == PHASE_WORKING) {
        return connection->spent && byte_queue_size(&connection->arrived) == 0;
    }
    return !conversation_is_owed(&connection->conversation);
}

// So that a writer that reconnects is not refused on account of its own last connection.
static bool has_gone(void *context) {
    Connection *connection = context;
    uv_mutex_lock(&connection->lock);
    bool left = connection->gone || connection->phase >= PHASE_LINGERING;
    if (!left) {
        PeerState state = transfer_peer_state(connection);
        left = state == PEER_GONE || (state == PEER_FINISHED && has_run_everything(connection));
    }
    uv_mutex_unlock(&connection->lock);
    return left;
}

static Connection *connection_new(Hub *hub, int socket, const AddressText *peer,
                                  const Protocol *protocol, Error *error) {
    // Not charged to the budget: --max-connections bounds these, and a server that is short of
    // memory must still be able to say so.
    Connection *connection = memory_new_zeroed(NULL, sizeof *connection, error);
    if (!connection) {
        return NULL;
    }
    int status = uv_poll_init_socket(&hub->loop, &connection->poll, socket);
    if (status != 0) {
        error_set(error, ERROR_UNAVAILABLE, "%s", uv_strerror(status));
        memory_free(connection);
        return NULL;
    }
    uv_timer_init(&hub->loop, &connection->timer);
    uv_mutex_init(&connection->lock);
    connection->poll.data = connection->timer.data = connection;
    connection->open_handles = 2;
    connection->hub = hub;
    connection->socket = socket;
    connection->peer = *peer;
    connection->job = turn_job;
    connection->job.timeout = &hub->timeout;
    SessionOptions options = {
        .peer = connection->peer.text, .wake = wake, .has_gone = has_gone, .context = connection};
    conversation_init(&connection->conversation, &hub->site, protocol, &options);
    connection->arrived.buffer.budget = connection->conversation.input.buffer.budget;
    connection->admitted = connection->conversation.admitted;
    connection->allowance = STRANGER_BYTES;
    connection->step_start = SIZE_MAX;
    connection->still_since = connection->stranger_since = uv_now(&hub->loop);
    return connection;
}

void connection_open(Hub *hub, int socket, const AddressText *peer, const Protocol *protocol,
                     bool turned_away) {
    Error error = {0};
    Connection *connection = connection_new(hub, socket, peer, protocol, &error);
    if (!connection) {
        traffic_note_dismissal(&hub->site.traffic, DISMISSAL_NO_MEMORY, peer->text, &error);
        close(socket);
        return;
    }
    TAILQ_INSERT_TAIL(&hub->connections, connection, among_all);
    hub->in_hand += !connection->conversation.late;
    connection->turned_away = turned_away;
    LOG(log_level_of(connection), "connected", LOG_TEXT("peer", peer->text),
        LOG_TEXT("protocol", protocol->name));
    bool has_memory =
        turned_away || !protocol->is_session ||
        conversation_begin_session(&connection->conversation, NULL, ACCESS_NONE, &error);

    uv_mutex_lock(&connection->lock);
    if (turned_away) {
        hub->turning_away++;
        connection_dismiss(connection, DISMISSAL_FULL);
    } else {
        hub->site.traffic.connections++;
        hub->site.traffic.accepted++;
    }
    if (!has_memory) {
        connection_dismiss(connection, DISMISSAL_NO_MEMORY);
    }
    advance_and_unlock(connection);
}
