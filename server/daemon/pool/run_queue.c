#include "pool/run_queue.h"

#include <stdbool.h>
#include <stddef.h>

static bool comes_before(const RunQueueNode *a, const RunQueueNode *b) {
    return a->vruntime != b->vruntime ? a->vruntime < b->vruntime : a->arrival < b->arrival;
}

// Swapping the children on the way down is what keeps the paths short, on average.
static RunQueueNode *merge(RunQueueNode *a, RunQueueNode *b) {
    RunQueueNode *root = NULL;
    RunQueueNode **link = &root;
    while (a && b) {
        RunQueueNode *first = comes_before(a, b) ? a : b;
        b = first == a ? b : a;
        a = first->right;
        first->right = first->left;
        *link = first;
        link = &first->left;
    }
    *link = a ? a : b;
    return root;
}

void run_queue_push(RunQueue *queue, RunQueueNode *node, int64_t vruntime) {
    *node = (RunQueueNode){.vruntime = vruntime, .arrival = queue->arrivals++};
    queue->first = merge(queue->first, node);
}

RunQueueNode *run_queue_pop(RunQueue *queue) {
    RunQueueNode *first = queue->first;
    queue->first = merge(first->left, first->right);
    return first;
}
