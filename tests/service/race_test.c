// Writers, readers, take-overs, copies, one-shots and drops, all at once. ThreadSanitizer judges
// the memory; the test itself checks that nobody ever sees a world that was not recorded.
#include <assert.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>

#include "caller.h"
#include "support/random.h"
#include "support/test.h"

#define THREADS 6
#define ROUNDS 1500
#define ONE_SHOTS 300

static Service *service;

typedef struct Racer {
    pthread_t thread;
    Random random;
    Caller caller;
    uint32_t ticks;
    uint32_t frames_seen;
    uint32_t losses; // its world was taken over or dropped
} Racer;

// With `patient`, it waits to be woken however long that takes, so a lost wake is a hang.
static const PbResponse *await_reply(Caller *caller, bool patient) {
    while (caller->served.parked) {
        while (atomic_exchange(&caller->wakes, 0) == 0 && patient) {
            sched_yield();
        }
        sched_yield();
        caller_resume(caller);
    }
    return caller->response;
}

static void note_loss(Racer *racer, ErrorCode code) {
    assert(code == ERROR_NONE || code == ERROR_CONFLICT || code == ERROR_NOT_FOUND);
    racer->losses += code != ERROR_NONE;
}

// In every frame, bodies 1 and 2 stand at the same x.
static void tick(Racer *racer) {
    Caller *caller = &racer->caller;
    int x = random_int(&racer->random, 1, 99);
    caller_ask(caller,
               "{'put_bodies':{'bodies':["
               "{'id':1,'parts':[{'circle':{'radius':2}}],'pose':{'x':%d},'layer':'l%d'},"
               "{'id':2,'parts':[{'circle':{'radius':2}}],'pose':{'x':%d,'y':1},'label':'b'}]}},"
               "{'step':{'contacts':{}}},{'savepoint':{}},{'step':{}},{'step':{}},{'rollback':{}},"
               "{'set_poses':{'ids':[1,2],'x':[0,0]}},"
               "{'configure':{'history_frames':%d,'linger_seconds':%s}}",
               x, x % 8, x, x % 5 + 1, x % 2 ? "1e-9" : "60");
    ErrorCode code = code_of(await_reply(caller, true));
    note_loss(racer, code);
    racer->ticks += code == ERROR_NONE;
}

static void look(Racer *racer) {
    Caller *caller = &racer->caller;
    caller_ask(caller, "{'get_bodies':{'ids':[1]}},{'get_bodies':{'ids':[2]}},{'find_contacts':{}},"
                       "{'save':{'history':true}},{'list_worlds':{}},{'share':{'history':true}},"
                       "{'nearest':{'at':{'time':2.5,'clamp':true}}},"
                       "{'await_frame':{'timeout_seconds':1e-4}}");
    PbResult **results = await_reply(caller, false)->results;
    if (results[2]->result_case != RESULT(CONTACTS)) {
        note_loss(racer, code_of(caller->response));
        return;
    }
    const PbBodies *first = results[0]->bodies;
    const PbBodies *second = results[1]->bodies;
    assert(first->n_bodies == second->n_bodies);
    assert(first->n_bodies == results[2]->contacts->n_contacts);
    if (first->n_bodies > 0) {
        assert(first->bodies[0]->pose->x == second->bodies[0]->pose->x);
        assert(first->bodies[0]->pose->x > 0);
        racer->frames_seen++;
    }
}

static void play_round(Racer *racer) {
    Caller *caller = &racer->caller;
    int choice = random_int(&racer->random, 0, 19);
    const char *world = choice % 4 ? "a" : "b";
    if (choice < 9) {
        if (code_of(caller_ask(caller, "{'open':{'world':'%s','read_only':true}}", world)) == 0) {
            look(racer);
            look(racer);
        }
    } else if (choice < 17) {
        caller_ask(caller, "{'open':{'world':'%s','take_over':%s,'copy_of':'%s'}}", world,
                   choice % 3 ? "true" : "false", choice % 4 ? "" : "a");
        for (int i = code_of(await_reply(caller, true)) == ERROR_NONE ? 3 : 0; i > 0; i--) {
            tick(racer);
        }
    } else if (choice == 17) {
        caller_ask(caller, "{'%s':{}}", random_chance(&racer->random, 0.5) ? "drop" : "clear");
        await_reply(caller, true);
    } else if (choice == 18) {
        service_tidy(service);
    } else {
        caller_fini(caller);
        caller_init(caller, service);
    }
}

static void *race(void *context) {
    for (int round = 0; round < ROUNDS; round++) {
        play_round(context);
    }
    return NULL;
}

// Each one-shot moves a body by a step and a half, and back by a half. None may come in between.
static void *send_one_shots(void *context) {
    Caller *caller = &((Racer *)context)->caller;
    const char *commands = "{'move':{'probe':{'body':1},'delta':{'x':1.5},'apply':true}},"
                           "{'await_frame':{'timeout_seconds':1e-5}},"
                           "{'move':{'probe':{'body':1},'delta':{'x':-0.5},'apply':true}}";
    for (int i = 0; i < ONE_SHOTS; i++) {
        caller_one_shot(caller, (OneShot){&(Rights){.access = ACCESS_WRITE}, "w", false}, commands);
        while (caller->served.parked) {
            bool is_turn = caller->served.wait_seconds > 1;
            while (atomic_exchange(&caller->wakes, 0) == 0 && is_turn) {
                sched_yield();
            }
            caller_resume(caller);
        }
        PbResult **results = caller->response->results;
        assert(results[0]->moved->position->x - 0.5 == results[2]->moved->position->x);
    }
    return NULL;
}

static uint64_t shared_lease;

// Every frame is one revision, and the times count up from 0. So a resumer that is told a revision
// knows the time of its next Step, unless a Step of the last writer's has slipped in between.
static void *resume_and_step(void *context) {
    Racer *racer = context;
    Caller *caller = &racer->caller;
    for (int round = 0; round < ROUNDS; round++) {
        caller_ask(caller, "{'open':{'world':'w','lease':'%" PRIu64 "'}},{'step':{}},{'step':{}}",
                   shared_lease);
        PbResult **results = await_reply(caller, true)->results;
        if (results[0]->result_case == RESULT(INFO)) {
            assert(results[0]->info->resumed && results[0]->info->lease == shared_lease);
        }
        for (int i = 0; i < 3; i++) {
            if (results[i]->result_case == RESULT(ERROR)) {
                assert(results[i]->error->reason == COLLIDE__V1__REASON__REASON_REPLACED);
                racer->losses++;
                break;
            }
            if (i > 0) {
                assert(results[i]->stepped->time ==
                       (double)results[0]->info->world->revision + i - 1);
                racer->ticks++;
            }
        }
    }
    return NULL;
}

// A longer history does not fit in the world, which drops every copy of it before it gives up.
static void *copy_and_squeeze(void *context) {
    Racer *racer = context;
    Caller writer;
    caller_init(&writer, service);
    for (int i = 0; i < ONE_SHOTS; i++) {
        caller_ask(&racer->caller, "{'open':{'copy_of':'w','with_history':true,'read_only':true}}");
        assert(code_of(racer->caller.response) == ERROR_NONE);
        look(racer);
        caller_one_shot(&writer, (OneShot){&(Rights){.access = ACCESS_WRITE}, "w", false},
                        "{'configure':{'history_frames':4096}}");
        ErrorCode squeezed = code_of(await_reply(&writer, true));
        ErrorCode lost = code_of(caller_ask(&racer->caller, "{'describe':{}}"));
        assert(squeezed == ERROR_LIMIT && (lost == ERROR_NOT_FOUND || lost == ERROR_NONE));
        racer->losses += lost == ERROR_NOT_FOUND;
    }
    caller_fini(&writer);
    return NULL;
}

// Returns the sums of their counts.
static Racer run_racers(void *(*function)(void *)) {
    Racer racers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        racers[i] = (Racer){.random = {(uint64_t)i}};
        caller_init(&racers[i].caller, service);
        ck_assert_int_eq(pthread_create(&racers[i].thread, NULL, function, &racers[i]), 0);
    }
    Racer total = {0};
    for (int i = 0; i < THREADS; i++) {
        pthread_join(racers[i].thread, NULL);
        caller_fini(&racers[i].caller);
        total.ticks += racers[i].ticks;
        total.frames_seen += racers[i].frames_seen;
        total.losses += racers[i].losses;
    }
    return total;
}

TEST(readers_see_whole_frames_while_worlds_change_hands) {
    service = test_service_new(NULL);
    Racer total = run_racers(race);
    ck_assert_uint_gt(total.ticks, ROUNDS / 10);
    ck_assert_uint_gt(total.frames_seen, ROUNDS / 10);
    ck_assert_uint_gt(total.losses, 0);
    service_free(service);
}

TEST(readers_see_whole_frames_while_their_copies_are_dropped) {
    ServerLimits limits = DEFAULT_SERVER_LIMITS;
    limits.request_seconds.most = 600;
    limits.engine.world_bytes.most = 4096 * sizeof(void *) + 4096;
    service = test_service_new(&(ServiceOptions){.limits = limits});
    Caller owner;
    caller_init(&owner, service);
    caller_run(&owner, "{'open':{'world':'w'}},{'put_bodies':{'bodies':["
                       "{'id':1,'parts':[{'circle':{'radius':2}}],'pose':{'x':1}},"
                       "{'id':2,'parts':[{'circle':{'radius':2}}],'pose':{'x':1,'y':1}}]}},"
                       "{'step':{}},{'step':{}},{'open':{}}");
    Racer total = run_racers(copy_and_squeeze);
    ck_assert_uint_gt(total.frames_seen, 0);
    ck_assert_uint_gt(total.losses, 0);
    caller_fini(&owner);
    service_free(service);
}

TEST(one_shots_to_one_world_take_turns) {
    ServerLimits limits = DEFAULT_SERVER_LIMITS;
    limits.request_seconds.most = 600;
    service = test_service_new(&(ServiceOptions){.limits = limits});
    Caller owner;
    caller_init(&owner, service);
    caller_run(&owner, "{'open':{'world':'w'}},"
                       "{'put_bodies':{'bodies':[{'id':1,'parts':[{'circle':{'radius':1}}]}]}},"
                       "{'open':{}}");
    run_racers(send_one_shots);
    const PbResult *result = caller_run(&owner, "{'open':{'world':'w'}},{'get_bodies':{}}");
    ck_assert_double_eq(result->bodies->bodies[0]->pose->x, THREADS * ONE_SHOTS);
    caller_fini(&owner);
    service_free(service);
}

TEST(resumers_that_race_each_learn_the_final_revision) {
    service = test_service_new(NULL);
    Caller owner;
    caller_init(&owner, service);
    shared_lease = caller_run(&owner, "{'open':{'world':'w'}}")->info->lease;
    Racer total = run_racers(resume_and_step);
    const PbInfo *info =
        caller_run(&owner, "{'open':{'world':'w','lease':'%" PRIu64 "'}}", shared_lease)->info;
    ck_assert_uint_gt(total.ticks, 0);
    ck_assert_uint_eq(info->world->revision, total.ticks);
    caller_fini(&owner);
    service_free(service);
}
