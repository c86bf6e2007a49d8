#include "net/housekeeping.h"

#include <malloc.h>

// malloc keeps what is freed in the middle of its heaps until it is asked to give it back.
#define WORTH_RETURNING_BYTES ((size_t)16 << 20)

static void housekeeping_run(Job *job, Work *work) {
    (void)work;
    Housekeeping *housekeeping = CONTAINER_OF(job, Housekeeping, job);
    if (atomic_exchange(&housekeeping->must_reload, false)) {
        housekeeping->reload.run(housekeeping->service, housekeeping->reload.context);
    }
    service_tidy(housekeeping->service);
    pool_tidy(housekeeping->pool);
    size_t used = budget_used(service_budget(housekeeping->service));
    housekeeping->peak_bytes = MAX(housekeeping->peak_bytes, used);
    if (housekeeping->peak_bytes - used >= MAX(WORTH_RETURNING_BYTES, used / 4)) {
        malloc_trim(0);
        housekeeping->peak_bytes = used;
    }
}

static bool housekeeping_finish(Job *job) {
    CONTAINER_OF(job, Housekeeping, job)->under_way = false;
    return false;
}

void housekeeping_init(Housekeeping *housekeeping, Service *service, Pool *pool, Reload reload) {
    *housekeeping = (Housekeeping){.job = {.run = housekeeping_run, .finish = housekeeping_finish},
                                   .service = service,
                                   .pool = pool,
                                   .reload = reload};
}

void housekeeping_start(Housekeeping *housekeeping) {
    if (!atomic_exchange(&housekeeping->under_way, true)) {
        pool_submit(housekeeping->pool, &housekeeping->job);
    }
}
