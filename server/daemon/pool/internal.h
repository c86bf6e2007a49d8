// The pool's private header. Each file calls only those after it: pool.c runs jobs, split.c is the
// parallel-for, permit.c hands out permits, oversubscribe.c says when more may, thread.c has
// threads.
//
// One lock guards it all. A thread is always woken after the lock has been let go, so that on one
// core it does not run only to block again.
#pragma once

#include <uv.h>

#include "pool/pool.h"

// A job that polls would have offered its permit twice by now.
#define STUCK_TIME (2 * SLICE)

#define THREAD_OPTIONS (&(uv_thread_options_t){UV_THREAD_HAS_STACK_SIZE, (size_t)2 << 20})

// A job that yields keeps its thread. With this many paused, new jobs wait for one to end. But a
// group that has none may draw on a reserve, and a job that is a group by itself on a second.
#define SPARE_THREADS 256
#define RESERVED_THREADS 64

typedef struct Split Split;

// A thread. Whoever gives it a permit posts its semaphore.
typedef struct PoolThread {
    Pool *pool;
    uv_thread_t handle;
    uv_sem_t permit;
    Work work;
    Job *job;       // NULL tells a woken thread to end
    Split *helping; // set if it only does some chunks of that job
    bool splitting; // it runs the job itself, and has chunks out
    Waiter waiter;
    int64_t slice_start;
    int64_t idle_since;
    int64_t last_big_job;
    struct PoolThread *next_idle;
} PoolThread;

// A parallel-for, on its owner's stack. The pool's lock guards what is neither constant nor atomic.
struct Split {
    PoolThread *owner;
    ChunkFunction *function;
    void *context;
    uint32_t chunks;
    _Atomic uint64_t next_chunk;
    uint32_t helpers;
    bool owner_waits;
    uint64_t failed_chunk;
    Error error; // of the lowest chunk that failed, which is the one that a lone thread reports
    Split *next;
};

struct Pool {
    PoolOptions options;
    uv_thread_cb thread_main; // what each new thread runs, given its PoolThread
    Scheduler scheduler;      // and what its Work polls
    uv_mutex_t lock;
    uv_cond_t all_idle;
    int32_t free_permits; // negative while oversubscribed
    int64_t granted_at;
    uv_thread_t watchdog;
    uv_cond_t watchdog_wakeup;
    bool watchdog_sleeps;
    bool closing;
    uint32_t threads;
    uint32_t idle_threads;
    PoolThread *idle; // the last to have run comes first, for its caches
    FairQueue queue;
    int64_t idle_counted_at;
    atomic_uint waiting; // in that queue
    Split *splits;       // those whose owners would welcome help
    Group groups[POOL_GROUPS];
};

// These need the lock.

ThreadSupply thread_supply(const Pool *pool);

// An idle or new thread, or NULL if there can be no more.
PoolThread *thread_take(Pool *pool);

PoolThread *thread_new(Pool *pool, Error *error);
void thread_become_idle(PoolThread *thread, int64_t now);

// Adds the thread's slice that ends now to its job's virtual runtime.
void permit_charge(PoolThread *thread, int64_t now);
void permit_request(Pool *pool, Job *job, int64_t now);

// Gives a free permit to whoever is next, and returns the thread to wake, or NULL.
PoolThread *permit_grant(Pool *pool, int64_t now);

// The same for a permit that its holder lets go.
PoolThread *permit_pass(Pool *pool, int64_t now);

// True if a session with credit waits and an extra permit is allowed; and if the others are stuck
// too.
bool oversubscribe_is_wanted(const Pool *pool);
bool oversubscribe_is_due(const Pool *pool, int64_t now);

// Whether an extra permit that has been let go is handed on.
bool oversubscribe_goes_on(const Pool *pool);

// Wakes the watchdog if an extra permit may become due with nobody else to notice.
void oversubscribe_alert(Pool *pool);

// Ends a thread's help. If the split's owner waited for just that, returns it: the permit is its.
PoolThread *split_leave(PoolThread *helper);

// Lets the lock go, and then wakes the thread unless it is NULL.
void unlock_and_wake(Pool *pool, PoolThread *thread);

// These are called without the lock.

void thread_sleep(PoolThread *thread);
void threads_end(PoolThread *thread); // a chain of idle ones that the pool no longer lists
void permit_poll(Work *work);
void split_run(Work *work, uint32_t chunks, ChunkFunction *function, void *context);
void split_help(PoolThread *helper);
