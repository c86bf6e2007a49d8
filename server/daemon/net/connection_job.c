#include "net/connection_job.h"

// Each of these groups has as much time as any one match, and so have the readers of each match.
enum {
    GROUP_BYSTANDERS, // and the pool's other jobs
    GROUP_ARRIVALS,   // so that neither a probe nor a writer that returns waits behind a crowd
    GROUP_SLOW_WRITERS,
    FIRST_GROUP_OF_READERS,
};

// A connection that is in no world counts as arriving only for requests that take under a slice.
static uint32_t group_of(const Channel *channel, bool is_long) {
    uint64_t world = 0;
    switch (channel->session ? session_role(channel->session, &world) : ROLE_ARRIVING) {
    case ROLE_ARRIVING:
        return is_long ? GROUP_BYSTANDERS : GROUP_ARRIVALS;
    case ROLE_READER:
        return FIRST_GROUP_OF_READERS + world % (POOL_GROUPS - FIRST_GROUP_OF_READERS);
    case ROLE_WRITER:
        return GROUP_SLOW_WRITERS;
    case ROLE_PACED_WRITER:
        return GROUP_SOLO;
    default:
        return GROUP_BYSTANDERS;
    }
}

// Time spent parked does not count against a request.
static void take_step(Connection *connection, int64_t now, Work *work) {
    Channel *channel = &connection->channel;
    error_clear(&work->error);
    if (channel->parked && channel_is_ready(channel)) {
        channel->protocol->step(channel, work); // no request, and the wait goes on
        return;
    }
    connection->woken = false;
    int64_t allowed = (int64_t)channel->server->limits.request_seconds.most * SECOND;
    int64_t deadline = now + (channel->parked ? connection->time_left : allowed);
    pool_set_deadline(work, deadline);
    if (channel->parked) {
        channel_resume(channel, work);
    } else {
        channel->protocol->step(channel, work);
    }
    if (channel->parked) {
        now = clock_now();
        connection->time_left = deadline - now;
        connection->wake_at = now + (int64_t)(channel->wait_seconds * SECOND);
    }
}

// The replies before a long request need not wait for it.
static void job_on_slice(Job *job) {
    Connection *connection = CONTAINER_OF(job, Connection, job);
    connection_send(connection);
    job->group = group_of(&connection->channel, true);
}

static void job_run(Job *job, Work *work) {
    Connection *connection = CONTAINER_OF(job, Connection, job);
    Channel *channel = &connection->channel;
    if (connection->phase == PHASE_FREEING) {
        channel_fini(channel);
        return;
    }
    histogram_add(&channel->server->traffic.queue_wait, job->waited);
    while (connection_is_runnable(connection)) {
        int64_t now = pool_yield(work);
        byte_queue_compact(&channel->output);
        connection->step_start = channel->output.buffer.size;
        take_step(connection, now, work);
        connection->step_start = SIZE_MAX;
    }
    if (!channel_has_work(channel)) {
        connection->only_sending = true;
        connection->backlog = 0;
    }
    connection_send(connection);
    job->group = group_of(channel, false);
}

static void take_what_arrived(Connection *connection) {
    Channel *channel = &connection->channel;
    Error error;
    error_clear(&error);
    if (!byte_queue_move(&channel->input, &connection->arrived, &error)) {
        connection_dismiss(connection, DISMISS_NO_MEMORY);
    }
    connection_dismiss_if_revoked(connection);
    connection->only_sending = false;
    connection->backlog = channel_has_work(channel) ? byte_queue_size(&channel->input) : 0;
    connection->authenticated = channel->authenticated;
    connection->on_probation = channel_is_on_probation(channel);
    connection->made_progress = true;
}

// False if the loop need only go on waiting for input, as it is.
static bool needs_loop(const Connection *connection) {
    const Channel *channel = &connection->channel;
    return byte_queue_size(&channel->output) > 0 || channel->parked || channel->ended ||
           connection->dismiss_error || connection->gone || connection->events != UV_READABLE;
}

static bool job_finish(Job *job) {
    Connection *connection = CONTAINER_OF(job, Connection, job);
    bool again = false;
    uv_mutex_lock(&connection->lock);
    bool was_on_probation = connection->on_probation;
    if (connection->phase == PHASE_FREEING) {
        connection->phase = PHASE_FREED;
    } else {
        take_what_arrived(connection);
        again = connection_is_runnable(connection);
        if (!again) {
            connection->phase = PHASE_IDLE;
        }
    }
    // Under the lock, since the loop may free the connection as soon as that is let go.
    if (connection->phase == PHASE_FREED || was_on_probation || needs_loop(connection)) {
        inbox_post(connection->inbox, &connection->inbox_node);
    }
    uv_mutex_unlock(&connection->lock);
    return again;
}

const Job connection_job = {
    .run = job_run, .on_slice = job_on_slice, .finish = job_finish, .group = GROUP_ARRIVALS};
