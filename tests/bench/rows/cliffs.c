// Awkward worlds, each beside a usual one of the same size. None should cost many times more.
#include <math.h>
#include <stdlib.h>

#include "rows/rows.h"

enum {
    TERRAIN_SIDE = 4096,
    COARSE_CELL = 16,
    CHANGES = 1000,
};

static const double CLIFF = 3;

// Frees `scene`. The times are those of one body.
static void measure_swarm(const Server *server, const char *name, BenchScene scene) {
    BenchScene usual = scene_swarm(scaled(10000));
    Engine *engine = product_new(server, &scene);
    Engine *peer = box2d_new(&scene, FOR_TICKS);
    check_ticks(engine, peer);
    engine_free(peer);
    race_engines(
        name, "a body's cost in swarm-10k",
        (Rival){engine_tick, engine, .label = "here", .units = scene.count},
        (Rival){engine_tick, product_new(server, &usual), .label = "there", .units = usual.count},
        CLIFF);
    scene_fini(&usual);
    scene_fini(&scene);
}

static void measure_swarms(const Server *server) {
    uint32_t count = scaled(10000);
    measure_swarm(server, "cliffs/tenfold", scene_swarm(scaled(100000)));

    BenchScene scene = scene_swarm(count);
    scene.teleporting = true;
    measure_swarm(server, "cliffs/teleports", scene);

    scene = scene_swarm(count);
    scene.spin = 0.05;
    measure_swarm(server, "cliffs/turning", scene);

    // Stretched so that it has about as many pairs.
    scene = scene_swarm(count);
    for (Actor *actor = scene.actors; actor < scene.actors + count; actor++) {
        actor->x.phase *= 1.5 * sqrt(count);
        actor->x.range *= 1.5 * sqrt(count);
        actor->y = (Shuttle){0};
    }
    measure_swarm(server, "cliffs/one-line", scene);

    scene = scene_swarm(count);
    scene.actors[0].radius = scene.side / 4;
    measure_swarm(server, "cliffs/one-huge-body", scene);

    scene = scene_swarm(count);
    scene.id_stride = -UINT32_C(100003);
    measure_swarm(server, "cliffs/large-ids", scene);

    scene = scene_swarm(count);
    scene.id_stride = 65536;
    measure_swarm(server, "cliffs/ids-of-65536", scene);

    scene = scene_swarm(count);
    scene.churn = count / 10;
    measure_swarm(server, "cliffs/spawns", scene);
}

// Frees both scenes.
static void race_scenes(const Server *server, const char *name, const char *measure,
                        BenchScene scene, BenchScene usual, bool have_same_pairs) {
    Engine *engines[] = {product_new(server, &scene), product_new(server, &usual)};
    if (have_same_pairs) {
        check_ticks(engines[0], engines[1]);
    }
    race_engines(name, measure, (Rival){engine_tick, engines[0], .label = "here"},
                 (Rival){engine_tick, engines[1], .label = "there"}, CLIFF);
    scene_fini(&scene);
    scene_fini(&usual);
}

static void measure_places(const Server *server) {
    BenchScene far = scene_swarm(scaled(10000));
    for (uint32_t i = 0; i < far.count; i++) {
        far.actors[i].x.least = far.actors[i].y.least = 9e8;
    }
    race_scenes(server, "cliffs/far-from-zero", "the same swarm at zero", far,
                scene_swarm(far.count), true);
    race_scenes(server, "cliffs/few-among-many", "64 movers among a hundredth of the tiles",
                scene_level(64, 100 * scaled(2000), 0), scene_level(64, scaled(2000), 0), false);
}

// Moves some bodies one by one, and asks what each overlaps.
typedef struct Editor {
    Engine *engine;
    bool asks_at_once; // rather than after the last change
} Editor;

static void add_overlap(Link *link, uint32_t body) {
    Collide__V1__Overlap *overlap = COMMAND(link, overlap);
    overlap->probe = NEW(link, probe);
    overlap->probe->body = body;
}

static double edit(void *context) {
    const Editor *editor = context;
    Engine *engine = editor->engine;
    Link *link = product_link(engine);
    uint32_t count = scaled(CHANGES);
    uint32_t ids[CHANGES];
    scene_place(engine->scene, ++engine->tick, count, engine->x, engine->y);
    for (uint32_t i = 0; i < count; i++) {
        ids[i] = i + 1;
        add_poses(link, 1, &ids[i], &engine->x[i], &engine->y[i]);
        if (editor->asks_at_once) {
            add_overlap(link, ids[i]);
        }
    }
    for (uint32_t i = 0; i < count && !editor->asks_at_once; i++) {
        add_overlap(link, ids[i]);
    }
    return link_call(link).seconds / count;
}

static void measure_edits(const Server *server) {
    BenchScene scene = scene_swarm(scaled(10000));
    Editor editors[] = {{product_new(server, &scene), true}, {product_new(server, &scene), false}};
    report_race("cliffs/query-each-change", "the same with the changes first",
                (Rival){edit, &editors[0], .label = "in turns"},
                (Rival){edit, &editors[1], .label = "changes first"}, BOUND_AT_MOST, CLIFF);
    engine_free(editors[0].engine);
    engine_free(editors[1].engine);
    scene_fini(&scene);
}

// The ground is solid from here to the greatest y.
static double hills(double x) {
    return 2400 + 700 * sin(x / 500) + 150 * sin(x / 90) + 12 * sin(x / 17);
}

static Engine *terrain_new(const Server *server, const BenchScene *scene, uint32_t cell) {
    uint32_t side = TERRAIN_SIDE / cell;
    uint8_t *rows = allocate(side / 8, side);
    for (uint32_t i = 0; i < side; i++) {
        for (uint32_t j = (uint32_t)lround(hills((i + 0.5) * cell) / cell); j < side; j++) {
            rows[(j * side + i) / 8] |= 0x80 >> i % 8;
        }
    }
    Engine *engine = product_new(server, scene);
    add_mask_body(product_link(engine), scene->count + 1, side, cell, rows);
    link_call(product_link(engine));
    free(rows);
    return engine;
}

// Against the same hills in cells 16 times as wide. The surface has 16 times as many cells, and the
// mask 256 times; the cost may follow the first, but not the second.
static void race_terrains(const Server *server, const char *name, const BenchScene *scene,
                          const Casts *casts) {
    Rival runners[] = {{.label = "4096 cells"}, {.label = "256 cells"}};
    for (int i = 0; i < 2; i++) {
        Engine *engine = terrain_new(server, scene, i == 0 ? 1 : COARSE_CELL);
        if (casts) {
            engine_aim(engine, casts);
        }
        runners[i].lap = casts ? engine_cast : engine_tick;
        runners[i].context = engine;
    }
    race_engines(name, "the same in cells 16 times as wide", runners[0], runners[1], COARSE_CELL);
}

static void measure_terrain(const Server *server) {
    // They hop along the surface, and sink into it by up to their radius.
    BenchScene scene = scene_swarm(scaled(250));
    scene.ground = hills;
    for (Actor *actor = scene.actors; actor < scene.actors + scene.count; actor++) {
        actor->x.phase *= TERRAIN_SIDE / actor->x.range;
        actor->x.range = TERRAIN_SIDE;
        actor->y = (Shuttle){.least = -16, .range = 16, .speed = actor->y.speed};
    }
    race_terrains(server, "cliffs/terrain-movers", &scene, NULL);

    // From the sky, to anywhere.
    Casts casts = casts_across(TERRAIN_SIDE, scaled(10000), TERRAIN_SIDE, 0);
    for (uint32_t i = 0; i < casts.count; i++) {
        double rise = casts.start_y[i] * (1 - hills(casts.start_x[i]) / TERRAIN_SIDE);
        casts.start_y[i] -= rise;
        casts.end_y[i] -= rise;
    }
    scene.count = scene.movers = 1;
    race_terrains(server, "cliffs/terrain-rays", &scene, &casts);
    casts_fini(&casts);
    scene_fini(&scene);
}

void bench_cliffs(void) {
    Server server = server_start(1, NULL, NULL);
    measure_swarms(&server);
    measure_places(&server);
    measure_edits(&server);
    measure_terrain(&server);
    process_stop(server.process);
}
