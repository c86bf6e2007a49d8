// How other threads get the event loop's attention: a queue of nodes that their owners embed, so
// posting never allocates. Thread-safe.
#pragma once

#include <stdbool.h>
#include <sys/queue.h>
#include <uv.h>

typedef struct InboxNode {
    bool is_queued;
    TAILQ_ENTRY(InboxNode) link;
} InboxNode;

typedef struct Inbox {
    uv_async_t wakeup; // the loop's owner opens and closes it
    uv_mutex_t lock;
    TAILQ_HEAD(, InboxNode) nodes;
} Inbox;

// Queues the node, unless it is queued already, and wakes the loop.
void inbox_post(Inbox *inbox, InboxNode *node);

// Takes that node out if it is queued; or with NULL the oldest, if there is one. Returns it.
InboxNode *inbox_take(Inbox *inbox, InboxNode *node);
