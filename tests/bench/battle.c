#include "battle.h"

#include <math.h>
#include <string.h>

#include "bench.h"
#include "product.h"
#include "rooms.h"
#include "support/random.h"

enum {
    BATTLE_MEMORY = 16, // frames
    SHOTS = 8,
    ROCKETS = 4,
    ROCKET_FRAMES = 9, // 150 ms
    ROCKET_SPEED = 12, // a frame
    ROCKET_RADIUS = 3,
    CRATER_TICKS = 10,
    CRATER_TILES = 4,
    PLAYER_SPEED = 3,
    SIGHT_MARGIN = 6 * PLAYER_SPEED, // 100 ms
    TICKS_A_HEADING = 60,
};

typedef struct Battle {
    Game game;
    BattleStyle style;
    bool has_tags;
    Rooms rooms; // with the players where the last reply left them
    Random random;
    uint32_t tick;
    double delta_x[ROOMS_PLAYERS];
    double delta_y[ROOMS_PLAYERS];
    double past_x[BATTLE_MEMORY][ROOMS_PLAYERS];
    double past_y[BATTLE_MEMORY][ROOMS_PLAYERS];
} Battle;

static void steer(Battle *battle, uint32_t player) {
    double angle = random_real(&battle->random, 0, 2 * M_PI);
    battle->delta_x[player] = PLAYER_SPEED * cos(angle);
    battle->delta_y[player] = PLAYER_SPEED * sin(angle);
}

static void add_single_moves(Battle *battle) {
    Link *link = battle->game.link;
    for (uint32_t i = 0; i < ROOMS_PLAYERS; i++) {
        Collide__V1__Move *move = COMMAND(link, move);
        move->probe = NEW(link, probe);
        move->probe->body = battle->rooms.ids[i];
        move->delta = link_vec(link, battle->delta_x[i], battle->delta_y[i]);
        move->apply = true;
    }
}

static void add_moves(Battle *battle) {
    Collide__V1__Moves *moves = COMMAND(battle->game.link, moves);
    moves->rules = NEW(battle->game.link, move);
    moves->rules->apply = true;
    moves->n_ids = moves->n_delta_x = moves->n_delta_y = ROOMS_PLAYERS;
    moves->ids = battle->rooms.ids;
    moves->delta_x = battle->delta_x;
    moves->delta_y = battle->delta_y;
}

static void add_look(Battle *battle) {
    Link *link = battle->game.link;
    Collide__V1__Look *look = COMMAND(link, look);
    look->n_bodies = ROOMS_PLAYERS;
    look->bodies = battle->rooms.ids;
    look->range = ROOMS_SIGHT;
    look->margin = SIGHT_MARGIN;
    look->targets = new_layer_filter(link, "players");
    look->blockers = new_layer_filter(link, "walls");
}

static Collide__V1__Vec2 *position_at(const Battle *battle, uint32_t player, double time) {
    uint32_t before = (uint32_t)time % BATTLE_MEMORY;
    uint32_t after = (before + 1) % BATTLE_MEMORY;
    double share = time - floor(time);
    return link_vec(
        battle->game.link,
        battle->past_x[before][player] * (1 - share) + battle->past_x[after][player] * share,
        battle->past_y[before][player] * (1 - share) + battle->past_y[after][player] * share);
}

static uint32_t target_of(const Battle *battle, uint32_t shooter) {
    return nearest_player(battle->rooms.x, battle->rooms.y, ROOMS_PLAYERS, shooter);
}

char *battle_tag(Link *link, uint32_t shooter, uint32_t tick) {
    const size_t size = sizeof "player-4294967295/4294967295";
    char *tag = link_take(link, size, 1);
    snprintf(tag, size, "player-%u/%u", shooter, tick);
    return tag;
}

static void add_shot(Battle *battle, uint32_t shooter) {
    Link *link = battle->game.link;
    uint32_t target = target_of(battle, shooter);
    double seen = battle->tick - random_real(&battle->random, 3, 12);
    Collide__V1__CheckShot *shot = COMMAND(link, check_shot);
    shot->shooter = battle->rooms.ids[shooter];
    shot->target = battle->rooms.ids[target];
    shot->start = link_vec(link, battle->rooms.x[shooter], battle->rooms.y[shooter]);
    shot->end = position_at(battle, target, seen);
    shot->origin_case = COLLIDE__V1__CHECK_SHOT__ORIGIN_REACH;
    shot->reach = 16;
    shot->at = new_moment(link, seen);
    if (battle->has_tags) {
        shot->tag = battle_tag(link, shot->shooter, battle->tick);
    }
}

static void make_disc(Link *link, Collide__V1__Probe *probe, double x, double y, double radius) {
    Collide__V1__Circle *circle =
        CHOOSE(link, only_part(link, &probe->parts, &probe->n_parts), circle);
    circle->radius = radius;
    probe->pose = new_pose(link, x, y, 0);
}

static void add_rocket(Battle *battle, uint32_t shooter) {
    Link *link = battle->game.link;
    uint32_t fired = battle->tick - 1 - ROCKET_FRAMES;
    const Collide__V1__Vec2 *start = position_at(battle, shooter, fired);
    const Collide__V1__Vec2 *aim = position_at(battle, target_of(battle, shooter), fired);
    double angle = atan2(aim->y - start->y, aim->x - start->x);
    double x = ROCKET_SPEED * cos(angle);
    double y = ROCKET_SPEED * sin(angle);
    uint32_t frames = battle->style == BATTLE_DIRECT ? ROCKET_FRAMES : 1;
    for (uint32_t frame = 0; frame < ROCKET_FRAMES; frame += frames) {
        Collide__V1__Sweep *sweep = COMMAND(link, sweep);
        sweep->probe = NEW(link, probe);
        make_disc(link, sweep->probe, start->x + x * frame, start->y + y * frame, ROCKET_RADIUS);
        sweep->delta = link_vec(link, x * frames, y * frames);
        sweep->filter = NEW(link, filter);
        sweep->filter->ignore = &battle->rooms.ids[shooter];
        sweep->filter->n_ignore = 1;
        sweep->at = new_moment(link, fired + frame);
        sweep->until = frames > 1 ? new_moment(link, fired + frames) : NULL;
    }
}

static void add_crater(Battle *battle, uint32_t number) {
    Link *link = battle->game.link;
    bool fill = number % 2 == 1;
    uint32_t column;
    uint32_t row;
    rooms_junction(number / 2, &column, &row);
    if (battle->style == BATTLE_PIECEMEAL) {
        for (uint32_t i = 0; i < CRATER_TILES; i++) {
            rooms_set_tile(&battle->rooms, column - i % 2, row - i / 2, fill);
        }
        rooms_add_level(&battle->rooms, link);
        return;
    }
    Collide__V1__EditMask *edit = COMMAND(link, edit_mask);
    edit->body = ROOMS_LEVEL;
    edit->fill = fill;
    make_disc(link, CHOOSE(link, edit, probe), column * ROOMS_TILE, row * ROOMS_TILE, ROOMS_TILE);
}

static void add_tick(Game *game) {
    Battle *battle = (Battle *)game;
    uint32_t tick = battle->tick;
    rooms_add_door_poses(&battle->rooms, game->link, tick);
    for (uint32_t i = 0; i < ROOMS_PLAYERS; i++) {
        if (tick == 0 || (tick + i) % TICKS_A_HEADING == 0) {
            steer(battle, i);
        }
    }
    if (battle->style == BATTLE_DIRECT) {
        add_moves(battle);
        add_look(battle);
    } else {
        add_single_moves(battle);
        rooms_add_sight_rays(&battle->rooms, game->link);
    }
    for (uint32_t i = 0; i < SHOTS && tick >= BATTLE_MEMORY; i++) {
        add_shot(battle, (tick * SHOTS + i) % ROOMS_PLAYERS);
    }
    for (uint32_t i = 0; i < ROCKETS && tick >= BATTLE_MEMORY; i++) {
        add_rocket(battle, (tick * ROCKETS + i) % ROOMS_PLAYERS);
    }
    if (tick % CRATER_TICKS == 0) {
        add_crater(battle, tick / CRATER_TICKS);
    }
    add_step_with_contacts(game->link);
}

static void take_reply(Game *game, BenchReply reply) {
    Battle *battle = (Battle *)game;
    Rooms *rooms = &battle->rooms;
    check_shots(reply);
    uint32_t moved = 0;
    for (size_t i = 0; i < reply.count; i++) {
        const Collide__V1__Result *result = reply.results[i];
        if (result->result_case == COLLIDE__V1__RESULT__RESULT_MOVED) {
            rooms->x[moved] = result->moved->position->x;
            rooms->y[moved++] = result->moved->position->y;
        } else if (result->result_case == COLLIDE__V1__RESULT__RESULT_PACKED_MOVED) {
            moved = result->packed_moved->n_x;
            memcpy(rooms->x, result->packed_moved->x, sizeof rooms->x);
            memcpy(rooms->y, result->packed_moved->y, sizeof rooms->y);
        } else if (result->result_case == COLLIDE__V1__RESULT__RESULT_EDITED &&
                   result->edited->cells != CRATER_TILES) {
            die("a crater has %u tiles", result->edited->cells);
        }
    }
    if (moved != ROOMS_PLAYERS) {
        die("%u players have moved", moved);
    }
    memcpy(battle->past_x[battle->tick % BATTLE_MEMORY], rooms->x, sizeof rooms->x);
    memcpy(battle->past_y[battle->tick % BATTLE_MEMORY], rooms->y, sizeof rooms->y);
    battle->tick++;
}

Game *battle_new(const Server *server, BattleStyle style) {
    return battle_new_named(server, style, NULL);
}

Game *battle_new_named(const Server *server, BattleStyle style, char *world) {
    Battle *battle = allocate(1, sizeof *battle);
    battle->game = (Game){link_new(server), add_tick, take_reply};
    battle->style = style;
    battle->has_tags = world != NULL;
    if (world) {
        Collide__V1__Open *open = COMMAND(battle->game.link, open);
        open->world = world;
    }
    rooms_init(&battle->rooms);
    rooms_upload(&battle->rooms, battle->game.link);
    while (battle->tick <= BATTLE_MEMORY) {
        game_tick(&battle->game);
    }
    return &battle->game;
}
