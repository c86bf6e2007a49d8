// The worker threads, and who runs next.
//
// Nobody knows that a request is heavy until it has run for a while, so a queue alone cannot be
// fair. A worker is therefore a permit to run, as of a semaphore, not a thread. Each millisecond,
// the poll of a running job offers its permit to whichever job is next in the fair queue, and
// its thread sleeps until the permit comes back. Threads are made as they are needed, and end when
// they are not.
//
// Thread-safe. Times are nanoseconds as clock_now gives them.
#pragma once

#include "base/work.h"
#include "pool/fair_queue.h"

// The numbers of groups: those below the first, and the second for a job that is a group by itself.
#define POOL_GROUPS 1024
#define GROUP_SOLO POOL_GROUPS

typedef struct Pool Pool;
typedef struct Job Job;

// Submit one Job again and again for one session: it keeps the session's virtual runtime.
struct Job {
    // The Work is the thread's own, with empty arenas.
    void (*run)(Job *job, Work *work);
    // If set, called about once a millisecond from within `run`'s polls, on its thread.
    void (*on_slice)(Job *job);
    // Called after `run`. True submits the job again; after false the pool never touches it, so
    // this is the place to hand it to another thread.
    bool (*finish)(Job *job);

    // The jobs of a group have one share of the time between them. Set it between runs, or from
    // `on_slice`.
    uint32_t group;

    // What polls fail with after the deadline.
    const Error *timeout;
    // Polls fail with this once any thread has set it.
    _Atomic(const Error *) stop;

    int64_t waited; // between being submitted and this run

    // The pool's own. Start them at zero.
    Waiter waiter;
    Account account;
    Group solo;
    int64_t submitted_at;
    int64_t deadline;
    _Atomic int64_t ran; // since the deadline was set
};

typedef struct PoolOptions {
    uint32_t workers;
    Budget *budget;       // what the arenas are charged to
    size_t scratch_bytes; // the limit on one thread's arenas
    size_t kept_bytes;    // what a busy thread may keep of each arena between jobs
    size_t headroom;      // what they leave free of `budget`, unless a job says otherwise
    bool simd;
    int32_t max_oversubscribed; // jobs that may run beyond `workers` while those are not polling
} PoolOptions;

MUST_USE Pool *pool_new(const PoolOptions *options, Error *error);

// Waits for every job to finish.
void pool_free(Pool *pool);

// The job must not be waiting or running already. Cannot fail.
void pool_submit(Pool *pool, Job *job);

// For a job that does many small things, between them: yields if a poll would have. Returns the
// time.
int64_t pool_yield(Work *work);

// For a job's `run`: its polls fail from this time on, once it has had a fair chance to finish.
void pool_set_deadline(Work *work, int64_t deadline);

// Ends the threads that have long been idle. Call it from a job, about once a second.
void pool_tidy(Pool *pool);

typedef struct PoolLoad {
    uint32_t workers;
    uint32_t busy;    // permits in use
    uint32_t waiting; // for a permit
    uint32_t threads;
} PoolLoad;

PoolLoad pool_load(Pool *pool);
