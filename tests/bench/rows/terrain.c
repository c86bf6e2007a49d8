// Pixel terrain as an artillery game has it: what a crater costs, and what smoothness does.
#include <math.h>
#include <stdlib.h>

#include "rows/rows.h"
#include "support/random.h"

enum {
    WIDTH = 4096,
    HEIGHT = 1536,
    GROUND = 1,
    CRATER_RADIUS = 30,
    MEASURED_FRAMES = 32,
};

static double surface_at(double x) {
    return 500 + 200 * sin(x / 310) + 60 * sin(x / 83) + 12 * sin(x / 23);
}

// Hills over caves.
static uint8_t *draw_ground(void) {
    uint8_t *rows = allocate(HEIGHT, WIDTH / 8);
    for (int x = 0; x < WIDTH; x++) {
        for (int y = (int)surface_at(x); y < HEIGHT; y++) {
            bool is_cave = y > 900 && sin(x / 97.0) * sin(y / 61.0) > 0.6;
            rows[y * (WIDTH / 8) + x / 8] |= is_cave ? 0 : 0x80 >> x % 8;
        }
    }
    return rows;
}

typedef struct Landscape {
    Link *link;
    uint8_t *rows;
    bool smooth;
    Random random;
    uint32_t craters;
} Landscape;

// These two laps each end with a Step.
static double upload(void *context) {
    Landscape *land = context;
    Collide__V1__Body *body = add_mask_body(land->link, GROUND, WIDTH, 1, land->rows);
    Collide__V1__Mask *mask = body->parts[0]->mask;
    mask->smooth = land->smooth;
    mask->bits->height = HEIGHT;
    mask->bits->data.len = (size_t)HEIGHT * WIDTH / 8;
    COMMAND(land->link, step);
    return link_call(land->link).seconds;
}

static Collide__V1__Probe *new_ball(Link *link, double radius, double x, double y) {
    Collide__V1__Probe *ball = NEW(link, probe);
    Collide__V1__Circle *circle =
        CHOOSE(link, only_part(link, &ball->parts, &ball->n_parts), circle);
    circle->radius = radius;
    ball->pose = new_pose(link, x, y, 0);
    return ball;
}

// Each is dug at the surface and then filled, so that the ground lasts.
static double dig(void *context) {
    Landscape *land = context;
    bool fill = land->craters++ % 2;
    Random place = {land->random.state};
    double x = random_real(fill ? &land->random : &place, 0, WIDTH);
    Collide__V1__EditMask *edit = COMMAND(land->link, edit_mask);
    edit->body = GROUND;
    edit->with_case = COLLIDE__V1__EDIT_MASK__WITH_BRUSH;
    edit->brush = new_ball(land->link, CRATER_RADIUS, x, surface_at(x));
    edit->fill = fill;
    COMMAND(land->link, step);
    BenchReply reply = link_call(land->link);
    if (reply.results[0]->edited->cells == 0) {
        die("a crater changed no cell");
    }
    return reply.seconds;
}

static Landscape landscape_new(const Server *server, uint8_t *rows, bool smooth) {
    Landscape land = {link_new(server), rows, smooth, {1}, 0};
    upload(&land);
    return land;
}

static double world_bytes(Link *link) {
    COMMAND(link, describe);
    return (double)link_call(link).results[0]->info->world->bytes;
}

// Before the history is full, so that nothing is freed meanwhile.
static double bytes_a_frame(Landscape *land, Lap *lap) {
    double before = world_bytes(land->link);
    for (int frame = 0; frame < MEASURED_FRAMES; frame++) {
        lap(land);
    }
    return (world_bytes(land->link) - before) / MEASURED_FRAMES;
}

static void measure_crater(const Server *server, uint8_t *rows) {
    Landscape uploaded = landscape_new(server, rows, true);
    Landscape edited = landscape_new(server, rows, true);
    Measurement whole = {"an upload", bytes_a_frame(&uploaded, upload), UNIT_BYTES};
    Measurement crater = {"a crater", bytes_a_frame(&edited, dig), UNIT_BYTES};
    Measurement ratio = {"a crater's history", whole.value / crater.value, UNIT_RATIO};
    report_add((Row){"terrain/crater-history", ratio, BOUND_AT_LEAST, 100, {whole, crater}});
    report_race("terrain/crater", "a crater's time",
                (Rival){upload, &uploaded, .label = "an upload"},
                (Rival){dig, &edited, .label = "a crater"}, BOUND_AT_LEAST, 100);
    link_free(uploaded.link);
    link_free(edited.link);
}

// Adds one query about the surface near x.
typedef void QuizQuestion(Link *link, double x, Random *random);

static void ask_ray(Link *link, double x, Random *random) {
    Collide__V1__Raycast *ray = COMMAND(link, raycast);
    ray->start = link_vec(link, x + random_real(random, -300, 300), 100);
    ray->end = link_vec(link, x, surface_at(x) + 50);
}

static void ask_sweep(Link *link, double x, Random *random) {
    Collide__V1__Sweep *sweep = COMMAND(link, sweep);
    sweep->probe = new_ball(link, 4, x, surface_at(x) - 20);
    sweep->delta = link_vec(link, random_real(random, -20, 20), 40);
}

static void ask_push(Link *link, double x, Random *random) {
    Collide__V1__Overlap *overlap = COMMAND(link, overlap);
    overlap->probe = new_ball(link, 8, x, surface_at(x) - random_real(random, 5, 8));
}

typedef struct Quiz {
    Link *link;
    QuizQuestion *ask;
    uint32_t count;
} Quiz;

static double run_quiz(void *context) {
    const Quiz *quiz = context;
    Random random = {2};
    for (uint32_t i = 0; i < quiz->count; i++) {
        quiz->ask(quiz->link, random_real(&random, 0, WIDTH), &random);
    }
    return link_call(quiz->link).seconds;
}

static void measure_smoothness(const char *name, QuizQuestion *ask, uint8_t *rows) {
    uint32_t count = scaled(1000);
    Quiz smooth = {landscape_new(NULL, rows, true).link, ask, count};
    Quiz plain = {landscape_new(NULL, rows, false).link, ask, count};
    report_race(name, "the same on its cells", (Rival){run_quiz, &smooth, "smooth", count, 0},
                (Rival){run_quiz, &plain, "plain", count, 0}, BOUND_AT_MOST, 2);
    link_free(smooth.link);
    link_free(plain.link);
}

void bench_terrain(void) {
    uint8_t *rows = draw_ground();
    Server server = server_start(1, NULL, NULL);
    measure_crater(&server, rows);
    process_stop(server.process);
    measure_smoothness("terrain/smooth-rays", ask_ray, rows);
    measure_smoothness("terrain/smooth-sweeps", ask_sweep, rows);
    measure_smoothness("terrain/smooth-pushes", ask_push, rows);
    free(rows);
}
