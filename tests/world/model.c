#include "model.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

#define SIDE 300

const char *const MODEL_LAYER_NAMES[MODEL_LAYERS] = {"default", "red", "green", "blue"};

static void fill_palette(const Shape **palette) {
    static const Vec2 TRIANGLE[] = {{0, 0}, {9, 2}, {3, 8}};
    static const Vec2 ELL[] = {{0, 0}, {12, 0}, {12, 3}, {3, 3}, {3, 12}, {0, 12}};
    uint64_t nothing = 0;
    const Part parts[PALETTE_SIZE] = {
        {PART_CIRCLE, .circle = {{0, 0}, 4}},
        {PART_CIRCLE, .circle = {{15, -3}, 2}},
        {PART_RECT, .rect = {{-4, -4}, {8, 8}}},
        {PART_RECT, .rect = {{-50, 0}, {100, 1}}},
        {PART_CAPSULE, .line = {{-5, 0}, {5, 2}, 1.5}},
        {PART_POLYGON, .outline = {TRIANGLE, COUNT_OF(TRIANGLE)}},
        {PART_POLYGON, .outline = {ELL, COUNT_OF(ELL)}},
        {PART_MASK, .mask = {.cell = {1, 1}, .bits = {&nothing, 4, 1, 1}}},
    };
    Work work = {0};
    for (uint32_t i = 0; i < PALETTE_SIZE; i++) {
        palette[i] = shape_new(&parts[i], 1, NULL, &work);
        ck_assert_msg(palette[i], "%s", work.error.message);
    }
    work_fini(&work);
}

WorldModel *model_new(Random *random) {
    static const double ORIGINS[] = {0, -SIDE / 2.0, 9e8};
    static const double FIXED_CHANCES[] = {0.1, 0.5, 0.9};
    WorldModel *model = calloc(1, sizeof *model);
    ck_assert_ptr_nonnull(model);
    fill_palette(model->palette);
    model->origin = (Vec2){ORIGINS[random_int(random, 0, 2)], ORIGINS[random_int(random, 0, 2)]};
    model->fixed_chance = FIXED_CHANCES[random_int(random, 0, 2)];
    return model;
}

void model_free(WorldModel *model) {
    for (uint32_t i = 0; i < PALETTE_SIZE; i++) {
        shape_release(model->palette[i]);
    }
    free(model);
}

Vec2 model_random_point(const WorldModel *model, Random *random) {
    double x = random_real(random, 0, SIDE);
    double y = random_real(random, 0, SIDE);
    return vec_add(model->origin, (Vec2){x, y});
}

static uint32_t pick(Random *random, uint32_t count) {
    return (uint32_t)random_int(random, 0, (int)count - 1);
}

// Mostly a few, sometimes nearly all.
static uint32_t pick_count(Random *random) {
    return 1 + pick(random, random_chance(random, 0.3) ? MODEL_BODIES : 4);
}

// 0 if the one that it picked has not been put.
static uint32_t pick_shape(const WorldModel *model, Random *random) {
    uint32_t id = 1 + pick(random, MODEL_SHAPES);
    return model->now.shapes[id] ? id : 0;
}

// In order from somewhere, or anyhow and with repeats.
static void pick_ids(ModelChange *change, Random *random) {
    bool in_order = random_chance(random, 0.6);
    uint32_t first = pick(random, MODEL_BODIES);
    change->count = pick_count(random);
    for (uint32_t i = 0; i < change->count; i++) {
        change->ids[i] =
            model_id(in_order ? (first + i) % MODEL_BODIES : pick(random, MODEL_BODIES));
    }
}

static BodySpec random_body(uint32_t id, const WorldModel *model, Random *random) {
    BodySpec spec = {.id = id};
    spec.shape_id = random_chance(random, 0.8) ? pick_shape(model, random) : 0;
    spec.own_shape = spec.shape_id ? NULL : model->palette[pick(random, PALETTE_SIZE)];
    spec.has_pose = !model->now.bodies[model_index(id)].spec.id ? random_chance(random, 0.99)
                                                                : random_chance(random, 0.5);
    spec.pose.position = model_random_point(model, random);
    spec.pose.angle = random_chance(random, 0.5) ? 0 : random_real(random, -7, 7);
    spec.pose.scale = random_chance(random, 0.8) ? 1 : random_real(random, 0.5, 2);
    spec.pose.flip_x = random_chance(random, 0.2);
    spec.pose.flip_y = random_chance(random, 0.2);
    spec.one_way.y = random_chance(random, 0.1) ? -1 : 0;
    spec.layer = MODEL_LAYER_NAMES[pick(random, MODEL_LAYERS)];
    spec.label = random_chance(random, 0.1) ? spec.layer : "";
    spec.group = random_chance(random, 0.3) ? 1 + pick(random, 2) : 0;
    spec.fixed = random_chance(random, model->fixed_chance);
    spec.sensor = random_chance(random, 0.1);
    spec.continuous = random_chance(random, 0.05);
    return spec;
}

static void init_put_bodies(ModelChange *change, const WorldModel *model, Random *random) {
    pick_ids(change, random);
    for (uint32_t i = 0; i < change->count; i++) {
        change->bodies[i] = random_body(change->ids[i], model, random);
    }
    if (random_chance(random, 0.1)) {
        change->bodies[change->count - 1] = (BodySpec){.id = model_id(0), .shape_id = 99};
        change->refusal = ERROR_NOT_FOUND;
    }
}

static void init_set_poses(ModelChange *change, const WorldModel *model, Random *random) {
    pick_ids(change, random);
    bool moves_fixed = random_chance(random, 0.2);
    double stride = random_chance(random, 0.8) ? 3 : 80;
    uint32_t shape = pick_shape(model, random);
    uint32_t count = 0;
    for (uint32_t i = 0; i < change->count; i++) {
        const BodySpec *body = &model->now.bodies[model_index(change->ids[i])].spec;
        double reach = !body->fixed || moves_fixed ? stride : 0;
        change->ids[count] = body->id;
        change->x[count] = body->pose.position.x + reach * random_real(random, -1, 1);
        change->y[count] = body->pose.position.y + reach * random_real(random, -1, 1);
        change->angle[count] = body->pose.angle + reach * random_real(random, -1, 1);
        change->shape[count] = body->shape_id && reach == 0 ? body->shape_id : shape;
        change->flip_x[count] = body->pose.flip_x != (reach > 0 && random_chance(random, 0.5));
        count += body->id != 0;
    }
    if (count > 0 && random_chance(random, 0.05)) {
        change->ids[count - 1] = pick(random, 2);
        change->refusal = ERROR_NOT_FOUND;
    }
    change->poses = (Poses){.count = count, .ids = change->ids, .teleported = change->ids};
    change->poses.x = random_chance(random, 0.9) ? change->x : NULL;
    change->poses.y = random_chance(random, 0.9) ? change->y : NULL;
    change->poses.angle = random_chance(random, 0.2) ? change->angle : NULL;
    change->poses.shape = shape && random_chance(random, 0.1) ? change->shape : NULL;
    change->poses.flip_x = random_chance(random, 0.1) ? change->flip_x : NULL;
    change->poses.teleported_count = random_chance(random, 0.2) ? pick(random, count + 1) : 0;
}

static void init_shapes(ModelChange *change, const WorldModel *model, Random *random) {
    change->count = 1 + pick(random, change->kind == CHANGE_PUT_SHAPES ? MODEL_SHAPES : 2);
    for (uint32_t i = 0; i < change->count; i++) {
        change->ids[i] = 1 + pick(random, MODEL_SHAPES);
        change->shapes[i] =
            (ShapeEntry){change->ids[i], model->palette[pick(random, PALETTE_SIZE)]};
        for (uint32_t j = 0; change->kind == CHANGE_REMOVE_SHAPES && j < MODEL_BODIES; j++) {
            if (model->now.bodies[j].spec.shape_id == change->ids[i]) {
                change->refusal = ERROR_CONFLICT;
            }
        }
    }
}

static ChangeKind pick_kind(Random *random) {
    static const int WEIGHTS[] = {
        [CHANGE_PUT_SHAPES] = 8,     [CHANGE_REMOVE_SHAPES] = 4, [CHANGE_PUT_BODIES] = 40,
        [CHANGE_REMOVE_BODIES] = 15, [CHANGE_SET_POSES] = 70,    [CHANGE_SET_LAYERS] = 3,
        [CHANGE_CONFIGURE] = 2,      [CHANGE_CLEAR] = 1,         [CHANGE_STEP] = 57,
    };
    ChangeKind kind = 0;
    for (int roll = random_int(random, 0, 199); roll >= WEIGHTS[kind]; kind++) {
        roll -= WEIGHTS[kind];
    }
    return kind;
}

void change_init(ModelChange *change, const WorldModel *model, Random *random) {
    change->kind = pick_kind(random);
    change->refusal = ERROR_NONE;
    switch (change->kind) {
    case CHANGE_PUT_SHAPES:
    case CHANGE_REMOVE_SHAPES:
        init_shapes(change, model, random);
        break;
    case CHANGE_PUT_BODIES:
        init_put_bodies(change, model, random);
        break;
    case CHANGE_REMOVE_BODIES:
        pick_ids(change, random);
        break;
    case CHANGE_SET_POSES:
        init_set_poses(change, model, random);
        break;
    case CHANGE_SET_LAYERS:
        change->never.a = MODEL_LAYER_NAMES[pick(random, MODEL_LAYERS)];
        change->never.b = MODEL_LAYER_NAMES[pick(random, MODEL_LAYERS)];
        break;
    case CHANGE_STEP:
        change->options.within = random_chance(random, 0.7) ? WITHIN_OVERLAP : pick(random, 4);
        change->options.detail = (Detail)pick(random, 3);
        change->options.max_results = NO_LIMIT;
        change->step = (Step){.contacts = random_chance(random, 0.6) ? &change->options : NULL};
        break;
    case CHANGE_CONFIGURE:
    case CHANGE_CLEAR:
        break;
    }
}

bool change_world(ModelChange *change, World *world, Work *work) {
    switch (change->kind) {
    case CHANGE_PUT_SHAPES:
        return world_put_shapes(world, change->shapes, change->count, work);
    case CHANGE_REMOVE_SHAPES:
        return world_remove_shapes(world, change->ids, change->count, work);
    case CHANGE_PUT_BODIES:
        return world_put_bodies(world, change->bodies, change->count, work);
    case CHANGE_REMOVE_BODIES:
        return world_remove_bodies(world, change->ids, change->count, work);
    case CHANGE_SET_POSES:
        return world_set_poses(world, &change->poses, work);
    case CHANGE_SET_LAYERS:
        return world_set_layers(world, &(LayerSpec){.never = &change->never, .never_count = 1},
                                work);
    case CHANGE_CONFIGURE:
        return world_configure(world, MODEL_FRAMES, 0, work);
    case CHANGE_CLEAR:
        return world_clear(world, work);
    case CHANGE_STEP:
        break;
    }
    if (!step_prepare(world, &change->step, &change->stepped, work)) {
        return false;
    }
    step_commit(world, &change->stepped);
    return true;
}

static void put_body(WorldModel *model, const BodySpec *spec) {
    ModelBody *body = &model->now.bodies[model_index(spec->id)];
    if (body->spec.id == 0) {
        *body = (ModelBody){.spec.pose.scale = 1, .life = ++model->lives};
    }
    Pose pose = spec->has_pose ? spec->pose : body->spec.pose;
    body->spec = *spec;
    body->spec.pose = pose;
    body->spec.has_pose = true;
}

static void set_poses(WorldModel *model, const Poses *poses) {
    for (uint32_t i = 0; i < poses->count; i++) {
        ModelBody *body = &model->now.bodies[model_index(poses->ids[i])];
        Pose *pose = &body->spec.pose;
        pose->position.x = poses->x ? poses->x[i] : pose->position.x;
        pose->position.y = poses->y ? poses->y[i] : pose->position.y;
        pose->angle = poses->angle ? poses->angle[i] : pose->angle;
        pose->flip_x = poses->flip_x ? poses->flip_x[i] : pose->flip_x;
        if (poses->shape) {
            body->spec.shape_id = poses->shape[i];
            body->spec.own_shape = NULL;
        }
        body->jumps += i < poses->teleported_count;
    }
}

static void record_step(WorldModel *model, const Stepped *stepped) {
    if (model->frame_count == MODEL_FRAMES) {
        memmove(model->frames, model->frames + 1, --model->frame_count * sizeof(ModelState));
    }
    model->now.time = stepped->time;
    model->frames[model->frame_count++] = model->now;
    if (stepped->has_contacts) {
        memset(model->reported, 0, sizeof model->reported);
        for (uint32_t i = 0; i < stepped->contacts.count; i++) {
            uint32_t a = model_index(stepped->contacts.a[i]);
            uint32_t b = model_index(stepped->contacts.b[i]);
            model->reported[a][b][0] = model->now.bodies[a].life;
            model->reported[a][b][1] = model->now.bodies[b].life;
        }
    }
}

void change_model(const ModelChange *change, WorldModel *model) {
    for (uint32_t i = 0; change->kind <= CHANGE_REMOVE_BODIES && i < change->count; i++) {
        if (change->kind == CHANGE_PUT_SHAPES) {
            model->now.shapes[change->ids[i]] = change->shapes[i].shape;
        } else if (change->kind == CHANGE_REMOVE_SHAPES) {
            model->now.shapes[change->ids[i]] = NULL;
        } else if (change->kind == CHANGE_PUT_BODIES) {
            put_body(model, &change->bodies[i]);
        } else {
            model->now.bodies[model_index(change->ids[i])] = (ModelBody){0};
        }
    }
    if (change->kind == CHANGE_SET_POSES) {
        set_poses(model, &change->poses);
    } else if (change->kind == CHANGE_SET_LAYERS) {
        model->never = change->never;
    } else if (change->kind == CHANGE_STEP) {
        record_step(model, &change->stepped);
    } else if (change->kind == CHANGE_CLEAR) {
        memset(&model->now, 0, sizeof model->now);
        memset(model->reported, 0, sizeof model->reported);
        model->frame_count = 0;
        model->never = (LayerPair){0};
    }
}
