// Connects a socket without waiting, trying each of a host's addresses in turn.
#pragma once

#include "collide/client.h"

typedef struct Dial {
    const char *address; // borrowed
    int descriptor;      // -1 while there is none
    struct addrinfo *found;
    const struct addrinfo *untried;
} Dial;

// `address` must be set, and the descriptor -1.
bool dial_begin(Dial *dial, CollideError *error);
CollideStatus dial_continue(Dial *dial, CollideError *error);

// It may begin again afterwards.
void dial_hang_up(Dial *dial);
