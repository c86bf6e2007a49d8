// The housekeeping that a worker does about once a second.
#pragma once

#include "pool/pool.h"
#include "service/service.h"

// Reads again what the operator may have changed. It may block, so a worker runs it.
typedef struct Reload {
    void (*run)(Service *service, const void *context);
    const void *context;
} Reload;

typedef struct Housekeeping {
    Job job;
    Service *service;
    Pool *pool;
    atomic_bool under_way;
    size_t peak_bytes; // of the budget, since memory last went back to the system
    Reload reload;
    atomic_bool must_reload;
} Housekeeping;

void housekeeping_init(Housekeeping *housekeeping, Service *service, Pool *pool, Reload reload);

// Does nothing if the last round has not finished.
void housekeeping_start(Housekeeping *housekeeping);
