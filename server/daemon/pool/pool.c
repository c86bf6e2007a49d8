// What the pool's threads run, and the life of the pool.
#include "pool/internal.h"

// A thread with no job for this long ends; one with no big job gives up most of its arenas.
#define QUIET_TIME (2 * SECOND)
#define BIG_JOB (MILLISECOND / 10)
#define SMALL_JOB_BYTES ((size_t)256 << 10)

static void thread_tidy(PoolThread *thread, int64_t started, int64_t now) {
    if (now - started >= BIG_JOB) {
        thread->last_big_job = now;
    }
    const PoolOptions *options = &thread->pool->options;
    // The next job that needs the headroom may run on another thread.
    size_t keep = budget_room(options->budget) > options->headroom ? options->kept_bytes : 0;
    if (now - thread->last_big_job >= QUIET_TIME) {
        keep = MIN(keep, SMALL_JOB_BYTES);
    }
    arena_reset(&thread->work.scratch, keep);
    arena_reset(&thread->work.results, keep);
    budget_set_headroom(thread->work.scratch.budget, options->headroom);
    error_clear(&thread->work.error);
}

// Does what the thread was woken for, and passes its permit on.
static void thread_work(PoolThread *thread) {
    Pool *pool = thread->pool;
    Job *job = thread->job;
    int64_t started = thread->slice_start;
    if (thread->helping) {
        split_help(thread);
    } else {
        job->waited = started - job->submitted_at;
        job->run(job, &thread->work);
    }
    int64_t now = clock_now();
    thread_tidy(thread, started, now);

    uv_mutex_lock(&pool->lock);
    permit_charge(thread, now);
    uv_mutex_unlock(&pool->lock);
    bool again = !thread->helping && job->finish(job);

    uv_mutex_lock(&pool->lock);
    PoolThread *next = thread->helping ? split_leave(thread) : NULL;
    if (again) {
        permit_request(pool, job, now);
    }
    thread_become_idle(thread, now);
    if (!next) {
        next = permit_pass(pool, now);
    }
    unlock_and_wake(pool, next);
}

static void thread_main(void *argument) {
    PoolThread *thread = argument;
    for (thread_sleep(thread); thread->job; thread_sleep(thread)) {
        thread_work(thread);
    }
}

// Grants the extra permit when every job is stuck, and so no other thread would notice.
static void watchdog_main(void *argument) {
    Pool *pool = argument;
    uv_mutex_lock(&pool->lock);
    while (!pool->closing) {
        int64_t now = clock_now();
        if (!oversubscribe_is_wanted(pool)) {
            pool->watchdog_sleeps = true;
            uv_cond_wait(&pool->watchdog_wakeup, &pool->lock);
        } else if (!oversubscribe_is_due(pool, now)) {
            uv_cond_timedwait(&pool->watchdog_wakeup, &pool->lock,
                              pool->granted_at + STUCK_TIME - now);
        } else {
            unlock_and_wake(pool, permit_grant(pool, now));
            uv_mutex_lock(&pool->lock);
        }
    }
    uv_mutex_unlock(&pool->lock);
}

static void dismantle(Pool *pool) {
    uv_cond_destroy(&pool->watchdog_wakeup);
    uv_cond_destroy(&pool->all_idle);
    uv_mutex_destroy(&pool->lock);
    memory_free(pool);
}

Pool *pool_new(const PoolOptions *options, Error *error) {
    Pool *pool = memory_new_zeroed(NULL, sizeof *pool, error);
    if (!pool) {
        return NULL;
    }
    pool->options = *options;
    pool->thread_main = thread_main;
    pool->scheduler = (Scheduler){permit_poll, split_run};
    pool->free_permits = (int32_t)options->workers;
    uv_mutex_init(&pool->lock);
    uv_cond_init(&pool->all_idle);
    uv_cond_init(&pool->watchdog_wakeup);
    if (uv_thread_create_ex(&pool->watchdog, THREAD_OPTIONS, watchdog_main, pool) != 0) {
        error_set(error, ERROR_UNAVAILABLE, "cannot start a thread");
        dismantle(pool);
        return NULL;
    }
    // There is always one thread, so every job runs in the end even if no other can be started.
    PoolThread *first = thread_new(pool, error);
    if (!first) {
        pool_free(pool);
        return NULL;
    }
    thread_become_idle(first, 0);
    return pool;
}

void pool_free(Pool *pool) {
    uv_mutex_lock(&pool->lock);
    while (pool->idle_threads < pool->threads) {
        uv_cond_wait(&pool->all_idle, &pool->lock);
    }
    pool->closing = true;
    uv_cond_signal(&pool->watchdog_wakeup);
    uv_mutex_unlock(&pool->lock);
    uv_thread_join(&pool->watchdog);
    threads_end(pool->idle);
    dismantle(pool);
}

void pool_submit(Pool *pool, Job *job) {
    int64_t now = clock_now();
    uv_mutex_lock(&pool->lock);
    permit_request(pool, job, now);
    unlock_and_wake(pool, permit_grant(pool, now));
}

void pool_tidy(Pool *pool) {
    int64_t now = clock_now();
    uv_mutex_lock(&pool->lock);
    PoolThread **link = &pool->idle;
    while (*link && (*link)->idle_since + QUIET_TIME > now) {
        link = &(*link)->next_idle;
    }
    PoolThread *unused = *link;
    *link = NULL;
    for (const PoolThread *thread = unused; thread; thread = thread->next_idle) {
        pool->threads--;
        pool->idle_threads--;
    }
    uv_mutex_unlock(&pool->lock);
    threads_end(unused);
}

PoolLoad pool_load(Pool *pool) {
    uint32_t workers = pool->options.workers;
    uv_mutex_lock(&pool->lock);
    PoolLoad load = {workers, workers - pool->free_permits, pool->waiting, pool->threads};
    uv_mutex_unlock(&pool->lock);
    return load;
}
