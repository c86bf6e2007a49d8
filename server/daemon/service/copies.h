// Readers' private copies. Each keeps frames alive that its source may long have let go, so they
// have a share of memory to themselves, and are the first to go when a world needs room.
//
// Thread-safe. No other lock is taken while its lock is held, and nothing is allocated or freed.
#pragma once

#include "service/shared_world.h"

struct Copies {
    pthread_mutex_t lock;
    WorldList worlds; // the oldest first; each is kept alive by its one member
    uint64_t bytes;   // the sum of their `kept_bytes`
    uint64_t most_bytes;
};

void copies_init(Copies *copies, const ServerLimits *limits);
void copies_fini(Copies *copies);

// Makes copies of a new named world give way to it when it reaches --max-world-bytes: the frames
// that they keep are still in its budget.
void copies_yield_to(Copies *copies, SharedWorld *source);

// Makes a new private world known as a reader's copy of `source`, and finds what it keeps alive.
MUST_USE bool copy_weigh(SharedWorld *copy, const char *source, Work *work);

// Fails with LIMIT unless it fits once `leaving`, which may be any world or NULL, has gone.
MUST_USE bool copies_add(Copies *copies, SharedWorld *copy, const SharedWorld *leaving,
                         Error *error);

// Harmless if it is not among them.
void copies_remove(Copies *copies, SharedWorld *copy);

// Drops the oldest copy of the world of that name, or with NULL of any. False if there is none.
bool copies_evict(Copies *copies, const char *source);
