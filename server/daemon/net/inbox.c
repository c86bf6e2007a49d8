#include "net/inbox.h"

void inbox_post(Inbox *inbox, InboxNode *node) {
    uv_mutex_lock(&inbox->lock);
    if (!node->is_queued) {
        TAILQ_INSERT_TAIL(&inbox->nodes, node, link);
        node->is_queued = true;
    }
    uv_mutex_unlock(&inbox->lock);
    uv_async_send(&inbox->wakeup);
}

InboxNode *inbox_take(Inbox *inbox, InboxNode *node) {
    uv_mutex_lock(&inbox->lock);
    node = node ? node : TAILQ_FIRST(&inbox->nodes);
    if (node && node->is_queued) {
        TAILQ_REMOVE(&inbox->nodes, node, link);
        node->is_queued = false;
    }
    uv_mutex_unlock(&inbox->lock);
    return node;
}
