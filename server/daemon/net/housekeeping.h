// The housekeeping that a worker does about once a second.
#pragma once

#include "pool/pool.h"
#include "service/service.h"

typedef struct Housekeeping {
    Job job;
    Service *service;
    Pool *pool;
    atomic_bool under_way;
    size_t peak_bytes; // of the budget, since memory last went back to the system
} Housekeeping;

void housekeeping_init(Housekeeping *housekeeping, Service *service, Pool *pool);

// Does nothing if the last round has not finished.
void housekeeping_start(Housekeeping *housekeeping);
