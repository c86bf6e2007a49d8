// Who runs next: fair-share scheduling by virtual runtime, in two levels, as Linux's CFS does with
// groups. The group that has run least goes first, and within it the member that has. So a group of
// hundreds weighs no more than a group of one.
//
// It knows no thread or clock. Zero is a valid start for each struct. Not thread-safe.
#pragma once

#include <stdbool.h>

#include "pool/run_queue.h"
#include "telemetry/clock.h"

#define SECOND NANOSECONDS_PER_SECOND
#define MILLISECOND (SECOND / 1000)

// How long a job runs before it offers its permit to others.
#define SLICE MILLISECOND

typedef struct Group {
    RunQueueNode node; // it is in the queue while a member waits
    int64_t vruntime;
    int64_t served;  // the greatest virtual runtime of a member that was chosen, less idle time
    RunQueue fresh;  // members that need a thread
    RunQueue paused; // those that have one
    bool is_solo;    // it will only ever have one member
} Group;

// What one session has had.
typedef struct Account {
    Group *group;
    int64_t vruntime;
} Account;

typedef struct Waiter {
    RunQueueNode node;
    bool has_thread;
    bool has_credit; // it came having had less than its share
} Waiter;

typedef struct FairQueue {
    RunQueue groups;
    int64_t served; // as a group's
    int64_t idle;   // real time in which there was a permit to spare; everyone's share grows by it
    uint32_t with_credit;      // of those that wait
    uint32_t solo_with_credit; // of those, the ones that are a group by themselves
} FairQueue;

// Whether a waiter that has no thread may be given one.
typedef enum ThreadSupply {
    THREADS_FOR_ALL,
    THREADS_FOR_EACH_GROUP, // only if no other member of its group waits with one
    THREADS_FOR_SOLO_GROUPS,
    THREADS_FOR_NONE,
} ThreadSupply;

// The account keeps its credit or debt.
void fair_queue_join(const FairQueue *queue, Account *account, Group *group);

void fair_queue_charge(const FairQueue *queue, Account *account, int64_t time);

// The account must have joined a group.
void fair_queue_push(FairQueue *queue, Account *account, Waiter *waiter);

// NULL if nobody waits who can run.
Waiter *fair_queue_pop(FairQueue *queue, ThreadSupply supply);
