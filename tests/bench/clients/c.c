// Times ticks through the C library, by the convention in rows/clients.c.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <collide/world.h>

enum {
    BODIES = 1000,
    MAX_FRAMES = 256,
};

typedef struct BenchFrame {
    double x[BODIES];
    double y[BODIES];
} BenchFrame;

static size_t tick(CollideWorld *world, const BenchFrame *frame) {
    for (uint32_t i = 0; i < BODIES; i++) {
        collide_set_position(world, i + 1, frame->x[i], frame->y[i]);
    }
    CollideStep step = {.contacts = &(CollideContactOptions){.packed = true}};
    CollideError error;
    const CollideStepped *stepped = collide_tick(world, &step, &error);
    if (!stepped) {
        (void)fprintf(stderr, "bench-client: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
    return stepped->contacts->packed->n_a;
}

int main(int argc, char **argv) {
    static BenchFrame frames[MAX_FRAMES];
    FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
    size_t frame_count = file ? fread(frames, sizeof *frames, MAX_FRAMES, file) : 0;
    if (!file || fclose(file) != 0 || frame_count == 0) {
        (void)fputs("usage: bench-client ADDRESS FRAMES\n", stderr);
        return EXIT_FAILURE;
    }
    CollideWorld *world = collide_world_new(&(CollideOptions){.address = argv[1]});
    collide_put_shape(world, 1, (CollidePart[]){collide_circle(0, 0, 8)}, 1);
    for (uint32_t id = 1; id <= BODIES; id++) {
        collide_put_body(world, &(CollideBody){.id = id, .shape = 1});
    }
    size_t played = 0;
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        size_t contacts = 0;
        struct timespec start;
        struct timespec end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (long left = strtol(line, NULL, 10); left > 0; left--) {
            contacts += tick(world, &frames[played++ % frame_count]);
        }
        clock_gettime(CLOCK_MONOTONIC, &end);
        double seconds =
            difftime(end.tv_sec, start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
        printf("%.9f %zu\n", seconds, contacts);
        (void)fflush(stdout);
    }
    collide_world_free(world);
    return EXIT_SUCCESS;
}
