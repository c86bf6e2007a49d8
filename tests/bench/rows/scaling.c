// The product against itself: with more workers, more bodies, and in the past.
#include "rows/rows.h"

static void race_workers(const char *name, const BenchScene *scene, const Casts *casts,
                         double target) {
    Lap *lap = casts ? engine_cast : engine_tick;
    Server servers[2];
    Engine *engines[2];
    Racer runners[2];
    for (int i = 0; i < 2; i++) {
        pin_to_cores(i + 1);
        servers[i] = server_start(i + 1, NULL, NULL);
        engines[i] = product_new(&servers[i], scene);
        if (casts) {
            engine_aim(engines[i], casts);
        }
        runners[i] = (Racer){lap, engines[i], 0};
        lap(engines[i]);
    }
    pin_to_cores(1);
    require_same(
        (casts ? engines_differ_in_strikes : engines_differ_in_touches)(engines[0], engines[1]));
    race(runners, 2);
    report_ratio(name, "as fast on 2 workers", timing("1 worker", runners[0].seconds),
                 timing("2 workers", runners[1].seconds), BOUND_AT_LEAST, target);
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
    Racer runners[2];
    for (int i = 0; i < 2; i++) {
        Engine *engine = product_new(&server, &scenes[i]);
        Collide__V1__Configure *configure = COMMAND(product_link(engine), configure);
        configure->history_frames = 2;
        link_call(product_link(engine));
        runners[i] = (Racer){engine_tick, engine, 0};
    }
    race(runners, 2);
    report_ratio("swarm-1m", "a body's cost in swarm-10k",
                 timing("swarm-1m", runners[0].seconds / scenes[0].count),
                 timing("swarm-10k", runners[1].seconds / scenes[1].count), BOUND_AT_MOST, 3);
    for (int i = 0; i < 2; i++) {
        engine_free(runners[i].context);
        scene_fini(&scenes[i]);
    }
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
    Racer runners[] = {{cast_in_the_past, NULL, 0}, {engine_cast_after_tick, NULL, 0}};
    for (int i = 0; i < 2; i++) {
        runners[i].context = product_new(server, &scene);
        engine_aim(runners[i].context, &casts);
        engine_tick(runners[i].context);
    }
    race(runners, 2);
    report_ratio("history/rays", "the same rays in the present",
                 timing("between two frames", runners[0].seconds),
                 timing("present", runners[1].seconds), BOUND_AT_MOST, 2);
    engine_free(runners[0].context);
    engine_free(runners[1].context);
    casts_fini(&casts);
    scene_fini(&scene);
}

static void measure_scenery(const Server *server) {
    BenchScene level = scene_level(scaled(1000), scaled(20000), 0);
    BenchScene bare = level;
    bare.count = bare.movers;
    Racer runners[] = {{product_record, product_new(server, &level), 0},
                       {product_record, product_new(server, &bare), 0}};
    race(runners, 2);
    report_ratio("history/scenery", "a Step of the movers alone",
                 timing("with 20,000 fixed bodies", runners[0].seconds),
                 timing("with none", runners[1].seconds), BOUND_AT_MOST, 1.2);
    engine_free(runners[0].context);
    engine_free(runners[1].context);
    scene_fini(&level);
}

void bench_history(void) {
    Server server = server_start(1, NULL, NULL);
    measure_past_rays(&server);
    measure_scenery(&server);
    process_stop(server.process);
}
