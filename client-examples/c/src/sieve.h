// After a refused put, those that follow it are sent on their own until each has been judged. So an
// upload fails one sync, however much of it is refused.
#pragma once

#include "batch.h"

// Zero is one that is not in use.
typedef struct Sieve {
    CollideError refusal; // the first
    size_t taken_back;    // bodies and shapes
    size_t window;        // the most puts for the next request, since a refusal wastes the rest
} Sieve;

static inline bool sieve_is_on(const Sieve *sieve) {
    return sieve->refusal.code != COLLIDE_OK;
}

// For a put that has been taken back. If the world is full, takes back all that is new in the
// upload. False if the rest must wait for the removal of that.
bool sieve_note_refusal(Sieve *sieve, const CollideError *error, const SyncBatch *batch,
                        size_t index, Mirror *mirror);

// Adds a command to the batch for each entry still to be judged, of the puts that begin at `index`.
// If memory runs out, the rest wait for the next sync.
void sieve_add_puts(Sieve *sieve, SyncBatch *batch, size_t index, const Mirror *mirror);

// Gives the error for the sync, and ends its use.
CollideError sieve_finish(Sieve *sieve);
