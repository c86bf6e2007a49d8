// Some work cannot poll: a library unpacks 16 MiB, or a large world is freed. While every permit is
// stuck in such a stretch, sessions that have credit run on an overdraft, and share the processor
// with it as the kernel sees fit. The next permit that nobody with credit wants repays it.
#include "pool/internal.h"

// A job that polls would have offered its permit twice by now.
#define STUCK_TIME (2 * SLICE)

static bool has_credit(const Pool *pool, const Line *line) {
    return line->first && line->first->used < pool->fair_share;
}

bool overdraft_is_wanted(const Pool *pool) {
    return pool->free_permits <= 0 && -pool->free_permits < pool->options.max_overdraft &&
           (has_credit(pool, &pool->fresh) || has_credit(pool, &pool->favoured) ||
            has_credit(pool, &pool->paused));
}

bool overdraft_is_due(const Pool *pool, int64_t now) {
    return now - pool->granted_at >= STUCK_TIME && overdraft_is_wanted(pool);
}

void overdraft_alert(Pool *pool) {
    if (pool->watchman_sleeps && overdraft_is_wanted(pool)) {
        pool->watchman_sleeps = false;
        uv_cond_signal(&pool->alarm);
    }
}

void overdraft_watch(void *argument) {
    Pool *pool = argument;
    uv_mutex_lock(&pool->lock);
    while (!pool->closing) {
        int64_t now = clock_now();
        if (!overdraft_is_wanted(pool)) {
            pool->watchman_sleeps = true;
            uv_cond_wait(&pool->alarm, &pool->lock);
        } else if (!overdraft_is_due(pool, now)) {
            uv_cond_timedwait(&pool->alarm, &pool->lock, pool->granted_at + STUCK_TIME - now);
        } else {
            Runner *runner = permit_grant(pool, now);
            uv_mutex_unlock(&pool->lock);
            runner_wake(runner);
            uv_mutex_lock(&pool->lock);
        }
    }
    uv_mutex_unlock(&pool->lock);
}
