// Sessions that repeat the heaviest requests that the default limits allow, each of another kind.
#pragma once

#include "link.h"

#define HEAVY_SESSIONS 4

typedef struct Heavy {
    pid_t clients[HEAVY_SESSIONS];
} Heavy;

Heavy heavy_start(const Server *server);

// Dies if one of them has not lasted.
void heavy_stop(const Heavy *heavy);

// Forks a process with `count` sessions, each of which sends the request that `prepare` has encoded
// for it, again as soon as it is answered. Returns once they have all begun.
typedef Bytes Preparation(Link *link, uint32_t number);
pid_t crowd_start(const Server *server, uint32_t count, Preparation *prepare);
