// Some work cannot poll: a library unpacks 16 MiB, or a large world is freed. While every permit is
// stuck in such a stretch, the pool oversubscribes: jobs with credit get extra permits, and the
// kernel shares the processor out. Such a permit is withdrawn after its slice, unless a job
// that is a group by itself wants it: in a crowd, someone always has credit.
#include "pool/internal.h"

bool oversubscribe_is_wanted(const Pool *pool) {
    return pool->free_permits <= 0 && -pool->free_permits < pool->options.max_oversubscribed &&
           pool->queue.with_credit > 0;
}

bool oversubscribe_is_due(const Pool *pool, int64_t now) {
    return now - pool->granted_at >= STUCK_TIME && oversubscribe_is_wanted(pool);
}

bool oversubscribe_goes_on(const Pool *pool) {
    return pool->queue.solo_with_credit > 0 && oversubscribe_is_wanted(pool);
}

void oversubscribe_alert(Pool *pool) {
    if (pool->watchdog_sleeps && oversubscribe_is_wanted(pool)) {
        pool->watchdog_sleeps = false;
        uv_cond_signal(&pool->watchdog_wakeup);
    }
}
