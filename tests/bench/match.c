#include "match.h"

#include "bench.h"
#include "product.h"

enum {
    MATCH_PLAYERS = 64,
    TILES = 2000,
    SHOTS = 8,
    LAG_FRAMES = 6,
    HISTORY_FRAMES = 64,
    PLAYER_SHAPE = 2,
};

typedef struct BenchMatch {
    Game game;
    const BenchScene *scene;
    uint32_t tick;
    uint32_t ids[MATCH_PLAYERS];
    double x[MATCH_PLAYERS];
    double y[MATCH_PLAYERS];
} BenchMatch;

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

static void add_shot(BenchMatch *match, uint32_t shooter) {
    Link *link = match->game.link;
    uint32_t target = nearest_player(match->x, match->y, MATCH_PLAYERS, shooter);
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

static void add_tick(Game *game) {
    BenchMatch *match = (BenchMatch *)game;
    scene_place(match->scene, match->tick, MATCH_PLAYERS, match->x, match->y);
    add_poses(game->link, MATCH_PLAYERS, match->ids, match->x, match->y);
    add_step_with_contacts(game->link);
    for (uint32_t i = 0; i < SHOTS && match->tick >= LAG_FRAMES; i++) {
        add_shot(match, (match->tick * SHOTS + i) % MATCH_PLAYERS);
    }
    match->tick++;
}

static void take_reply(Game *game, BenchReply reply) {
    (void)game;
    check_shots(reply);
}

Game *match_new(const Server *server, const BenchScene *scene, uint32_t number) {
    BenchMatch *match = allocate(1, sizeof *match);
    Link *link = link_new(server);
    *match = (BenchMatch){{link, add_tick, take_reply}, .scene = scene};
    char name[32];
    if (server) {
        snprintf(name, sizeof name, "match-%u", number);
        Collide__V1__Open *open = COMMAND(link, open);
        open->world = name;
        open->copy_of = level_name;
    } else {
        upload_level(link, scene);
    }
    upload_actors(link, scene, 0, MATCH_PLAYERS);
    add_player_shape(link, PLAYER_SHAPE);
    for (uint32_t i = 0; i < MATCH_PLAYERS; i++) {
        match->ids[i] = i + 1;
    }
    while (match->tick < HISTORY_FRAMES) {
        game_tick(&match->game);
    }
    return &match->game;
}
