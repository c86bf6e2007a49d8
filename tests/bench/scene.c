#include "scene.h"

#include <math.h>
#include <stdlib.h>

#include "bench.h"
#include "geom/vec.h"
#include "support/random.h"

enum {
    CLUSTERS = 20,
    TILE_SHAPE = 1,
    LONGEST_RUN = 16,
    TELEPORT_TICKS = 100003, // enough for the slowest to have been everywhere
};

static const double TOP_SPEED = 3;
static const double TILE = 16;

static Shuttle shuttle(Random *random, double least, double range, double speed) {
    return (Shuttle){least, range, random_real(random, 0, range), speed};
}

double shuttle_at(const Shuttle *shuttle, double tick) {
    if (shuttle->range == 0) {
        return shuttle->least;
    }
    double period = 2 * shuttle->range;
    double travelled = shuttle->phase + shuttle->speed * tick;
    return shuttle->least + fabs(travelled - period * floor(travelled / period + 0.5));
}

static Actor mover(Random *random, uint32_t index, Vec2 corner, double side) {
    Actor actor = {.radius = random_real(random, 4, 12)};
    if (index % 3 == 1) {
        actor.corners = 4;
        actor.half_height = random_real(random, 4, 12);
    } else if (index % 3 == 2) {
        actor.corners = random_chance(random, 0.5) ? 6 : 8;
        actor.angle = random_real(random, 0, 2 * M_PI);
    }
    double speed = random_real(random, 0, TOP_SPEED);
    double heading = random_real(random, 0, 2 * M_PI);
    actor.x = shuttle(random, corner.x, side, speed * cos(heading));
    actor.y = shuttle(random, corner.y, side, speed * sin(heading));
    return actor;
}

static Actor block(double x, double y, double width, double height) {
    return (Actor){.corners = 4,
                   .radius = width / 2,
                   .half_height = height / 2,
                   .x.least = x + width / 2,
                   .y.least = y + height / 2};
}

// With room for `scenery` more actors.
static BenchScene scene_of_movers(uint32_t movers, uint32_t scenery, double side) {
    Random random = {1};
    BenchScene scene = {.actors = allocate(movers + scenery, sizeof(Actor)),
                        .count = movers,
                        .movers = movers,
                        .side = side,
                        .id_stride = 1};
    for (uint32_t i = 0; i < movers; i++) {
        scene.actors[i] = mover(&random, i, (Vec2){0, 0}, side);
    }
    return scene;
}

BenchScene scene_swarm(uint32_t count) {
    return scene_of_movers(count, 0, 40 * sqrt(count));
}

BenchScene scene_of_one_shape(uint32_t count) {
    BenchScene scene = scene_swarm(count);
    for (uint32_t i = 0; i < count; i++) {
        Actor *actor = &scene.actors[i];
        *actor = (Actor){.shape = 1, .radius = 8, .x = actor->x, .y = actor->y};
    }
    return scene;
}

BenchScene scene_mixed(uint32_t count) {
    Random random = {2};
    BenchScene scene = scene_swarm(count);
    for (uint32_t i = 0; i < count; i += 50) {
        Actor *actor = &scene.actors[i];
        double radius = exp2(random_real(&random, 1, 9));
        actor->half_height *= radius / actor->radius;
        actor->radius = radius;
    }
    return scene;
}

BenchScene scene_crowd(uint32_t count) {
    Random random = {3};
    BenchScene scene = scene_swarm(count);
    double side = scene.side / sqrt(8 * CLUSTERS);
    Vec2 corners[CLUSTERS];
    for (int i = 0; i < CLUSTERS; i++) {
        corners[i].x = random_real(&random, 0, scene.side - side);
        corners[i].y = random_real(&random, 0, scene.side - side);
    }
    for (uint32_t i = 0; i < count; i++) {
        scene.actors[i] = mover(&random, i, corners[random_int(&random, 0, CLUSTERS - 1)], side);
    }
    return scene;
}

BenchScene scene_level(uint32_t movers, uint32_t tiles, uint32_t walls) {
    Random random = {4};
    uint32_t columns = 2 * (uint32_t)ceil(sqrt(tiles));
    BenchScene scene = scene_of_movers(movers, tiles + walls, columns * TILE);

    // Every other row is runs and gaps of like lengths.
    for (uint32_t cell = 0; scene.count < movers + tiles;) {
        int run = random_int(&random, 1, LONGEST_RUN);
        for (; run > 0 && scene.count < movers + tiles; run--, cell++) {
            uint32_t row = cell / columns * 2;
            scene.actors[scene.count] = block(cell % columns * TILE, row * TILE, TILE, TILE);
            scene.actors[scene.count++].shape = TILE_SHAPE;
        }
        cell += (uint32_t)random_int(&random, 1, LONGEST_RUN);
    }
    for (uint32_t i = 0; i < walls; i++) {
        double length = random_real(&random, scene.side / 4, scene.side);
        double along = random_real(&random, 0, scene.side - length);
        double across = random_real(&random, 0, scene.side);
        scene.actors[scene.count++] =
            i % 2 ? block(along, across, length, TILE / 2) : block(across, along, TILE / 2, length);
    }
    return scene;
}

void scene_fini(BenchScene *scene) {
    free(scene->actors);
}

void scene_place(const BenchScene *scene, uint32_t tick, uint32_t count, double *x, double *y) {
    double time = (double)tick * (scene->teleporting ? TELEPORT_TICKS : 1);
    for (uint32_t i = 0; i < count; i++) {
        x[i] = shuttle_at(&scene->actors[i].x, time);
        y[i] = shuttle_at(&scene->actors[i].y, time) + (scene->ground ? scene->ground(x[i]) : 0);
    }
}

static Vec2 actor_corner(const Actor *actor, uint32_t index) {
    if (actor->corners == 4) {
        static const Vec2 SIGNS[] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
        return (Vec2){SIGNS[index].x * actor->radius, SIGNS[index].y * actor->half_height};
    }
    double angle = 2 * M_PI * index / actor->corners;
    return (Vec2){actor->radius * cos(angle), actor->radius * sin(angle)};
}

void actor_outline(const Actor *actor, double *points) {
    for (uint32_t i = 0; i < actor->corners; i++) {
        Vec2 corner = actor_corner(actor, i);
        *points++ = corner.x;
        *points++ = corner.y;
    }
}

double actor_distance(const Actor *actor, double x, double y) {
    if (actor->corners == 0) {
        return hypot(x, y) - actor->radius;
    }
    Vec2 point = vec_rotate((Vec2){x, y}, (Vec2){cos(actor->angle), -sin(actor->angle)});
    double distance = INFINITY;
    bool inside = true;
    for (uint32_t i = 0; i < actor->corners; i++) {
        Vec2 a = actor_corner(actor, i);
        Vec2 b = actor_corner(actor, (i + 1) % actor->corners);
        distance = fmin(distance, vec_length(vec_sub(point, vec_nearest_between(a, b, point))));
        inside = inside && vec_cross(vec_sub(b, a), vec_sub(point, a)) > 0;
    }
    return inside ? -distance : distance;
}

Casts casts_across(double side, uint32_t count, double length, double radius) {
    Random random = {5};
    Casts casts = {.count = count, .length = length, .radius = radius};
    casts.start_x = allocate(count, 4 * sizeof(double));
    casts.start_y = casts.start_x + count;
    casts.end_x = casts.start_y + count;
    casts.end_y = casts.end_x + count;
    for (uint32_t i = 0; i < count; i++) {
        double heading = random_real(&random, 0, 2 * M_PI);
        casts.start_x[i] = random_real(&random, 0, side);
        casts.start_y[i] = random_real(&random, 0, side);
        casts.end_x[i] = casts.start_x[i] + length * cos(heading);
        casts.end_y[i] = casts.start_y[i] + length * sin(heading);
    }
    return casts;
}

void casts_fini(Casts *casts) {
    free(casts->start_x);
}
