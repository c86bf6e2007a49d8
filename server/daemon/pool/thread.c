// The life of a thread: started on demand, put to sleep, woken, kept idle, and joined.
#include "pool/internal.h"

void unlock_and_wake(Pool *pool, PoolThread *thread) {
    uv_mutex_unlock(&pool->lock);
    if (thread) {
        uv_sem_post(&thread->permit);
    }
}

void thread_sleep(PoolThread *thread) {
    uv_sem_wait(&thread->permit);
    thread->slice_start = clock_now();
}

void thread_become_idle(PoolThread *thread, int64_t now) {
    Pool *pool = thread->pool;
    thread->job = NULL;
    thread->idle_since = now;
    thread->next_idle = pool->idle;
    pool->idle = thread;
    if (++pool->idle_threads == pool->threads) {
        uv_cond_signal(&pool->all_idle);
    }
}

static void thread_free(PoolThread *thread) {
    work_fini(&thread->work);
    budget_release(thread->work.scratch.budget);
    uv_sem_destroy(&thread->permit);
    memory_free(thread);
}

PoolThread *thread_new(Pool *pool, Error *error) {
    const PoolOptions *options = &pool->options;
    PoolThread *thread = memory_new_zeroed(NULL, sizeof *thread, error);
    if (!thread) {
        return NULL;
    }
    Budget *budget =
        budget_new(options->budget, (Limit){options->scratch_bytes, "--max-scratch-bytes"}, error);
    budget_set_headroom(budget, options->headroom);
    thread->pool = pool;
    thread->waiter.has_thread = true;
    thread->work = (Work){.scratch.budget = budget,
                          .results.budget = budget,
                          .simd = options->simd,
                          .scheduler = &pool->scheduler,
                          .task = thread};
    uv_sem_init(&thread->permit, 0);
    if (!budget ||
        uv_thread_create_ex(&thread->handle, THREAD_OPTIONS, pool->thread_main, thread) != 0) {
        error_set(error, ERROR_UNAVAILABLE, "cannot start a thread");
        thread_free(thread);
        return NULL;
    }
    pool->threads++;
    return thread;
}

ThreadSupply thread_supply(const Pool *pool) {
    uint32_t taken = pool->threads - pool->idle_threads;
    uint32_t for_all = pool->options.workers + SPARE_THREADS;
    return taken < for_all                          ? THREADS_FOR_ALL
           : taken < for_all + RESERVED_THREADS     ? THREADS_FOR_EACH_GROUP
           : taken < for_all + 2 * RESERVED_THREADS ? THREADS_FOR_SOLO_GROUPS
                                                    : THREADS_FOR_NONE;
}

PoolThread *thread_take(Pool *pool) {
    PoolThread *thread = pool->idle;
    if (thread) {
        pool->idle = thread->next_idle;
        pool->idle_threads--;
        return thread;
    }
    Error ignored = {0};
    return thread_supply(pool) < THREADS_FOR_NONE ? thread_new(pool, &ignored) : NULL;
}

void threads_end(PoolThread *thread) {
    while (thread) {
        PoolThread *next = thread->next_idle;
        uv_sem_post(&thread->permit);
        uv_thread_join(&thread->handle);
        thread_free(thread);
        thread = next;
    }
}
