// Sessions that repeat the heaviest requests that the default limits allow, each of another kind.
#pragma once

#include "process.h"

#define HEAVY_SESSIONS 4

typedef struct Heavy {
    pid_t clients[HEAVY_SESSIONS];
} Heavy;

Heavy heavy_start(const Server *server);

// Dies if one of them has not lasted.
void heavy_stop(const Heavy *heavy);
