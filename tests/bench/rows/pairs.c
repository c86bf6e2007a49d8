// One shape against another, in this process: masks beside pygame, and what a push costs.
#include <stdlib.h>

#include "base/simd.h"
#include "pair/pair.h"
#include "rows/rows.h"
#include "support/random.h"

enum {
    SHAPE_COUNT = 16,
    LOBES = 5,
    OUTLINE_POINTS = 32,
};

static const double TOLERANCE = 1e-6;

// As pygame_masks.py reads it.
typedef struct PairCase {
    int32_t a;
    int32_t b;
    int32_t x; // of b
    int32_t y;
} PairCase;

// Shapes that fit a square, in pairs whose squares meet.
typedef struct Gallery {
    int side;
    const Shape *shapes[SHAPE_COUNT];
    uint8_t *cells; // of them all, if they are masks
    PairCase *pairs;
    uint32_t count;
    Work work;
} Gallery;

typedef uint64_t Test(const Placed *a, const Placed *b, Work *work);

typedef struct BenchTrial {
    Gallery *gallery;
    Test *test;
    uint64_t check; // the sum of each result times its place
} BenchTrial;

typedef struct PygameTrial {
    Program *program;
    const char *method;
    uint32_t count;
} PygameTrial;

// A lumpy disc that fills about half of its square.
static const Shape *blob_new(Random *random, int side, uint8_t *cells, Work *work) {
    double phases[LOBES];
    for (int k = 0; k < LOBES; k++) {
        phases[k] = random_real(random, 0, 2 * M_PI);
    }
    Part part = {.kind = PART_MASK, .mask.cell = {1, 1}};
    require(bitmap_init(&part.mask.bits, side, side, work), &work->error);
    for (int j = 0; j < side; j++) {
        for (int i = 0; i < side; i++) {
            Vec2 offset = {2 * (i + 0.5) / side - 1, 2 * (j + 0.5) / side - 1};
            double radius = 0.8;
            for (int k = 0; k < LOBES; k++) {
                radius += 0.2 / (k + 2) * sin((k + 2) * atan2(offset.y, offset.x) + phases[k]);
            }
            if (vec_length(offset) < radius) {
                bitmap_set(&part.mask.bits, i, j);
                cells[j * side + i] = 1;
            }
        }
    }
    return shape_new(&part, 1, NULL, work);
}

static const Shape *star_new(Random *random, int side, Work *work) {
    Vec2 points[OUTLINE_POINTS];
    Vec2 centre = {side / 2.0, side / 2.0};
    for (int i = 0; i < OUTLINE_POINTS; i++) {
        Vec2 direction = trig_rotation(2 * M_PI * i / OUTLINE_POINTS);
        points[i] = vec_advance(centre, direction, random_real(random, 0.3, 0.5) * side);
    }
    Part part = {.kind = PART_POLYGON, .outline = {points, OUTLINE_POINTS}};
    return shape_new(&part, 1, NULL, work);
}

static void gallery_init(Gallery *gallery, PartKind kind, int side, uint32_t count) {
    Random random = {6};
    *gallery = (Gallery){.side = side,
                         .cells = allocate(SHAPE_COUNT, (size_t)side * side),
                         .pairs = allocate(count, sizeof(PairCase)),
                         .count = count,
                         .work.simd = simd_is_present()};
    for (int i = 0; i < SHAPE_COUNT; i++) {
        uint8_t *cells = gallery->cells + (size_t)i * side * side;
        gallery->shapes[i] = kind == PART_MASK ? blob_new(&random, side, cells, &gallery->work)
                                               : star_new(&random, side, &gallery->work);
        require(gallery->shapes[i], &gallery->work.error);
    }
    for (PairCase *pair = gallery->pairs; pair < gallery->pairs + count; pair++) {
        pair->a = random_int(&random, 0, SHAPE_COUNT - 1);
        pair->b = random_int(&random, 0, SHAPE_COUNT - 1);
        pair->x = random_int(&random, 1 - side, side - 1);
        pair->y = random_int(&random, 1 - side, side - 1);
    }
}

static void gallery_fini(Gallery *gallery) {
    for (int i = 0; i < SHAPE_COUNT; i++) {
        shape_release(gallery->shapes[i]);
    }
    free(gallery->cells);
    free(gallery->pairs);
    work_fini(&gallery->work);
}

static uint64_t test_overlap(const Placed *a, const Placed *b, Work *work) {
    return pair_meets(a, b, WITHIN_OVERLAP, TOLERANCE, work);
}

static uint64_t test_area(const Placed *a, const Placed *b, Work *work) {
    double area = 0;
    return pair_area(a, b, &area, work) ? (uint64_t)area : 0;
}

static uint64_t test_push(const Placed *a, const Placed *b, Work *work) {
    Separation separation;
    return pair_separation(a, b, WITHIN_OVERLAP, TOLERANCE, &separation, NULL, work);
}

// These two return the seconds for one pair.
static double run_trial(void *context) {
    BenchTrial *trial = context;
    Gallery *gallery = trial->gallery;
    Placed a = {.transform = transform_at((Vec2){0, 0})};
    Placed b = a;
    uint64_t check = 0;
    double start = cpu_clock(0); // as pygame's is timed
    for (uint32_t i = 0; i < gallery->count; i++) {
        const PairCase *pair = &gallery->pairs[i];
        a.shape = gallery->shapes[pair->a];
        b.shape = gallery->shapes[pair->b];
        b.transform.position = (Vec2){pair->x, pair->y};
        check += (i + 1) * trial->test(&a, &b, &gallery->work);
    }
    double seconds = cpu_clock(0) - start;
    require(work_ok(&gallery->work), &gallery->work.error);
    trial->check = check;
    return seconds / gallery->count;
}

static double run_pygame(void *context) {
    PygameTrial *trial = context;
    return program_ask(trial->program, trial->method) / trial->count;
}

static void race_pygame(const char *name, BenchTrial ours, PygameTrial theirs, double target) {
    run_trial(&ours);
    run_pygame(&theirs);
    if (ours.check == 0 || ours.check != theirs.program->check) {
        die("%s: the answers differ from pygame's", name);
    }
    report_race(name, "as fast as pygame", (Rival){run_pygame, &theirs, .label = "pygame"},
                (Rival){run_trial, &ours, .label = "collide"}, BOUND_AT_LEAST, target);
}

static void measure_sprites(int side, const char *overlap_name, const char *area_name) {
    Gallery gallery;
    gallery_init(&gallery, PART_MASK, side, scaled(10000));
    FilePath cells = path_of_file(gallery.cells, (size_t)SHAPE_COUNT * side * side);
    FilePath pairs = path_of_file(gallery.pairs, gallery.count * sizeof(PairCase));
    char side_text[16];
    snprintf(side_text, sizeof side_text, "%d", side);
    const char *script = SOURCE_FOLDER "/tests/bench/peers/pygame_masks.py";
    Program pygame;
    program_init(&pygame,
                 (const char *[]){PYTHON, script, side_text, cells.text, pairs.text, NULL});
    race_pygame(overlap_name, (BenchTrial){&gallery, test_overlap, 0},
                (PygameTrial){&pygame, "overlap", gallery.count}, 1.5);
    race_pygame(area_name, (BenchTrial){&gallery, test_area, 0},
                (PygameTrial){&pygame, "overlap_area", gallery.count}, 1.1);
    program_fini(&pygame);
    gallery_fini(&gallery);
}

void bench_sprites(void) {
    measure_sprites(64, "sprites/overlap-64", "sprites/area-64");
    measure_sprites(256, "sprites/overlap-256", "sprites/area-256");
}

static void measure_push(const char *name, PartKind kind, double target) {
    Gallery gallery;
    gallery_init(&gallery, kind, 64, scaled(2000));
    BenchTrial push = {&gallery, test_push, 0};
    BenchTrial overlap = {&gallery, test_overlap, 0};
    run_trial(&push);
    run_trial(&overlap);
    if (push.check == 0 || push.check != overlap.check) {
        die("%s: the pairs that are pushed are not those that overlap", name);
    }
    report_race(name, "the overlap test", (Rival){run_trial, &push, .label = "push"},
                (Rival){run_trial, &overlap, .label = "overlap"}, BOUND_AT_MOST, target);
    gallery_fini(&gallery);
}

void bench_push(void) {
    measure_push("push/sprites", PART_MASK, 300);
    measure_push("push/outlines", PART_POLYGON, 50);
}
