// Accepting, the timers, and shutdown.
#include "net/net.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "net/listener.h"
#include "net/reactor.h"
#include "telemetry/log.h"

#define SWEEP_MILLISECONDS 250
#define SWEEPS_PER_HOUSEKEEPING 4
#define SWEEPS_PER_TRIM 8

// After the signal to stop: when work is answered with UNAVAILABLE, and when unread replies are
// given up. Process managers kill at 10 seconds.
#define STOP_WORK_MILLISECONDS 6000
#define STOP_WAITING_MILLISECONDS 8000

#define MAX_ACCEPTS_AT_ONCE 64

// A full server waits this long before it puts a client on probation: it may have yet to learn that
// the same client has closed another connection.
#define GRACE_MILLISECONDS 20
#define MAX_WAITING 12

// A listening socket, and the protocol of its clients.
typedef struct Acceptor {
    Listener listener;
    const Protocol *protocol;
    uv_poll_t poll;
} Acceptor;

// A client that found the server full.
typedef struct WaitingClient {
    int socket;
    AddressText peer;
    const Protocol *protocol;
} WaitingClient;

struct Net {
    Reactor reactor;
    Housekeeping housekeeping;
    uv_timer_t sweeper;
    uint64_t sweeps;
    uv_timer_t grace;
    WaitingClient waiting[MAX_WAITING];
    size_t waiting_count;
    uv_signal_t signals[3];
    uint64_t stopped_at;
    int spare; // a descriptor to give up when there is no other, to tell a client so
    size_t acceptor_count;
    Acceptor acceptors[];
};

static void reject_at_once(Net *net, const Acceptor *acceptor, int socket,
                           const AddressText *peer) {
    Channel channel;
    SessionOptions options = {.peer = peer->text};
    channel_init(&channel, &net->reactor.server, acceptor->protocol, &options);
    channel_dismiss(&channel, DISMISS_FULL, &net->reactor.server.dismiss_errors[DISMISS_FULL]);
    Bytes refusal = byte_queue_bytes(&channel.output);
    send(socket, refusal.data, refusal.size, MSG_NOSIGNAL);
    close(socket);
    channel_fini(&channel);
}

static int open_spare(void) {
    return open("/", O_PATH | O_CLOEXEC);
}

// A client left in the backlog would wait with no answer, and keep the loop spinning.
static bool reject_with_spare(Net *net, const Acceptor *acceptor) {
    close(net->spare);
    AddressText peer;
    int socket = listener_accept(&acceptor->listener, &peer);
    int cause = errno;
    if (socket >= 0) {
        reject_at_once(net, acceptor, socket, &peer);
    }
    net->spare = open_spare();
    errno = cause;
    return socket >= 0;
}

static void open_waiting(uv_timer_t *grace) {
    Net *net = grace->data;
    for (size_t i = 0; i < net->waiting_count; i++) {
        const WaitingClient *client = &net->waiting[i];
        char byte;
        if (recv(client->socket, &byte, 1, MSG_PEEK) == 0) {
            close(
                client->socket); // it has closed with nothing sent, and must not take the free slot
        } else {
            connection_open(&net->reactor, client->socket, &client->peer, client->protocol);
        }
    }
    net->waiting_count = 0;
}

// False, with errno set, if nobody could be accepted.
static bool accept_one(Net *net, const Acceptor *acceptor) {
    Reactor *reactor = &net->reactor;
    AddressText peer;
    int socket = listener_accept(&acceptor->listener, &peer);
    if (socket < 0) {
        return (errno == EMFILE || errno == ENFILE) && net->spare >= 0 &&
               reject_with_spare(net, acceptor);
    }
    if (!reactor_is_full(reactor) || net->waiting_count == MAX_WAITING) {
        connection_open(reactor, socket, &peer, acceptor->protocol);
    } else {
        net->waiting[net->waiting_count++] = (WaitingClient){socket, peer, acceptor->protocol};
        uv_timer_start(&net->grace, open_waiting, GRACE_MILLISECONDS, 0);
    }
    return true;
}

static void on_acceptor(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    const Acceptor *acceptor = CONTAINER_OF(poll, Acceptor, poll);
    for (int accepts = 0; accepts < MAX_ACCEPTS_AT_ONCE; accepts++) {
        if (accept_one(poll->data, acceptor)) {
            continue;
        }
        if (errno != EAGAIN && errno != ECONNABORTED && errno != EINTR) {
            LOG(LOG_ERROR, "cannot accept", LOG_TEXT("cause", strerror(errno)));
            uv_poll_stop(poll); // until the next sweep
        }
        return;
    }
}

static void watch_acceptors(Net *net) {
    if (net->spare < 0) {
        net->spare = open_spare();
    }
    for (Acceptor *acceptor = net->acceptors; acceptor < net->acceptors + net->acceptor_count;
         acceptor++) {
        if (acceptor->listener.socket >= 0 && !uv_is_active((uv_handle_t *)&acceptor->poll)) {
            uv_poll_start(&acceptor->poll, UV_READABLE, on_acceptor);
        }
    }
}

static void close_acceptors(Net *net, const Protocol *except) {
    for (Acceptor *acceptor = net->acceptors; acceptor < net->acceptors + net->acceptor_count;
         acceptor++) {
        if (acceptor->listener.socket >= 0 && acceptor->protocol != except) {
            uv_close((uv_handle_t *)&acceptor->poll, NULL);
            listener_fini(&acceptor->listener);
        }
    }
}

// A connection may leave the list during its visit.
static void for_each_connection(Net *net, void (*visit)(Connection *connection)) {
    Connection *next = TAILQ_FIRST(&net->reactor.connections);
    while (next) {
        Connection *connection = next;
        next = TAILQ_NEXT(connection, link);
        visit(connection);
    }
}

static void on_sweep(uv_timer_t *timer) {
    Net *net = timer->data;
    Reactor *reactor = &net->reactor;
    for_each_connection(net, connection_sweep);
    uint64_t stopping_for = reactor->server.stopping ? uv_now(&reactor->loop) - net->stopped_at : 0;
    if (stopping_for >= STOP_WAITING_MILLISECONDS) {
        for_each_connection(net, connection_drop);
    } else if (stopping_for >= STOP_WORK_MILLISECONDS) {
        for_each_connection(net, connection_interrupt);
    }
    net->sweeps++;
    if (net->sweeps % SWEEPS_PER_TRIM == 0) {
        for_each_connection(net, connection_trim);
    }
    if (net->sweeps % SWEEPS_PER_HOUSEKEEPING == 0) {
        housekeeping_start(&net->housekeeping);
    }
    watch_acceptors(net);
}

static void on_signal(uv_signal_t *handle, int number) {
    Net *net = handle->data;
    if (net->reactor.server.stopping) {
        for_each_connection(net, connection_drop);
        return;
    }
    LOG(LOG_INFO, "stopping", LOG_TEXT("signal", number == SIGINT ? "SIGINT" : "SIGTERM"),
        LOG_NUMBER("connections", net->reactor.server.traffic.connections));
    // Those in the backlog have connected and may have sent requests, as far as they can tell.
    for (Acceptor *acceptor = net->acceptors; acceptor < net->acceptors + net->acceptor_count;
         acceptor++) {
        on_acceptor(&acceptor->poll, 0, UV_READABLE);
    }
    open_waiting(&net->grace);
    net->reactor.server.stopping = true;
    net->stopped_at = uv_now(&net->reactor.loop);
    close_acceptors(net, &http_protocol); // which stays, for /readyz to fail
    for_each_connection(net, connection_drain);
    uv_stop(&net->reactor.loop);
}

// If the housekeeping is under way, the next one sees to it.
static void on_hangup(uv_signal_t *handle, int number) {
    (void)number;
    Net *net = handle->data;
    net->housekeeping.must_reload = true;
    housekeeping_start(&net->housekeeping);
}

static void watch_signals(Net *net) {
    static const int numbers[COUNT_OF(net->signals)] = {SIGTERM, SIGINT, SIGHUP};
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uv_signal_init(&net->reactor.loop, &net->signals[i]);
        net->signals[i].data = net;
        uv_signal_start(&net->signals[i], numbers[i] == SIGHUP ? on_hangup : on_signal, numbers[i]);
        sigaddset(&watched, numbers[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &watched, NULL);
}

static bool open_acceptor(Net *net, Acceptor *acceptor, const Endpoint *endpoint, Error *error) {
    if (!listener_init(&acceptor->listener, &endpoint->address, error)) {
        return false;
    }
    int status =
        uv_poll_init_socket(&net->reactor.loop, &acceptor->poll, acceptor->listener.socket);
    if (status != 0) {
        listener_fini(&acceptor->listener);
        return error_set(error, ERROR_UNAVAILABLE, "cannot watch a socket: %s",
                         uv_strerror(status));
    }
    acceptor->protocol = endpoint->protocol;
    acceptor->poll.data = net;
    return true;
}

// Unix sockets open last, so that whoever waits for one then finds every port open too.
static bool open_acceptors(Net *net, const NetOptions *options, Error *error) {
    net->acceptor_count = options->endpoint_count;
    for (size_t i = 0; i < net->acceptor_count; i++) {
        net->acceptors[i].listener.socket = -1;
    }
    for (int local = 0; local < 2; local++) {
        for (size_t i = 0; i < net->acceptor_count; i++) {
            const Endpoint *endpoint = &options->endpoints[i];
            if ((endpoint->address.any.sa_family == AF_UNIX) == local &&
                !open_acceptor(net, &net->acceptors[i], endpoint, error)) {
                return false;
            }
        }
    }
    return true;
}

Net *net_new(const NetOptions *options, Error *error) {
    Net *net =
        memory_new_zeroed(NULL, sizeof *net + options->endpoint_count * sizeof(Acceptor), error);
    if (!net) {
        return NULL;
    }
    ServerContext *server = &net->reactor.server;
    server->service = options->service;
    server->pool = options->pool;
    server->limits = options->limits;
    server->web = options->web;
    if (!reactor_init(&net->reactor, error)) {
        memory_free(net);
        return NULL;
    }
    housekeeping_init(&net->housekeeping, options->service, options->pool, options->reload);
    net->spare = -1;
    uv_timer_init(&net->reactor.loop, &net->sweeper);
    uv_timer_init(&net->reactor.loop, &net->grace);
    net->sweeper.data = net->grace.data = net;
    // Before the first socket: whoever can connect may also ask the server to stop.
    watch_signals(net);
    if (!open_acceptors(net, options, error)) {
        net_free(net);
        return NULL;
    }
    return net;
}

void net_free(Net *net) {
    close_acceptors(net, NULL);
    // Closing the handles restores the signals' default action, which would spoil the exit status.
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    for (size_t i = 0; i < COUNT_OF(net->signals); i++) {
        uv_close((uv_handle_t *)&net->signals[i], NULL);
    }
    uv_close((uv_handle_t *)&net->sweeper, NULL);
    uv_close((uv_handle_t *)&net->grace, NULL);
    reactor_fini(&net->reactor);
    if (net->spare >= 0) {
        close(net->spare);
    }
    memory_free(net);
}

void net_run(Net *net) {
    Reactor *reactor = &net->reactor;
    watch_acceptors(net);
    uv_timer_start(&net->sweeper, on_sweep, SWEEP_MILLISECONDS, SWEEP_MILLISECONDS);
    for (const Acceptor *acceptor = net->acceptors; acceptor < net->acceptors + net->acceptor_count;
         acceptor++) {
        LOG(LOG_INFO, "listening", LOG_TEXT("protocol", acceptor->protocol->name),
            LOG_TEXT("address", address_print(&acceptor->listener.address).text));
    }
    uv_run(&reactor->loop, UV_RUN_DEFAULT);
    while (reactor->to_drain > 0) {
        uv_run(&reactor->loop, UV_RUN_ONCE);
    }
    close_acceptors(net, NULL);
    open_waiting(&net->grace);
    for_each_connection(net, connection_drop);
    while (!TAILQ_EMPTY(&reactor->connections)) {
        uv_run(&reactor->loop, UV_RUN_ONCE);
    }
}
