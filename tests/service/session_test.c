// Sessions, tokens, parking, one-shots and idle worlds, where the order of events is the test's
// own.
#include <stdio.h>
#include <time.h>

#include "caller.h"
#include "service/state.h"
#include "support/test.h"
#include "telemetry/clock.h"

#define BALL(id) "{'put_bodies':{'bodies':[{'id':" #id ",'parts':[{'circle':{'radius':1}}]}]}}"

static const Rights may_read = {.access = ACCESS_READ};
static const Rights may_write = {.access = ACCESS_WRITE};

static Service *service;
static Caller ann;
static Caller bob;
static Caller cat;

static void start_with(const ServiceOptions *options) {
    service = test_service_new(options);
    caller_init(&ann, service);
    caller_init(&bob, service);
    caller_init(&cat, service);
}

static void start(void) {
    start_with(NULL);
}

static void stop(void) {
    caller_fini(&ann);
    caller_fini(&bob);
    caller_fini(&cat);
    service_free(service);
}

static void restart_with(ServiceOptions options) {
    stop();
    start_with(&options);
}

static void reconnect(Caller *caller) {
    caller_fini(caller);
    caller_init(caller, service);
}

static bool exists(const char *world) {
    const Collide__V1__Worlds *list = caller_run(&cat, "{'list_worlds':{}}")->worlds;
    bool found = false;
    for (size_t i = 0; i < list->n_worlds; i++) {
        found |= strcmp(list->worlds[i]->name, world) == 0;
    }
    return found;
}

static bool preload(const char *world, const char *commands) {
    Buffer scene = request_of("%s", commands);
    bool loaded = service_preload(service, world, bytes_of(&scene), &cat.work);
    buffer_fini(&scene);
    return loaded;
}

#define ASSERT_CODE(response, code) ck_assert_int_eq(code_of(response), code)

TEST(a_parked_request_keeps_its_earlier_answers_and_then_sees_the_new_frame) {
    caller_run(&ann, "{'open':{'world':'w'}},{'step':{}}");
    ck_assert_ptr_null(caller_ask(&bob, "{'open':{'world':'w','read_only':true}},{'get_bodies':{}},"
                                        "{'await_frame':{'after':1}},{'get_bodies':{}}"));
    ck_assert_double_le(bob.served.wait_seconds, 5);
    caller_run(&ann, BALL(1));
    ck_assert_uint_eq(bob.wakes, 0);
    caller_run(&ann, "{'step':{}}");
    ck_assert_uint_eq(bob.wakes, 1);
    ck_assert_ptr_null(caller_resume(&bob));
    caller_run(&ann, "{'step':{}}");
    ck_assert_uint_eq(bob.wakes, 2);
    PbResult **results = caller_resume(&bob)->results;
    ck_assert_uint_eq(results[1]->bodies->n_bodies, 0);
    ck_assert_double_eq(results[2]->info->world->newest_time, 2);
    ck_assert_uint_eq(results[3]->bodies->n_bodies, 1);
}

TEST(losing_the_world_wakes_whoever_waits_for_a_frame) {
    caller_ask(&ann, "{'open':{'world':'w'}},{'await_frame':{}}");
    caller_ask(&bob, "{'open':{'world':'w','read_only':true}},{'await_frame':{}}");
    caller_run(&cat, "{'open':{'world':'w','take_over':true}}");
    ck_assert(ann.wakes == 1 && bob.wakes == 0);
    ASSERT_CODE(caller_resume(&ann), ERROR_CONFLICT);
    caller_run(&cat, "{'drop':{}}");
    ck_assert_uint_eq(bob.wakes, 1);
    ASSERT_CODE(caller_resume(&bob), ERROR_NOT_FOUND);
}

TEST(an_interrupted_request_is_answered_in_full) {
    caller_ask(&ann, "{'await_frame':{}},{'await_frame':{}},{'step':{}}");
    caller_take(&ann, session_interrupt(ann.session, &ann.reply, &ann.work));
    ASSERT_CODE(ann.response, ERROR_UNAVAILABLE);
    ck_assert_int_eq(ann.response->results[2]->result_case, RESULT(STEPPED));
}

TEST(a_session_may_end_while_it_is_parked) {
    caller_run(&ann, "{'open':{'world':'w'}}");
    caller_ask(&bob, "{'open':{'world':'w','read_only':true}},{'await_frame':{}},{'draw':{}}");
    reconnect(&bob);
    ck_assert_uint_eq(caller_run(&ann, "{'step':{}},{'describe':{}}")->info->world->readers, 0);
    ck_assert_uint_eq(bob.wakes, 0);
}

TEST(a_writer_whose_client_has_gone_gives_way) {
    caller_run(&ann, "{'open':{'world':'w'}}");
    ASSERT_CODE(caller_ask(&bob, "{'open':{'world':'w'}}"), ERROR_CONFLICT);
    ann.gone = true;
    caller_run(&bob, "{'open':{'world':'w'}}");
    reconnect(&ann);
    ck_assert(caller_run(&bob, "{'step':{}},{'describe':{}}")->info->world->has_writer);
}

// Ann's work calls this in the midst of a command. Its task is her lease.
static void resume_twice(Work *work) {
    uint64_t lease = *(const uint64_t *)work->task;
    work->scheduler = NULL;
    ck_assert_ptr_null(caller_ask(&bob, "{'open':{'world':'w','lease':'%" PRIu64 "'}}", lease));
    ck_assert_ptr_null(caller_ask(&cat, "{'open':{'world':'w','lease':'%" PRIu64 "'}}", lease));
    ck_assert(bob.wakes > 0 && cat.wakes == 0);
}

TEST(a_resume_waits_for_the_command_in_hand_and_the_later_of_two_stands) {
    static const Scheduler meddler = {.poll = resume_twice};
    uint64_t lease = caller_run(&ann, "{'open':{'world':'w'}}")->info->lease;
    ann.work.scheduler = &meddler;
    ann.work.task = &lease;
    ann.work.fuel = 200; // enough to decode the command, but not to check its ids
    PbResult **results = caller_ask(&ann, "{'remove_bodies':{'ids':[1]}},{'step':{}}")->results;
    ck_assert_int_eq(results[0]->result_case, RESULT(DONE));
    ck_assert_int_eq(results[1]->error->reason, REASON_REPLACED);
    ck_assert_int_eq(caller_resume(&bob)->results[0]->error->reason, REASON_REPLACED);
    ck_assert_uint_gt(cat.wakes, 0);
    const PbInfo *info = last_result(caller_resume(&cat))->info;
    ck_assert(info->resumed && info->world->revision == 1);
}

TEST(one_shots_write_in_the_order_in_which_they_came) {
    OneShot writing = {&may_write, "w", false};
    ck_assert_ptr_null(caller_one_shot(&ann, writing, "{'await_frame':{}}"));
    ck_assert_ptr_null(caller_one_shot(&bob, writing, "{'step':{}}"));
    ck_assert_ptr_null(caller_ask(&cat, "{'open':{'world':'w'}},{'step':{}}"));
    caller_take(&ann, session_interrupt(ann.session, &ann.reply, &ann.work));
    ck_assert(bob.wakes > 0 && cat.wakes == 0);
    ck_assert_ptr_null(caller_resume(&cat));
    ck_assert_double_eq(caller_resume(&bob)->results[0]->stepped->time, 0);
    ck_assert_uint_gt(cat.wakes, 0);
    ck_assert_double_eq(caller_resume(&cat)->results[1]->stepped->time, 1);

    caller_one_shot(&ann, writing, "{'step':{}}");
    ck_assert_int_eq(ann.served.refusal, ERROR_CONFLICT);
    const PbResponse *read =
        caller_one_shot(&ann, (OneShot){&may_read, "w", true}, "{'describe':{}}");
    ck_assert_uint_eq(read->results[0]->info->world->frames, 2);
}

TEST(a_one_shot_stays_in_its_world_and_within_its_access) {
    caller_one_shot(&ann, (OneShot){&may_read, "w", false}, "");
    ck_assert_int_eq(ann.served.refusal, ERROR_DENIED);
    caller_one_shot(&ann, (OneShot){&may_read, "w", true}, "");
    ck_assert_int_eq(ann.served.refusal, ERROR_NOT_FOUND);
    caller_one_shot(&ann, (OneShot){&may_write, "w/x", false}, "");
    ck_assert_int_eq(ann.served.refusal, ERROR_INVALID);
    ASSERT_CODE(caller_one_shot(&ann, (OneShot){&may_write, NULL, false}, "{'open':{'world':'w'}}"),
                ERROR_INVALID);
    ck_assert(!exists("w"));

    ck_assert(preload("level", BALL(1)));
    const PbResponse *copied = caller_one_shot(&ann, (OneShot){&may_write, "w", false},
                                               "{'open':{'world':'w','copy_of':'level'}}");
    ck_assert_uint_eq(copied->results[0]->info->world->bodies, 1);
    ASSERT_CODE(caller_one_shot(&ann, (OneShot){&may_write, "w", true}, "{'open':{'world':'w'}}"),
                ERROR_DENIED);
}

TEST(a_session_gets_what_its_token_allows) {
    restart_with((ServiceOptions){.limits = DEFAULT_SERVER_LIMITS,
                                  .tokens = {{{"secret"}, 1, NULL}, {{"peek"}, 1, NULL}}});
    ASSERT_CODE(caller_ask(&ann, "{'list_worlds':{}}"), ERROR_DENIED);
    const char *wrong[] = {"", "s", "secre", "secrets", "secretsecret", "Secret", "peek"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        ASSERT_CODE(caller_ask(&ann, "{'open':{'world':'w','token':'%s'}}", wrong[i]),
                    ERROR_DENIED);
        ck_assert(!session_is_authenticated(ann.session));
    }
    caller_run(&ann, "{'open':{'token':'secret'}},{'open':{'world':'w'}},{'step':{}}");

    ASSERT_CODE(caller_ask(&bob, "{'open':{'world':'x','token':'peek','read_only':true}}"),
                ERROR_NOT_FOUND);
    ASSERT_CODE(caller_ask(&bob, BALL(1)), ERROR_DENIED);
    caller_run(&bob, "{'open':{'world':'w','token':'peek','read_only':true}},{'save':{}}");
    ASSERT_CODE(caller_ask(&bob, "{'open':{'world':'w','take_over':true}}"), ERROR_DENIED);
    ASSERT_CODE(caller_ask(&bob, "{'drop':{}}"), ERROR_DENIED);
    caller_run(&ann, "{'step':{}}");
}

TEST(a_removed_token_is_refused_from_the_next_command_even_if_it_returns) {
    const ServerTokens both = {.write = {.items = {"old", "new"}, .count = 2}};
    const ServerTokens one = {.write = {.items = {"new"}, .count = 1}};
    restart_with((ServiceOptions){.limits = DEFAULT_SERVER_LIMITS, .tokens = both});
    caller_run(&ann, "{'open':{'world':'a','token':'old'}}");
    caller_run(&bob, "{'open':{'world':'b','token':'new'}}");
    caller_run(&cat, "{'open':{'world':'c','token':'old'}}");
    ASSERT_CODE(caller_ask(&cat, "{'open':{'world':'b','token':'new'}}"), ERROR_CONFLICT);

    ck_assert_uint_eq(service_replace_tokens(service, &one), 1);
    ck_assert_uint_eq(service_replace_tokens(service, &both), 0);
    ASSERT_CODE(caller_ask(&ann, "{'step':{}}"), ERROR_DENIED);
    ASSERT_CODE(caller_ask(&ann, "{'open':{}}"), ERROR_DENIED);
    ASSERT_CODE(caller_ask(&cat, "{'step':{}}"), ERROR_DENIED);
    caller_run(&bob, "{'step':{}}");
    ck_assert(session_is_revoked(ann.session) && !session_is_revoked(bob.session));
}

TEST(what_has_been_given_no_need_is_only_for_the_write_token) {
    const Rights one_world = {.access = ACCESS_WRITE, .world = "w", .expires = INT64_MAX};
    const uint32_t unlisted = 63;
    ck_assert(rights_check_command(&may_write, unlisted, &(Error){0}));
    ck_assert(!rights_check_command(&may_read, unlisted, &(Error){0}));
    ck_assert(!rights_check_command(&one_world, unlisted, &(Error){0}));
    ck_assert(!rights_check(&one_world, (Need){0}, "w", &(Error){0}));
    ck_assert(rights_check(&one_world, NEED_ANY_TOKEN, "w", &(Error){0}));
}

TEST(a_world_outlives_its_last_session_for_as_long_as_it_may_linger) {
    ck_assert(preload("level", "{'configure':{'linger_seconds':1e-9}}"));
    caller_run(&ann, "{'open':{'world':'usual'}},"
                     "{'open':{'world':'ever'}},{'configure':{'linger_seconds':-1}},"
                     "{'open':{'world':'brief'}},{'configure':{'linger_seconds':1e-9}},"
                     "{'configure':{}},{'clear':{}}");
    caller_run(&bob, "{'open':{'world':'brief','read_only':true}}");
    reconnect(&ann);
    service_tidy(service);
    ck_assert(exists("brief"));
    reconnect(&bob);
    nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
    ck_assert(caller_run(&bob, "{'open':{'world':'brief'}}")->info->created);
    ck_assert(exists("usual") && exists("ever") && exists("level"));
}

TEST(parking_gives_a_request_no_more_time_and_a_turn_is_not_awaited_for_ever) {
    ServerLimits limits = DEFAULT_SERVER_LIMITS;
    limits.request_seconds.most = 0;
    restart_with((ServiceOptions){.limits = limits});
    OneShot writing = {&may_write, "w", false};
    ck_assert_ptr_null(caller_one_shot(&ann, writing, "{'await_frame':{}},{'step':{}}"));
    caller_one_shot(&bob, writing, "{'step':{}}");
    ck_assert_int_eq(bob.served.refusal, ERROR_UNAVAILABLE);
    ck_assert_int_eq(caller_resume(&ann)->results[1]->error->code, ERROR_TIMEOUT);
}

TEST(a_preload_that_fails_names_its_command_and_leaves_no_world) {
    ck_assert(!preload("w", BALL(1) ",{'put_bodies':{'bodies':[{'id':2,'shape':7}]}}"));
    ck_assert_str_eq(cat.work.error.field, "commands[1].put_bodies.bodies[0].shape");
    ck_assert(!preload("w", "{'open':{'world':'other'}}"));
    ck_assert(!exists("w") && !exists("other"));
    ck_assert(preload("w", "{'step':{'time':7}}"));
    ck_assert(!preload("w", ""));
    ck_assert_uint_eq(caller_run(&ann, "{'open':{'world':'w'}}")->info->world->frames, 1);
}

// Field 15 would be a change, and field 99 a query.
TEST(an_unknown_change_skips_the_rest_but_an_unknown_query_does_not) {
    const uint8_t request[] = {0x08, 7,    0x12, 3,    0x9a, 0x06, 0, 0x12, 2, 0x3a,
                               0,    0x12, 2,    0x7a, 0,    0x12, 2, 0x3a, 0};
    PbResult **results = caller_send(&ann, (Bytes){request, sizeof request})->results;
    ck_assert_uint_eq(ann.response->id, 7);
    ck_assert_int_eq(results[0]->error->code, ERROR_UNSUPPORTED);
    ck_assert_int_eq(results[1]->result_case, RESULT(STEPPED));
    ck_assert_int_eq(results[2]->error->code, ERROR_UNSUPPORTED);
    ck_assert_int_eq(results[3]->error->code, ERROR_SKIPPED);
}

TEST(metrics_count_commands_by_code_and_shots_by_verdict) {
    caller_ask(&ann, "{'open':{'world':'w'}}," BALL(
                         1) ",{'check_shot':{'target':1}},"
                            "{'check_shot':{'target':2}},{'check_shot':{'shooter':2}}");
    caller_send(&bob, (Bytes){(const uint8_t *)"\xff", 1});
    Buffer page = {0};
    Error error = {0};
    ck_assert(service_print_metrics(service, &page, &error));
    const char *lines[] = {
        "\ncollide_sessions 3\n",
        "\ncollide_worlds 1\n",
        "\ncollide_refusals_total{code=\"invalid\"} 1\n",
        "\ncollide_commands_total{command=\"check_shot\",code=\"ok\"} 2\n",
        "\ncollide_commands_total{command=\"check_shot\",code=\"not_found\"} 1\n",
        "\ncollide_command_duration_seconds_bucket{command=\"check_shot\",le=\"+Inf\"} 3\n",
        "\ncollide_shot_duration_seconds_count{verdict=\"hit\"} 1\n",
        "\ncollide_shot_duration_seconds_count{verdict=\"absent\"} 1\n",
        "\ncollide_shot_duration_seconds_count{verdict=\"bad_origin\"} 0\n",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        ck_assert_msg(memmem(page.data, page.size, lines[i], strlen(lines[i])), "%s", lines[i]);
    }
    buffer_fini(&page);
}

FIXTURE(start, stop)

static MatchRole role_of(const Caller *caller) {
    return session_role(caller->session, &(uint64_t){0});
}

TEST(a_writer_earns_its_own_share_of_time_by_keeping_pace_and_loses_it_again) {
    ck_assert_int_eq(role_of(&ann), ROLE_ARRIVING);
    caller_run(&ann, "{'open':{'world':'w'}}");
    caller_run(&bob, "{'open':{'world':'w','read_only':true}}");
    ck_assert(role_of(&ann) == ROLE_BYSTANDER && role_of(&bob) == ROLE_BYSTANDER);
    caller_run(&ann, "{'step':{}}");
    ck_assert(role_of(&ann) == ROLE_WRITER && role_of(&bob) == ROLE_READER);
    for (int tries = 0; tries < 10 && role_of(&ann) != ROLE_PACED_WRITER; tries++) {
        caller_run(&ann, "{'step':{}}");
    }
    SharedWorld *shared = ann.session->member->shared;
    ck_assert(shared->pace > 0);
    shared->ticked_at -= NANOSECONDS_PER_SECOND;
    ck_assert_int_eq(role_of(&ann), ROLE_WRITER);
    shared->ticked_at -= 9 * NANOSECONDS_PER_SECOND;
    ck_assert(role_of(&ann) == ROLE_BYSTANDER && role_of(&bob) == ROLE_BYSTANDER);
}

TEST(a_match_that_has_lost_its_writer_is_dropped_for_memory_only_after_ten_seconds) {
    caller_run(&ann, "{'open':{'world':'w'}},{'step':{}}");
    SharedWorld *shared = ann.session->member->shared;
    reconnect(&ann);
    ck_assert(!directory_evict(&service->directory));
    shared->ticked_at -= 10 * NANOSECONDS_PER_SECOND;
    ck_assert(directory_evict(&service->directory));
    ck_assert(!exists("w"));
}
