// Ticks, rays and sweeps beside Box2D and Chipmunk.
#include <math.h>
#include <string.h>

#include "rows/rows.h"

#define CHECKED_TICKS 3

enum {
    OURS,
    UNWIRED, // if there is a wire
    MOST_ENGINES = 6,
};

// The product and every peer, each with the same scene.
typedef struct Field {
    Engine *engines[MOST_ENGINES];
    Rival runners[MOST_ENGINES];
    size_t first_peer;
    size_t count;
} Field;

// It takes `ours`, and `unwired`, which may be NULL.
static Field field_of(Engine *ours, Engine *unwired, PeerUse use) {
    static Engine *(*const PEERS[])(const BenchScene *, PeerUse) = {
        box2d3_new, box2d_new, chipmunk_with_tree_new, chipmunk_with_hash_new};
    Field field = {{ours, unwired}, .first_peer = unwired ? 2 : 1};
    field.count = field.first_peer;
    for (size_t i = 0; i < COUNT_OF(PEERS); i++) {
        field.engines[field.count] = PEERS[i](ours->scene, use);
        field.count += field.engines[field.count] != NULL;
    }
    return field;
}

static void field_fini(Field *field) {
    for (size_t i = 0; i < field->count; i++) {
        engine_free(field->engines[i]);
    }
}

static void field_check(Field *field, Lap *lap, const char *differ(Engine *, Engine *)) {
    lap(field->engines[OURS]);
    for (size_t i = OURS + 1; i < field->count; i++) {
        lap(field->engines[i]);
        require_same(differ(field->engines[OURS], field->engines[i]));
    }
}

// Returns the fastest peer's time over ours.
static double field_race(Field *field, Lap *lap) {
    for (size_t i = 0; i < field->count; i++) {
        field->runners[i] = (Rival){.lap = lap, .context = field->engines[i]};
    }
    race(field->runners, field->count);
    double fastest = INFINITY;
    for (size_t i = field->first_peer; i < field->count; i++) {
        fastest = fmin(fastest, field->runners[i].seconds);
    }
    return fastest / field->runners[OURS].seconds;
}

// Races them, and frees them. Engines of one name are ways to drive one peer, and the best counts.
static void field_report(Field *field, Lap *lap, const char *name, double target,
                         Measurement found) {
    Row row = {name,
               {"as fast as the fastest peer", field_race(field, lap), UNIT_RATIO},
               target > 0 ? BOUND_AT_LEAST : BOUND_NONE,
               .target = target};
    Measurement *figure = row.figures;
    for (size_t i = 0; i < field->count; i++) {
        const char *label = field->engines[i]->kind->name;
        if (field->first_peer > UNWIRED && i < field->first_peer) {
            label = i == OURS ? "served" : "no wire";
        }
        double seconds = field->runners[i].seconds;
        if (i > 0 && strcmp(label, figure[-1].label) == 0) {
            figure[-1].value = fmin(figure[-1].value, seconds);
        } else {
            *figure++ = timing(label, seconds);
        }
    }
    *figure = found;
    report_add(row);
    field_fini(field);
}

void race_ticks(const char *name, Engine *ours, Engine *unwired, double target) {
    Field field = field_of(ours, unwired, FOR_TICKS);
    for (int tick = 0; tick < CHECKED_TICKS; tick++) {
        field_check(&field, engine_tick, engines_differ_in_touches);
    }
    field_report(&field, engine_tick, name, target,
                 (Measurement){"pairs", ours->touch_count, UNIT_COUNT});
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
    Server server = server_start(1, NULL, NULL);
    race_ticks(name, product_new(&server, &scene), product_new(NULL, &scene), target);
    process_stop(server.process);
    scene_fini(&scene);
}

void bench_level(void) {
    bench_ticks("level", scene_level(scaled(1000), scaled(20000), 64), 2.5);
}

static void measure_casts(const char *name, double length, double radius, Lap *lap, double target) {
    BenchScene scene = scene_swarm(scaled(10000));
    Casts casts = casts_across(scene.side, scaled(10000), length, radius);
    Server server = server_start(1, NULL, NULL);
    Field field = field_of(product_new(&server, &scene), product_new(NULL, &scene), FOR_CASTS);
    for (size_t i = 0; i < field.count; i++) {
        engine_aim(field.engines[i], &casts);
    }
    field_check(&field, lap, engines_differ_in_answers);
    Measurement hits = {"hits", 0, UNIT_COUNT};
    for (uint32_t i = 0; i < casts.count; i++) {
        hits.value += field.engines[OURS]->answers[i].actor != NO_ACTOR;
    }
    field_report(&field, lap, name, target, hits);
    process_stop(server.process);
    casts_fini(&casts);
    scene_fini(&scene);
}

void bench_rays(void) {
    measure_casts("rays", 400, 0, engine_cast, 3);
    measure_casts("rays/after-a-tick", 400, 0, engine_cast_after_tick, 0);
}

void bench_sweeps(void) {
    measure_casts("sweeps", 100, 3, engine_cast, 3);
}

static double lead_at(uint32_t count) {
    BenchScene scene = scene_swarm(count);
    Server server = server_start(1, NULL, NULL);
    Field field = field_of(product_new(&server, &scene), NULL, FOR_TICKS);
    double lead = field_race(&field, engine_tick);
    field_fini(&field);
    process_stop(server.process);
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
    Row row = {.name = "break-even",
               .result = {"bodies, from which a served tick beats every peer", SIZES[0].count,
                          UNIT_COUNT}};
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
