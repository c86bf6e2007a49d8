// What a world puts on the wire, and what it makes of a server that misbehaves.
#include <poll.h>
#include <string.h>

#include "fixture.h"

static CollideError error;

static CollideStatus finish(CollideWorld *world) {
    CollideStatus status;
    do {
        CollideWait wait = collide_world_wait(world);
        poll(&(struct pollfd){.fd = wait.descriptor, .events = wait.events}, 1, wait.timeout_ms);
    } while ((status = collide_sync_continue(world, &error)) == COLLIDE_PENDING);
    return status;
}

static void expect_sync(CollideWorld *world, const char *commands) {
    ASSERT_OK(collide_sync_begin(world, &error));
    const char *taken = puppet_take(world);
    if (strcmp(taken, "{open:{}}") == 0) {
        puppet_admit();
        taken = puppet_take(world);
    }
    ck_assert_str_eq(taken, commands);
    puppet_answer();
    ASSERT_OK(finish(world) == COLLIDE_READY);
}

static void put_all(CollideWorld *world) {
    collide_put_shape(world, 1, (CollidePart[]){collide_circle(0, 0, 5)}, 1);
    collide_put_body(world, &(CollideBody){.id = 1, .shape = 1});
    collide_put_body(world, &(CollideBody){.id = 2, .shape = 1, .pose.x = 3});
}

static CollideWorld *synced_world(double timeout_seconds) {
    puppet_listen();
    CollideWorld *world = collide_world_new(
        &(CollideOptions){.address = fixture_address(), .timeout_seconds = timeout_seconds});
    put_all(world);
    expect_sync(world, "{clear:{}}{put_shapes:{shapes:[{id:1,parts:[{circle:{radius:5}}]}]}}"
                       "{put_bodies:{bodies:[{id:1,shape:1,pose:{}},{id:2,shape:1,pose:{x:3}}]}}");
    return world;
}

static void move_body_1(CollideWorld *world) {
    collide_move(world, &(CollideMove){.probe = &(CollideProbe){.body = 1}, .apply = true});
}

TEST(only_what_changed_is_sent) {
    CollideWorld *world = synced_world(0);
    put_all(world);
    collide_set_position(world, 2, 3, 0);
    collide_remove_body(world, 9);
    expect_sync(world, "");

    collide_set_position(world, 2, 4, 0);
    collide_set_position(world, 2, 5, 6);
    expect_sync(world, "{set_poses:{ids:[2],x:[5],y:[6]}}");

    collide_put_body(world, &(CollideBody){.id = 1, .shape = 1, .pose.angle = 2});
    collide_teleport(world, 2, 5, 6);
    expect_sync(world, "{set_poses:{ids:[1],angle:[2]}}{set_poses:{teleported:[2]}}");

    collide_remove_body(world, 1);
    collide_put_body(world, &(CollideBody){.id = 1, .shape = 1});
    expect_sync(world, "{remove_bodies:{ids:[1]}}{put_bodies:{bodies:[{id:1,shape:1,pose:{}}]}}");
    collide_world_free(world);
}

TEST(changes_and_queries_keep_their_order) {
    CollideWorld *world = synced_world(0);
    collide_set_position(world, 1, 1, 1);
    collide_step(world, NULL);
    move_body_1(world);
    collide_set_position(world, 1, 1, 1); // no change, but for the Move
    collide_step(world, NULL);
    expect_sync(world, "{set_poses:{ids:[1],x:[1],y:[1]}}{step:{time:0}}"
                       "{move:{probe:{body:1},apply:true}}"
                       "{set_poses:{ids:[1],x:[1],y:[1]}}{step:{time:1}}");
    collide_world_free(world);
}

TEST(a_oneof_without_its_case_is_never_dropped) {
    CollideWorld *world = synced_world(0);
    collide_check_shot(world, &(CollideCheckShot){.shooter = 1, .reach = 4});
    expect_sync(world, "{check_shot:{shooter:1,reach:4}}");

    CollidePart sprite = collide_png_mask("", 0);
    sprite.png.color_key = 0xff00ff;
    collide_put_shape(world, 7, &sprite, 1);
    ASSERT_FAILS(collide_sync(world, &error), COLLIDE_INVALID);
    ck_assert_uint_eq(error.id, 7);
    collide_world_free(world);
}

// The server hangs up, stops in the middle of a frame, falls silent, or answers nonsense.
LOOP_TEST(what_may_have_run_is_not_sent_again, 4) {
    CollideWorld *world = synced_world(_i == 2 ? 0.5 : 0);
    collide_remove_body(world, 2);
    move_body_1(world);
    collide_moves(world, &(CollideMoves){.rules = &(CollideMove){.apply = true},
                                         .n_ids = 1,
                                         .ids = (uint32_t[]){1}});
    CollideTicket ray = collide_raycast(world, NULL);
    collide_step(world, NULL);
    ASSERT_OK(collide_sync_begin(world, &error));
    puppet_take(world);
    static const char *const answers[] = {"", "\x10\x12", "", "\x03\xff\xff\xff"};
    puppet_write(answers[_i]);
    if (_i < 2) {
        puppet_hang_up();
    }
    ASSERT_FAILS(finish(world), COLLIDE_LOST);
    ASSERT_FAILS(collide_hits(world, ray, &error), COLLIDE_LOST);

    puppet_hang_up();
    collide_step(world, NULL);
    expect_sync(world, "{clear:{}}{put_shapes:{shapes:[{id:1,parts:[{circle:{radius:5}}]}]}}"
                       "{put_bodies:{bodies:[{id:1,shape:1,pose:{}}]}}{step:{time:1}}");
    ck_assert(collide_history_lost(world));
    expect_sync(world, "");
    ck_assert(!collide_history_lost(world));
    collide_world_free(world);
}

TEST(queries_that_relied_on_a_failed_sync_are_not_sent) {
    CollideWorld *world = synced_world(0);
    collide_set_position(world, 1, 8, 8);
    ASSERT_OK(collide_sync_begin(world, &error));
    puppet_take(world);
    collide_set_position(world, 2, 9, 9);
    CollideTicket ray = collide_raycast(world, NULL);
    puppet_write("\x04\x1a\x02\x08\x04"); // Response.error with LIMIT
    ASSERT_FAILS(finish(world), COLLIDE_LIMIT);

    ASSERT_FAILS(collide_sync(world, &error), COLLIDE_SKIPPED);
    ASSERT_FAILS(collide_hits(world, ray, &error), COLLIDE_SKIPPED);
    expect_sync(world, "{set_poses:{ids:[1,2],x:[8,9],y:[8,9]}}");
    collide_world_free(world);
}

TEST(nothing_follows_an_open_until_it_has_succeeded) {
    puppet_listen();
    CollideWorld *world =
        collide_world_new(&(CollideOptions){.address = fixture_address(), .world = "w"});
    ASSERT_OK(collide_sync_begin(world, &error));
    ck_assert_str_eq(puppet_take(world), "{open:{world:w}}");
    puppet_admit();
    ck_assert_str_eq(puppet_take(world), "{clear:{}}");
    collide_world_free(world);
}

TEST(a_wrong_address_is_told_from_an_absent_server) {
    static const char *const wrong[] = {"",
                                        "7420",
                                        ":7420",
                                        "127.0.0.1:0",
                                        "127.0.0.1:70000",
                                        "unix:",
                                        "/run/a:1",
                                        "http://127.0.0.1:1"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        ASSERT_FAILS(collide_connect(&(CollideOptions){.address = wrong[i]}, &error),
                     COLLIDE_INVALID);
    }
    ASSERT_FAILS(collide_connect(&(CollideOptions){.address = fixture_address()}, &error),
                 COLLIDE_UNREACHABLE);
    ck_assert_ptr_nonnull(strstr(error.message, fixture_address()));
}

TEST(a_reply_that_waited_for_a_busy_game_is_not_late) {
    CollideWorld *world = synced_world(0.5);
    ASSERT_OK(collide_sync_begin(world, &error));
    puppet_take(world);
    puppet_answer();
    poll(NULL, 0, 600);
    ASSERT_OK(finish(world) == COLLIDE_READY);
    collide_world_free(world);
}
