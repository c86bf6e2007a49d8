// A worker's turn with a connection.
#include "net/connection.h"

bool turn_is_due(const Connection *connection) {
    const Conversation *conversation = &connection->conversation;
    if (connection->gone || byte_queue_size(&conversation->output) >= MAX_UNSENT) {
        return false;
    }
    return conversation_is_ready(conversation) ||
           (conversation->parked && (connection->woken || conversation->site->stopping));
}

// Time spent parked does not count against a request.
static void take_step(Connection *connection, int64_t now, Work *work) {
    Conversation *conversation = &connection->conversation;

    error_clear(&work->error);
    if (conversation->parked && conversation_is_ready(conversation)) {
        conversation_step(conversation, work); // no request, and the wait goes on
        return;
    }
    connection->woken = false;
    int64_t allowed = (int64_t)conversation->site->limits.request_seconds.most * SECOND;
    int64_t deadline = now + (conversation->parked ? connection->time_left : allowed);
    pool_set_deadline(work, deadline);
    if (conversation->parked) {
        conversation_resume(conversation, work);
    } else {
        conversation_step(conversation, work);
    }
    if (conversation->parked) {
        now = clock_now();
        connection->time_left = deadline - now;
        connection->wake_at = now + (int64_t)(conversation->wait_seconds * SECOND);
    }
}

// Also called from within a long request, so that the replies before it need not wait for it.
static void send_replies(Job *job) {
    Connection *connection = CONTAINER_OF(job, Connection, job);
    transfer_send(connection);
}

static void turn_run(Job *job, Work *work) {
    Connection *connection = CONTAINER_OF(job, Connection, job);
    Conversation *conversation = &connection->conversation;
    if (connection->phase == PHASE_FREEING) {
        conversation_fini(conversation);
        return;
    }
    histogram_add(&conversation->site->traffic.queue_wait, job->waited);
    while (turn_is_due(connection)) {
        int64_t now = pool_give_way(work);
        byte_queue_compact(&conversation->output);
        connection->step_start = conversation->output.buffer.size;
        take_step(connection, now, work);
        connection->step_start = SIZE_MAX;
    }
    if (!conversation_is_owed(conversation)) {
        connection->spent = true;
        connection->backlog = 0;
    }
    send_replies(job);
}

static void take_what_arrived(Connection *connection) {
    Conversation *conversation = &connection->conversation;
    Error error;
    error_clear(&error);
    if (!byte_queue_move(&conversation->input, &connection->arrived, &error)) {
        connection_dismiss(connection, DISMISSAL_NO_MEMORY);
    }
    connection->spent = false;
    connection->backlog =
        conversation_is_owed(conversation) ? byte_queue_size(&conversation->input) : 0;
    connection->admitted = conversation->admitted;
    connection->job.is_favoured =
        conversation->session && session_runs_match(conversation->session);
    connection->moved = true;
}

// False if the loop need only go on waiting for input, as it is.
static bool needs_loop(const Connection *connection) {
    const Conversation *conversation = &connection->conversation;
    return byte_queue_size(&conversation->output) > 0 || conversation->parked ||
           conversation->over || connection->dismissal || connection->gone ||
           connection->events != UV_READABLE;
}

static bool turn_finish(Job *job) {
    Connection *connection = CONTAINER_OF(job, Connection, job);
    bool again = false;
    uv_mutex_lock(&connection->lock);
    if (connection->phase == PHASE_FREEING) {
        connection->phase = PHASE_FREED;
    } else {
        take_what_arrived(connection);
        again = turn_is_due(connection);
        if (!again) {
            connection->phase = PHASE_RESTING;
        }
    }
    // Under the lock, since the loop may free the connection as soon as that is let go.
    if (connection->phase == PHASE_FREED || needs_loop(connection)) {
        hub_call(connection->hub, connection);
    }
    uv_mutex_unlock(&connection->lock);
    return again;
}

const Job turn_job = {.run = turn_run, .meanwhile = send_replies, .finish = turn_finish};
