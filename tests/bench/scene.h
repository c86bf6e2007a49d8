// The seeded scenes, in terms that every engine can take.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAX_CORNERS 8

// A point that bounces to and fro between `least` and `least + range`.
typedef struct Shuttle {
    double least;
    double range;
    double phase;
    double speed; // a tick
} Shuttle;

double shuttle_at(const Shuttle *shuttle, double tick);

typedef struct Actor {
    uint32_t corners;   // 0 for a circle, 4 for an upright rect, else a regular polygon
    uint32_t shape;     // not 0: neighbours with this number are alike, and share a shape
    double radius;      // a rect's half width
    double half_height; // a rect's
    double angle;
    Shuttle x;
    Shuttle y;
} Actor;

typedef struct BenchScene {
    Actor *actors;
    uint32_t count;
    uint32_t movers; // they come first; the rest are fixed
    double side;

    // Ways to make it awkward.
    bool teleporting;           // no tick's positions are near the last one's
    double spin;                // radians that every mover turns each tick
    uint32_t id_stride;         // actor i is body (i + 1) * id_stride, modulo 2^32
    uint32_t churn;             // movers that are removed each tick, and put with new ids
    double (*ground)(double x); // if set, every y is measured from it
} BenchScene;

// Circles, rects and polygons in equal parts, as dense whatever their number.
BenchScene scene_swarm(uint32_t count);

// A swarm of circles of radius 8, which share their shape.
BenchScene scene_of_one_shape(uint32_t count);

// A swarm in which one body in fifty has any radius from 2 to 512.
BenchScene scene_mixed(uint32_t count);

// A swarm's bodies, kept in 20 clusters that are eight times as dense.
BenchScene scene_crowd(uint32_t count);

// A swarm's bodies among runs of tiles, which cover a quarter of the ground, and long walls.
BenchScene scene_level(uint32_t movers, uint32_t tiles, uint32_t walls);

void scene_fini(BenchScene *scene);

// Where the first `count` actors are at a tick.
void scene_place(const BenchScene *scene, uint32_t tick, uint32_t count, double *x, double *y);

// Writes x0, y0, x1, y1, ... anticlockwise, before the actor's angle and position.
void actor_outline(const Actor *actor, double *points);

// From a point, given as an offset from the actor's position. Negative inside.
double actor_distance(const Actor *actor, double x, double y);

// Rays, or with a radius swept circles. Each passes through the bodies that it starts in.
typedef struct Casts {
    uint32_t count;
    double length;
    double radius;
    double *start_x;
    double *start_y;
    double *end_x;
    double *end_y;
} Casts;

// From anywhere in a square, in any direction.
Casts casts_across(double side, uint32_t count, double length, double radius);
void casts_fini(Casts *casts);
