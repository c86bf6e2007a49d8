#include "match.h"

#include <math.h>
#include <stdlib.h>

#include "output.h"

#define PLAYER_SHAPE 1
#define TILE_SIZE 16.0
#define HOME_TILES 4 // each player circles in a square of this many tiles a side
#define ORBIT_RADIUS 24.0
#define RADIANS_A_TICK 0.1

static uint32_t homes_in_a_row(const LoadMatch *match) {
    return (uint32_t)ceil(sqrt(match->players));
}

static CollideVec2 position_at(const LoadMatch *match, uint32_t player, uint32_t tick) {
    uint32_t column = player % homes_in_a_row(match);
    uint32_t row = player / homes_in_a_row(match);
    double angle = player + tick * RADIANS_A_TICK * (player % 2 ? 1 : -1);
    return (CollideVec2){.x = (column + 0.5) * HOME_TILES * TILE_SIZE + ORBIT_RADIUS * cos(angle),
                         .y = (row + 0.5) * HOME_TILES * TILE_SIZE + ORBIT_RADIUS * sin(angle)};
}

// A tile at a corner of each home, which its player brushes on each lap.
static void put_level(const LoadMatch *match) {
    uint32_t side = homes_in_a_row(match) * HOME_TILES;
    size_t stride = (side + 7) / 8;
    uint8_t *bits = require(calloc(side, stride));
    for (size_t y = 0; y < side; y += HOME_TILES) {
        for (size_t x = 0; x < side; x += HOME_TILES) {
            bits[y * stride + x / 8] |= 0x80 >> x % 8;
        }
    }
    CollidePart tiles = collide_bits_mask(bits, side, side);
    tiles.mask.cell_width = tiles.mask.cell_height = TILE_SIZE;
    collide_put_body(
        match->world,
        &(CollideBody){.id = match->players + 1, .parts = &tiles, .part_count = 1, .fixed = true});
    free(bits);
}

void match_init(LoadMatch *match, const CollideOptions *options, uint32_t players) {
    *match = (LoadMatch){.world = require(collide_world_new(options)), .players = players};
    const CollidePart parts[] = {collide_named("head", collide_circle(0, -12, 4)),
                                 collide_named("body", collide_capsule(0, -3, 0, 5, 6)),
                                 collide_named("feet", collide_rect(-5, 10, 10, 6))};
    collide_put_shape(match->world, PLAYER_SHAPE, parts, COUNT_OF(parts));
    for (uint32_t id = 1; id <= players; id++) {
        collide_put_body(match->world, &(CollideBody){.id = id, .shape = PLAYER_SHAPE});
    }
    put_level(match);
}

static CollideTicket add_shot(const LoadMatch *match, uint32_t shooter) {
    uint32_t target = (shooter + 1) % match->players;
    uint32_t seen = match->tick - MATCH_LAG;
    CollideVec2 start = position_at(match, shooter, match->tick);
    CollideVec2 end = position_at(match, target, seen);
    return collide_check_shot(match->world,
                              &(CollideCheckShot){.shooter = shooter + 1,
                                                  .target = target + 1,
                                                  .start = &start,
                                                  .end = &end,
                                                  .reach = TILE_SIZE,
                                                  .at = &(CollideMoment){.time = seen}});
}

void match_add_tick(LoadMatch *match) {
    for (uint32_t player = 0; player < match->players; player++) {
        CollideVec2 position = position_at(match, player, match->tick);
        collide_set_position(match->world, player + 1, position.x, position.y);
    }
    collide_step(match->world,
                 &(CollideStep){.contacts = &(CollideContactOptions){.packed = true}});
    match->shot_count = match->tick >= MATCH_LAG && match->players > 1 ? MATCH_SHOTS : 0;
    for (uint32_t i = 0; i < match->shot_count; i++) {
        match->shots[i] = add_shot(match, (match->tick * MATCH_SHOTS + i) % match->players);
    }
    match->tick++;
}

bool match_check(const LoadMatch *match, CollideError *error) {
    for (size_t i = 0; i < match->shot_count; i++) {
        const CollideShot *shot = collide_shot(match->world, match->shots[i], error);
        if (!shot) {
            return false;
        }
        if (shot->verdict == COLLIDE__V1__VERDICT__VERDICT_MISS ||
            shot->verdict == COLLIDE__V1__VERDICT__VERDICT_ABSENT) {
            *error = (CollideError){.code = COLLIDE_CONFLICT,
                                    .message = "a shot at its target's middle was judged a miss"};
            return false;
        }
    }
    return true;
}
