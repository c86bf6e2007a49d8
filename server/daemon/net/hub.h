// What connections share with the loop that runs them.
#pragma once

#include <sys/queue.h>
#include <uv.h>

#include "net/conversation.h"

typedef struct Connection Connection;
typedef TAILQ_HEAD(ConnectionList, Connection) ConnectionList;

typedef struct Hub {
    Site site;
    uv_loop_t loop;
    Error dismissals[DISMISSAL_COUNT]; // in the words that the client reads
    Error timeout;

    // The loop's own.
    ConnectionList connections;
    size_t turning_away; // open only to hear that the server is full
    size_t in_hand;      // not yet freed, and older than the signal to stop

    // Connections that other threads want the loop to look at.
    uv_async_t bell;
    uv_mutex_t lock;
    ConnectionList calling;
} Hub;

MUST_USE bool hub_init(Hub *hub, Error *error);

// The loop's other handles must have been closed.
void hub_fini(Hub *hub);

// From any thread: has the loop call connection_attend soon.
void hub_call(Hub *hub, Connection *connection);

// Withdraws such a call.
void hub_forget(Hub *hub, Connection *connection);
