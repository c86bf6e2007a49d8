#include "net/hub.h"

#include <inttypes.h>

#include "net/connection.h"

static void word_errors(Hub *hub) {
    const ServerLimits *limits = &hub->site.limits;
    Error *why = hub->dismissals;
    error_set(&why[DISMISSAL_FULL], ERROR_UNAVAILABLE,
              "the server has as many connections as --max-connections (%" PRIu64
              ") and its descriptors allow; try again",
              limits->connections.most);
    error_set(&why[DISMISSAL_NO_TOKEN], ERROR_DENIED,
              "a session must show its token within %d seconds and %zu bytes", STRANGER_SECONDS,
              STRANGER_BYTES);
    error_set(&why[DISMISSAL_HALF_SENT], ERROR_LIMIT,
              "a request stayed half sent for longer than --max-stall-seconds allows (%" PRIu64 ")",
              limits->stall_seconds.most);
    error_set(&why[DISMISSAL_UNREAD], ERROR_LIMIT,
              "replies stayed unread for longer than --max-stall-seconds allows (%" PRIu64 ")",
              limits->stall_seconds.most);
    error_set(&why[DISMISSAL_NO_MEMORY], ERROR_LIMIT,
              "receiving this needs more memory than --max-memory-bytes allows (%" PRIu64 ")",
              limits->memory_bytes.most);
    error_set(&why[DISMISSAL_SHUTDOWN], ERROR_UNAVAILABLE, "the server is shutting down");
    error_set(&hub->timeout, ERROR_TIMEOUT,
              "the request ran for longer than --max-request-seconds allows (%" PRIu64 ")",
              limits->request_seconds.most);
}

static void remove_call(Hub *hub, Connection *connection) {
    if (connection && connection->is_calling) {
        TAILQ_REMOVE(&hub->calling, connection, among_calling);
        connection->is_calling = false;
    }
}

static Connection *take_call(Hub *hub) {
    uv_mutex_lock(&hub->lock);
    Connection *connection = TAILQ_FIRST(&hub->calling);
    remove_call(hub, connection);
    uv_mutex_unlock(&hub->lock);
    return connection;
}

static void on_bell(uv_async_t *bell) {
    // Workers can call as fast as the loop answers, and it has sockets to see to as well.
    enum {
        MAX_CALLS_AT_ONCE = 256
    };
    Hub *hub = CONTAINER_OF(bell, Hub, bell);
    for (int calls = 0; calls < MAX_CALLS_AT_ONCE; calls++) {
        Connection *connection = take_call(hub);
        if (!connection) {
            return;
        }
        connection_attend(connection);
    }
    uv_async_send(bell);
}

bool hub_init(Hub *hub, Error *error) {
    int status = uv_loop_init(&hub->loop);
    if (status != 0) {
        return error_set(error, ERROR_UNAVAILABLE, "cannot start the event loop: %s",
                         uv_strerror(status));
    }
    TAILQ_INIT(&hub->connections);
    TAILQ_INIT(&hub->calling);
    uv_async_init(&hub->loop, &hub->bell, on_bell);
    uv_mutex_init(&hub->lock);
    word_errors(hub);
    return true;
}

void hub_fini(Hub *hub) {
    uv_close((uv_handle_t *)&hub->bell, NULL);
    uv_run(&hub->loop, UV_RUN_DEFAULT);
    uv_loop_close(&hub->loop);
    uv_mutex_destroy(&hub->lock);
}

void hub_call(Hub *hub, Connection *connection) {
    uv_mutex_lock(&hub->lock);
    if (!connection->is_calling) {
        TAILQ_INSERT_TAIL(&hub->calling, connection, among_calling);
        connection->is_calling = true;
    }
    uv_mutex_unlock(&hub->lock);
    uv_async_send(&hub->bell);
}

void hub_forget(Hub *hub, Connection *connection) {
    uv_mutex_lock(&hub->lock);
    remove_call(hub, connection);
    uv_mutex_unlock(&hub->lock);
}
