#include "net/chores.h"

#include <malloc.h>

// malloc keeps what is freed in the middle of its heaps until it is asked to give it back.
#define WORTH_RETURNING_BYTES ((size_t)16 << 20)

static void chores_run(Job *job, Work *work) {
    (void)work;
    Chores *chores = CONTAINER_OF(job, Chores, job);
    service_tidy(chores->service);
    pool_tidy(chores->pool);
    size_t used = budget_used(service_budget(chores->service));
    chores->peak_bytes = MAX(chores->peak_bytes, used);
    if (chores->peak_bytes - used >= MAX(WORTH_RETURNING_BYTES, used / 4)) {
        malloc_trim(0);
        chores->peak_bytes = used;
    }
}

static bool chores_finish(Job *job) {
    CONTAINER_OF(job, Chores, job)->under_way = false;
    return false;
}

void chores_init(Chores *chores, Service *service, Pool *pool) {
    *chores = (Chores){
        .job = {.run = chores_run, .finish = chores_finish}, .service = service, .pool = pool};
}

void chores_start(Chores *chores) {
    if (!atomic_exchange(&chores->under_way, true)) {
        pool_submit(chores->pool, &chores->job);
    }
}
