// A world that follows another, predicts and rolls back.
#include <string.h>

#include "fixture.h"

enum {
    LIFT = 1,
    RIDER,
    SECRET
};

static CollideError error;

typedef struct SentUpdate {
    uint8_t bytes[1024];
    size_t size;
    CollideSavepoint savepoint;
    bool whole;
} SentUpdate;

static CollideWorld *new_world(void) {
    return collide_world_new(&(CollideOptions){.address = fixture_address()});
}

static CollideWorld *new_level(void) {
    CollideWorld *world = new_world();
    CollidePart slab = collide_rect(0, 10, 100, 10);
    CollidePart ball = collide_circle(0, 0, 10);
    collide_put_body(world, &(CollideBody){.id = LIFT, .parts = &slab, .part_count = 1});
    collide_put_body(world,
                     &(CollideBody){.id = RIDER, .parts = &ball, .part_count = 1, .pose.x = 20});
    collide_put_body(
        world, &(CollideBody){
                   .id = SECRET, .parts = &ball, .part_count = 1, .pose.y = -99, .layer = "foe"});
    return world;
}

static SentUpdate share(CollideWorld *world, SentUpdate *after) {
    CollideTicket ticket =
        collide_share(world, &(CollideShare){.after = after ? &after->savepoint : NULL,
                                             .n_layers = 1,
                                             .layers = (char *[]){"default"}});
    ASSERT_OK(collide_sync(world, &error));
    const CollideUpdate *update = collide_update(world, ticket, &error);
    ASSERT_OK(update);
    SentUpdate sent = {
        .size = update->scene.len, .savepoint = *update->savepoint, .whole = update->whole};
    ck_assert_uint_le(sent.size, sizeof sent.bytes);
    memcpy(sent.bytes, update->scene.data, sent.size);
    return sent;
}

static bool apply(CollideWorld *copy, const SentUpdate *update) {
    collide_apply(copy, update->bytes, update->size);
    return collide_sync(copy, &error);
}

// One tick of the game, on either side. Returns where the rider ends.
static CollideVec2 play(CollideWorld *world, int tick) {
    collide_set_position(world, LIFT, 0.7 * tick, -0.3 * tick);
    CollideTicket moved =
        collide_move(world, &(CollideMove){.probe = &(CollideProbe){.body = RIDER},
                                           .delta = &(CollideVec2){.x = 1, .y = 2},
                                           .up = &(CollideVec2){.y = -1},
                                           .ride = LIFT,
                                           .apply = true});
    const CollideStepped *stepped = collide_tick(world, NULL, &error);
    ASSERT_OK(stepped);
    ck_assert_double_eq(stepped->time, tick);
    return *collide_moved(world, moved, &error)->position;
}

static size_t count_bodies(CollideWorld *world) {
    CollideTicket ticket = collide_command(
        world, &(CollideCommand){.command_case = COLLIDE__V1__COMMAND__COMMAND_GET_BODIES});
    ASSERT_OK(collide_sync(world, &error));
    return collide_result(world, ticket, &error)->bodies->n_bodies;
}

TEST_IN_BOTH_HOMES(a_copy_predicts_what_its_original_then_does) {
    server_start(NULL);
    CollideWorld *original = new_level();
    CollideWorld *copy = new_world();
    play(original, 0);
    SentUpdate update = share(original, NULL);
    for (int tick = 0; tick < 20; tick += 2) {
        ck_assert(update.whole == (tick == 0));
        ASSERT_OK(apply(copy, &update));
        collide_remove_body(copy, RIDER);
        ck_assert_uint_eq(count_bodies(copy), 1);
        collide_roll_back(copy);
        CollideVec2 predicted[] = {play(copy, tick + 1), play(copy, tick + 2),
                                   play(copy, tick + 3)};
        for (int i = 0; i < 2; i++) {
            CollideVec2 reached = play(original, tick + 1 + i);
            ck_assert(predicted[i].x == reached.x && predicted[i].y == reached.y);
            ck_assert_double_eq_tol(reached.x, 21 + 1.7 * (tick + 1 + i), 1e-6);
        }
        update = share(original, &update);
    }
    collide_world_free(copy);
    collide_world_free(original);
}

TEST_IN_BOTH_HOMES(an_update_out_of_turn_or_cut_short_is_refused) {
    server_start(NULL);
    CollideWorld *original = new_level();
    CollideWorld *copy = new_world();
    SentUpdate updates[3];
    for (int tick = 0; tick < 3; tick++) {
        play(original, tick);
        updates[tick] = share(original, tick > 0 ? &updates[tick - 1] : NULL);
    }
    ASSERT_FAILS(apply(copy, &updates[1]), COLLIDE_CONFLICT);
    ASSERT_OK(apply(copy, &updates[0]));
    ASSERT_FAILS(apply(copy, &updates[2]), COLLIDE_CONFLICT);
    for (SentUpdate cut = updates[1]; cut.size-- > 0;) {
        ASSERT_FAILS(apply(copy, &cut), COLLIDE_INVALID);
    }
    ASSERT_OK(apply(copy, &updates[1]));
    ASSERT_OK(apply(copy, &updates[2]));
    ck_assert_uint_eq(count_bodies(copy), 2);

    // A world that is no copy keeps its own bodies.
    collide_roll_back(original);
    ASSERT_FAILS(collide_sync(original, &error), COLLIDE_CONFLICT);
    ck_assert_ptr_nonnull(collide_get_pose(original, SECRET));
    collide_world_free(copy);
    collide_world_free(original);
}
