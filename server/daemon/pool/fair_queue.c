#include "pool/fair_queue.h"

#include "base/macros.h"

// How far below its share anyone is remembered to be. A match that rests between ticks earns this,
// and so runs a whole tick ahead of sessions that never rest; an hour's rest earns no more.
#define MAX_CREDIT (50 * MILLISECOND)

// The virtual runtime of a group that has had exactly its share.
static int64_t groups_share(const FairQueue *queue) {
    return queue->served + queue->idle;
}

static int64_t members_share(const FairQueue *queue, const Group *group) {
    return group->served + queue->idle;
}

static void cap_credit(const FairQueue *queue, Account *account) {
    Group *group = account->group;
    account->vruntime = MAX(account->vruntime, members_share(queue, group) - MAX_CREDIT);
    group->vruntime = MAX(group->vruntime, groups_share(queue) - MAX_CREDIT);
}

// A newcomer starts a slice in debt, or a flood of new sessions would starve the old ones.
void fair_queue_join(const FairQueue *queue, Account *account, Group *group) {
    int64_t debt =
        account->group ? account->vruntime - members_share(queue, account->group) : SLICE;
    *account = (Account){group, members_share(queue, group) + debt};
    if (group->vruntime == 0) {
        group->vruntime = groups_share(queue) + SLICE;
    }
}

void fair_queue_charge(const FairQueue *queue, Account *account, int64_t time) {
    cap_credit(queue, account);
    account->vruntime += time;
    account->group->vruntime += time;
}

static bool has_waiters(const Group *group) {
    return group->fresh.first || group->paused.first;
}

void fair_queue_push(FairQueue *queue, Account *account, Waiter *waiter) {
    Group *group = account->group;
    cap_credit(queue, account);
    if (!has_waiters(group)) {
        run_queue_push(&queue->groups, &group->node, group->vruntime);
    }
    run_queue_push(waiter->has_thread ? &group->paused : &group->fresh, &waiter->node,
                   account->vruntime);
    waiter->has_credit = group->is_solo ? group->vruntime < groups_share(queue)
                                        : account->vruntime < members_share(queue, group);
    queue->with_credit += waiter->has_credit;
    queue->solo_with_credit += waiter->has_credit && group->is_solo;
}

// A group is charged while it is queued, and only moves back once it has come to the front.
static Group *pop_group(FairQueue *queue) {
    while (queue->groups.first) {
        Group *group = CONTAINER_OF(run_queue_pop(&queue->groups), Group, node);
        if (group->node.vruntime == group->vruntime) {
            return group;
        }
        run_queue_push(&queue->groups, &group->node, group->vruntime);
    }
    return NULL;
}

// The one of its two queues whose head is next, or NULL if neither can run.
static RunQueue *next_members(Group *group, ThreadSupply supply) {
    const RunQueueNode *fresh = group->fresh.first;
    const RunQueueNode *paused = group->paused.first;
    if (paused) {
        bool starts = supply == THREADS_FOR_ALL && fresh && fresh->vruntime <= paused->vruntime;
        return starts ? &group->fresh : &group->paused;
    }
    ThreadSupply needed = group->is_solo ? THREADS_FOR_SOLO_GROUPS : THREADS_FOR_EACH_GROUP;
    return supply <= needed ? &group->fresh : NULL;
}

static Waiter *pop_member(FairQueue *queue, Group *group, RunQueue *members) {
    Waiter *waiter = CONTAINER_OF(run_queue_pop(members), Waiter, node);
    queue->with_credit -= waiter->has_credit;
    queue->solo_with_credit -= waiter->has_credit && group->is_solo;
    queue->served = MAX(queue->served, group->vruntime - queue->idle);
    group->served = MAX(group->served, waiter->node.vruntime - queue->idle);
    if (has_waiters(group)) {
        run_queue_push(&queue->groups, &group->node, group->vruntime);
    }
    return waiter;
}

Waiter *fair_queue_pop(FairQueue *queue, ThreadSupply supply) {
    RunQueue passed_over = {0};
    Waiter *waiter = NULL;
    for (Group *group; !waiter && (group = pop_group(queue));) {
        RunQueue *members = next_members(group, supply);
        if (members) {
            waiter = pop_member(queue, group, members);
        } else {
            run_queue_push(&passed_over, &group->node, group->vruntime);
        }
    }
    while (passed_over.first) {
        RunQueueNode *node = run_queue_pop(&passed_over);
        run_queue_push(&queue->groups, node, node->vruntime);
    }
    return waiter;
}
