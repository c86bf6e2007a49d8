// What only the address "local:" does. served_test.c has what it shares with a server.
#include "fixture.h"

static CollideError error;

static CollideWorld *one_ball(CollideOptions options) {
    options.address = "local:";
    CollideWorld *world = collide_world_new(&options);
    CollidePart ball = collide_circle(0, 0, 10);
    collide_put_body(world, &(CollideBody){.id = 1, .parts = &ball, .part_count = 1});
    return world;
}

static size_t hits_at_origin(CollideWorld *world) {
    CollideTicket ticket = collide_raycast(world, &(CollideRaycast){0});
    ASSERT_OK(collide_sync(world, &error) && collide_hits(world, ticket, &error));
    return collide_hits(world, ticket, &error)->n_hits;
}

TEST(an_event_loop_is_never_told_to_wait) {
    CollideWorld *world = one_ball((CollideOptions){.timeout_seconds = -1});
    ASSERT_OK(collide_sync_begin(world, &error));
    CollideStatus status;
    do {
        ck_assert_int_eq(collide_world_wait(world).timeout_ms, 0);
    } while ((status = collide_sync_continue(world, &error)) == COLLIDE_PENDING);
    ASSERT_OK(status == COLLIDE_READY);
    collide_world_free(world);
}

TEST(requests_may_be_sent_ahead) {
    CollideClient *client =
        collide_connect_begin(&(CollideOptions){.address = "local:", .world = "arena"}, &error);
    for (uint32_t id = 0; id < 300; id++) {
        ASSERT_OK(collide_send(client, &(CollideRequest){.id = id}, &error));
    }
    for (uint32_t id = 0; id < 300; id++) {
        const CollideResponse *response = collide_receive(client, &error);
        ASSERT_OK(response);
        ck_assert_uint_eq(response->id, id);
    }
    ASSERT_FAILS(collide_receive(client, &error), COLLIDE_INVALID);
    collide_disconnect(client);
}

// Each ray lies in the boxes of thousands of circles, and touches none of them.
TEST(a_long_request_times_out_and_the_world_stays) {
    enum {
        CIRCLES = 4000,
        RAYS = 400000
    };
    static double starts[RAYS], ends[RAYS];
    CollideWorld *world = one_ball((CollideOptions){.timeout_seconds = 0.5});
    collide_put_shape(world, 1, (CollidePart[]){collide_circle(0, 0, 10)}, 1);
    for (uint32_t id = 2; id < CIRCLES; id++) {
        collide_put_body(world, &(CollideBody){.id = id, .shape = 1, .pose.x = 1000});
    }
    ASSERT_OK(collide_sync(world, &error));
    for (size_t i = 0; i < RAYS; i++) {
        starts[i] = 1009, ends[i] = 9;
    }
    CollideRaycasts rays = {.start_x = starts, .start_y = ends, .end_x = starts, .end_y = ends};
    rays.n_start_x = rays.n_start_y = rays.n_end_x = rays.n_end_y = RAYS;
    CollideTicket ticket = collide_raycasts(world, &rays);
    ASSERT_OK(collide_sync(world, &error));
    ASSERT_FAILS(collide_packed_hits(world, ticket, &error), COLLIDE_TIMEOUT);
    ck_assert_uint_eq(hits_at_origin(world), 1);
    ck_assert(!collide_history_lost(world));
    collide_world_free(world);
}
