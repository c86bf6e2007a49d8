// A level of rooms and corridors on one tile mask, with doors, and the players who stand in it.
#pragma once

#include "link.h"

enum {
    ROOMS_TILES = 128,   // along each side
    ROOMS_TILE = 16,     // units
    ROOMS_PLAYERS = 100, // their ids count from 1, and their layer is "players"
    ROOMS_LEVEL = 1000,  // the mask's id. The doors' follow, and their layer is "walls"
    ROOMS_MOST_DOORS = 128,
    ROOMS_SIGHT = 440, // a range that holds about 12 other players
};

// Shut, it stands here and bars a corridor. It slides into the wall along its length.
typedef struct Door {
    double x;
    double y;
    bool upright;
} Door;

typedef struct Rooms {
    uint8_t bits[ROOMS_TILES * ROOMS_TILES / 8];
    Door doors[ROOMS_MOST_DOORS];
    uint32_t door_count;
    uint32_t ids[ROOMS_PLAYERS];
    double x[ROOMS_PLAYERS];
    double y[ROOMS_PLAYERS];
} Rooms;

// Always the same.
void rooms_init(Rooms *rooms);

// Puts the mask, the doors and the players into the link's world.
void rooms_upload(Rooms *rooms, Link *link);

// These add a command to the link's next request.
void rooms_add_level(Rooms *rooms, Link *link);
void rooms_add_door_poses(const Rooms *rooms, Link *link, uint32_t tick);

// Sight without Look: from each player, rays to the head, middle and feet of each other in range.
Collide__V1__Raycasts *rooms_add_sight_rays(const Rooms *rooms, Link *link);

// Admits "players" or "walls".
Collide__V1__Filter *new_layer_filter(Link *link, char *layer);

// Where four rooms' walls meet, the four tiles around this point are always solid at first.
void rooms_junction(uint32_t number, uint32_t *column, uint32_t *row);
void rooms_set_tile(Rooms *rooms, uint32_t column, uint32_t row, bool solid);
