#include "base/work.h"

#include "base/platform.h"

// About 40 microseconds: reading the clock that often costs nothing.
#define FUEL_PER_POLL 4096

void work_fini(Work *work) {
    arena_fini(&work->scratch);
    arena_fini(&work->results);
}

void work_reset(Work *work, size_t keep) {
    if (!work_ok(work)) {
        error_clear(&work->error);
        work->fuel = 0; // if it was the deadline, the very next poll must say so again
    }
    arena_reset(&work->scratch, keep);
    arena_reset(&work->results, keep);
}

bool work_refuel(Work *work) {
    work->fuel = FUEL_PER_POLL;
    if (work->scheduler && work_ok(work)) {
        work->scheduler->poll(work);
    }
    return work_ok(work);
}

bool work_split(Work *work, uint32_t chunks, ChunkFunction *function, void *context) {
    if (work->scheduler && work->scheduler->split && chunks > 1 && !work->parent && work_ok(work)) {
        work->scheduler->split(work, chunks, function, context);
        return work_ok(work);
    }
    for (uint32_t chunk = 0; chunk < chunks && work_ok(work); chunk++) {
        function(context, chunk, work);
    }
    return work_ok(work);
}

void *result_alloc(Work *work, uint64_t count, size_t size) {
    Work *owner = work->parent ? work->parent : work;
    while (atomic_flag_test_and_set_explicit(&owner->busy, memory_order_acquire)) {
        thread_yield();
    }
    void *kept = arena_alloc(&owner->results, array_size(count, size), &work->error);
    atomic_flag_clear_explicit(&owner->busy, memory_order_release);
    return kept;
}
