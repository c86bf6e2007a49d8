// Passes the permits from job to job, in the order that the fair queue gives.
#include "pool/internal.h"

// A deadline counts the time spent paused. So in a crowd, a small request that yielded once could
// time out where its twin, which waited as long for its first slice, does not.
#define LEAST_RUN_BEFORE_TIMEOUT (50 * MILLISECOND)

static void follow_real_time(Pool *pool, int64_t now) {
    if (now > pool->idle_counted_at) {
        pool->queue.idle += pool->free_permits > 0 ? now - pool->idle_counted_at : 0;
        pool->idle_counted_at = now;
    }
}

static void regroup(Pool *pool, Job *job) {
    job->solo.is_solo = true;
    fair_queue_join(&pool->queue, &job->account,
                    job->group == GROUP_SOLO ? &job->solo : &pool->groups[job->group]);
}

static void enqueue(Pool *pool, Job *job, Waiter *waiter) {
    fair_queue_push(&pool->queue, &job->account, waiter);
    pool->waiting++;
}

static Waiter *dequeue(Pool *pool, ThreadSupply supply) {
    Waiter *waiter = fair_queue_pop(&pool->queue, supply);
    pool->waiting -= waiter != NULL;
    return waiter;
}

void permit_charge(PoolThread *thread, int64_t now) {
    int64_t slice = now - thread->slice_start;
    fair_queue_charge(&thread->pool->queue, &thread->job->account, slice);
    thread->job->ran += slice;
}

void permit_request(Pool *pool, Job *job, int64_t now) {
    follow_real_time(pool, now);
    regroup(pool, job);
    job->submitted_at = now;
    enqueue(pool, job, &job->waiter);
}

// Makes a thread the helper of a split that has chunks to spare, if there are both.
static PoolThread *recruit_helper(Pool *pool) {
    Split *split = pool->splits;
    while (split && split->next_chunk + 1 >= split->chunks) {
        split = split->next;
    }
    PoolThread *helper = split ? thread_take(pool) : NULL;
    if (helper) {
        helper->job = split->owner->job;
        helper->helping = split;
        split->helpers++;
    }
    return helper;
}

// Only if no job waits, a helper.
static PoolThread *choose(Pool *pool) {
    Waiter *next = dequeue(pool, thread_supply(pool));
    if (next && !next->has_thread) {
        Job *job = CONTAINER_OF(next, Job, waiter);
        PoolThread *thread = thread_take(pool);
        if (thread) {
            thread->job = job;
            return thread;
        }
        enqueue(pool, job, next);
        next = dequeue(pool, THREADS_FOR_NONE);
    }
    return next ? CONTAINER_OF(next, PoolThread, waiter) : recruit_helper(pool);
}

static PoolThread *grant(Pool *pool, int64_t now, bool may_oversubscribe) {
    PoolThread *thread = NULL;
    if (pool->free_permits > 0 || may_oversubscribe) {
        follow_real_time(pool, now);
        pool->granted_at = now;
        thread = choose(pool);
        pool->free_permits -= thread != NULL;
    }
    oversubscribe_alert(pool);
    return thread;
}

PoolThread *permit_grant(Pool *pool, int64_t now) {
    return grant(pool, now, oversubscribe_is_due(pool, now));
}

PoolThread *permit_pass(Pool *pool, int64_t now) {
    follow_real_time(pool, now);
    pool->free_permits++;
    return grant(pool, now, oversubscribe_goes_on(pool));
}

int64_t pool_yield(Work *work) {
    PoolThread *thread = work->task;
    Pool *pool = thread->pool;
    Job *job = thread->job;
    int64_t now = clock_now();
    if (now - thread->slice_start < SLICE) {
        return now;
    }
    if (job->on_slice && !thread->helping) {
        job->on_slice(job);
    }
    // If it is still the most deserving it wakes itself, which takes no system call.
    uv_mutex_lock(&pool->lock);
    permit_charge(thread, now);
    if (!thread->helping) {
        regroup(pool, job);
    }
    enqueue(pool, job, &thread->waiter);
    unlock_and_wake(pool, permit_pass(pool, now));
    thread_sleep(thread);
    return thread->slice_start;
}

void pool_set_deadline(Work *work, int64_t deadline) {
    Job *job = ((PoolThread *)work->task)->job;
    job->deadline = deadline;
    atomic_store_explicit(&job->ran, 0, memory_order_relaxed);
}

void permit_poll(Work *work) {
    const Job *job = ((PoolThread *)work->task)->job;
    int64_t now = pool_yield(work);
    const Error *stop = job->stop;
    if (!stop && job->deadline != 0 && now >= job->deadline &&
        job->ran >= LEAST_RUN_BEFORE_TIMEOUT) {
        stop = job->timeout;
    }
    if (stop) {
        work->error = *stop;
        // Whoever clears the error and goes on is stopped again by its first poll.
        work->fuel = 0;
    }
}
