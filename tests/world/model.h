// A world as plainly as it can be written, and random changes to make to it and to a real one.
#pragma once

#include "query/step.h"
#include "support/random.h"
#include "world/view_cache.h"

#define MODEL_BODIES 320
#define MODEL_SHAPES 6
#define MODEL_FRAMES 5
#define MODEL_LAYERS 4
#define PALETTE_SIZE 8

extern const char *const MODEL_LAYER_NAMES[MODEL_LAYERS];

typedef struct ModelBody {
    BodySpec spec; // its id is 0 if there is no such body
    uint32_t life;
    uint32_t jumps;
} ModelBody;

typedef struct ModelState {
    ModelBody bodies[MODEL_BODIES];
    const Shape *shapes[MODEL_SHAPES + 1];
    double time;
} ModelState;

typedef struct WorldModel {
    ModelState now;
    ModelState frames[MODEL_FRAMES]; // oldest first
    uint32_t frame_count;
    uint32_t lives;
    LayerPair never; // the one pair of layers that does not collide, if set

    // For bodies i and j, reported as (i, j) by the last Step that asked: their lives, or 0.
    uint32_t reported[MODEL_BODIES][MODEL_BODIES][2];

    const Shape *palette[PALETTE_SIZE];
    Vec2 origin;         // of the square that the bodies keep to
    double fixed_chance; // that a body is put as a fixed one
} WorldModel;

typedef enum ChangeKind {
    CHANGE_PUT_SHAPES,
    CHANGE_REMOVE_SHAPES,
    CHANGE_PUT_BODIES,
    CHANGE_REMOVE_BODIES,
    CHANGE_SET_POSES,
    CHANGE_SET_LAYERS,
    CHANGE_CONFIGURE,
    CHANGE_CLEAR,
    CHANGE_STEP,
} ChangeKind;

typedef struct ModelChange {
    ChangeKind kind;
    ErrorCode refusal; // what it must fail with
    uint32_t count;
    uint32_t ids[MODEL_BODIES];
    ShapeEntry shapes[MODEL_SHAPES];
    BodySpec bodies[MODEL_BODIES];
    Poses poses;
    double x[MODEL_BODIES];
    double y[MODEL_BODIES];
    double angle[MODEL_BODIES];
    uint32_t shape[MODEL_BODIES];
    int flip_x[MODEL_BODIES];
    LayerPair never;
    ContactOptions options;
    Step step;
    Stepped stepped; // the real world's answer
} ModelChange;

WorldModel *model_new(Random *random);
void model_free(WorldModel *model);

// Ids are multiples of 65,536, and ascend with the index.
static inline uint32_t model_id(uint32_t index) {
    return (index + 1) << 16;
}

static inline uint32_t model_index(uint32_t id) {
    return (id >> 16) - 1;
}

Vec2 model_random_point(const WorldModel *model, Random *random);

void change_init(ModelChange *change, const WorldModel *model, Random *random);
bool change_world(ModelChange *change, World *world, Work *work);
void change_model(const ModelChange *change, WorldModel *model);
