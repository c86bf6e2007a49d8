// A socket and its conversation, which the loop and a worker own in turns.
//
// The loop reads until there is something to run, and hands the conversation over. The worker runs
// all that there is, writes the replies to the socket itself, and hands it back. It wakes the loop
// only if that has something to do, such as replies that did not fit. So an ordinary request costs
// one wake-up, and neither it nor its reply is copied.
//
// connection.c is the loop's side, turn.c the worker's, and transfer.c has the system calls.
#pragma once

#include "net/address.h"
#include "net/hub.h"

// With this much unsent, no more requests are run; with this much not yet run, no more is read.
#define MAX_UNSENT ((size_t)1 << 20)
#define MAX_READ_AHEAD ((size_t)256 << 10)

typedef enum Phase {
    PHASE_RESTING,   // the loop owns the conversation
    PHASE_WORKING,   // a worker does
    PHASE_LINGERING, // all is sent; closing now could make the kernel discard it
    PHASE_FREEING,   // the socket is closed, and a worker frees the session
    PHASE_FREED,
} Phase;

struct Connection {
    Hub *hub;
    AddressText peer;
    Job job;
    atomic_bool gone;      // nobody is left to answer
    atomic_bool woken;     // the parked request may be able to go on
    atomic_bool spent;     // the worker has run all that it was given, and has only to send
    atomic_size_t backlog; // bytes of requests that one turn left to the next, until all are run

    // Its owner's.
    Conversation conversation;
    size_t step_start; // the output from here on is still being written; SIZE_MAX between steps
    int64_t wake_at;   // when the parked request's wait is over
    int64_t time_left; // and how long it may then still run

    // Under the lock.
    uv_mutex_t lock;
    Phase phase;
    int socket;
    int events;             // what the loop watches for
    ByteQueue arrived;      // read while a worker had the input
    bool admitted;          // the conversation's, as of the last turn
    size_t allowance;       // what may yet be read while it is not admitted
    bool input_ended;       // the client has closed its side, and may still be reading
    const Error *dismissal; // set once what arrives is no longer run
    bool discarded;         // and something has arrived since
    bool moved;             // bytes went one way or the other since the last sweep

    // The loop's. Times are uv_now's milliseconds.
    uv_poll_t poll;
    uv_timer_t timer;
    int open_handles;
    bool turned_away;
    uint64_t still_since;
    uint64_t stranger_since;
    TAILQ_ENTRY(Connection) among_all;

    // Under the hub's lock.
    bool is_calling;
    TAILQ_ENTRY(Connection) among_calling;
};

// For the loop.

// Takes the socket over. A connection that is `turned_away` is only told that the server is full.
void connection_open(Hub *hub, int socket, const AddressText *peer, const Protocol *protocol,
                     bool turned_away);

// Does whatever the connection's state calls for.
void connection_attend(Connection *connection);

// Enforces the limits on time. Call it a few times a second.
void connection_sweep(Connection *connection);

// Shrinks the buffers to what has been needed since the last call.
void connection_trim(Connection *connection);

// Answers the requests that have arrived, and then closes.
void connection_drain(Connection *connection);

// Has the work in hand, and any that follows, answered with UNAVAILABLE.
void connection_interrupt(Connection *connection);

// Closes without answering.
void connection_drop(Connection *connection);

// For whoever holds the lock, unless noted.

// Runs no request that has yet to arrive. Once the others are answered, says why and closes.
void connection_dismiss(Connection *connection, Dismissal dismissal);

// Stops the work in hand: nobody is left to answer. This one needs no lock.
void connection_lose(Connection *connection);

// True if a worker would get somewhere. For the conversation's owner.
bool turn_is_due(const Connection *connection);

extern const Job turn_job;

// Reads what the socket has, as far as transfer_wants_input allows.
void transfer_receive(Connection *connection);
bool transfer_wants_input(const Connection *connection);

// Writes as much of the finished output as the socket takes. For the conversation's owner.
// True if that was anything.
bool transfer_send(Connection *connection);

typedef enum PeerState {
    PEER_PRESENT,
    PEER_FINISHED, // it has closed its side and all is read; over TCP it may have gone altogether
    PEER_GONE,
} PeerState;

// Asks the kernel, which may know more than the loop has heard yet.
PeerState transfer_peer_state(const Connection *connection);
