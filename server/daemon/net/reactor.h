// The event loop's side of every connection: it watches sockets, enforces the limits on time, hands
// work to the pool, and closes. For the loop's thread only.
#pragma once

#include "net/connection.h"

struct Reactor {
    ServerContext server;
    uv_loop_t loop;
    Inbox inbox; // connections that other threads want the loop to look at
    TAILQ_HEAD(, Connection) connections;
    TAILQ_HEAD(, Connection) probation; // those that came while the server was full; oldest first
    size_t probation_count;
    size_t to_drain; // those that shutdown waits for: not yet freed, and older than the signal
};

// `server` must have been given its service, pool, limits and policy.
MUST_USE bool reactor_init(Reactor *reactor, Error *error);

// The loop's other handles must have been closed.
void reactor_fini(Reactor *reactor);

bool reactor_is_full(const Reactor *reactor);

// Takes the socket over. If the server is full, the client is on probation: it has a moment to show
// itself to be a probe, or a writer that returns to its match.
void connection_open(Reactor *reactor, int socket, const AddressText *peer,
                     const Protocol *protocol);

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
