// Ticks, rays and sweeps beside Box2D and Chipmunk.
#include <math.h>

#include "rows/rows.h"

#define CHECKED_TICKS 3

enum {
    SERVED,
    BOX2D,
    UNWIRED,
    CHIPMUNK_TREE,
    CHIPMUNK_HASH,
    ENGINE_COUNT,
};

// The first `count` of those engines, each with the same scene.
typedef struct Field {
    Server server;
    Engine *engines[ENGINE_COUNT];
    Rival runners[ENGINE_COUNT];
    size_t count;
} Field;

static void field_init(Field *field, const BenchScene *scene, size_t count) {
    *field = (Field){.server = server_start(1, NULL, NULL), .count = count};
    field->engines[SERVED] = product_new(&field->server, scene);
    field->engines[BOX2D] = box2d_new(scene);
    if (count == ENGINE_COUNT) {
        field->engines[UNWIRED] = product_new(NULL, scene);
        field->engines[CHIPMUNK_TREE] = chipmunk_with_tree_new(scene);
        field->engines[CHIPMUNK_HASH] = chipmunk_with_hash_new(scene);
    }
}

static void field_fini(Field *field) {
    for (size_t i = 0; i < field->count; i++) {
        engine_free(field->engines[i]);
    }
    process_stop(field->server.process);
}

static void field_race(Field *field, Lap *lap) {
    for (size_t i = 0; i < field->count; i++) {
        field->runners[i] = (Rival){.lap = lap, .context = field->engines[i]};
    }
    race(field->runners, field->count);
}

static void field_check(Field *field, Lap *lap, const char *differ(Engine *, Engine *)) {
    lap(field->engines[SERVED]);
    for (size_t i = SERVED + 1; i < field->count; i++) {
        lap(field->engines[i]);
        require_same(differ(field->engines[SERVED], field->engines[i]));
    }
}

static void field_report(const Field *field, const char *name, double target, Measurement found) {
    const Rival *runners = field->runners;
    double chipmunk = fmin(runners[CHIPMUNK_TREE].seconds, runners[CHIPMUNK_HASH].seconds);
    report_add((Row){
        name,
        {"as fast as Box2D", runners[BOX2D].seconds / runners[SERVED].seconds, UNIT_RATIO},
        target > 0 ? BOUND_AT_LEAST : BOUND_NONE,
        target,
        {timing("served", runners[SERVED].seconds), timing("no wire", runners[UNWIRED].seconds),
         timing("Box2D", runners[BOX2D].seconds), timing("Chipmunk", chipmunk), found}});
}

void check_ticks(Engine *engine, Engine *peer) {
    for (int tick = 0; tick < CHECKED_TICKS; tick++) {
        engine_tick(engine);
        engine_tick(peer);
        require_same(engines_differ_in_touches(engine, peer));
    }
}

void race_engines(const char *name, const char *measure, Rival over, Rival under, double most) {
    report_race(name, measure, over, under, BOUND_AT_MOST, most);
    engine_free(over.context);
    engine_free(under.context);
}

void bench_ticks(const char *name, BenchScene scene, double target) {
    Field field;
    field_init(&field, &scene, ENGINE_COUNT);
    for (int tick = 0; tick < CHECKED_TICKS; tick++) {
        field_check(&field, engine_tick, engines_differ_in_touches);
    }
    Measurement pairs = {"pairs", field.engines[SERVED]->touch_count, UNIT_COUNT};
    field_race(&field, engine_tick);
    field_report(&field, name, target, pairs);
    field_fini(&field);
    scene_fini(&scene);
}

void bench_level(void) {
    bench_ticks("level", scene_level(scaled(1000), scaled(20000), 64), 2);
}

static void measure_casts(const char *name, double length, double radius, Lap *lap, double target) {
    BenchScene scene = scene_swarm(scaled(10000));
    Casts casts = casts_across(scene.side, scaled(10000), length, radius);
    Field field;
    field_init(&field, &scene, ENGINE_COUNT);
    for (size_t i = 0; i < field.count; i++) {
        engine_aim(field.engines[i], &casts);
    }
    field_check(&field, lap, engines_differ_in_answers);
    Measurement hits = {"hits", 0, UNIT_COUNT};
    for (uint32_t i = 0; i < casts.count; i++) {
        hits.value += field.engines[SERVED]->answers[i].actor != NO_ACTOR;
    }
    field_race(&field, lap);
    field_report(&field, name, target, hits);
    field_fini(&field);
    casts_fini(&casts);
    scene_fini(&scene);
}

void bench_rays(void) {
    measure_casts("rays", 400, 0, engine_cast, 4);
    measure_casts("rays/after-a-tick", 400, 0, engine_cast_after_tick, 0);
}

void bench_sweeps(void) {
    measure_casts("sweeps", 100, 3, engine_cast, 3);
}

// Box2D's time for a swarm's tick over the served product's.
static double lead_at(uint32_t count) {
    BenchScene scene = scene_swarm(count);
    Field field;
    field_init(&field, &scene, BOX2D + 1);
    field_race(&field, engine_tick);
    double lead = field.runners[BOX2D].seconds / field.runners[SERVED].seconds;
    field_fini(&field);
    scene_fini(&scene);
    return lead;
}

// Where the lead last rises through 1, between the two sizes on either side.
void bench_break_even(void) {
    static const struct {
        const char *label;
        uint32_t count;
    } SIZES[] = {{"at 16", 16},   {"at 32", 32},   {"at 64", 64},     {"at 128", 128},
                 {"at 256", 256}, {"at 512", 512}, {"at 1024", 1024}, {"at 2048", 2048}};
    Row row = {
        .name = "break-even",
        .result = {"bodies, from which a served tick beats Box2D", SIZES[0].count, UNIT_COUNT}};
    double last = 1;
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        double lead = lead_at(SIZES[i].count);
        row.figures[i] = (Measurement){SIZES[i].label, lead, UNIT_RATIO};
        if (lead < 1) {
            row.result.value = INFINITY;
        } else if (last < 1) {
            row.result.value = round(SIZES[i - 1].count * exp2(log(last) / log(last / lead)));
        }
        last = lead;
    }
    report_add(row);
}
