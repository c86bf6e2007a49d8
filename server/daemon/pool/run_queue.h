// A priority queue: the least virtual runtime comes first, and among equals whoever
// came first. It is a skew heap of its members' own nodes, so a push never allocates.
//
// Zero is an empty queue. Not thread-safe.
#pragma once

#include <stdint.h>

typedef struct RunQueueNode {
    struct RunQueueNode *left;
    struct RunQueueNode *right;
    int64_t vruntime;
    int64_t arrival;
} RunQueueNode;

typedef struct RunQueue {
    RunQueueNode *first;
    int64_t arrivals;
} RunQueue;

void run_queue_push(RunQueue *queue, RunQueueNode *node, int64_t vruntime);

// Removes and returns the first. The queue must not be empty.
RunQueueNode *run_queue_pop(RunQueue *queue);
