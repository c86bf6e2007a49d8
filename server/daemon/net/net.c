// Accepting, the timers, and shutdown.
#include "net/net.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "net/chores.h"
#include "net/connection.h"
#include "net/listener.h"
#include "telemetry/log.h"

#define SWEEP_MILLISECONDS 250
#define SWEEPS_PER_CHORE 4
#define SWEEPS_PER_TRIM 8

// After the signal to stop: when work is answered with UNAVAILABLE, and when unread replies are
// given up. Process managers kill at 10 seconds.
#define STOP_WORK_MILLISECONDS 6000
#define STOP_WAITING_MILLISECONDS 8000

#define MAX_ACCEPTS_AT_ONCE 64

// A full server waits this long before it turns a client away: it may have yet to learn that the
// same client has closed another connection.
#define GRACE_MILLISECONDS 20

// Beyond this many, a client that is turned away is not given time to read why.
#define MAX_TURNING_AWAY 12

typedef struct Gate {
    Listener listener;
    const Protocol *protocol;
    uv_poll_t poll;
} Gate;

// A client that found the server full.
typedef struct Latecomer {
    int socket;
    AddressText peer;
    const Protocol *protocol;
} Latecomer;

struct Net {
    Hub hub;
    Chores chores;
    uv_timer_t sweeper;
    uint64_t sweeps;
    uv_timer_t grace;
    Latecomer latecomers[MAX_TURNING_AWAY];
    size_t latecomer_count;
    uv_signal_t signals[2];
    uint64_t stopped_at;
    int spare; // a descriptor to give up when there is no other, to tell a client so
    size_t gate_count;
    Gate gates[];
};

static void turn_away_at_once(Net *net, const Gate *gate, int socket, const AddressText *peer) {
    Conversation conversation;
    SessionOptions options = {.peer = peer->text};
    conversation_init(&conversation, &net->hub.site, gate->protocol, &options);
    conversation_dismiss(&conversation, DISMISSAL_FULL, &net->hub.dismissals[DISMISSAL_FULL]);
    Bytes refusal = byte_queue_bytes(&conversation.output);
    send(socket, refusal.data, refusal.size, MSG_NOSIGNAL);
    close(socket);
    conversation_fini(&conversation);
}

static int open_spare(void) {
    return open("/", O_PATH | O_CLOEXEC);
}

// A client left in the backlog would wait without a word, and keep the loop spinning.
static bool turn_away_with_spare(Net *net, const Gate *gate) {
    close(net->spare);
    AddressText peer;
    int socket = listener_accept(&gate->listener, &peer);
    int cause = errno;
    if (socket >= 0) {
        turn_away_at_once(net, gate, socket, &peer);
    }
    net->spare = open_spare();
    errno = cause;
    return socket >= 0;
}

static bool is_full(const Hub *hub) {
    return hub->site.traffic.connections >= hub->site.limits.connections.most;
}

static void settle_latecomers(uv_timer_t *grace) {
    Net *net = grace->data;
    for (size_t i = 0; i < net->latecomer_count; i++) {
        const Latecomer *client = &net->latecomers[i];
        char byte;
        if (recv(client->socket, &byte, 1, MSG_PEEK) == 0) {
            close(client->socket); // it has left without a word, and must not take the place
        } else {
            connection_open(&net->hub, client->socket, &client->peer, client->protocol,
                            is_full(&net->hub));
        }
    }
    net->latecomer_count = 0;
}

// False, with errno set, if nobody could be accepted.
static bool accept_one(Net *net, const Gate *gate) {
    Hub *hub = &net->hub;
    AddressText peer;
    int socket = listener_accept(&gate->listener, &peer);
    if (socket < 0) {
        return (errno == EMFILE || errno == ENFILE) && net->spare >= 0 &&
               turn_away_with_spare(net, gate);
    }
    if (!is_full(hub)) {
        connection_open(hub, socket, &peer, gate->protocol, false);
    } else if (hub->turning_away + net->latecomer_count >= MAX_TURNING_AWAY) {
        turn_away_at_once(net, gate, socket, &peer);
    } else {
        net->latecomers[net->latecomer_count++] = (Latecomer){socket, peer, gate->protocol};
        uv_timer_start(&net->grace, settle_latecomers, GRACE_MILLISECONDS, 0);
    }
    return true;
}

static void on_gate(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    const Gate *gate = CONTAINER_OF(poll, Gate, poll);
    for (int accepts = 0; accepts < MAX_ACCEPTS_AT_ONCE; accepts++) {
        if (accept_one(poll->data, gate)) {
            continue;
        }
        if (errno != EAGAIN && errno != ECONNABORTED && errno != EINTR) {
            LOG(LOG_ERROR, "cannot accept", LOG_TEXT("cause", strerror(errno)));
            uv_poll_stop(poll); // until the next sweep
        }
        return;
    }
}

static void watch_gates(Net *net) {
    if (net->spare < 0) {
        net->spare = open_spare();
    }
    for (Gate *gate = net->gates; gate < net->gates + net->gate_count; gate++) {
        if (gate->listener.socket >= 0 && !uv_is_active((uv_handle_t *)&gate->poll)) {
            uv_poll_start(&gate->poll, UV_READABLE, on_gate);
        }
    }
}

static void close_gates(Net *net, const Protocol *except) {
    for (Gate *gate = net->gates; gate < net->gates + net->gate_count; gate++) {
        if (gate->listener.socket >= 0 && gate->protocol != except) {
            uv_close((uv_handle_t *)&gate->poll, NULL);
            listener_fini(&gate->listener);
        }
    }
}

// A connection may leave the list while it is being seen to.
static void see_to_all(Net *net, void (*see_to)(Connection *connection)) {
    Connection *next = TAILQ_FIRST(&net->hub.connections);
    while (next) {
        Connection *connection = next;
        next = TAILQ_NEXT(connection, among_all);
        see_to(connection);
    }
}

static void on_sweep(uv_timer_t *timer) {
    Net *net = timer->data;
    Hub *hub = &net->hub;
    see_to_all(net, connection_sweep);
    uint64_t stopping_for = hub->site.stopping ? uv_now(&hub->loop) - net->stopped_at : 0;
    if (stopping_for >= STOP_WAITING_MILLISECONDS) {
        see_to_all(net, connection_drop);
    } else if (stopping_for >= STOP_WORK_MILLISECONDS) {
        see_to_all(net, connection_interrupt);
    }
    net->sweeps++;
    if (net->sweeps % SWEEPS_PER_TRIM == 0) {
        see_to_all(net, connection_trim);
    }
    if (net->sweeps % SWEEPS_PER_CHORE == 0) {
        chores_start(&net->chores);
    }
    watch_gates(net);
}

static void on_signal(uv_signal_t *handle, int number) {
    Net *net = handle->data;
    if (net->hub.site.stopping) {
        see_to_all(net, connection_drop);
        return;
    }
    LOG(LOG_INFO, "stopping", LOG_TEXT("signal", number == SIGINT ? "SIGINT" : "SIGTERM"),
        LOG_NUMBER("connections", net->hub.site.traffic.connections));
    // Those in the backlog have connected and may have sent requests, as far as they can tell.
    for (Gate *gate = net->gates; gate < net->gates + net->gate_count; gate++) {
        on_gate(&gate->poll, 0, UV_READABLE);
    }
    settle_latecomers(&net->grace);
    net->hub.site.stopping = true;
    net->stopped_at = uv_now(&net->hub.loop);
    close_gates(net, &http_protocol); // which stays, for /readyz to fail
    see_to_all(net, connection_drain);
    uv_stop(&net->hub.loop);
}

static bool open_gate(Net *net, Gate *gate, const Endpoint *endpoint, Error *error) {
    if (!listener_init(&gate->listener, &endpoint->address, error)) {
        return false;
    }
    int status = uv_poll_init_socket(&net->hub.loop, &gate->poll, gate->listener.socket);
    if (status != 0) {
        listener_fini(&gate->listener);
        return error_set(error, ERROR_UNAVAILABLE, "cannot watch a socket: %s",
                         uv_strerror(status));
    }
    gate->protocol = endpoint->protocol;
    gate->poll.data = net;
    return true;
}

// Unix sockets open last, so that whoever waits for one then finds every port open too.
static bool open_gates(Net *net, const NetOptions *options, Error *error) {
    net->gate_count = options->endpoint_count;
    for (size_t i = 0; i < net->gate_count; i++) {
        net->gates[i].listener.socket = -1;
    }
    for (int local = 0; local < 2; local++) {
        for (size_t i = 0; i < net->gate_count; i++) {
            const Endpoint *endpoint = &options->endpoints[i];
            if ((endpoint->address.any.sa_family == AF_UNIX) == local &&
                !open_gate(net, &net->gates[i], endpoint, error)) {
                return false;
            }
        }
    }
    return true;
}

Net *net_new(const NetOptions *options, Error *error) {
    Net *net = memory_new_zeroed(NULL, sizeof *net + options->endpoint_count * sizeof(Gate), error);
    if (!net) {
        return NULL;
    }
    Site *site = &net->hub.site;
    site->service = options->service;
    site->pool = options->pool;
    site->limits = options->limits;
    site->web = options->web;
    if (!hub_init(&net->hub, error)) {
        memory_free(net);
        return NULL;
    }
    chores_init(&net->chores, options->service, options->pool);
    net->spare = -1;
    uv_timer_init(&net->hub.loop, &net->sweeper);
    uv_timer_init(&net->hub.loop, &net->grace);
    net->sweeper.data = net->grace.data = net;
    // Before the first socket: whoever can connect may also ask the server to stop.
    for (size_t i = 0; i < COUNT_OF(net->signals); i++) {
        uv_signal_init(&net->hub.loop, &net->signals[i]);
        net->signals[i].data = net;
        uv_signal_start(&net->signals[i], on_signal, i == 0 ? SIGTERM : SIGINT);
    }
    if (!open_gates(net, options, error)) {
        net_free(net);
        return NULL;
    }
    return net;
}

void net_free(Net *net) {
    close_gates(net, NULL);
    // Closing the handles restores the signals' default action, which would spoil the exit status.
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    for (size_t i = 0; i < COUNT_OF(net->signals); i++) {
        uv_close((uv_handle_t *)&net->signals[i], NULL);
    }
    uv_close((uv_handle_t *)&net->sweeper, NULL);
    uv_close((uv_handle_t *)&net->grace, NULL);
    hub_fini(&net->hub);
    if (net->spare >= 0) {
        close(net->spare);
    }
    memory_free(net);
}

void net_run(Net *net) {
    Hub *hub = &net->hub;
    watch_gates(net);
    uv_timer_start(&net->sweeper, on_sweep, SWEEP_MILLISECONDS, SWEEP_MILLISECONDS);
    for (const Gate *gate = net->gates; gate < net->gates + net->gate_count; gate++) {
        LOG(LOG_INFO, "listening", LOG_TEXT("protocol", gate->protocol->name),
            LOG_TEXT("address", address_print(&gate->listener.address).text));
    }
    uv_run(&hub->loop, UV_RUN_DEFAULT);
    while (hub->in_hand > 0) {
        uv_run(&hub->loop, UV_RUN_ONCE);
    }
    close_gates(net, NULL);
    settle_latecomers(&net->grace);
    see_to_all(net, connection_drop);
    while (!TAILQ_EMPTY(&hub->connections)) {
        uv_run(&hub->loop, UV_RUN_ONCE);
    }
}
