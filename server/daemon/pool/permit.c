// Who gets a permit: the job that has used the least time, as in fair queueing.
#include "pool/internal.h"

// How far below its share a job is remembered to be. A match that rests between ticks earns this,
// and so runs a whole tick ahead of sessions that never rest; an hour's rest earns no more.
#define MAX_CREDIT (50 * MILLISECOND)

// A deadline counts the time spent paused. So in a crowd, a small request that gave way once could
// time out where its twin, which waited as long for its first slice, does not.
#define LEAST_RUN_BEFORE_TIMEOUT (50 * MILLISECOND)

static void follow_real_time(Pool *pool, int64_t now) {
    if (now > pool->fair_share_at) {
        pool->fair_share += pool->free_permits > 0 ? now - pool->fair_share_at : 0;
        pool->fair_share_at = now;
    }
}

static int64_t used_with_credit_capped(const Pool *pool, const Job *job) {
    return MAX(job->used, pool->fair_share - MAX_CREDIT);
}

static void join(Pool *pool, Line *line, Place *place, int64_t used) {
    line_join(line, place, used);
    pool->waiting++;
}

static Place *take(Pool *pool, Line *line) {
    Place *place = line_take(line);
    pool->waiting--;
    pool->fair_share = MAX(pool->fair_share, place->used);
    return place;
}

void permit_charge(Runner *runner, int64_t now) {
    Job *job = runner->job;
    int64_t slice = now - runner->slice_start;
    job->used = used_with_credit_capped(runner->pool, job) + slice;
    job->ran += slice;
}

void permit_request(Pool *pool, Job *job, int64_t now) {
    follow_real_time(pool, now);
    // A newcomer starts a slice in debt, or a flood of new sessions would starve the old ones.
    job->used = job->used == 0 ? pool->fair_share + SLICE : used_with_credit_capped(pool, job);
    job->submitted_at = now;
    join(pool, job->is_favoured ? &pool->favoured : &pool->fresh, &job->place, job->used);
}

static bool leads(const Line *line, const Line *other) {
    return line->first && (!other->first || line->first->used <= other->first->used);
}

static Runner *choose(Pool *pool) {
    bool is_crowded = pool->threads - pool->idle_threads >= pool->options.workers + SPARE_THREADS;
    Line *starting =
        is_crowded || leads(&pool->favoured, &pool->fresh) ? &pool->favoured : &pool->fresh;
    if (leads(starting, &pool->paused)) {
        Runner *runner = runner_take(pool);
        if (runner) {
            runner->job = CONTAINER_OF(take(pool, starting), Job, place);
            return runner;
        }
    }
    if (pool->paused.first) {
        return CONTAINER_OF(take(pool, &pool->paused), Runner, place);
    }
    return split_recruit(pool);
}

static Runner *grant(Pool *pool, int64_t now, bool may_overdraw) {
    Runner *runner = NULL;
    if (pool->free_permits > 0 || may_overdraw) {
        follow_real_time(pool, now);
        pool->granted_at = now;
        runner = choose(pool);
        pool->free_permits -= runner != NULL;
    }
    overdraft_alert(pool);
    return runner;
}

Runner *permit_grant(Pool *pool, int64_t now) {
    return grant(pool, now, overdraft_is_due(pool, now));
}

Runner *permit_pass(Pool *pool, int64_t now) {
    follow_real_time(pool, now);
    pool->free_permits++;
    return grant(pool, now, overdraft_is_wanted(pool));
}

int64_t pool_give_way(Work *work) {
    Runner *runner = work->task;
    Pool *pool = runner->pool;
    Job *job = runner->job;
    int64_t now = clock_now();
    if (now - runner->slice_start < SLICE) {
        return now;
    }
    if (job->meanwhile && !runner->helping) {
        job->meanwhile(job);
    }
    // If it is still the most deserving it wakes itself, which takes no system call.
    uv_mutex_lock(&pool->lock);
    permit_charge(runner, now);
    join(pool, &pool->paused, &runner->place, job->used);
    Runner *next = permit_pass(pool, now);
    uv_mutex_unlock(&pool->lock);
    runner_wake(next);
    runner_sleep(runner);
    return runner->slice_start;
}

void pool_set_deadline(Work *work, int64_t deadline) {
    Job *job = ((Runner *)work->task)->job;
    job->deadline = deadline;
    atomic_store_explicit(&job->ran, 0, memory_order_relaxed);
}

void permit_poll(Work *work) {
    const Job *job = ((Runner *)work->task)->job;
    int64_t now = pool_give_way(work);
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
