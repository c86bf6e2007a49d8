// Who gets a permit: fair-share scheduling by virtual runtime, as in Linux's CFS. The job with the
// least runs next. A job has "credit" while its virtual runtime is below the pool's fair share.
#include "pool/internal.h"

// How far below its share a job is remembered to be. A match that rests between ticks earns this,
// and so runs a whole tick ahead of sessions that never rest; an hour's rest earns no more.
#define MAX_CREDIT (50 * MILLISECOND)

// A deadline counts the time spent paused. So in a crowd, a small request that yielded once could
// time out where its twin, which waited as long for its first slice, does not.
#define LEAST_RUN_BEFORE_TIMEOUT (50 * MILLISECOND)

static void follow_real_time(Pool *pool, int64_t now) {
    if (now > pool->fair_share_at) {
        pool->fair_share += pool->free_permits > 0 ? now - pool->fair_share_at : 0;
        pool->fair_share_at = now;
    }
}

static int64_t vruntime_with_credit_capped(const Pool *pool, const Job *job) {
    return MAX(job->vruntime, pool->fair_share - MAX_CREDIT);
}

static void enqueue(Pool *pool, RunQueue *queue, RunQueueNode *node, int64_t vruntime) {
    run_queue_push(queue, node, vruntime);
    pool->waiting++;
}

static RunQueueNode *dequeue(Pool *pool, RunQueue *queue) {
    RunQueueNode *node = run_queue_pop(queue);
    pool->waiting--;
    pool->fair_share = MAX(pool->fair_share, node->vruntime);
    return node;
}

void permit_charge(PoolThread *thread, int64_t now) {
    Job *job = thread->job;
    int64_t slice = now - thread->slice_start;
    job->vruntime = vruntime_with_credit_capped(thread->pool, job) + slice;
    job->ran += slice;
}

void permit_request(Pool *pool, Job *job, int64_t now) {
    follow_real_time(pool, now);
    // A newcomer starts a slice above its share, or a flood of new sessions would starve the old
    // ones.
    job->vruntime =
        job->vruntime == 0 ? pool->fair_share + SLICE : vruntime_with_credit_capped(pool, job);
    job->submitted_at = now;
    enqueue(pool, job->has_priority ? &pool->priority : &pool->fresh, &job->node, job->vruntime);
}

static bool leads(const RunQueue *queue, const RunQueue *other) {
    return queue->first && (!other->first || queue->first->vruntime <= other->first->vruntime);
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

// In order of virtual runtime; and only if no job waits, a helper.
static PoolThread *choose(Pool *pool) {
    bool is_crowded = pool->threads - pool->idle_threads >= pool->options.workers + SPARE_THREADS;
    RunQueue *starting =
        is_crowded || leads(&pool->priority, &pool->fresh) ? &pool->priority : &pool->fresh;
    if (leads(starting, &pool->paused)) {
        PoolThread *thread = thread_take(pool);
        if (thread) {
            thread->job = CONTAINER_OF(dequeue(pool, starting), Job, node);
            return thread;
        }
    }
    if (pool->paused.first) {
        return CONTAINER_OF(dequeue(pool, &pool->paused), PoolThread, node);
    }
    return recruit_helper(pool);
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
    return grant(pool, now, oversubscribe_is_wanted(pool));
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
    enqueue(pool, &pool->paused, &thread->node, job->vruntime);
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
