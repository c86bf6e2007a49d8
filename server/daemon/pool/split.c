// Parallel-for. The owner of a job works through its chunks, and permits that nobody else wants
// help it; so splitting never takes time from another session.
#include "pool/internal.h"

// False if there was none left.
static bool run_one_chunk(Split *split, Work *work) {
    uint64_t chunk = atomic_fetch_add(&split->next_chunk, 1);
    if (chunk >= split->chunks) {
        return false;
    }
    split->function(split->context, (uint32_t)chunk, work);
    if (!work_ok(work)) {
        split->next_chunk = split->chunks;
        uv_mutex_lock(&split->owner->pool->lock);
        if (chunk < split->failed_chunk) {
            split->failed_chunk = chunk;
            split->error = work->error;
        }
        uv_mutex_unlock(&split->owner->pool->lock);
    }
    return true;
}

// Each thread that starts on a split wakes one more, so that the owner pays for a single wake-up.
static void call_for_help(Pool *pool, Split *opened) {
    int64_t now = clock_now();
    uv_mutex_lock(&pool->lock);
    if (opened) {
        opened->next = pool->splits;
        pool->splits = opened;
    }
    unlock_and_wake(pool, permit_grant(pool, now));
}

void split_help(PoolThread *helper) {
    Split *split = helper->helping;
    call_for_help(helper->pool, NULL);
    helper->work.parent = &split->owner->work;
    while (run_one_chunk(split, &helper->work) && helper->pool->waiting == 0) {
    }
    helper->work.parent = NULL;
}

PoolThread *split_leave(PoolThread *helper) {
    Split *split = helper->helping;
    helper->helping = NULL;
    split->helpers--;
    return split->helpers == 0 && split->owner_waits ? split->owner : NULL;
}

// The owner waits without its permit: a helper that has yielded may need it to finish.
static void wait_for_helpers(Split *split) {
    PoolThread *owner = split->owner;
    Pool *pool = owner->pool;
    uv_mutex_lock(&pool->lock);
    Split **link = &pool->splits;
    while (*link != split) {
        link = &(*link)->next;
    }
    *link = split->next;
    if (split->helpers == 0) {
        uv_mutex_unlock(&pool->lock);
        return;
    }
    int64_t now = clock_now();
    split->owner_waits = true;
    permit_charge(owner, now);
    unlock_and_wake(pool, permit_pass(pool, now));
    thread_sleep(owner);
}

void split_run(Work *work, uint32_t chunks, ChunkFunction *function, void *context) {
    PoolThread *owner = work->task;
    if (owner->splitting || owner->pool->options.workers == 1) {
        for (uint32_t chunk = 0; chunk < chunks && work_ok(work); chunk++) {
            function(context, chunk, work);
        }
        return;
    }
    Split split = {.owner = owner,
                   .function = function,
                   .context = context,
                   .chunks = chunks,
                   .failed_chunk = chunks};
    owner->splitting = true;
    call_for_help(owner->pool, &split);
    while (run_one_chunk(&split, work)) {
    }
    wait_for_helpers(&split);
    owner->splitting = false;
    if (split.failed_chunk < chunks) {
        work->error = split.error;
    }
}
