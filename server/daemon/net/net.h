// The event loop: it accepts connections and moves their bytes, and leaves the rest to the pool.
//
// For one thread, which it takes over in net_run.
#pragma once

#include "net/address.h"
#include "net/channel.h"
#include "net/housekeeping.h"

typedef struct Net Net;

typedef struct Endpoint {
    Address address;
    const Protocol *protocol;
} Endpoint;

typedef struct NetOptions {
    Service *service;
    Pool *pool;
    ServerLimits limits;
    WebPolicy web;
    const Endpoint *endpoints;
    size_t endpoint_count;
    Reload reload; // for SIGHUP
} NetOptions;

// Descriptors that the server needs besides one for each endpoint and connection: the loop's own,
// and those of clients that wait to be let in.
#define NET_SPARE_DESCRIPTORS 32

// Listens on every endpoint, or on none. Unblocks SIGHUP, so that one that came earlier is seen.
MUST_USE Net *net_new(const NetOptions *options, Error *error);

// Free the pool first: its threads may still be on their way out of the net's jobs.
void net_free(Net *net);

// Serves until SIGTERM or SIGINT, then answers the requests in hand and returns, with every session
// freed. A second signal cuts that short.
void net_run(Net *net);
