// A lease names one writer's time in a named world, so that it can come back after losing its
// connection, and be refused if another has been there. The rules are the same for every host.
#pragma once

#include "message/protocol.h"

// A world's latest. Zero if it has never had a writer.
typedef struct WorldLease {
    uint64_t id;
    // The lease, from a world that is gone, that was exchanged for this one, and the revision then.
    // The answer may have been lost, so the writer may ask again until the world changes.
    uint64_t exchanged;
    uint64_t revision;
} WorldLease;

// What an Open tells a writer.
typedef struct Grant {
    uint64_t lease;
    uint64_t revision;
    bool resumed;
} Grant;

// That an Open with a lease is a writer's, of a named world.
MUST_USE bool check_lease_use(const PbOpen *open, Error *error);

// In these, `shown` is the Open's lease or 0, and `revision` is the world's.

// Fails with REPLACED if the world has had another writer than the one who shows this.
MUST_USE bool lease_check(WorldLease lease, uint64_t shown, uint64_t revision, const char *world,
                          Error *error);

// What a writer gets if it is let in. `unused` is a lease that has never been given.
Grant lease_offer(WorldLease lease, uint64_t shown, uint64_t revision, uint64_t unused);

// The world's lease once it has been.
WorldLease lease_granted(Grant grant, uint64_t shown);
