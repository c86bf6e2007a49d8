// A session's hold on its world. A writer keeps it through a lost connection, but once another
// writer has had the world, it is gone for good.
#pragma once

#include "collide/client.h"
#include "storage.h"

typedef enum LeaseStage {
    LEASE_UNOPENED, // the connection is new
    LEASE_OPENING,
    LEASE_FETCHING,  // the bodies in doubt, from the last answered frame
    LEASE_RESTORING, // and putting them back
    LEASE_HELD,
} LeaseStage;

// What one request may hold.
typedef struct RequestLimits {
    size_t bytes;
    size_t commands;
} RequestLimits;

typedef struct Lease {
    CollideOpen *open; // owned; after the first Open, it has the lease and no `take_over`
    LeaseStage stage;
    bool began;
    CollideError ended_by;
    RequestLimits limits; // of the last server
    uint64_t epoch;       // of the world, when it was last opened
    uint64_t revision;    // of the world, by the answers so far

    // What the next Open is to do.
    bool has_new_token;
    bool wants_copy;
    bool is_complete; // the world has been uploaded, so it is worth resuming,
    bool is_blind;    // unless a command has run unanswered that the mirror cannot take back
    // Of uint32_t: the bodies that it may have changed. If the last answered step left the present
    // revision, its frame has them as they should be.
    Vector doubts;
    uint64_t step_revision; // or 0
    double step_time;

    // What the last Open found.
    bool resumed;
    uint64_t found_revision;
    bool has_frame;
    double newest_time;
} Lease;

// Opens the world on a client that has opened none. Never waits. Unless it was resumed, a world
// that is to be a copy is then a new one.
CollideStatus lease_acquire(Lease *lease, CollideClient *client, CollideError *error);

// Whether a command failed because another session has taken the world over, or dropped it. If so,
// a writer's lease is over, and a reader may look for a new world of that name.
bool lease_note_eviction(Lease *lease, const CollideResult *result);
