#include "match.h"

#include <math.h>

#include "bench.h"
#include "product.h"

enum {
    TILES = 2000,
    SHOTS = 8,
    LAG_FRAMES = 6,
    HISTORY_FRAMES = 64,
    PLAYER_SHAPE = 2,
};

static char level_name[] = "level";

// The level's tiles lie in every other row. Here they lie in every fourth, and the players keep to
// the corridors between, where they brush the tiles above and below.
BenchScene scene_match(void) {
    BenchScene scene = scene_level(MATCH_PLAYERS, TILES, 0);
    for (uint32_t i = 0; i < scene.count; i++) {
        Actor *actor = &scene.actors[i];
        if (i < scene.movers) {
            actor->shape = PLAYER_SHAPE;
            actor->y = (Shuttle){.least = 64 * (i % 16) + 30, .range = 20, .speed = actor->y.speed};
        } else {
            actor->y.least = 2 * actor->y.least - actor->half_height;
        }
    }
    return scene;
}

static Collide__V1__Part *add_part(Link *link, Collide__V1__Shape *shape, char *name) {
    Collide__V1__Part *part = shape->parts[shape->n_parts++] = NEW(link, part);
    part->name = name;
    return part;
}

static void add_player_shape(Link *link) {
    Collide__V1__Shape *shape = add_shape(link, PLAYER_SHAPE);
    shape->parts = link_take(link, 3, sizeof *shape->parts);
    Collide__V1__Circle *head = CHOOSE(link, add_part(link, shape, "head"), circle);
    head->y = -12;
    head->radius = 4;
    Collide__V1__Capsule *body = CHOOSE(link, add_part(link, shape, "body"), capsule);
    body->y1 = -3;
    body->y2 = 5;
    body->radius = 6;
    Collide__V1__Rect *feet = CHOOSE(link, add_part(link, shape, "feet"), rect);
    feet->x = -5;
    feet->y = 10;
    feet->width = 10;
    feet->height = 6;
}

static void upload_level(Link *link, const BenchScene *scene) {
    upload_actors(link, scene, scene->movers, scene->count - scene->movers);
}

void match_prepare_server(const Server *server, const BenchScene *scene) {
    Link *link = link_new(server);
    Collide__V1__Open *open = COMMAND(link, open);
    open->world = level_name;
    upload_level(link, scene);
    COMMAND(link, step);
    link_call(link);
    link_free(link); // the world lingers
}

void match_init(BenchMatch *match, const Server *server, const BenchScene *scene, uint32_t number) {
    *match = (BenchMatch){.scene = scene, .link = link_new(server)};
    char name[32];
    if (server) {
        snprintf(name, sizeof name, "match-%u", number);
        Collide__V1__Open *open = COMMAND(match->link, open);
        open->world = name;
        open->copy_of = level_name;
    } else {
        upload_level(match->link, scene);
    }
    upload_actors(match->link, scene, 0, MATCH_PLAYERS);
    add_player_shape(match->link);
    for (uint32_t i = 0; i < MATCH_PLAYERS; i++) {
        match->ids[i] = i + 1;
    }
    while (match->tick < HISTORY_FRAMES) {
        match_tick(match);
    }
}

void match_fini(BenchMatch *match) {
    link_free(match->link);
}

static uint32_t nearest_player(const BenchMatch *match, uint32_t to) {
    uint32_t nearest = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < MATCH_PLAYERS; i++) {
        double x = match->x[i] - match->x[to];
        double y = match->y[i] - match->y[to];
        if (i != to && x * x + y * y < least) {
            least = x * x + y * y;
            nearest = i;
        }
    }
    return nearest;
}

static void add_shot(BenchMatch *match, uint32_t shooter) {
    Link *link = match->link;
    uint32_t target = nearest_player(match, shooter);
    uint32_t seen = match->tick - LAG_FRAMES;
    Collide__V1__CheckShot *shot = COMMAND(link, check_shot);
    shot->shooter = match->ids[shooter];
    shot->target = match->ids[target];
    shot->start = link_vec(link, match->x[shooter], match->y[shooter]);
    shot->end = link_vec(link, shuttle_at(&match->scene->actors[target].x, seen),
                         shuttle_at(&match->scene->actors[target].y, seen));
    shot->origin_case = COLLIDE__V1__CHECK_SHOT__ORIGIN_REACH;
    shot->reach = 16;
    shot->at = new_moment(link, seen);
}

void match_add_tick(BenchMatch *match) {
    scene_place(match->scene, match->tick, MATCH_PLAYERS, match->x, match->y);
    add_poses(match->link, MATCH_PLAYERS, match->ids, match->x, match->y);
    add_step_with_contacts(match->link);
    for (uint32_t i = 0; i < SHOTS && match->tick >= LAG_FRAMES; i++) {
        add_shot(match, (match->tick * SHOTS + i) % MATCH_PLAYERS);
    }
    match->tick++;
}

void match_check(BenchReply reply) {
    for (size_t i = 0; i < reply.count; i++) {
        const Collide__V1__Result *result = reply.results[i];
        if (result->result_case == COLLIDE__V1__RESULT__RESULT_SHOT &&
            (result->shot->verdict == COLLIDE__V1__VERDICT__VERDICT_MISS ||
             result->shot->verdict == COLLIDE__V1__VERDICT__VERDICT_ABSENT)) {
            die("a shot at its target's middle missed, at time %g", result->shot->time);
        }
    }
}

double match_tick(void *context) {
    BenchMatch *match = context;
    match_add_tick(match);
    BenchReply reply = link_call(match->link);
    match_check(reply);
    return reply.seconds;
}
