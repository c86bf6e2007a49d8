#include "rows/heavy.h"

#include <poll.h>
#include <stdlib.h>

#include "message/limits.h"
#include "rows/rows.h"
#include "support/random.h"

// Uploads a world, adds the request's commands, and returns them encoded.
typedef Bytes Burden(Link *link);

// As many long rays as fit in a request.
static Bytes cast_rays(Link *link) {
    BenchScene scene = scene_swarm(scaled(100000));
    upload_actors(link, &scene, 0, scene.count);
    uint32_t count = scaled(DEFAULT_LIMITS.request_bytes.most / (4 * sizeof(double)) - 8);
    Casts casts = casts_across(scene.side, count, scene.side, 1);
    add_casts(link, &casts);
    Bytes request = link_encode(link);
    casts_fini(&casts);
    scene_fini(&scene);
    return request;
}

// Nearly as many contacts as a result may hold, from bodies on one spot.
static Bytes list_contacts(Link *link) {
    BenchScene scene = scene_swarm(scaled(1400));
    for (uint32_t i = 0; i < scene.count; i++) {
        scene.actors[i].x.range = scene.actors[i].y.range = 2;
    }
    upload_actors(link, &scene, 0, scene.count);
    scene_fini(&scene);
    Collide__V1__FindContacts *find = COMMAND(link, find_contacts);
    find->options = NEW(link, contact_options);
    find->options->packed = true;
    return link_encode(link);
}

static Collide__V1__Probe *new_probe(Link *link, uint32_t body, double angle) {
    Collide__V1__Probe *probe = NEW(link, probe);
    probe->body = body;
    probe->pose = new_pose(link, 0, 0, angle);
    return probe;
}

// Pushes between two masks of noise, one of them turned.
static Bytes push_noise(Link *link) {
    Random random = {7};
    uint32_t side = settings.quick ? 64 : 2048;
    uint8_t *rows = allocate(side / 8, side);
    for (uint32_t i = 0; i < side / 8 * side; i++) {
        rows[i] = (uint8_t)random_bits(&random);
    }
    add_mask_body(link, 1, side, 1, rows);
    add_mask_body(link, 2, side, 1, rows);
    link_call(link);
    free(rows);
    for (int i = 1; i <= 64; i++) {
        Collide__V1__TestPair *test = COMMAND(link, test_pair);
        test->a = new_probe(link, 1, 0.01 * i);
        test->b = new_probe(link, 2, 0);
    }
    return link_encode(link);
}

// As many commands as a request may hold, none of them long.
static Bytes ask_often(Link *link) {
    BenchScene scene = scene_crowd(scaled(10000));
    upload_actors(link, &scene, 0, scene.count);
    for (uint32_t i = 0; i < scaled(DEFAULT_LIMITS.commands.most); i++) {
        Collide__V1__Nearest *nearest = COMMAND(link, nearest);
        nearest->probe = NEW(link, probe);
        nearest->probe->body = i % scene.count + 1;
        nearest->count = 4;
    }
    scene_fini(&scene);
    return link_encode(link);
}

// It may run into a limit or its deadline; any other refusal means that it was no burden.
static void check_refusal(const Collide__V1__Error *error) {
    if (error && error->code != COLLIDE__V1__CODE__CODE_LIMIT &&
        error->code != COLLIDE__V1__CODE__CODE_TIMEOUT) {
        die("the server refused %s: %s", error->field, error->message);
    }
}

static void receive(Link *link) {
    const Collide__V1__Response *response = link_receive_response(link);
    check_refusal(response->error);
    for (size_t i = 0; i < response->n_results; i++) {
        if (response->results[i]->result_case == COLLIDE__V1__RESULT__RESULT_ERROR) {
            check_refusal(response->results[i]->error);
        }
    }
}

__attribute__((noreturn)) static void repeat(Link *link, Bytes request) {
    for (;;) {
        write_fully(link_socket(link), request.data, request.size);
        receive(link);
    }
}

Heavy heavy_start(const Server *server) {
    static Burden *const BURDENS[HEAVY_SESSIONS] = {cast_rays, list_contacts, push_noise,
                                                    ask_often};
    Link *links[HEAVY_SESSIONS];
    Bytes requests[HEAVY_SESSIONS];
    for (int i = 0; i < HEAVY_SESSIONS; i++) {
        links[i] = link_new(server);
        requests[i] = BURDENS[i](links[i]);
    }
    Heavy heavy;
    for (int i = 0; i < HEAVY_SESSIONS; i++) {
        heavy.clients[i] = process_fork();
        if (heavy.clients[i] == 0) {
            repeat(links[i], requests[i]);
        }
        link_free(links[i]);
    }
    return heavy;
}

void heavy_stop(const Heavy *heavy) {
    for (int i = 0; i < HEAVY_SESSIONS; i++) {
        process_stop(heavy->clients[i]);
    }
}

__attribute__((noreturn)) static void repeat_all(Link **links, const Bytes *requests,
                                                 struct pollfd *sockets, uint32_t count) {
    for (;;) {
        poll(sockets, count, -1);
        for (uint32_t i = 0; i < count; i++) {
            if (sockets[i].revents) {
                receive(links[i]);
                write_fully(sockets[i].fd, requests[i].data, requests[i].size);
            }
        }
    }
}

pid_t crowd_start(const Server *server, uint32_t count, Preparation *prepare) {
    Link **links = allocate(count, sizeof(Link *));
    Bytes *requests = allocate(count, sizeof *requests);
    struct pollfd *sockets = allocate(count, sizeof *sockets);
    for (uint32_t i = 0; i < count; i++) {
        links[i] = link_new(server);
        requests[i] = prepare(links[i], i);
        sockets[i] = (struct pollfd){link_socket(links[i]), POLLIN, 0};
    }
    for (uint32_t i = 0; i < count; i++) {
        write_fully(sockets[i].fd, requests[i].data, requests[i].size);
    }
    pid_t crowd = process_fork();
    if (crowd == 0) {
        repeat_all(links, requests, sockets, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        link_free(links[i]);
    }
    free(links);
    free(requests);
    free(sockets);
    return crowd;
}
