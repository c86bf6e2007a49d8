// Whatever can play a scene: the product through a link, or a peer that is linked in.
#pragma once

#include "scene.h"

#define NO_ACTOR UINT32_MAX

// Two actors that overlap, and the push that parts them.
typedef struct BenchTouch {
    uint32_t a;
    uint32_t b;
    double push_x;
    double push_y;
} BenchTouch;

// The first actor in a cast's way. A miss is NO_ACTOR at fraction 1.
typedef struct RayAnswer {
    uint32_t actor;
    double fraction;
    double normal_x;
    double normal_y;
} RayAnswer;

typedef struct Engine Engine;

// The first two return the seconds that they took.
typedef struct EngineKind {
    const char *name;
    double (*tick)(Engine *engine); // moves to `x` and `y`, and adds every touch
    double (*cast)(Engine *engine); // sets an answer for each of `casts`
    void (*free)(Engine *engine);
} EngineKind;

// The first member of each kind's own struct.
struct Engine {
    const EngineKind *kind;
    const BenchScene *scene;
    uint32_t tick;
    double *x;
    double *y;

    BenchTouch *touches;
    uint32_t touch_count;
    uint32_t touch_capacity;

    const Casts *casts;
    RayAnswer *answers;
};

// For the kinds. The actors stand where they do at tick 0.
void engine_init(Engine *engine, const EngineKind *kind, const BenchScene *scene);
void engine_add_touch(Engine *engine, BenchTouch touch);

void engine_free(Engine *engine);

// Sets the casts that `engine_cast` makes.
void engine_aim(Engine *engine, const Casts *casts);

// Laps of a race; the context is an Engine.
double engine_tick(void *context);
double engine_cast(void *context);

// Only the casts are timed, but a tree that an engine builds for them serves just this once.
double engine_cast_after_tick(void *context);

// NULL if two engines at one tick found the same, those that nearly touch aside; else the first
// difference, which lasts until the next call. Finding nothing is a difference: it proves nothing.
const char *engines_differ_in_touches(Engine *a, Engine *b);
const char *engines_differ_in_answers(Engine *a, Engine *b);

// Dies of a difference.
void require_same(const char *difference);
