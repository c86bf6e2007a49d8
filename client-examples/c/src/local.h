// The address "local:": an engine in this process stands in for the server.
#pragma once

#include "collide/client.h"
#include "storage.h"

#define LOCAL_ADDRESS "local:"

// Zero is one that has not begun. Once it has, it must not move.
typedef struct LocalEngine {
    struct CollideEngine *engine;
    double deadline; // of the request in hand
} LocalEngine;

bool local_begin(LocalEngine *local, CollideError *error);

// Runs a request, whose commands fail with TIMEOUT from `deadline` on. Appends the response to
// `replies`, with its length in front. False if there was no memory for that.
bool local_answer(LocalEngine *local, const uint8_t *request, size_t size, double deadline,
                  Vector *replies);

// Its world is gone. It may begin again afterwards.
void local_end(LocalEngine *local);
