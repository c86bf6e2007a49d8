// What a running command carries: its memory, its failure, and its line to the scheduler.
//
// Failure is sticky. Deep code records the cause here and returns whatever is convenient; every
// later poll fails, so loops unwind; and each query ends by returning `work_ok`. So no failure can
// be mistaken for a miss.
//
// Zero is a valid Work: no limits, no deadline, one thread, scalar code.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct Work Work;

// Does one chunk of a job, perhaps on another thread, with a Work of that thread's own.
typedef void ChunkFunction(void *context, uint32_t chunk, Work *work);

typedef struct Scheduler {
    // May block while other sessions run. Sets the error if the work must stop.
    void (*poll)(Work *work);
    // Runs every chunk, and returns when none is running. A chunk's failure becomes `work`'s.
    // If it is NULL, they run in turn on the caller's thread.
    void (*split)(Work *work, uint32_t chunks, ChunkFunction *function, void *context);
} Scheduler;

struct Work {
    Arena scratch; // whoever takes from it may rewind it
    Arena results; // stays until the command has been answered; see result_alloc
    int64_t fuel;  // what may be spent before the scheduler is asked again
    bool simd;     // AVX2 is present and allowed
    const Scheduler *scheduler;
    void *task;       // the scheduler's own
    Work *parent;     // set while this one runs another's chunks
    atomic_flag busy; // guards `results` from those chunks
    Error error;
};

void work_fini(Work *work);

// Clears the error and empties the arenas, each of which keeps up to `keep` bytes for reuse.
void work_reset(Work *work, size_t keep);

MUST_USE static inline bool work_ok(const Work *work) {
    return work->error.code == ERROR_NONE;
}

MUST_USE bool work_refuel(Work *work);

// Every loop whose length a client decides calls this. `cost` is in steps of about 10 ns.
MUST_USE static inline bool work_poll(Work *work, uint32_t cost) {
    work->fuel -= cost;
    return LIKELY(work->fuel > 0) ? work_ok(work) : work_refuel(work);
}

// The same for a step that is done, and whose failure the caller's next poll will see.
static inline void work_spend(Work *work, uint32_t cost) {
    bool ok = work_poll(work, cost);
    (void)ok;
}

// For a change that is being committed: it gives way to other sessions, but nothing can stop it.
static inline void work_yield(Work *work, uint32_t cost) {
    if (!work_poll(work, cost)) {
        error_clear(&work->error);
    }
}

// Calls `function` for each chunk in [0, chunks). How a job is cut must depend on its input alone.
MUST_USE bool work_split(Work *work, uint32_t chunks, ChunkFunction *function, void *context);

// Room for `count` items in the scratch arena.
MUST_USE static inline void *scratch_alloc(Work *work, uint64_t count, size_t size) {
    return arena_alloc(&work->scratch, array_size(count, size), &work->error);
}

// Room that lasts until the command has been answered. Chunks may call it too.
MUST_USE void *result_alloc(Work *work, uint64_t count, size_t size);
