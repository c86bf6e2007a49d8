// A session's hold on its world. A writer keeps it through a lost connection, but once another
// writer has taken it, it is gone for good.
#pragma once

#include "collide/client.h"

typedef enum LeaseStage {
    LEASE_UNOPENED, // the connection is new
    LEASE_OPENING,
    LEASE_CHECKING_WRITER, // as a reader, at a world that has a writer
    LEASE_HELD,
} LeaseStage;

// What one request may hold.
typedef struct RequestLimits {
    size_t bytes;
    size_t commands;
} RequestLimits;

typedef struct Lease {
    CollideOpen *open; // owned; the options, without `take_over` after the first Open
    LeaseStage stage;
    bool began;
    CollideError ended_by;
    RequestLimits limits; // of the last server; 0 before the first
    double time_recorded; // of the newest frame that the server is known to have
    double time_sent;     // and of one that it may have
} Lease;

// Opens the world on a client that has opened none. Never waits.
CollideStatus lease_acquire(Lease *lease, CollideClient *client, CollideError *error);

// Whether a command failed because another session has taken the world over, or dropped it.
bool lease_is_eviction(const CollideError *error);
