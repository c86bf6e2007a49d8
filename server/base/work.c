#include "base/work.h"

#include <sched.h>

// About 40 microseconds: reading the clock that often costs nothing.
#define FUEL_PER_POLL 4096

void work_fini(Work *work) {
    arena_fini(&work->scratch);
    arena_fini(&work->results);
}

bool work_refuel(Work *work) {
    work->fuel = FUEL_PER_POLL;
    if (work->scheduler && work_ok(work)) {
        work->scheduler->poll(work);
    }
    return work_ok(work);
}

bool work_split(Work *work, uint32_t chunks, ChunkFunction *function, void *context) {
    if (work->scheduler && chunks > 1 && !work->parent && work_ok(work)) {
        work->scheduler->split(work, chunks, function, context);
        return work_ok(work);
    }
    for (uint32_t chunk = 0; chunk < chunks && work_ok(work); chunk++) {
        function(context, chunk, work);
    }
    return work_ok(work);
}

void *work_keep(Work *work, size_t count, size_t size) {
    Work *owner = work->parent ? work->parent : work;
    while (atomic_flag_test_and_set_explicit(&owner->busy, memory_order_acquire)) {
        sched_yield();
    }
    void *kept = arena_take(&owner->results, count * size, &work->error);
    atomic_flag_clear_explicit(&owner->busy, memory_order_release);
    return kept;
}
