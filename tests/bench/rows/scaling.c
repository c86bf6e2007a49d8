// The product against itself: with more workers, more bodies, and in the past.
#include "rows/rows.h"

static void race_workers(const char *name, const BenchScene *scene, const Casts *casts,
                         double target) {
    Lap *lap = casts ? engine_cast : engine_tick;
    Server servers[2];
    Engine *engines[2];
    for (int i = 0; i < 2; i++) {
        pin_to_cores(i + 1);
        servers[i] = server_start(i + 1, NULL, NULL);
        engines[i] = product_new(&servers[i], scene);
        if (casts) {
            engine_aim(engines[i], casts);
        }
        lap(engines[i]);
    }
    pin_to_cores(1);
    require_same(
        (casts ? engines_differ_in_answers : engines_differ_in_touches)(engines[0], engines[1]));
    report_race(name, "as fast on 2 workers", (Rival){lap, engines[0], .label = "1 worker"},
                (Rival){lap, engines[1], .label = "2 workers"}, BOUND_AT_LEAST, target);
    for (int i = 0; i < 2; i++) {
        engine_free(engines[i]);
        process_stop(servers[i].process);
    }
}

void bench_workers(void) {
    if (core_count() < 2) {
        fputs("    skipped: it needs two cores\n", stderr);
        return;
    }
    settings.cpu_time = false; // two workers save none
    BenchScene large = scene_swarm(scaled(100000));
    race_workers("workers/swarm-100k", &large, NULL, 1.5);
    scene_fini(&large);

    BenchScene scene = scene_swarm(scaled(10000));
    Casts casts = casts_across(scene.side, scaled(10000), 400, 0);
    race_workers("workers/rays", &scene, &casts, 1.8);
    casts_fini(&casts);
    scene_fini(&scene);
}

void bench_swarm_1m(void) {
    Server server = server_start(1, "--max-request-bytes", "67108864");
    BenchScene scenes[] = {scene_swarm(scaled(1000000)), scene_swarm(scaled(10000))};
    Rival runners[2];
    for (int i = 0; i < 2; i++) {
        Engine *engine = product_new(&server, &scenes[i]);
        Collide__V1__Configure *configure = COMMAND(product_link(engine), configure);
        configure->history_frames = 2;
        link_call(product_link(engine));
        runners[i] = (Rival){engine_tick, engine, i == 0 ? "swarm-1m" : "swarm-10k",
                             .units = scenes[i].count};
    }
    race_engines("swarm-1m", "a body's cost in swarm-10k", runners[0], runners[1], 3);
    scene_fini(&scenes[0]);
    scene_fini(&scenes[1]);
    process_stop(server.process);
}

// Each lap asks about a moment of its own, so that none finds a tree that the last one built.
static double cast_in_the_past(void *context) {
    Engine *engine = context;
    engine_tick(engine);
    Link *link = product_link(engine);
    add_casts(link, engine->casts)->at = new_moment(link, engine->tick - 1.5);
    return link_call(link).seconds;
}

static void measure_past_rays(const Server *server) {
    BenchScene scene = scene_swarm(scaled(10000));
    Casts casts = casts_across(scene.side, scaled(10000), 400, 0);
    Rival runners[] = {{cast_in_the_past, .label = "between two frames"},
                       {engine_cast_after_tick, .label = "present"}};
    for (int i = 0; i < 2; i++) {
        runners[i].context = product_new(server, &scene);
        engine_aim(runners[i].context, &casts);
        engine_tick(runners[i].context);
    }
    race_engines("history/rays", "the same rays in the present", runners[0], runners[1], 2);
    casts_fini(&casts);
    scene_fini(&scene);
}

static void measure_scenery(const Server *server) {
    BenchScene level = scene_level(scaled(1000), scaled(20000), 0);
    BenchScene bare = level;
    bare.count = bare.movers;
    race_engines(
        "history/scenery", "a Step of the movers alone",
        (Rival){product_record, product_new(server, &level), .label = "with 20,000 fixed bodies"},
        (Rival){product_record, product_new(server, &bare), .label = "with none"}, 1.2);
    scene_fini(&level);
}

void bench_history(void) {
    Server server = server_start(1, NULL, NULL);
    measure_past_rays(&server);
    measure_scenery(&server);
    process_stop(server.process);
}
