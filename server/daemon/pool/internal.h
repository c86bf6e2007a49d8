// What the pool's files share: pool.c has the threads, permit.c the fairness, overdraft.c
// the answer to work that does not poll, and split.c the chunks.
//
// One lock guards it all. A thread is always woken after the lock has been let go, so that on one
// core it does not run only to block again.
#pragma once

#include <uv.h>

#include "pool/pool.h"

// How long a job runs before it offers its permit to others.
#define SLICE MILLISECOND

// A job that gives way keeps its thread. With this many paused, new jobs wait for one to end; but
// favoured ones have some more to themselves.
#define SPARE_THREADS 256
#define RESERVED_THREADS 64

typedef struct Split Split;

// A thread. Whoever gives it a permit posts its semaphore.
typedef struct Runner {
    Pool *pool;
    uv_thread_t thread;
    uv_sem_t permit;
    Work work;
    Job *job;       // NULL tells a woken thread to end
    Split *helping; // set if it only does some chunks of that job
    bool splitting; // it runs the job itself, and has chunks out
    Place place;
    int64_t slice_start;
    int64_t idle_since;
    int64_t last_big_job;
    struct Runner *next_idle;
} Runner;

struct Pool {
    PoolOptions options;
    uv_mutex_t lock;
    uv_cond_t all_idle;
    int32_t free_permits; // negative during an overdraft
    int64_t granted_at;
    uv_thread_t watchman;
    uv_cond_t alarm;
    bool watchman_sleeps;
    bool closing;
    uint32_t threads;
    uint32_t idle_threads;
    Runner *idle;        // the last to have run comes first, for its caches
    Line fresh;          // jobs that need a thread as well as a permit
    Line favoured;       // the same, for those that may have a reserved one
    Line paused;         // runners that have given way
    atomic_uint waiting; // in the lines
    Split *splits;       // those whose owners would welcome help

    // The time that a job has used if it has had exactly its share. It follows the jobs that are
    // chosen to run, and real time while there is a permit to spare.
    int64_t fair_share;
    int64_t fair_share_at;
};

// These need the lock.

// An idle or new thread, or NULL if there can be no more.
Runner *runner_take(Pool *pool);

// Adds the slice that ends now to the time that the runner's job has used.
void permit_charge(Runner *runner, int64_t now);
void permit_request(Pool *pool, Job *job, int64_t now);

// Gives a free permit to whoever is next, and returns the runner to wake, or NULL.
Runner *permit_grant(Pool *pool, int64_t now);

// The same for a permit that its holder lets go.
Runner *permit_pass(Pool *pool, int64_t now);

// True if a session with credit waits and the overdraft has room; and if the permits are stuck too.
bool overdraft_is_wanted(const Pool *pool);
bool overdraft_is_due(const Pool *pool, int64_t now);

// Wakes the watchman if an overdraft may become due with nobody else to notice.
void overdraft_alert(Pool *pool);

// Makes a runner the helper of a split that has chunks to spare, if there are both.
Runner *split_recruit(Pool *pool);

// Ends a runner's help. If the split's owner waited for just that, returns it: the permit is its.
Runner *split_leave(Runner *helper);

// These are called without it.

void runner_wake(Runner *runner); // takes NULL too
void runner_sleep(Runner *runner);
void overdraft_watch(void *argument); // the watchman's thread, given the pool
void permit_poll(Work *work);
void split_run(Work *work, uint32_t chunks, ChunkFunction *function, void *context);
void split_help(Runner *helper);
