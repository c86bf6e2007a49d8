// A socket and its channel, which the loop and a worker own in turns.
//
// The loop reads until there is something to run, and hands the channel over. The worker runs
// all that there is, writes the replies to the socket itself, and hands it back. It wakes the loop
// only if that has something to do, such as replies that did not fit. So an ordinary request costs
// one wake-up, and neither it nor its reply is copied.
//
// reactor.c is the loop's side and connection_job.c the worker's. This is what both of them use.
#pragma once

#include "net/address.h"
#include "net/channel.h"
#include "net/inbox.h"

// Backpressure: with this much unsent, no more requests are run; with this much not yet run, no
// more is read.
#define MAX_UNSENT ((size_t)1 << 20)
#define MAX_READ_AHEAD ((size_t)256 << 10)

typedef enum ConnectionPhase {
    PHASE_IDLE,      // the loop owns the channel
    PHASE_WORKING,   // a worker does
    PHASE_LINGERING, // all is sent; closing now could make the kernel discard it
    PHASE_FREEING,   // the socket is closed, and a worker frees the session
    PHASE_FREED,
} ConnectionPhase;

typedef struct Reactor Reactor;

typedef struct Connection {
    Inbox *inbox; // the loop's
    InboxNode inbox_node;
    AddressText peer;
    Job job;
    atomic_bool gone;         // nobody is left to answer
    atomic_bool woken;        // the parked request may be able to go on
    atomic_bool only_sending; // the worker has run all that it was given, and has only to send
    atomic_size_t
        backlog; // bytes of requests that one run of the job left to the next, until all are run

    // For whichever side owns the channel.
    Channel channel;
    size_t step_start; // the output from here on is still being written; SIZE_MAX between steps
    int64_t wake_at;   // when the parked request's wait is over
    int64_t time_left; // and how long it may then still run

    // Under the lock.
    uv_mutex_t lock;
    ConnectionPhase phase;
    int socket;
    int events;                 // what the loop watches for
    ByteQueue arrived;          // read while a worker had the input
    bool authenticated;         // the channel's, as of the last run of the job
    bool on_probation;          // likewise
    size_t allowance;           // what may yet be read while it is not authenticated
    bool input_ended;           // the client has closed its side, and may still be reading
    const Error *dismiss_error; // set once what arrives is no longer run
    bool discarded;             // and something has arrived since
    bool made_progress;         // bytes went one way or the other since the last sweep

    // The loop's. Times are uv_now's milliseconds.
    Reactor *reactor;
    uv_poll_t poll;
    uv_timer_t timer;
    int open_handles;
    bool is_counted; // towards --max-connections; otherwise it is in the `probation` list
    uint64_t opened_at;
    uint64_t last_progress;
    uint64_t unauthenticated_since;
    TAILQ_ENTRY(Connection) link;
    TAILQ_ENTRY(Connection) probation_link;
} Connection;

// For whoever holds the lock, unless noted.

// Runs no request that has yet to arrive. Once the others are answered, says why and closes.
void connection_dismiss(Connection *connection, DismissReason reason);

// For the channel's owner. A parked request is woken, to be DENIED.
void connection_dismiss_if_revoked(Connection *connection);

// Stops the work in hand: nobody is left to answer. This one needs no lock.
void connection_abort(Connection *connection);

// True if a worker would get somewhere. For the channel's owner.
bool connection_is_runnable(const Connection *connection);

// Reads what the socket has, as far as connection_wants_input allows.
void connection_receive(Connection *connection);
bool connection_wants_input(const Connection *connection);

// Writes as much of the finished output as the socket takes. For the channel's owner.
// True if that was anything.
bool connection_send(Connection *connection);

typedef enum PeerState {
    PEER_PRESENT,
    PEER_FINISHED, // it has closed its side and all is read; over TCP it may have gone altogether
    PEER_GONE,
} PeerState;

// Asks the kernel, which may know more than the loop has heard yet.
PeerState connection_peer_state(const Connection *connection);
