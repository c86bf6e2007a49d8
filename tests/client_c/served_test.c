// The library against a real server, and against the engine in its own process.
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "support/random.h"

static CollideError error;

static CollideWorld *new_world(CollideOptions options) {
    options.address = fixture_address();
    return collide_world_new(&options);
}

static CollideWorld *two_balls(CollideOptions options) {
    CollideWorld *world = new_world(options);
    collide_put_shape(world, 1, (CollidePart[]){collide_circle(0, 0, 10)}, 1);
    collide_put_body(world, &(CollideBody){.id = 1, .shape = 1});
    collide_put_body(world, &(CollideBody){.id = 2, .shape = 1, .pose.x = 15});
    return world;
}

static const CollideBodies *fetch_bodies(CollideWorld *world) {
    CollideTicket ticket = collide_command(
        world, &(CollideCommand){.command_case = COLLIDE__V1__COMMAND__COMMAND_GET_BODIES});
    ASSERT_OK(collide_sync(world, &error));
    ASSERT_OK(collide_result(world, ticket, &error));
    return collide_result(world, ticket, &error)->bodies;
}

TEST_IN_BOTH_HOMES(every_kind_of_part_arrives) {
    server_start(NULL);
    CollideWorld *world = new_world((CollideOptions){0});
    CollideRequest *sprites = collide_read_scene(SCENES "/sprites.json", true, &error);
    ASSERT_OK(sprites);
    ProtobufCBinaryData star =
        sprites->commands[0]->put_shapes->shapes[1]->parts[0]->mask->png->data;
    CollidePart tiles = collide_text_mask((const char *[]){"..", ".#"}, 2);
    tiles.mask.cell_width = tiles.mask.cell_height = 8;
    const CollidePart parts[] = {collide_rect(10, 1, 4, 4),
                                 collide_circle(12.5, 5, 3),
                                 collide_capsule(0, 4, 20, 4, 1),
                                 collide_segment(0, 4, 20, 4),
                                 collide_polygon((double[]){0, 5, 20, 5, 10, 9}, 3),
                                 collide_polyline((double[]){0, 0, 0, 6, 20, 6}, 3),
                                 collide_bits_mask((uint8_t[16]){[15] = 0x08}, 16, 8),
                                 tiles,
                                 collide_png_mask(star.data, star.len)};
    // Where a ray down x = 12.5 meets each.
    const double tops[] = {1, 2, 3, 4, 5, 6, 7, 8, 1};
    CollideTicket rays[sizeof tops / sizeof *tops];
    for (size_t i = 0; i < sizeof tops / sizeof *tops; i++) {
        CollidePart part = collide_named("it", parts[i]);
        collide_put_body(world, &(CollideBody){.id = 1, .parts = &part, .part_count = 1});
        rays[i] =
            collide_raycast(world, &(CollideRaycast){.start = &(CollideVec2){.x = 12.5, .y = -9},
                                                     .end = &(CollideVec2){.x = 12.5, .y = 99}});
    }
    collide_free_scene(sprites);
    ASSERT_OK(collide_sync(world, &error));
    for (size_t i = 0; i < sizeof tops / sizeof *tops; i++) {
        const CollideHits *hits = collide_hits(world, rays[i], &error);
        ASSERT_OK(hits && hits->n_hits == 1);
        ck_assert_double_eq_tol(hits->hits[0]->point->y, tops[i], 1e-9);
        ck_assert_str_eq(hits->hits[0]->feature->name, "it");
    }
    collide_world_free(world);
}

TEST_IN_BOTH_HOMES(a_failed_query_is_an_error_and_no_miss) {
    server_start(NULL);
    CollideWorld *world = two_balls((CollideOptions){0});
    CollideFilter typo = {.n_layers = 1, .layers = (char *[]){"wals"}};
    CollideTicket failed = collide_raycast(world, &(CollideRaycast){.filter = &typo});
    CollideTicket found = collide_find_contacts(world, NULL);
    ASSERT_FAILS(collide_contacts(world, found, &error), COLLIDE_INVALID);
    ASSERT_OK(collide_sync(world, &error));
    ASSERT_FAILS(collide_hits(world, failed, &error), COLLIDE_NOT_FOUND);
    ck_assert_str_eq(error.field, "raycast.filter.layers[0]");
    ASSERT_FAILS(collide_hits(world, found, &error), COLLIDE_INVALID);
    ck_assert_uint_eq(collide_contacts(world, found, &error)->n_contacts, 1);
    ASSERT_OK(collide_sync(world, &error));
    ASSERT_FAILS(collide_contacts(world, found, &error), COLLIDE_INVALID);
    collide_world_free(world);
}

// Returns the id that is to be blamed.
static uint32_t make_mistake(CollideWorld *world, int which) {
    CollidePart bad = collide_circle(0, 0, -1);
    char long_name[999] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    switch (which) {
    case 0:
        collide_set_position(world, 2, NAN, 0);
        return 2;
    case 1:
        collide_put_body(world, &(CollideBody){.id = 3, .parts = &bad, .part_count = 1});
        return 3;
    case 2:
        collide_put_body(world,
                         &(CollideBody){.id = 2, .shape = 1, .pose.x = 15, .label = long_name});
        return 2;
    case 3:
        collide_set_shape(world, 2, 99);
        return 2;
    case 4:
        collide_set_pose(world, 2, &(CollidePose){.x = 15, .scale = -1});
        return 2;
    case 5:
        collide_put_shape(world, 1, &bad, 1);
        return 1;
    case 6:
        collide_put_shape(world, 7, &bad, 1);
        collide_set_shape(world, 2, 7);
        collide_put_body(world, &(CollideBody){.id = 3, .shape = 7});
        return 7;
    case 7:
        collide_remove_shape(world, 1);
        return 1;
    case 8:
        collide_configure(world, &(CollideSettings){.tolerance = -1});
        return 0;
    case 9:
        collide_set_layers(world, &(CollideLayers){.n_names = 1, .names = (char *[]){long_name}});
        return 0;
    default:
        collide_step(world, &(CollideStep){.time = -99});
        return 0;
    }
}

TEST_IN_BOTH_HOMES(a_bad_change_fails_one_sync_and_is_taken_back) {
    server_start(NULL);
    CollideWorld *world = two_balls((CollideOptions){0});
    ASSERT_OK(collide_tick(world, NULL, &error));
    for (int which = 0; which <= 10; which++) {
        collide_set_position(world, 1, which, 0);
        uint32_t culprit = make_mistake(world, which);
        ck_assert_ptr_null(collide_tick(world, NULL, &error));
        ck_assert_uint_eq(error.id, culprit);
        const CollideStepped *tick = collide_tick(world, NULL, &error);
        ASSERT_OK(tick);
        ck_assert_uint_eq(tick->contacts->n_contacts, 1);
        ck_assert_double_eq(tick->contacts->contacts[0]->push->x, -5 - which);
        ck_assert(!tick->contacts->contacts[0]->began && !collide_history_lost(world));
    }
    collide_world_free(world);
}

TEST_IN_BOTH_HOMES(a_platform_carries_its_riders_by_the_pose_that_was_noted) {
    server_start(NULL);
    CollideWorld *world = two_balls((CollideOptions){0});
    CollidePart deck = collide_rect(-99, 10, 200, 5);
    collide_put_body(world, &(CollideBody){.id = 3, .parts = &deck, .part_count = 1});
    collide_set_position(world, 2, 30, 0);
    ASSERT_OK(collide_tick(world, NULL, &error));

    collide_set_position(world, 3, 4, -2);
    CollideMove rules = {.up = &(CollideVec2){.y = -1}, .apply = true};
    CollideMoves moves = {.rules = &rules,
                          .n_ids = 3,
                          .ids = (uint32_t[]){1, 9, 2},
                          .n_ride = 3,
                          .ride = (uint32_t[]){3, 3, 3}};
    CollideTicket ticket = collide_moves(world, &moves);
    ASSERT_OK(collide_sync(world, &error));
    const CollidePackedMoved *moved = collide_packed_moved(world, ticket, &error);
    ASSERT_OK(moved);
    ck_assert_uint_eq(moved->flags.data[1], COLLIDE_MOVED_NO_BODY);
    ck_assert_double_eq(collide_get_pose(world, 1)->x, 4);
    ck_assert_double_eq(collide_get_pose(world, 2)->x, 34);
    ck_assert_double_eq(collide_get_pose(world, 2)->y, -2);

    rules.apply = false;
    collide_moves(world, &moves);
    ASSERT_OK(collide_sync(world, &error));
    ck_assert_double_eq(collide_get_pose(world, 1)->x, 4);
    collide_world_free(world);
}

enum {
    MODEL_BODIES = 12
};

static void change_at_random(CollideWorld *world, CollideBody *body, uint32_t id, Random *random) {
    double x = random_int(random, 0, 2);
    switch (body->id == 0 ? 0 : random_int(random, 0, 7)) {
    case 0:
        *body = (CollideBody){.id = id, .shape = 1, .group = random_int(random, 0, 1), .pose.x = x};
        collide_put_body(world, body);
        break;
    case 1:
        body->id = 0;
        collide_remove_body(world, id);
        break;
    case 2:
        body->pose = (CollidePose){.x = x,
                                   .angle = random_int(random, 0, 1),
                                   .flip_x = random_chance(random, 0.5),
                                   .flip_y = random_chance(random, 0.125)};
        collide_set_pose(world, id, &body->pose);
        break;
    case 3:
        collide_set_shape(world, id, body->shape = random_int(random, 1, 2));
        break;
    case 4:
        collide_teleport(world, id, body->pose.x = x, 0);
        break;
    case 5:
        // The layer is empty, so that the model can follow the move.
        body->pose.x += x;
        collide_move(world, &(CollideMove){.probe = &(CollideProbe){.body = id},
                                           .delta = &(CollideVec2){.x = x},
                                           .filter = &(CollideFilter){.n_layers = 1,
                                                                      .layers = (char *[]){"none"}},
                                           .apply = true});
        break;
    case 6:
        body->pose.x += x + 3;
        CollideFilter none = {.n_layers = 1, .layers = (char *[]){"none"}};
        collide_moves(world,
                      &(CollideMoves){.rules = &(CollideMove){.filter = &none, .apply = true},
                                      .n_ids = 3,
                                      .ids = (uint32_t[]){id, 7, id},
                                      .n_delta_x = 3,
                                      .delta_x = (double[]){x, 1, 3}});
        break;
    default:
        collide_step(world, NULL);
    }
}

static void expect_model(CollideWorld *world, const CollideBody *model) {
    const CollideBodies *served = fetch_bodies(world);
    size_t count = 0;
    for (const CollideBody *body = model; body < model + MODEL_BODIES; body++) {
        if (body->id == 0) {
            continue;
        }
        ck_assert_uint_lt(count, served->n_bodies);
        const Collide__V1__Body *got = served->bodies[count++];
        ck_assert(got->id == body->id && got->shape == body->shape && got->group == body->group);
        ck_assert_double_eq(got->pose->x, body->pose.x);
        ck_assert_double_eq(got->pose->angle, body->pose.angle);
        ck_assert(got->pose->flip_x == body->pose.flip_x && got->pose->flip_y == body->pose.flip_y);
        ck_assert_double_eq(collide_get_pose(world, body->id)->x, body->pose.x);
    }
    ck_assert_uint_eq(served->n_bodies, count);
}

TEST_IN_BOTH_HOMES(the_server_holds_what_the_game_asked_for_whatever_happens) {
    server_start(NULL);
    CollideWorld *world = new_world((CollideOptions){0});
    const CollidePart ball = collide_circle(0, 0, 1);
    collide_put_shape(world, 1, &ball, 1);
    collide_put_shape(world, 2, &ball, 1);
    collide_set_layers(world, &(CollideLayers){.n_names = 1, .names = (char *[]){"none"}});
    CollideBody model[MODEL_BODIES] = {0};
    Random random = {1};
    for (int round = 0; round < 600; round++) {
        for (int left = random_int(&random, 0, 11); left > 0; left--) {
            uint32_t index = random_int(&random, 0, MODEL_BODIES - 1);
            change_at_random(world, &model[index], (index + 1) << 16, &random);
        }
        if (round % 5 == 0) {
            // It makes the server skip whichever changes follow the last query.
            collide_put_shape(world, 3, (CollidePart[]){collide_circle(0, 0, -1)}, 1);
            ASSERT_FAILS(collide_sync(world, &error), COLLIDE_INVALID);
        }
        expect_model(world, model);
        if (round % 200 == 100) {
            server_kill();
            server_start(NULL);
        }
    }
    collide_world_free(world);
}

TEST(a_wait_for_a_frame_is_not_taken_for_silence) {
    server_start(NULL);
    CollideWorld *writer = new_world((CollideOptions){.world = "match"});
    ASSERT_OK(collide_sync(writer, &error));
    CollideWorld *reader = new_world((CollideOptions){.world = "match", .read_only = true});
    ASSERT_OK(collide_sync(reader, &error));
    collide_command(reader,
                    &(CollideCommand){.command_case = COLLIDE__V1__COMMAND__COMMAND_AWAIT_FRAME,
                                      .await_frame = &(CollideAwaitFrame){.timeout_seconds = 600}});
    ASSERT_OK(collide_sync_begin(reader, &error));
    ck_assert_int_gt(collide_world_wait(reader).timeout_ms, 600000);
    collide_world_free(reader);
    collide_world_free(writer);
}

// The linker sends the library's allocations here. The one numbered `failing` is refused.
static long allocations;
static long failing = -1;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define WRAP(Type, name, parameters, arguments)                                                    \
    Type __real_##name parameters;                                                                 \
    Type __wrap_##name parameters;                                                                 \
    Type __wrap_##name parameters {                                                                \
        return allocations++ == failing ? NULL : __real_##name arguments;                          \
    }
WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *block, size_t size), (block, size))
WRAP(char *, strdup, (const char *text), (text))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

// The push on body 1; 0 if there was no contact, and NaN if the tick failed.
static double play_a_tick(CollideWorld *world, double x) {
    CollidePart ball = collide_named("ball", collide_circle(0, 0, 10));
    collide_configure(world, &(CollideSettings){.history_frames = 4});
    collide_put_shape(world, 1, &ball, 1);
    collide_put_body(world, &(CollideBody){.id = 1, .shape = 1, .layer = "balls"});
    collide_put_body(world, &(CollideBody){.id = 2, .parts = &ball, .part_count = 1, .pose.x = x});
    const CollideStepped *tick = collide_tick(world, NULL, &error);
    return !tick ? NAN : tick->contacts->n_contacts == 1 ? tick->contacts->contacts[0]->push->x : 0;
}

TEST_IN_BOTH_HOMES(a_lack_of_memory_fails_one_tick_and_spoils_none) {
    server_start("secret");
    int failures = 0;
    for (long turn = 0, needed = 0; turn <= needed; turn++) {
        allocations = 0;
        failing = turn;
        CollideWorld *world = new_world((CollideOptions){.token = "secret"});
        double first = world ? play_a_tick(world, 15) : -5;
        double second = world ? play_a_tick(world, 16) : -4;
        needed = allocations;
        failing = -1; // check allocates too
        ck_assert((first == -5 || isnan(first)) &&
                  (second == -4 || (isnan(second) && first == -5)));
        ck_assert(!world || play_a_tick(world, 17) == -3);
        failures += isnan(first + second);
        collide_world_free(world);
    }
    ck_assert_int_gt(failures, 30);
}

// More than the sockets and the server will hold, both ways, before the first is received.
TEST(pipelined_requests_are_answered_in_order) {
    server_start("secret");
    ASSERT_FAILS(
        collide_connect(&(CollideOptions){.address = fixture_address(), .token = "no"}, &error),
        COLLIDE_DENIED);
    CollideClient *client = collide_connect_begin(
        &(CollideOptions){.address = fixture_address(), .token = "secret"}, &error);
    enum {
        RAYS = 200,
        REQUESTS = 1000
    };
    static double zeros[RAYS];
    CollideRaycasts rays = {.start_x = zeros, .start_y = zeros, .end_x = zeros, .end_y = zeros};
    rays.n_start_x = rays.n_start_y = rays.n_end_x = rays.n_end_y = RAYS;
    CollideCommand command = {.command_case = COLLIDE__V1__COMMAND__COMMAND_RAYCASTS,
                              .raycasts = &rays};
    CollideRequest request = {.n_commands = 1, .commands = (CollideCommand *[]){&command}};
    for (request.id = 1; request.id <= REQUESTS; request.id++) {
        ASSERT_OK(collide_send(client, &request, &error));
    }
    ASSERT_FAILS(collide_call(client, &request, &error), COLLIDE_INVALID);
    for (uint32_t id = 1; id <= REQUESTS; id++) {
        const CollideResponse *response = collide_receive(client, &error);
        ASSERT_OK(response && collide_check(response->results[0], &error));
        ck_assert_uint_eq(response->id, id);
        ck_assert_uint_eq(response->results[0]->packed_hits->n_body, RAYS);
    }
    ASSERT_FAILS(collide_receive(client, &error), COLLIDE_INVALID);
    server_kill();
    ASSERT_FAILS(collide_call(client, &request, &error), COLLIDE_LOST);
    ASSERT_FAILS(collide_send(client, &request, &error), COLLIDE_LOST);
    collide_disconnect(client);
}

static CollidePart soil(void) {
    static uint8_t bits[100 * 200 / 8];
    CollidePart part = collide_bits_mask(memset(bits, 0xff, sizeof bits), 200, 100);
    part.mask.smooth = true;
    return part;
}

static CollideTicket dig(CollideWorld *world, uint32_t body, double radius, bool fill) {
    Collide__V1__Part circle = {.geometry_case = COLLIDE__V1__PART__GEOMETRY_CIRCLE,
                                .circle = &(CollideCircle){.x = 60, .y = 60, .radius = radius}};
    CollideProbe brush = {.n_parts = 1, .parts = (Collide__V1__Part *[]){&circle}};
    return collide_edit_mask(world,
                             &(CollideEditMask){.body = body,
                                                .with_case = COLLIDE__V1__EDIT_MASK__WITH_BRUSH,
                                                .brush = &brush,
                                                .fill = fill});
}

static size_t empty_cells(CollideWorld *world) {
    const CollideBits *bits = fetch_bodies(world)->bodies[0]->parts[0]->mask->bits;
    size_t count = 0;
    for (size_t i = 0; i < bits->data.len; i++) {
        count += 8 - (size_t)__builtin_popcount(bits->data.data[i]);
    }
    return count;
}

TEST(an_edited_mask_comes_back_from_memory_that_does_not_grow) {
    server_start(NULL);
    CollideWorld *world = new_world((CollideOptions){0});
    collide_put_shape(world, 7, (CollidePart[]){soil()}, 1);
    collide_put_body(world, &(CollideBody){.id = 1, .shape = 7});
    size_t settled = 0;
    for (int n = 0; n < 300; n++) {
        dig(world, 1, 9, n % 2 == 1);
        ASSERT_OK(collide_sync(world, &error));
        settled = n == 10 ? mallinfo2().uordblks : settled;
    }
    ck_assert_uint_le(mallinfo2().uordblks, settled + 20000);

    // All of these are made before the edit has been answered.
    CollideTicket crater = dig(world, 1, 30, false);
    collide_update_body(world, &(CollideBody){.id = 1, .label = "hill"});
    collide_set_pose(world, 1, &(CollidePose){.flip_y = true});
    collide_remove_shape(world, 7);
    ASSERT_OK(collide_sync(world, &error));
    uint32_t cells = collide_edited(world, crater, &error)->cells;
    ck_assert_uint_gt(cells, 2800);
    ck_assert_uint_eq(empty_cells(world), cells);

    CollidePart wrong = collide_circle(0, 0, -1);
    collide_put_body(world, &(CollideBody){.id = 1, .parts = &wrong, .part_count = 1});
    ASSERT_FAILS(collide_sync(world, &error), COLLIDE_INVALID);
    dig(world, 9, 1, false);
    ASSERT_FAILS(collide_sync(world, &error), COLLIDE_NOT_FOUND);
    ck_assert_uint_eq(error.id, 9);
    ck_assert_uint_eq(empty_cells(world), cells);

    server_kill();
    server_start(NULL);
    ck_assert_uint_eq(empty_cells(world), cells);
    ck_assert(collide_history_lost(world));
    ck_assert_str_eq(fetch_bodies(world)->bodies[0]->label, "hill");

    // The very body that it was is a change now.
    CollidePart fresh = soil();
    CollideBody again = {.id = 1, .parts = &fresh, .part_count = 1, .label = "hill"};
    collide_put_body(world, &again);
    ck_assert_uint_eq(empty_cells(world), 0);
    dig(world, 1, 30, false);
    collide_put_body(world, &again);
    ck_assert_uint_eq(empty_cells(world), 0);
    server_kill();
    server_start(NULL);
    ck_assert_uint_eq(empty_cells(world), 0);
    collide_world_free(world);
}

TEST(a_readers_change_fails_one_sync) {
    server_start(NULL);
    CollideWorld *writer = two_balls((CollideOptions){.world = "match"});
    ASSERT_OK(collide_tick(writer, NULL, &error));
    CollideWorld *reader = two_balls((CollideOptions){.world = "match", .read_only = true});
    ASSERT_FAILS(collide_sync(reader, &error), COLLIDE_DENIED);
    ck_assert_uint_eq(fetch_bodies(reader)->n_bodies, 2);
    collide_world_free(reader);
    collide_world_free(writer);
}

TEST(a_copy_forgets_the_ids_that_its_level_does_not_have) {
    server_start(NULL);
    CollideWorld *level = two_balls((CollideOptions){.world = "level"});
    ASSERT_OK(collide_tick(level, NULL, &error));
    CollideWorld *match = new_world((CollideOptions){.copy_of = "level"});
    size_t settled = 0;
    for (uint32_t tick = 0, id = 3; tick < 40; tick++) {
        for (int i = 0; i < 50; i++, id += 30) {
            collide_put_body(match, &(CollideBody){.id = id, .shape = 1});
            collide_remove_body(match, id);
            collide_remove_body(match, id + 10);
            collide_move(match,
                         &(CollideMove){.probe = &(CollideProbe){.body = id + 20}, .apply = true});
        }
        ASSERT_OK(collide_sync(match, &error));
        settled = tick == 5 ? mallinfo2().uordblks : settled;
    }
    ck_assert_uint_le(mallinfo2().uordblks, settled + 20000);
    ck_assert_uint_eq(fetch_bodies(match)->n_bodies, 2);
    collide_world_free(match);
    collide_world_free(level);
}

TEST_IN_BOTH_HOMES(an_edit_that_changes_no_cell_leaves_a_body_its_shared_shape) {
    server_start(NULL);
    CollideWorld *world = new_world((CollideOptions){0});
    collide_put_shape(world, 7, (CollidePart[]){soil()}, 1);
    collide_put_body(world, &(CollideBody){.id = 1, .shape = 7});
    dig(world, 1, 9, true);
    collide_remove_shape(world, 7);
    ASSERT_FAILS(collide_sync(world, &error), COLLIDE_CONFLICT);
    ck_assert_uint_eq(error.id, 7);
    server_kill();
    server_start(NULL);
    ck_assert_uint_eq(fetch_bodies(world)->bodies[0]->shape, 7);
    collide_world_free(world);
}
