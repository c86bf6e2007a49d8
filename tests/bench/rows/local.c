// A swarm's tick through the C library, with the address "local:", beside the linked peers.
#include <collide/world.h>
#include <stdlib.h>

#include "rows/rows.h"

typedef struct LocalGame {
    Engine engine;
    CollideWorld *world;
} LocalGame;

static double local_game_tick(Engine *engine) {
    CollideWorld *world = ((LocalGame *)engine)->world;
    double start = lap_clock(0);
    for (uint32_t i = 0; i < engine->scene->movers; i++) {
        collide_set_position(world, i + 1, engine->x[i], engine->y[i]);
    }
    CollideStep step = {.contacts = &(CollideContactOptions){.packed = true}};
    CollideError error;
    const CollideStepped *stepped = collide_tick(world, &step, &error);
    double seconds = lap_clock(0) - start;
    if (!stepped) {
        die("a tick with local: failed: %s", error.message);
    }
    const CollidePackedContacts *packed = stepped->contacts->packed;
    for (size_t i = 0; i < packed->n_a; i++) {
        engine_add_touch(engine, (BenchTouch){packed->a[i] - 1, packed->b[i] - 1, packed->push_x[i],
                                              packed->push_y[i]});
    }
    return seconds;
}

static void local_game_free(Engine *engine) {
    collide_world_free(((LocalGame *)engine)->world);
    free(engine);
}

static CollidePart part_of(const Actor *actor, double *outline) {
    if (actor->corners == 0) {
        return collide_circle(0, 0, actor->radius);
    }
    if (actor->corners == 4) {
        return collide_rect(-actor->radius, -actor->half_height, 2 * actor->radius,
                            2 * actor->half_height);
    }
    actor_outline(actor, outline);
    return collide_polygon(outline, actor->corners);
}

static Engine *local_game_new(const BenchScene *scene) {
    static const EngineKind KIND = {"local:", local_game_tick, NULL, local_game_free};
    LocalGame *game = allocate(1, sizeof *game);
    engine_init(&game->engine, &KIND, scene);
    game->world = collide_world_new(&(CollideOptions){.address = "local:"});
    for (uint32_t i = 0; i < scene->count; i++) {
        const Actor *actor = &scene->actors[i];
        double *outline = allocate(actor->corners + 1, 2 * sizeof *outline);
        CollidePart part = part_of(actor, outline);
        CollideBody body = {.id = i + 1, .parts = &part, .part_count = 1};
        body.pose.angle = actor->angle;
        collide_put_body(game->world, &body);
        free(outline);
    }
    return &game->engine;
}

static void measure(const char *name, uint32_t bodies, double target) {
    BenchScene scene = scene_swarm(bodies);
    race_ticks(name, local_game_new(&scene), NULL, target);
    scene_fini(&scene);
}

void bench_local(void) {
    measure("local/swarm-64", 64, 1.2);
    measure("local/swarm-256", 256, 2.5);
    measure("local/swarm-1k", 1000, 4);
}
