// What the server's resident memory grows by, which counts all that its own accounts might miss.
#include <math.h>
#include <stdlib.h>

#include "rows/rows.h"

enum {
    WARM_UP_FRAMES = 4,
    MEASURED_FRAMES = 32,
};

// To the nearest byte: a page that a frame takes, spread over all the bodies, is no cost of theirs.
static void report_bytes(const char *name, const char *measure, double bytes, double target) {
    Measurement result = {measure, fmax(round(bytes), 0), UNIT_BYTES};
    report_add((Row){.name = name, .result = result, .bound = BOUND_AT_MOST, .target = target});
}

static void ask_nearest(Link *link) {
    Collide__V1__Nearest *nearest = COMMAND(link, nearest);
    nearest->probe = NEW(link, probe);
    link_call(link);
}

typedef struct Growth {
    double bodies; // once they have been indexed
    double frame;
} Growth;

static Growth growth_of(uint32_t count, uint32_t movers) {
    Server server = server_start(1, NULL, NULL);
    Link *first = link_new(&server);
    ask_nearest(first);
    double empty = process_resident_bytes(server.process);

    BenchScene scene = scene_of_one_shape(count);
    scene.movers = movers;
    Engine *engine = product_new(&server, &scene);
    ask_nearest(product_link(engine));
    Growth growth = {.bodies = process_resident_bytes(server.process) - empty};

    double warmed_up = 0;
    for (int frame = 1; frame <= WARM_UP_FRAMES + MEASURED_FRAMES; frame++) {
        product_record(engine);
        if (frame == WARM_UP_FRAMES) {
            warmed_up = process_resident_bytes(server.process);
        }
    }
    growth.frame = (process_resident_bytes(server.process) - warmed_up) / MEASURED_FRAMES;

    engine_free(engine);
    link_free(first);
    scene_fini(&scene);
    process_stop(server.process);
    return growth;
}

// The first half warm the server, and the second are measured. Each has asked one question.
static double bytes_a_session(uint32_t count) {
    Server server = server_start(1, NULL, NULL);
    Link **links = allocate(count, 2 * sizeof *links);
    double before = 0;
    for (uint32_t i = 0; i < 2 * count; i++) {
        if (i == count) {
            before = process_resident_bytes(server.process);
        }
        links[i] = link_new(&server);
        ask_nearest(links[i]);
    }
    double grown = process_resident_bytes(server.process) - before;
    for (uint32_t i = 0; i < 2 * count; i++) {
        link_free(links[i]);
    }
    free(links);
    process_stop(server.process);
    return grown / count;
}

void bench_memory(void) {
    uint32_t count = scaled(200000);
    uint32_t few = scaled(100);
    Growth movers = growth_of(count, count);
    double scenery = growth_of(few + count, few).frame - growth_of(few, few).frame;
    report_bytes("memory/body", "a body of a shared shape", movers.bodies / count, 300);
    report_bytes("memory/mover-frame", "a mover in a frame", movers.frame / count, 64);
    report_bytes("memory/fixed-frame", "a fixed body in a frame", scenery / count, 0);
    report_bytes("memory/session", "an idle session", bytes_a_session(scaled(500)), 32 * 1024);
}
