// One worker is simulated, with no thread and no clock, and the slices of each session are counted.
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "pool/fair_queue.h"
#include "support/test.h"

#define TICK (16 * MILLISECOND)
#define MOST_SESSIONS 320

// It asks for `work` once a tick, or with 0 never rests.
typedef struct Contender {
    Waiter waiter;
    Account account;
    int64_t work;
    int64_t left;
    int64_t due;
    int slices;
    int ticks;
    int most_passed_by; // the slices of others during one of its ticks
    int passed_by;
} Contender;

static struct {
    FairQueue queue;
    Contender sessions[MOST_SESSIONS];
    int count;
    int64_t now;
} machine;

static void submit(Contender *session) {
    session->left = session->work > 0 ? session->work : INT64_MAX;
    session->passed_by = 0;
    session->waiter.has_thread = false;
    fair_queue_push(&machine.queue, &session->account, &session->waiter);
}

static Contender *add(Group *group, int count, int64_t work) {
    Contender *first = &machine.sessions[machine.count];
    for (Contender *session = first; session < first + count; session++) {
        *session = (Contender){.work = work, .due = machine.now};
        fair_queue_join(&machine.queue, &session->account, group);
    }
    machine.count += count;
    return first;
}

static void run_slice(Contender *session) {
    int64_t time = MIN(session->left, SLICE);
    machine.now += time;
    fair_queue_charge(&machine.queue, &session->account, time);
    session->slices++;
    session->left -= time;
    if (session->left > 0) {
        session->waiter.has_thread = true;
        fair_queue_push(&machine.queue, &session->account, &session->waiter);
    } else {
        session->ticks++;
        session->due += TICK;
        session->most_passed_by = MAX(session->most_passed_by, session->passed_by);
    }
}

static void run(int ticks) {
    Contender *end = machine.sessions + machine.count;
    for (Contender *session = machine.sessions; session < end; session++) {
        session->slices = session->ticks = session->most_passed_by = 0;
    }
    for (int64_t until = machine.now + ticks * TICK; machine.now < until;) {
        for (Contender *session = machine.sessions; session < end; session++) {
            if (session->left == 0 && session->due <= machine.now) {
                submit(session);
            }
        }
        Contender *next = (Contender *)fair_queue_pop(&machine.queue, THREADS_FOR_ALL);
        ck_assert_ptr_nonnull(next);
        for (Contender *session = machine.sessions; session < end; session++) {
            session->passed_by += session != next;
        }
        run_slice(next);
    }
}

static int slices_of(const Contender *first, int count) {
    int slices = 0;
    for (int i = 0; i < count; i++) {
        slices += first[i].slices;
    }
    return slices;
}

static void reset(void) {
    memset(&machine, 0, sizeof machine);
}

TEST(two_hundred_readers_have_as_much_as_their_writer_and_share_it_evenly) {
    reset();
    Group solo = {.is_solo = true}, of_readers = {0};
    const Contender *writer = add(&solo, 1, 0);
    const Contender *readers = add(&of_readers, 200, 0);
    run(100);
    ck_assert_int_eq(writer->slices, 800);
    for (int i = 0; i < 200; i++) {
        ck_assert_int_eq(readers[i].slices, 4);
    }
}

TEST(a_tick_within_its_share_waits_for_none_of_300_heavy_sessions) {
    reset();
    Group solo = {.is_solo = true}, others = {0};
    const Contender *heavy = add(&others, 300, 0);
    const Contender *match = add(&solo, 1, 5 * MILLISECOND);
    run(5);
    run(100);
    ck_assert_int_eq(match->ticks, 100);
    ck_assert_int_eq(match->most_passed_by, 0);
    ck_assert_int_eq(slices_of(heavy, 300), 1100);
}

TEST(in_one_group_with_them_the_same_match_would_fall_behind) {
    reset();
    Group all = {0};
    add(&all, 300, 0);
    const Contender *match = add(&all, 1, 5 * MILLISECOND);
    run(100);
    ck_assert_int_lt(match->ticks, 3);
}

TEST(a_long_rest_earns_a_group_no_more_than_50_slices) {
    reset();
    Group rested = {0}, others = {0};
    const Contender *heavy = add(&others, 1, 0);
    fair_queue_join(&machine.queue, &(Account){0}, &rested);
    run(100);
    const Contender *woken = add(&rested, 100, 0);
    run(10);
    ck_assert_int_ge(slices_of(woken, 100) - heavy->slices, 48);
    ck_assert_int_le(slices_of(woken, 100) - heavy->slices, 52);
}

TEST(a_session_that_changes_groups_neither_gains_nor_loses_by_it) {
    reset();
    Group busy = {0}, crowded = {0};
    Contender *mover = add(&busy, 1, 0);
    const Contender *crowd = add(&crowded, 9, 0);
    run(100);
    fair_queue_join(&machine.queue, &mover->account, &crowded);
    run(10);
    ck_assert_int_le(abs(mover->slices - crowd->slices), 2);
}

static Waiter *enqueue(Group *group, bool has_thread) {
    Contender *session = add(group, 1, 0);
    session->waiter.has_thread = has_thread;
    fair_queue_push(&machine.queue, &session->account, &session->waiter);
    return &session->waiter;
}

TEST(the_last_threads_go_to_groups_that_have_none_and_then_to_matches) {
    reset();
    Group crowd = {0}, probes = {0}, solo = {.is_solo = true};
    FairQueue *queue = &machine.queue;
    const Waiter *late = enqueue(&crowd, false);
    const Waiter *paused[] = {enqueue(&crowd, true), enqueue(&crowd, true)};
    const Waiter *probe = enqueue(&probes, false);
    const Waiter *match = enqueue(&solo, false);
    ck_assert_ptr_eq(fair_queue_pop(queue, THREADS_FOR_EACH_GROUP), paused[0]);
    ck_assert_ptr_eq(fair_queue_pop(queue, THREADS_FOR_NONE), paused[1]);
    ck_assert_ptr_null(fair_queue_pop(queue, THREADS_FOR_NONE));
    ck_assert_ptr_eq(fair_queue_pop(queue, THREADS_FOR_SOLO_GROUPS), match);
    ck_assert_ptr_null(fair_queue_pop(queue, THREADS_FOR_SOLO_GROUPS));
    const Waiter *first = fair_queue_pop(queue, THREADS_FOR_EACH_GROUP);
    ck_assert_ptr_eq(fair_queue_pop(queue, THREADS_FOR_EACH_GROUP), first == late ? probe : late);
}
