// The calls that change a world. They write to its mirror, and keep any error for the next sync.
#include <math.h>

#include "failure.h"
#include "message.h"
#include "world_internal.h"

// A Part, and the one message under it that CollidePart cannot hold with its pointer set.
typedef struct LinkedPart {
    Collide__V1__Part part;
    CollideMask mask;
} LinkedPart;

// The parts as messages that borrow from them, in the world's scratch memory.
static Collide__V1__Part **link_parts(CollideWorld *world, const CollidePart *parts, size_t count,
                                      CollideError *error) {
    slab_reset(&world->scratch);
    Collide__V1__Part **pointers = slab_take(&world->scratch, count * sizeof(Collide__V1__Part *));
    LinkedPart *linked = slab_take(&world->scratch, count * sizeof *linked);
    if (!pointers || !linked) {
        failure_of_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        // The members of each union share one address, and those of each oneof one pointer.
        CollidePart *given = (CollidePart *)&parts[i];
        linked[i].part = (Collide__V1__Part){
            .name = (char *)given->name, .geometry_case = given->kind, .rect = &given->rect};
        if (given->kind == COLLIDE__V1__PART__GEOMETRY_MASK) {
            linked[i].mask = given->mask;
            linked[i].mask.png = &given->png;
            linked[i].part.mask = &linked[i].mask;
        }
        pointers[i] = &linked[i].part;
    }
    return pointers;
}

void collide_put_shape(CollideWorld *world, uint32_t id, const CollidePart *parts, size_t count) {
    CollideShape shape = {
        .id = id, .n_parts = count, .parts = link_parts(world, parts, count, world_fault(world))};
    if (shape.parts) {
        mirror_put_shape(&world->mirror, &shape, world_fault(world));
    }
}

static void put_body(CollideWorld *world, const CollideBody *body, bool keep_shape) {
    bool one_way = body->one_way.x != 0 || body->one_way.y != 0;
    Collide__V1__Body message = {
        .id = body->id,
        .shape = body->shape,
        .n_parts = body->part_count,
        .parts = link_parts(world, body->parts, body->part_count, world_fault(world)),
        .pose = (CollidePose *)&body->pose,
        .layer = (char *)body->layer,
        .group = body->group,
        .fixed = body->fixed,
        .sensor = body->sensor,
        .continuous = body->continuous,
        .one_way = one_way ? (CollideVec2 *)&body->one_way : NULL,
        .label = (char *)body->label,
        .keep_shape = keep_shape,
    };
    if (message.parts) {
        mirror_put_body(&world->mirror, &message, world_fault(world));
    }
}

void collide_put_body(CollideWorld *world, const CollideBody *body) {
    put_body(world, body, false);
}

void collide_update_body(CollideWorld *world, const CollideBody *body) {
    CollideBody shapeless = *body;
    shapeless.shape = 0;
    shapeless.part_count = 0;
    put_body(world, &shapeless, true);
}

void collide_remove_shape(CollideWorld *world, uint32_t id) {
    mirror_remove_shape(&world->mirror, id, world_fault(world));
}

// Whether it can only be a body that came in an update.
static bool is_copied(const CollideWorld *world, uint32_t id) {
    return world->follows && !entry_table_find(&world->mirror.bodies, id);
}

void collide_remove_body(CollideWorld *world, uint32_t id) {
    if (is_copied(world, id)) {
        CollideRemoveBodies removal = {.n_ids = 1, .ids = &id};
        world_pass_on(world, &(CollideCommand){.command_case = KIND(REMOVE_BODIES),
                                               .remove_bodies = &removal});
        return;
    }
    mirror_remove_body(&world->mirror, id, world_fault(world));
}

// Apart, so that the usual case needs no stack frame.
__attribute__((noinline)) static void set_any_position(CollideWorld *world, uint32_t id, double x,
                                                       double y) {
    if (is_copied(world, id)) {
        CollideSetPoses poses = {.n_ids = 1, .ids = &id, .n_x = 1, .x = &x, .n_y = 1, .y = &y};
        world_pass_on(world,
                      &(CollideCommand){.command_case = KIND(SET_POSES), .set_poses = &poses});
        return;
    }
    TableEntry *body = mirror_find_body(&world->mirror, id, world_fault(world));
    if (body) {
        mirror_set_position(&world->mirror, body, x, y, world_fault(world));
    }
}

void collide_set_position(CollideWorld *world, uint32_t id, double x, double y) {
    TableEntry *body = entry_table_find(&world->mirror.bodies, id);
    if (body && body->draft.wanted && fabs(x) <= MAX_COORDINATE && fabs(y) <= MAX_COORDINATE) {
        mirror_place(&world->mirror, body, x, y);
    } else {
        set_any_position(world, id, x, y);
    }
}

void collide_set_pose(CollideWorld *world, uint32_t id, const CollidePose *pose) {
    TableEntry *body = mirror_find_body(&world->mirror, id, world_fault(world));
    if (body) {
        mirror_set_pose(&world->mirror, body, pose, world_fault(world));
    }
}

void collide_set_shape(CollideWorld *world, uint32_t id, uint32_t shape) {
    TableEntry *body = mirror_find_body(&world->mirror, id, world_fault(world));
    if (body) {
        mirror_set_shape(&world->mirror, body, shape, world_fault(world));
    }
}

void collide_teleport(CollideWorld *world, uint32_t id, double x, double y) {
    TableEntry *body = mirror_find_body(&world->mirror, id, world_fault(world));
    if (body && mirror_set_position(&world->mirror, body, x, y, world_fault(world))) {
        entry_table_mark(&world->mirror.bodies, body, CHANGE_TELEPORT);
    }
}

const CollidePose *collide_get_pose(const CollideWorld *world, uint32_t id) {
    const TableEntry *body = entry_table_find(&world->mirror.bodies, id);
    return body && body->draft.wanted && !(body->unknown & CHANGES_OF_POSE) ? &body->pose : NULL;
}

void collide_set_layers(CollideWorld *world, const CollideLayers *layers) {
    mirror_set_layers(&world->mirror, layers, world_fault(world));
}

void collide_configure(CollideWorld *world, const CollideSettings *settings) {
    mirror_configure(&world->mirror, settings, world_fault(world));
}

void collide_clear(CollideWorld *world) {
    mirror_clear(&world->mirror);
    world->steps.has_counted = world->steps.has_time = false;
    world->follows = false;
}

static bool check_allowed(const CollideCommand *command, CollideError *error) {
    switch (command->command_case) {
    case KIND(OPEN):
    case KIND(DROP):
        return failure_set(error, COLLIDE_INVALID,
                           "a world opens itself from its options, and collide_drop drops it");
    case KIND(SAVEPOINT):
    case KIND(ROLLBACK):
        return failure_set(error, COLLIDE_INVALID,
                           "only collide_apply and collide_roll_back can roll a world back");
    default:
        return true;
    }
}

// For an adopted command, which has no NULL where a message should be.
static bool apply_change(CollideWorld *world, const CollideCommand *command, CollideError *error) {
    Mirror *mirror = &world->mirror;
    bool applied = true;
    switch (command->command_case) {
    case KIND(PUT_SHAPES):
        for (size_t i = 0; applied && i < command->put_shapes->n_shapes; i++) {
            applied = mirror_put_shape(mirror, command->put_shapes->shapes[i], error);
        }
        return applied;
    case KIND(PUT_BODIES):
        for (size_t i = 0; applied && i < command->put_bodies->n_bodies; i++) {
            applied = mirror_put_body(mirror, command->put_bodies->bodies[i], error);
        }
        return applied;
    case KIND(REMOVE_SHAPES):
        for (size_t i = 0; applied && i < command->remove_shapes->n_ids; i++) {
            applied = mirror_remove_shape(mirror, command->remove_shapes->ids[i], error);
        }
        return applied;
    case KIND(REMOVE_BODIES):
        for (size_t i = 0; applied && i < command->remove_bodies->n_ids; i++) {
            applied = mirror_remove_body(mirror, command->remove_bodies->ids[i], error);
        }
        return applied;
    case KIND(SET_POSES):
        return mirror_set_poses(mirror, command->set_poses, error);
    case KIND(SET_LAYERS):
        return mirror_set_layers(mirror, command->set_layers, error);
    case KIND(CONFIGURE):
        return mirror_configure(mirror, command->configure, error);
    case KIND(CLEAR):
        collide_clear(world);
        return true;
    default:
        return check_allowed(command, error) &&
               failure_set(error, COLLIDE_INVALID, "the command is empty");
    }
}

static bool places_copied_bodies(const CollideWorld *world, const CollideCommand *command) {
    const CollideSetPoses *poses =
        command->command_case == KIND(SET_POSES) ? command->set_poses : NULL;
    bool all = poses && world->follows;
    for (size_t i = 0; all && poses->ids && i < poses->n_ids; i++) {
        all = is_copied(world, poses->ids[i]);
    }
    return all;
}

CollideTicket collide_command(CollideWorld *world, const CollideCommand *command) {
    if (command->command_case == KIND(EDIT_MASK)) {
        return collide_edit_mask(world, command->edit_mask);
    }
    if (command->command_case == KIND(STEP) || command_is_query(command->command_case)) {
        return world_ask(world, command->command_case, command->step);
    }
    if (places_copied_bodies(world, command)) {
        world_pass_on(world, command);
        return 0;
    }
    slab_reset(&world->scratch);
    ProtobufCAllocator allocator = slab_allocator(&world->scratch);
    const CollideCommand *adopted =
        message_adopt(&collide__v1__command__descriptor, command, &allocator, world_fault(world));
    if (adopted) {
        apply_change(world, adopted, world_fault(world));
    }
    return 0;
}

bool collide_load_scene(CollideWorld *world, const char *path, CollideError *error) {
    CollideRequest *scene = collide_read_scene(path, true, error);
    if (!scene) {
        return false;
    }
    bool allowed = true;
    for (size_t i = 0; allowed && i < scene->n_commands; i++) {
        allowed = check_allowed(scene->commands[i], error);
    }
    for (size_t i = 0; allowed && i < scene->n_commands; i++) {
        collide_command(world, scene->commands[i]);
    }
    collide_free_scene(scene);
    return allowed;
}
