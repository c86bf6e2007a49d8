// What the server adds to a socket: small queries beside a bare echo of as many bytes.
#include <stdlib.h>
#include <unistd.h>

#include "rows/rows.h"

// Enough that reading the clock does not show.
#define BATCHES_A_LAP 16

// Both send `depth` messages in one write, and then read as many.
typedef struct Pipeline {
    Server server;
    uint32_t depth;
    Link *link;         // to the product
    const Casts *casts; // one for each message
    int socket;         // to the echo
    uint8_t *bytes;
    size_t size;
} Pipeline;

static Bytes encode_queries(const Pipeline *pipeline) {
    Link *link = pipeline->link;
    const Casts *casts = pipeline->casts;
    Bytes bytes = {0};
    for (uint32_t i = 0; i < pipeline->depth; i++) {
        Collide__V1__Raycast *ray = COMMAND(link, raycast);
        ray->start = link_vec(link, casts->start_x[i], casts->start_y[i]);
        ray->end = link_vec(link, casts->end_x[i], casts->end_y[i]);
        bytes = link_encode(link);
    }
    return bytes;
}

static void exchange_queries(const Pipeline *pipeline) {
    link_send(pipeline->link);
    for (uint32_t i = 0; i < pipeline->depth; i++) {
        link_receive(pipeline->link);
    }
}

// These two return the seconds for one message.
static double query(void *context) {
    const Pipeline *pipeline = context;
    double start = lap_clock(pipeline->server.process);
    for (int batch = 0; batch < BATCHES_A_LAP; batch++) {
        encode_queries(pipeline);
        exchange_queries(pipeline);
    }
    return (lap_clock(pipeline->server.process) - start) / (BATCHES_A_LAP * pipeline->depth);
}

static double echo(void *context) {
    const Pipeline *pipeline = context;
    double start = lap_clock(pipeline->server.process);
    for (int batch = 0; batch < BATCHES_A_LAP; batch++) {
        write_fully(pipeline->socket, pipeline->bytes, pipeline->size);
        for (size_t missing = pipeline->size; missing > 0;) {
            missing -= read_some(pipeline->socket, pipeline->bytes, missing);
        }
    }
    return (lap_clock(pipeline->server.process) - start) / (BATCHES_A_LAP * pipeline->depth);
}

static void measure(const char *name, uint32_t depth, Bound bound, double target) {
    BenchScene scene = scene_swarm(100);
    Casts casts = casts_across(scene.side, depth, 50, 0);
    Pipeline ours = {.server = server_start(1, NULL, NULL), .depth = depth, .casts = &casts};
    ours.link = link_new(&ours.server);
    upload_actors(ours.link, &scene, 0, scene.count);

    Pipeline bare = {.server = echo_start(), .depth = depth, .size = encode_queries(&ours).size};
    exchange_queries(&ours);
    bare.socket = server_connect(&bare.server);
    bare.bytes = allocate(bare.size, 1);

    report_race(name, "a libuv echo's time", (Rival){query, &ours, .label = "a ray"},
                (Rival){echo, &bare, .label = "an echo"}, bound, target);

    process_stop(bare.server.process);
    process_stop(ours.server.process);
    close(bare.socket);
    free(bare.bytes);
    link_free(ours.link);
    casts_fini(&casts);
    scene_fini(&scene);
}

void bench_socket(void) {
    measure("socket/round-trip", 1, BOUND_AT_MOST, 2.5);
    measure("socket/pipelined-32", 32, BOUND_AT_MOST, 8);
    measure("socket/pipelined-256", 256, BOUND_NONE, 0);
}
