// The life of the pool's threads.
#include "pool/internal.h"

// A thread with no job for this long ends; one with no big job gives up most of its arenas.
#define QUIET_TIME (2 * SECOND)
#define BIG_JOB (MILLISECOND / 10)
#define SMALL_JOB_BYTES ((size_t)256 << 10)

static const uv_thread_options_t stack = {UV_THREAD_HAS_STACK_SIZE, (size_t)2 << 20};
static const Scheduler scheduler = {permit_poll, split_run};

void runner_wake(Runner *runner) {
    if (runner) {
        uv_sem_post(&runner->permit);
    }
}

void runner_sleep(Runner *runner) {
    uv_sem_wait(&runner->permit);
    runner->slice_start = clock_now();
}

static void runner_tidy(Runner *runner, int64_t started, int64_t now) {
    if (now - started >= BIG_JOB) {
        runner->last_big_job = now;
    }
    const PoolOptions *options = &runner->pool->options;
    // The next job that needs the headroom may run on another thread.
    size_t keep = budget_room(options->budget) > options->headroom ? options->kept_bytes : 0;
    if (now - runner->last_big_job >= QUIET_TIME) {
        keep = MIN(keep, SMALL_JOB_BYTES);
    }
    arena_reset(&runner->work.scratch, keep);
    arena_reset(&runner->work.results, keep);
    budget_set_headroom(runner->work.scratch.budget, 0);
    error_clear(&runner->work.error);
}

static void runner_become_idle(Runner *runner, int64_t now) {
    Pool *pool = runner->pool;
    runner->job = NULL;
    runner->idle_since = now;
    runner->next_idle = pool->idle;
    pool->idle = runner;
    if (++pool->idle_threads == pool->threads) {
        uv_cond_signal(&pool->all_idle);
    }
}

// Does what the runner was woken for, and passes its permit on.
static void runner_work(Runner *runner) {
    Pool *pool = runner->pool;
    Job *job = runner->job;
    int64_t started = runner->slice_start;
    if (runner->helping) {
        split_help(runner);
    } else {
        job->waited = started - job->submitted_at;
        job->run(job, &runner->work);
    }
    int64_t now = clock_now();
    runner_tidy(runner, started, now);

    uv_mutex_lock(&pool->lock);
    permit_charge(runner, now);
    uv_mutex_unlock(&pool->lock);
    bool again = !runner->helping && job->finish(job);

    uv_mutex_lock(&pool->lock);
    Runner *next = runner->helping ? split_leave(runner) : NULL;
    if (again) {
        permit_request(pool, job, now);
    }
    runner_become_idle(runner, now);
    if (!next) {
        next = permit_pass(pool, now);
    }
    uv_mutex_unlock(&pool->lock);
    runner_wake(next);
}

static void runner_main(void *argument) {
    Runner *runner = argument;
    for (runner_sleep(runner); runner->job; runner_sleep(runner)) {
        runner_work(runner);
    }
}

static void runner_free(Runner *runner) {
    work_fini(&runner->work);
    budget_release(runner->work.scratch.budget);
    uv_sem_destroy(&runner->permit);
    memory_free(runner);
}

static Runner *runner_new(Pool *pool, Error *error) {
    const PoolOptions *options = &pool->options;
    Runner *runner = memory_new_zeroed(NULL, sizeof *runner, error);
    if (!runner) {
        return NULL;
    }
    Budget *budget =
        budget_new(options->budget, (Limit){options->scratch_bytes, "--max-scratch-bytes"}, error);
    runner->pool = pool;
    runner->work = (Work){.scratch.budget = budget,
                          .results.budget = budget,
                          .simd = options->simd,
                          .scheduler = &scheduler,
                          .task = runner};
    uv_sem_init(&runner->permit, 0);

    if (!budget || uv_thread_create_ex(&runner->thread, &stack, runner_main, runner) != 0) {
        error_set(error, ERROR_UNAVAILABLE, "cannot start a thread");
        runner_free(runner);
        return NULL;
    }
    pool->threads++;
    return runner;
}

Runner *runner_take(Pool *pool) {
    Runner *runner = pool->idle;
    if (runner) {
        pool->idle = runner->next_idle;
        pool->idle_threads--;
        return runner;
    }
    Error ignored = {0};
    bool may_grow = pool->threads < pool->options.workers + SPARE_THREADS + RESERVED_THREADS;
    return may_grow ? runner_new(pool, &ignored) : NULL;
}

// Ends a chain of runners that the pool no longer lists.
static void end_runners(Runner *runner) {
    while (runner) {
        Runner *next = runner->next_idle;
        runner_wake(runner);
        uv_thread_join(&runner->thread);
        runner_free(runner);
        runner = next;
    }
}

static void dismantle(Pool *pool) {
    uv_cond_destroy(&pool->alarm);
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
    pool->free_permits = (int32_t)options->workers;
    uv_mutex_init(&pool->lock);
    uv_cond_init(&pool->all_idle);
    uv_cond_init(&pool->alarm);
    if (uv_thread_create_ex(&pool->watchman, &stack, overdraft_watch, pool) != 0) {
        error_set(error, ERROR_UNAVAILABLE, "cannot start a thread");
        dismantle(pool);
        return NULL;
    }
    // There is always one thread, so every job runs in the end even if no other can be started.
    Runner *first = runner_new(pool, error);
    if (!first) {
        pool_free(pool);
        return NULL;
    }
    runner_become_idle(first, 0);
    return pool;
}

void pool_free(Pool *pool) {
    uv_mutex_lock(&pool->lock);
    while (pool->idle_threads < pool->threads) {
        uv_cond_wait(&pool->all_idle, &pool->lock);
    }
    pool->closing = true;
    uv_cond_signal(&pool->alarm);
    uv_mutex_unlock(&pool->lock);
    uv_thread_join(&pool->watchman);
    end_runners(pool->idle);
    dismantle(pool);
}

void pool_submit(Pool *pool, Job *job) {
    int64_t now = clock_now();
    uv_mutex_lock(&pool->lock);
    permit_request(pool, job, now);
    Runner *runner = permit_grant(pool, now);
    uv_mutex_unlock(&pool->lock);
    runner_wake(runner);
}

void pool_tidy(Pool *pool) {
    int64_t now = clock_now();
    uv_mutex_lock(&pool->lock);
    Runner **link = &pool->idle;
    while (*link && (*link)->idle_since + QUIET_TIME > now) {
        link = &(*link)->next_idle;
    }
    Runner *unused = *link;
    *link = NULL;
    for (const Runner *runner = unused; runner; runner = runner->next_idle) {
        pool->threads--;
        pool->idle_threads--;
    }
    uv_mutex_unlock(&pool->lock);
    end_runners(unused);
}

PoolLoad pool_load(Pool *pool) {
    uint32_t workers = pool->options.workers;
    uv_mutex_lock(&pool->lock);
    PoolLoad load = {workers, workers - pool->free_permits, pool->waiting, pool->threads};
    uv_mutex_unlock(&pool->lock);
    return load;
}
