#include "rooms.h"

#include <math.h>
#include <string.h>

#include "product.h"
#include "support/random.h"

enum {
    PITCH = 16, // tiles from the middle of one room to the next
    ACROSS = ROOMS_TILES / PITCH,
    CORRIDOR = 4, // tiles wide, for players that are two tiles tall
    DOOR_LENGTH = CORRIDOR * ROOMS_TILE,
    DOOR_THICKNESS = 4,
    DOOR_CYCLE = 480, // ticks
    PLAYER_SHAPE = 1,
};

void rooms_set_tile(Rooms *rooms, uint32_t column, uint32_t row, bool solid) {
    uint8_t *byte = &rooms->bits[(row * ROOMS_TILES + column) / 8];
    uint8_t bit = 0x80 >> column % 8;
    *byte = solid ? *byte | bit : *byte & ~bit;
}

void rooms_junction(uint32_t number, uint32_t *column, uint32_t *row) {
    *column = (number % (ACROSS - 1) + 1) * PITCH;
    *row = (number / (ACROSS - 1) % (ACROSS - 1) + 1) * PITCH;
}

static void dig(Rooms *rooms, int left, int top, int width, int height) {
    for (int row = top; row < top + height; row++) {
        for (int column = left; column < left + width; column++) {
            rooms_set_tile(rooms, column, row, false);
        }
    }
}

// From the middle of a room to that of the next, which is to its right or below it.
static void dig_corridor(Rooms *rooms, Random *random, int column, int row, bool rightwards) {
    if (!random_chance(random, 0.8)) {
        return;
    }
    int width = CORRIDOR + (rightwards ? PITCH : 0);
    int height = CORRIDOR + (rightwards ? 0 : PITCH);
    dig(rooms, column - CORRIDOR / 2, row - CORRIDOR / 2, width, height);
    if (random_chance(random, 0.3)) {
        rooms->doors[rooms->door_count++] =
            (Door){(column + (width - CORRIDOR) / 2.0) * ROOMS_TILE,
                   (row + (height - CORRIDOR) / 2.0) * ROOMS_TILE, rightwards};
    }
}

void rooms_init(Rooms *rooms) {
    Random random = {14};
    *rooms = (Rooms){0};
    memset(rooms->bits, 0xff, sizeof rooms->bits);
    for (int room = 0; room < ACROSS * ACROSS; room++) {
        int column = room % ACROSS * PITCH + PITCH / 2;
        int row = room / ACROSS * PITCH + PITCH / 2;
        int half_width = random_int(&random, 4, 7);
        int half_height = random_int(&random, 4, 7);
        dig(rooms, column - half_width, row - half_height, 2 * half_width, 2 * half_height);
        if (room % ACROSS + 1 < ACROSS) {
            dig_corridor(rooms, &random, column, row, true);
        }
        if (room / ACROSS + 1 < ACROSS) {
            dig_corridor(rooms, &random, column, row, false);
        }
    }
    // Each room has two places to start in, one on either side of its middle.
    for (uint32_t i = 0; i < ROOMS_PLAYERS; i++) {
        uint32_t place = i * 37 % (2 * ACROSS * ACROSS);
        uint32_t column = place / 2 % ACROSS * PITCH + PITCH / 2;
        uint32_t row = place / 2 / ACROSS * PITCH + PITCH / 2;
        rooms->ids[i] = i + 1;
        rooms->x[i] = column * ROOMS_TILE + (place % 2 ? 1 : -1) * random_real(&random, 10, 50);
        rooms->y[i] = row * ROOMS_TILE + random_real(&random, -40, 40);
    }
}

void rooms_add_level(Rooms *rooms, Link *link) {
    add_mask_body(link, ROOMS_LEVEL, ROOMS_TILES, ROOMS_TILE, rooms->bits)->layer = "walls";
}

void rooms_upload(Rooms *rooms, Link *link) {
    rooms_add_level(rooms, link);
    add_player_shape(link, PLAYER_SHAPE);
    Collide__V1__PutBodies *put = add_put_bodies(link, ROOMS_PLAYERS + rooms->door_count);
    for (uint32_t i = 0; i < ROOMS_PLAYERS; i++) {
        Collide__V1__Body *body = put_body(link, put, rooms->ids[i]);
        body->shape = PLAYER_SHAPE;
        body->layer = "players";
        body->pose = new_pose(link, rooms->x[i], rooms->y[i], 0);
    }
    for (uint32_t i = 0; i < rooms->door_count; i++) {
        const Door *door = &rooms->doors[i];
        Collide__V1__Body *body = put_body(link, put, ROOMS_LEVEL + 1 + i);
        body->fixed = true;
        body->layer = "walls";
        body->pose = new_pose(link, door->x, door->y, 0);
        Collide__V1__Rect *rect = CHOOSE(link, only_part(link, &body->parts, &body->n_parts), rect);
        rect->width = door->upright ? DOOR_THICKNESS : DOOR_LENGTH;
        rect->height = door->upright ? DOOR_LENGTH : DOOR_THICKNESS;
        rect->x = -rect->width / 2;
        rect->y = -rect->height / 2;
    }
    link_call(link);
}

// Each is shut for a quarter of its cycle, opens, stays open and closes.
void rooms_add_door_poses(const Rooms *rooms, Link *link, uint32_t tick) {
    uint32_t *ids = link_take(link, rooms->door_count, sizeof *ids);
    double *x = link_take(link, rooms->door_count, sizeof *x);
    double *y = link_take(link, rooms->door_count, sizeof *y);
    for (uint32_t i = 0; i < rooms->door_count; i++) {
        const Door *door = &rooms->doors[i];
        double phase = (double)((tick + 97 * i) % DOOR_CYCLE) / DOOR_CYCLE;
        double open = DOOR_LENGTH * fmin(fmax(4 * fabs(phase - 0.5) - 0.5, 0), 1);
        ids[i] = ROOMS_LEVEL + 1 + i;
        x[i] = door->x + (door->upright ? 0 : open);
        y[i] = door->y + (door->upright ? open : 0);
    }
    add_poses(link, rooms->door_count, ids, x, y);
}

Collide__V1__Filter *new_layer_filter(Link *link, char *layer) {
    Collide__V1__Filter *filter = NEW(link, filter);
    filter->layers = link_take(link, 1, sizeof *filter->layers);
    filter->layers[filter->n_layers++] = layer;
    return filter;
}

Collide__V1__Raycasts *rooms_add_sight_rays(const Rooms *rooms, Link *link) {
    static const double HEIGHTS[] = {-12, 0, 13};
    size_t most = COUNT_OF(HEIGHTS) * ROOMS_PLAYERS * ROOMS_PLAYERS;
    Collide__V1__Raycasts *rays = COMMAND(link, raycasts);
    rays->start_x = link_take(link, most, sizeof(double));
    rays->start_y = link_take(link, most, sizeof(double));
    rays->end_x = link_take(link, most, sizeof(double));
    rays->end_y = link_take(link, most, sizeof(double));
    rays->filter = new_layer_filter(link, "walls");
    size_t count = 0;
    for (uint32_t pair = 0; pair < ROOMS_PLAYERS * ROOMS_PLAYERS; pair++) {
        uint32_t eye = pair / ROOMS_PLAYERS;
        uint32_t target = pair % ROOMS_PLAYERS;
        double x = rooms->x[target] - rooms->x[eye];
        double y = rooms->y[target] - rooms->y[eye];
        if (eye == target || x * x + y * y > ROOMS_SIGHT * ROOMS_SIGHT) {
            continue;
        }
        for (size_t i = 0; i < COUNT_OF(HEIGHTS); i++, count++) {
            rays->start_x[count] = rooms->x[eye];
            rays->start_y[count] = rooms->y[eye];
            rays->end_x[count] = rooms->x[target];
            rays->end_y[count] = rooms->y[target] + HEIGHTS[i];
        }
    }
    rays->n_start_x = rays->n_start_y = rays->n_end_x = rays->n_end_y = count;
    return rays;
}
