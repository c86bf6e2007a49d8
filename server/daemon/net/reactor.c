#include "net/reactor.h"

#include <inttypes.h>
#include <unistd.h>

#include "net/connection_job.h"
#include "telemetry/log.h"

// Closing a TCP socket with input unread resets it, and the client may lose the last reply. So the
// server closes its own side, and discards input for this long or until the client closes too.
#define LINGER_MILLISECONDS 2000

#define UNAUTHENTICATED_MILLISECONDS (UINT64_C(1000) * UNAUTHENTICATED_SECONDS)

#define PROBATION_MILLISECONDS 2000

// One more displaces the oldest, so that clients who stay silent cannot shut a probe out.
#define MAX_ON_PROBATION 128

// Workers can post as fast as the loop answers, and it has sockets to see to as well.
#define MAX_POSTS_AT_ONCE 256

static void on_socket(uv_poll_t *poll, int status, int events);
static void connection_update(Connection *connection);

// Probes and scrapes come over HTTP all day, and are not news.
static LogLevel log_level_of(const Connection *connection) {
    bool is_session = connection->channel.protocol->is_session;
    return is_session && connection->is_counted ? LOG_INFO : LOG_DEBUG;
}

static void on_handle_closed(uv_handle_t *handle) {
    Connection *connection = handle->data;
    if (--connection->open_handles == 0) {
        uv_mutex_destroy(&connection->lock);
        budget_release(connection->channel.session_options.budget);
        memory_free(connection);
    }
}

static void leave_probation(Connection *connection) {
    if (connection->probation_link.tqe_prev) {
        TAILQ_REMOVE(&connection->reactor->probation, connection, probation_link);
        connection->probation_link.tqe_prev = NULL;
        connection->reactor->probation_count--;
    }
}

// Any connection that counts may be a writer's that has died without a word, or may have taken the
// place of one. So writers that return may double their number.
static void count_if_admitted(Connection *connection) {
    ServerContext *server = &connection->reactor->server;
    if (connection->is_counted || connection->on_probation || connection->phase >= PHASE_FREEING) {
        return;
    }
    if (server->traffic.connections >= 2 * server->limits.connections.most + MAX_ON_PROBATION) {
        connection_dismiss(connection, DISMISS_FULL);
        return;
    }
    leave_probation(connection);
    connection->is_counted = true;
    server->traffic.connections++;
    server->traffic.accepted++;
    LOG(log_level_of(connection), "connected", LOG_TEXT("peer", connection->peer.text),
        LOG_TEXT("protocol", connection->channel.protocol->name));
}

static void close_socket(Connection *connection) {
    Reactor *reactor = connection->reactor;
    LOG(log_level_of(connection), "disconnected", LOG_TEXT("peer", connection->peer.text));
    uv_timer_stop(&connection->timer);
    uv_close((uv_handle_t *)&connection->poll, on_handle_closed);
    close(connection->socket);
    byte_queue_fini(&connection->arrived);
    if (connection->is_counted) {
        reactor->server.traffic.connections--;
    } else {
        leave_probation(connection);
    }
    connection->phase = PHASE_FREEING;
}

static void leave_reactor(Connection *connection) {
    Reactor *reactor = connection->reactor;
    inbox_take(&reactor->inbox, &connection->inbox_node);
    TAILQ_REMOVE(&reactor->connections, connection, link);
    reactor->to_drain -= !connection->channel.began_in_shutdown;
    uv_close((uv_handle_t *)&connection->timer, on_handle_closed);
}

static void on_wait_over(uv_timer_t *timer) {
    Connection *connection = timer->data;
    connection->woken = true;
    connection_update(connection);
}

static void wait_parked(Connection *connection) {
    int64_t left = connection->wake_at - clock_now();
    uv_update_time(&connection->reactor->loop);
    uv_timer_start(&connection->timer, on_wait_over, MAX(left, 0) / MILLISECOND + 1, 0);
}

// At shutdown, a client with no request under way is closed with no error and no lingering.
static bool leaves_quietly(const Connection *connection) {
    return connection->dismiss_error ==
               &connection->reactor->server.dismiss_errors[DISMISS_SHUTDOWN] &&
           !connection->discarded;
}

static void end_channel_if_due(Connection *connection) {
    Channel *channel = &connection->channel;
    if (channel->ended || channel_has_work(channel)) {
        return;
    }
    if (!connection->authenticated && connection->allowance == 0) {
        connection_dismiss(connection, DISMISS_NO_TOKEN);
    }
    if (connection->dismiss_error || connection->input_ended) {
        connection->discarded |= channel_has_request(channel);
        channel_end(channel, leaves_quietly(connection) ? NULL : connection->dismiss_error);
    }
}

static void advance_idle(Connection *connection) {
    Channel *channel = &connection->channel;
    connection_dismiss_if_revoked(connection);
    end_channel_if_due(connection);
    connection->made_progress |= connection_send(connection);
    if (connection_is_runnable(connection)) {
        uv_timer_stop(&connection->timer);
        connection->phase = PHASE_WORKING;
    } else if (channel->parked && !connection->woken) {
        wait_parked(connection);
    } else if (channel->ended && byte_queue_size(&channel->output) == 0) {
        shutdown(connection->socket, SHUT_WR);
        connection->phase = PHASE_LINGERING;
        connection->last_progress = uv_now(&connection->reactor->loop);
    }
}

static bool is_done_with_socket(const Connection *connection) {
    if (connection->phase == PHASE_LINGERING) {
        return connection->gone || connection->input_ended || leaves_quietly(connection);
    }
    return connection->phase == PHASE_IDLE && connection->gone;
}

static void watch_socket(Connection *connection) {
    bool has_output =
        connection->phase == PHASE_IDLE && byte_queue_size(&connection->channel.output) > 0;
    int events =
        (connection_wants_input(connection) ? UV_READABLE : 0) | (has_output ? UV_WRITABLE : 0);
    if (events != connection->events) {
        connection->events = events;
        uv_poll_start(&connection->poll, events, on_socket);
    }
}

// Every event ends here. A worker is woken only once the lock is free for it to take.
static void advance_and_unlock(Connection *connection) {
    ConnectionPhase before = connection->phase;
    count_if_admitted(connection);
    if (connection->phase == PHASE_IDLE) {
        advance_idle(connection);
    }
    if (is_done_with_socket(connection)) {
        close_socket(connection);
    }
    ConnectionPhase phase = connection->phase;
    if (phase < PHASE_FREEING) {
        watch_socket(connection);
    }
    uv_mutex_unlock(&connection->lock);
    if (phase != before && (phase == PHASE_WORKING || phase == PHASE_FREEING)) {
        pool_submit(connection->reactor->server.pool, &connection->job);
    } else if (phase == PHASE_FREED) {
        leave_reactor(connection);
    }
}

static void connection_update(Connection *connection) {
    uv_mutex_lock(&connection->lock);
    advance_and_unlock(connection);
}

static void on_socket(uv_poll_t *poll, int status, int events) {
    Connection *connection = poll->data;
    uv_mutex_lock(&connection->lock);
    if (status < 0) {
        connection_abort(connection);
    } else if (events & UV_READABLE) {
        connection_receive(connection);
    }
    advance_and_unlock(connection);
}

static void enforce_idle_limits(Connection *connection, uint64_t now) {
    const Channel *channel = &connection->channel;
    uint64_t stall = connection->reactor->server.limits.stall_seconds.most * 1000;
    bool is_stalled = now - connection->last_progress >= stall;
    if (is_stalled && byte_queue_size(&channel->output) > 0) {
        connection_dismiss(connection, DISMISS_UNREAD);
        connection_abort(connection);
    } else if (is_stalled && !channel->parked && channel_has_request(channel)) {
        connection_dismiss(connection, DISMISS_HALF_SENT);
    }
    uint64_t unauthenticated_for = now - connection->unauthenticated_since;
    if (unauthenticated_for >= UNAUTHENTICATED_MILLISECONDS) {
        connection_dismiss(connection, DISMISS_NO_TOKEN);
    }
    if (unauthenticated_for >= UNAUTHENTICATED_MILLISECONDS + LINGER_MILLISECONDS) {
        connection_abort(connection); // it stays by reading its refusals slowly
    }
}

// What others took while there was room must not keep a match from growing into it.
static void take_back_memory(Connection *connection) {
    const Channel *channel = &connection->channel;
    bool is_unread = byte_queue_size(&channel->output) > 0;
    if ((is_unread || channel->parked || channel_has_request(channel)) &&
        service_wants_back(channel->server->service, channel->session_options.budget) &&
        !(channel->session && session_runs_match(channel->session))) {
        connection_dismiss(connection, DISMISS_NO_MEMORY);
        if (is_unread || channel->parked) {
            connection_abort(connection);
        }
    }
}

void connection_sweep(Connection *connection) {
    uint64_t now = uv_now(&connection->reactor->loop);
    uv_mutex_lock(&connection->lock);
    if (connection->authenticated) {
        connection->unauthenticated_since = now;
    }
    if (connection->on_probation && now - connection->opened_at >= PROBATION_MILLISECONDS &&
        connection->phase == PHASE_IDLE && !connection->channel.ended) {
        connection_dismiss(connection, DISMISS_FULL);
    }
    if (connection->phase == PHASE_IDLE) {
        if (connection->made_progress) {
            connection->made_progress = false;
            connection->last_progress = now;
        }
        enforce_idle_limits(connection, now);
        take_back_memory(connection);
    }
    bool has_lingered = connection->phase == PHASE_LINGERING &&
                        now - connection->last_progress >= LINGER_MILLISECONDS;
    // A socket that is not being watched does not report its end.
    bool is_unwatched = connection->phase < PHASE_FREEING && connection->events == 0;
    if (has_lingered || (is_unwatched && connection_peer_state(connection) == PEER_GONE)) {
        connection_abort(connection);
    }
    advance_and_unlock(connection);
}

void connection_trim(Connection *connection) {
    uv_mutex_lock(&connection->lock);
    if (connection->phase == PHASE_IDLE) {
        channel_trim(&connection->channel);
        byte_queue_trim(&connection->arrived);
    }
    uv_mutex_unlock(&connection->lock);
}

void connection_drain(Connection *connection) {
    uv_mutex_lock(&connection->lock);
    if (connection->phase < PHASE_LINGERING) {
        connection_receive(connection);
        connection_dismiss(connection, DISMISS_SHUTDOWN);
        connection_receive(connection);
    }
    advance_and_unlock(connection);
}

void connection_interrupt(Connection *connection) {
    connection->job.stop = &connection->reactor->server.dismiss_errors[DISMISS_SHUTDOWN];
}

void connection_drop(Connection *connection) {
    connection_abort(connection);
    connection_update(connection);
}

static void wake(void *context) {
    Connection *connection = context;
    connection->woken = true;
    inbox_post(connection->inbox, &connection->inbox_node);
}

static bool has_run_everything(const Connection *connection) {
    if (connection->phase == PHASE_WORKING) {
        return connection->only_sending && byte_queue_size(&connection->arrived) == 0;
    }
    return !channel_has_work(&connection->channel);
}

// So that a writer that reconnects is not refused on account of its own last connection.
static bool has_gone(void *context) {
    Connection *connection = context;
    uv_mutex_lock(&connection->lock);
    bool left = connection->gone || connection->phase >= PHASE_LINGERING;
    if (!left) {
        PeerState state = connection_peer_state(connection);
        left = state == PEER_GONE || (state == PEER_FINISHED && has_run_everything(connection));
    }
    uv_mutex_unlock(&connection->lock);
    return left;
}

bool reactor_is_full(const Reactor *reactor) {
    return reactor->server.traffic.connections >= reactor->server.limits.connections.most;
}

static Connection *connection_new(Reactor *reactor, int socket, const AddressText *peer,
                                  const Protocol *protocol, Error *error) {
    // Not charged to the budget: --max-connections bounds these, and a server that is short of
    // memory must still be able to say so.
    Connection *connection = memory_new_zeroed(NULL, sizeof *connection, error);
    if (!connection) {
        return NULL;
    }
    Budget *budget = service_new_budget(reactor->server.service, NO_LIMIT, error);
    int status =
        budget ? uv_poll_init_socket(&reactor->loop, &connection->poll, socket) : UV_ENOMEM;
    if (status != 0) {
        error_set(error, ERROR_UNAVAILABLE, "%s", uv_strerror(status));
        budget_release(budget);
        memory_free(connection);
        return NULL;
    }
    uv_timer_init(&reactor->loop, &connection->timer);
    uv_mutex_init(&connection->lock);
    connection->poll.data = connection->timer.data = connection;
    connection->open_handles = 2;
    connection->reactor = reactor;
    connection->inbox = &reactor->inbox;
    connection->socket = socket;
    connection->peer = *peer;
    connection->job = connection_job;
    connection->job.timeout = &reactor->server.timeout;
    SessionOptions options = {.peer = connection->peer.text,
                              .budget = budget,
                              .on_probation = reactor_is_full(reactor),
                              .wake = wake,
                              .has_gone = has_gone,
                              .context = connection};
    channel_init(&connection->channel, &reactor->server, protocol, &options);
    connection->arrived.buffer.budget = budget;
    connection->authenticated = connection->channel.authenticated;
    connection->on_probation = options.on_probation;
    connection->opened_at = uv_now(&reactor->loop);
    connection->allowance = UNAUTHENTICATED_BYTES;
    connection->step_start = SIZE_MAX;
    connection->last_progress = connection->unauthenticated_since = uv_now(&reactor->loop);
    return connection;
}

// It is told why if the socket takes that at once.
static void displace(Connection *connection) {
    leave_probation(connection);
    uv_mutex_lock(&connection->lock);
    connection_dismiss(connection, DISMISS_FULL);
    advance_and_unlock(connection);
    connection_drop(connection);
}

static void begin_probation(Connection *connection) {
    Reactor *reactor = connection->reactor;
    TAILQ_INSERT_TAIL(&reactor->probation, connection, probation_link);
    if (++reactor->probation_count > MAX_ON_PROBATION) {
        displace(TAILQ_FIRST(&reactor->probation));
    }
}

void connection_open(Reactor *reactor, int socket, const AddressText *peer,
                     const Protocol *protocol) {
    Error error = {0};
    Connection *connection = connection_new(reactor, socket, peer, protocol, &error);
    if (!connection) {
        traffic_note_dismissal(&reactor->server.traffic, DISMISS_NO_MEMORY, peer->text, &error);
        close(socket);
        return;
    }
    TAILQ_INSERT_TAIL(&reactor->connections, connection, link);
    reactor->to_drain += !connection->channel.began_in_shutdown;
    if (connection->on_probation) {
        begin_probation(connection);
    }
    bool has_memory =
        !protocol->is_session || channel_begin_session(&connection->channel, NULL, NULL, &error);

    uv_mutex_lock(&connection->lock);
    if (!has_memory) {
        connection_dismiss(connection, DISMISS_NO_MEMORY);
    }
    advance_and_unlock(connection);
}

static void prepare_errors(ServerContext *server) {
    const ServerLimits *limits = &server->limits;
    Error *why = server->dismiss_errors;
    error_set(&why[DISMISS_FULL], ERROR_UNAVAILABLE,
              "the server has as many connections as --max-connections (%" PRIu64
              ") and its descriptors allow; try again",
              limits->connections.most);
    error_set(&why[DISMISS_NO_TOKEN], ERROR_DENIED,
              "a session must show its token within %d seconds and %zu bytes",
              UNAUTHENTICATED_SECONDS, UNAUTHENTICATED_BYTES);
    deny_revoked(&why[DISMISS_REVOKED]);
    error_set(&why[DISMISS_HALF_SENT], ERROR_LIMIT,
              "a request stayed half sent for longer than --max-stall-seconds allows (%" PRIu64 ")",
              limits->stall_seconds.most);
    error_set(&why[DISMISS_UNREAD], ERROR_LIMIT,
              "replies stayed unread for longer than --max-stall-seconds allows (%" PRIu64 ")",
              limits->stall_seconds.most);
    error_set(&why[DISMISS_NO_MEMORY], ERROR_LIMIT,
              "receiving this needs more memory than --max-memory-bytes allows (%" PRIu64 ")",
              limits->memory_bytes.most);
    error_set(&why[DISMISS_SHUTDOWN], ERROR_UNAVAILABLE, "the server is shutting down");
    error_set(&server->timeout, ERROR_TIMEOUT,
              "the request ran for longer than --max-request-seconds allows (%" PRIu64 ")",
              limits->request_seconds.most);
}

static void on_inbox(uv_async_t *wakeup) {
    for (int posts = 0; posts < MAX_POSTS_AT_ONCE; posts++) {
        InboxNode *node = inbox_take(CONTAINER_OF(wakeup, Inbox, wakeup), NULL);
        if (!node) {
            return;
        }
        connection_update(CONTAINER_OF(node, Connection, inbox_node));
    }
    uv_async_send(wakeup);
}

bool reactor_init(Reactor *reactor, Error *error) {
    int status = uv_loop_init(&reactor->loop);
    if (status != 0) {
        return error_set(error, ERROR_UNAVAILABLE, "cannot start the event loop: %s",
                         uv_strerror(status));
    }
    TAILQ_INIT(&reactor->connections);
    TAILQ_INIT(&reactor->probation);
    TAILQ_INIT(&reactor->inbox.nodes);
    uv_async_init(&reactor->loop, &reactor->inbox.wakeup, on_inbox);
    uv_mutex_init(&reactor->inbox.lock);
    prepare_errors(&reactor->server);
    return true;
}

void reactor_fini(Reactor *reactor) {
    uv_close((uv_handle_t *)&reactor->inbox.wakeup, NULL);
    uv_run(&reactor->loop, UV_RUN_DEFAULT);
    uv_loop_close(&reactor->loop);
    uv_mutex_destroy(&reactor->inbox.lock);
}
