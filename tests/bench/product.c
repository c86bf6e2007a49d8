#include "product.h"

#include <stdlib.h>

#include "bench.h"

// Small enough that the server's buffers do not show in its memory.
#define BODIES_A_REQUEST 1000

typedef struct Product {
    Engine engine;
    Link *link;
    uint32_t *ids;
    uint32_t next_to_churn;
} Product;

Collide__V1__Pose *new_pose(Link *link, double x, double y, double angle) {
    Collide__V1__Pose *pose = NEW(link, pose);
    pose->x = x;
    pose->y = y;
    pose->angle = angle;
    return pose;
}

Collide__V1__Moment *new_moment(Link *link, double time) {
    Collide__V1__Moment *moment = NEW(link, moment);
    moment->time = time;
    return moment;
}

Collide__V1__Part *only_part(Link *link, Collide__V1__Part ***parts, size_t *count) {
    *count = 1;
    *parts = link_take(link, 1, sizeof(void *));
    **parts = NEW(link, part);
    return **parts;
}

static void describe_actor(Link *link, const Actor *actor, Collide__V1__Part *part) {
    if (actor->corners == 0) {
        Collide__V1__Circle *circle = CHOOSE(link, part, circle);
        circle->radius = actor->radius;
    } else if (actor->corners == 4) {
        Collide__V1__Rect *rect = CHOOSE(link, part, rect);
        rect->x = -actor->radius;
        rect->y = -actor->half_height;
        rect->width = 2 * actor->radius;
        rect->height = 2 * actor->half_height;
    } else {
        Collide__V1__Polygon *polygon = CHOOSE(link, part, polygon);
        polygon->n_points = (size_t)2 * actor->corners;
        polygon->points = link_take(link, polygon->n_points, sizeof(double));
        actor_outline(actor, polygon->points);
    }
}

Collide__V1__Shape *add_shape(Link *link, uint32_t id) {
    Collide__V1__PutShapes *put = COMMAND(link, put_shapes);
    Collide__V1__Shape *shape = NEW(link, shape);
    shape->id = id;
    put->shapes = link_take(link, 1, sizeof(void *));
    put->shapes[put->n_shapes++] = shape;
    return shape;
}

static Collide__V1__Part *add_part(Link *link, Collide__V1__Shape *shape, char *name) {
    Collide__V1__Part *part = shape->parts[shape->n_parts++] = NEW(link, part);
    part->name = name;
    return part;
}

void add_player_shape(Link *link, uint32_t id) {
    Collide__V1__Shape *shape = add_shape(link, id);
    shape->parts = link_take(link, 3, sizeof *shape->parts);
    Collide__V1__Circle *head = CHOOSE(link, add_part(link, shape, "head"), circle);
    head->y = -12;
    head->radius = 4;
    Collide__V1__Capsule *body = CHOOSE(link, add_part(link, shape, "body"), capsule);
    body->y1 = -3;
    body->y2 = 5;
    body->radius = 6;
    Collide__V1__Rect *feet = CHOOSE(link, add_part(link, shape, "feet"), rect);
    feet->x = -5;
    feet->y = 10;
    feet->width = 10;
    feet->height = 6;
}

Collide__V1__PutBodies *add_put_bodies(Link *link, uint32_t room) {
    Collide__V1__PutBodies *put = COMMAND(link, put_bodies);
    put->bodies = link_take(link, room, sizeof(void *));
    return put;
}

Collide__V1__Body *put_body(Link *link, Collide__V1__PutBodies *put, uint32_t id) {
    Collide__V1__Body *body = NEW(link, body);
    body->id = id;
    put->bodies[put->n_bodies++] = body;
    return body;
}

Collide__V1__Body *add_mask_body(Link *link, uint32_t id, uint32_t side, double cell,
                                 uint8_t *rows) {
    Collide__V1__Body *body = put_body(link, add_put_bodies(link, 1), id);
    body->fixed = true;
    Collide__V1__Mask *mask = CHOOSE(link, only_part(link, &body->parts, &body->n_parts), mask);
    mask->cell_width = mask->cell_height = cell;
    Collide__V1__Bits *bits = CHOOSE(link, mask, bits);
    bits->width = bits->height = side;
    bits->data = (ProtobufCBinaryData){(size_t)side * side / 8, rows};
    return body;
}

static void dress_body(Link *link, Collide__V1__Body *body, const Actor *actor, double x,
                       double y) {
    body->pose = new_pose(link, x, y, actor->angle);
    body->shape = actor->shape;
    if (!actor->shape) {
        describe_actor(link, actor, only_part(link, &body->parts, &body->n_parts));
    }
}

void upload_actors(Link *link, const BenchScene *scene, uint32_t first, uint32_t count) {
    uint32_t end = first + count;
    double *x = allocate(end, 2 * sizeof *x);
    double *y = x + end;
    scene_place(scene, 0, end, x, y);
    for (uint32_t i = first; i < end; i++) {
        const Actor *actor = &scene->actors[i];
        if (actor->shape && (i == first || actor->shape != actor[-1].shape)) {
            Collide__V1__Shape *shape = add_shape(link, actor->shape);
            describe_actor(link, actor, only_part(link, &shape->parts, &shape->n_parts));
        }
    }
    for (uint32_t i = first; i < end;) {
        Collide__V1__PutBodies *put = add_put_bodies(link, BODIES_A_REQUEST);
        for (; i < end && put->n_bodies < BODIES_A_REQUEST; i++) {
            Collide__V1__Body *body = put_body(link, put, (i + 1) * scene->id_stride);
            dress_body(link, body, &scene->actors[i], x[i], y[i]);
            body->fixed = i >= scene->movers;
        }
        link_call(link);
    }
    free(x);
}

Collide__V1__SetPoses *add_poses(Link *link, uint32_t count, uint32_t *ids, double *x, double *y) {
    Collide__V1__SetPoses *poses = COMMAND(link, set_poses);
    poses->n_ids = poses->n_x = poses->n_y = count;
    poses->ids = ids;
    poses->x = x;
    poses->y = y;
    return poses;
}

void add_step_with_contacts(Link *link) {
    Collide__V1__Step *step = COMMAND(link, step);
    step->contacts = NEW(link, contact_options);
    step->contacts->packed = true;
}

Collide__V1__Raycasts *add_casts(Link *link, const Casts *casts) {
    Collide__V1__Raycasts *rays = COMMAND(link, raycasts);
    rays->n_start_x = rays->n_start_y = rays->n_end_x = rays->n_end_y = casts->count;
    rays->start_x = casts->start_x;
    rays->start_y = casts->start_y;
    rays->end_x = casts->end_x;
    rays->end_y = casts->end_y;
    rays->radius = casts->radius;
    rays->skip_inside = true;
    return rays;
}

// An actor's next id is as far on as all the scene's ids span, so an id still tells its actor.
static void add_churn(Product *product) {
    const Engine *engine = &product->engine;
    const BenchScene *scene = engine->scene;
    Link *link = product->link;
    Collide__V1__RemoveBodies *remove = COMMAND(link, remove_bodies);
    remove->ids = link_take(link, scene->churn, sizeof *remove->ids);
    Collide__V1__PutBodies *put = add_put_bodies(link, scene->churn);
    while (remove->n_ids < scene->churn) {
        uint32_t i = product->next_to_churn++ % scene->movers;
        remove->ids[remove->n_ids++] = product->ids[i];
        product->ids[i] += scene->count * scene->id_stride;
        dress_body(link, put_body(link, put, product->ids[i]), &scene->actors[i], engine->x[i],
                   engine->y[i]);
    }
}

static void add_moves(Product *product) {
    Engine *engine = &product->engine;
    const BenchScene *scene = engine->scene;
    if (scene->churn) {
        add_churn(product);
    }
    Collide__V1__SetPoses *poses =
        add_poses(product->link, scene->movers, product->ids, engine->x, engine->y);
    if (scene->spin != 0) {
        poses->angle = link_take(product->link, scene->movers, sizeof *poses->angle);
        for (; poses->n_angle < scene->movers; poses->n_angle++) {
            poses->angle[poses->n_angle] =
                scene->actors[poses->n_angle].angle + scene->spin * engine->tick;
        }
    }
    if (scene->teleporting) {
        poses->n_teleported = scene->movers;
        poses->teleported = product->ids;
    }
}

static uint32_t actor_of(const BenchScene *scene, uint32_t id) {
    // A stride with its top bit set counts down from 2^32.
    uint32_t number = scene->id_stride >> 31 ? -id / -scene->id_stride : id / scene->id_stride;
    return id ? (number - 1) % scene->count : NO_ACTOR;
}

static double product_tick(Engine *engine) {
    Product *product = (Product *)engine;
    add_moves(product);
    add_step_with_contacts(product->link);
    BenchReply reply = link_call(product->link);
    const Collide__V1__PackedContacts *packed =
        reply.results[reply.count - 1]->stepped->contacts->packed;
    for (size_t i = 0; i < packed->n_a; i++) {
        engine_add_touch(engine, (BenchTouch){actor_of(engine->scene, packed->a[i]),
                                              actor_of(engine->scene, packed->b[i]),
                                              packed->push_x[i], packed->push_y[i]});
    }
    return reply.seconds;
}

double product_record(void *context) {
    Product *product = context;
    Engine *engine = &product->engine;
    scene_place(engine->scene, ++engine->tick, engine->scene->movers, engine->x, engine->y);
    add_moves(product);
    COMMAND(product->link, step);
    return link_call(product->link).seconds;
}

static double product_cast(Engine *engine) {
    Link *link = product_link(engine);
    add_casts(link, engine->casts);
    BenchReply reply = link_call(link);
    const Collide__V1__PackedHits *hits = reply.results[0]->packed_hits;
    for (size_t i = 0; i < engine->casts->count; i++) {
        engine->answers[i] = (RayAnswer){actor_of(engine->scene, hits->body[i]), hits->fraction[i],
                                         hits->normal_x[i], hits->normal_y[i]};
    }
    return reply.seconds;
}

static void product_free(Engine *engine) {
    Product *product = (Product *)engine;
    link_free(product->link);
    free(product->ids);
    free(product);
}

Engine *product_new(const Server *server, const BenchScene *scene) {
    static const EngineKind KIND = {"collide", product_tick, product_cast, product_free};
    Product *product = allocate(1, sizeof *product);
    engine_init(&product->engine, &KIND, scene);
    product->link = link_new(server);
    product->ids = allocate(scene->movers, sizeof *product->ids);
    for (uint32_t i = 0; i < scene->movers; i++) {
        product->ids[i] = (i + 1) * scene->id_stride;
    }
    upload_actors(product->link, scene, 0, scene->count);
    return &product->engine;
}

Link *product_link(Engine *engine) {
    return ((Product *)engine)->link;
}
