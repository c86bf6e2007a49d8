// A session's hold on its world. A writer keeps it through a lost connection, but once another
// writer has taken it, it is gone for good.
#pragma once

#include "collide/client.h"

typedef enum TenureStage {
    TENURE_OUTSIDE, // the connection is new
    TENURE_KNOCKING,
    TENURE_LOOKING, // as a reader, at a world that has a writer
    TENURE_INSIDE,
} TenureStage;

// What one request may hold.
typedef struct RequestLimits {
    size_t bytes;
    size_t commands;
} RequestLimits;

typedef struct Tenure {
    Collide__V1__Open *open; // owned; the options, less `take_over` once it has been in
    TenureStage stage;
    bool began;
    CollideError ended_by;
    RequestLimits limits; // of the last server; 0 before the first
    double time_recorded; // of the newest frame that the server is known to have
    double time_sent;     // and of one that it may have
} Tenure;

// Opens the world on a client that has opened none. Never waits.
CollideStatus tenure_enter(Tenure *tenure, CollideClient *client, CollideError *error);

// Whether a command failed because another session has taken the world over, or dropped it.
bool tenure_is_eviction(const CollideError *error);
