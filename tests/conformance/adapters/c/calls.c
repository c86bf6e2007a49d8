#include "calls.h"

#include <stdlib.h>

#include "generated/commands.h"

#define KIND(NAME) COLLIDE__V1__COMMAND__COMMAND_##NAME
#define GEOMETRY(NAME, name)                                                                       \
    case COLLIDE__V1__PART__GEOMETRY_##NAME:                                                       \
        part.name = *given->name;                                                                  \
        break;

static CollidePart part_of(const Collide__V1__Part *given) {
    CollidePart part = {.name = given->name, .kind = given->geometry_case};
    switch (given->geometry_case) {
        GEOMETRY(RECT, rect)
        GEOMETRY(CIRCLE, circle)
        GEOMETRY(CAPSULE, capsule)
        GEOMETRY(SEGMENT, segment)
        GEOMETRY(POLYGON, polygon)
        GEOMETRY(POLYLINE, polyline)
        GEOMETRY(MASK, mask)
    default:
        break;
    }
    unsigned source = part.kind == COLLIDE__V1__PART__GEOMETRY_MASK ? part.mask.source_case : 0;
    if (source == COLLIDE__V1__MASK__SOURCE_PNG) {
        part.png = *part.mask.png;
    } else if (source == COLLIDE__V1__MASK__SOURCE_BITS) {
        part.bits = *part.mask.bits;
    } else if (source == COLLIDE__V1__MASK__SOURCE_TEXT) {
        part.text = *part.mask.text;
    }
    return part;
}

static CollidePart *new_parts(Collide__V1__Part **given, size_t count) {
    CollidePart *parts = calloc(count + 1, sizeof *parts);
    if (!parts) {
        abort();
    }
    for (size_t i = 0; i < count; i++) {
        parts[i] = part_of(given[i]);
    }
    return parts;
}

static void put_shape(CollideWorld *world, const CollideShape *shape) {
    CollidePart *parts = new_parts(shape->parts, shape->n_parts);
    collide_put_shape(world, shape->id, parts, shape->n_parts);
    free(parts);
}

static void put_body(CollideWorld *world, const Collide__V1__Body *given) {
    CollidePart *parts = new_parts(given->parts, given->n_parts);
    CollideBody body = {.id = given->id,
                        .shape = given->shape,
                        .parts = parts,
                        .part_count = given->n_parts,
                        .pose = given->pose ? *given->pose : (CollidePose){.x = 0},
                        .layer = given->layer,
                        .group = given->group,
                        .fixed = given->fixed,
                        .sensor = given->sensor,
                        .continuous = given->continuous,
                        .one_way = given->one_way ? *given->one_way : (CollideVec2){.x = 0},
                        .label = given->label};
    (given->keep_shape ? collide_update_body : collide_put_body)(world, &body);
    free(parts);
}

static void set_pose(CollideWorld *world, const CollideSetPoses *poses, size_t i) {
    uint32_t id = poses->ids[i];
    bool jumps = false;
    for (size_t j = 0; j < poses->n_teleported; j++) {
        jumps |= poses->teleported[j] == id;
    }
    const CollidePose *known = collide_get_pose(world, id);
    CollidePose pose = known ? *known : (CollidePose){.x = 0};
    if (poses->n_x > 0 || poses->n_y > 0) {
        pose.x = poses->n_x > 0 ? poses->x[i] : pose.x;
        pose.y = poses->n_y > 0 ? poses->y[i] : pose.y;
        (jumps ? collide_teleport : collide_set_position)(world, id, pose.x, pose.y);
    }
    if (poses->n_angle > 0 || poses->n_flip_x > 0) {
        pose.angle = poses->n_angle > 0 ? poses->angle[i] : pose.angle;
        pose.flip_x = poses->n_flip_x > 0 ? poses->flip_x[i] : pose.flip_x;
        collide_set_pose(world, id, &pose);
    }
    if (poses->n_shape > 0) {
        collide_set_shape(world, id, poses->shape[i]);
    }
}

#define QUERY(name, NAME, Type)                                                                    \
    case KIND(NAME):                                                                               \
        return collide_##name(world, command->name);

CollideTicket call_for(CollideWorld *world, const CollideCommand *command) {
    switch (command->command_case) {
        EACH_QUERY(QUERY)
        QUERY(step, STEP, )
        QUERY(edit_mask, EDIT_MASK, )
    case KIND(PUT_SHAPES):
        for (size_t i = 0; i < command->put_shapes->n_shapes; i++) {
            put_shape(world, command->put_shapes->shapes[i]);
        }
        return 0;
    case KIND(REMOVE_SHAPES):
        for (size_t i = 0; i < command->remove_shapes->n_ids; i++) {
            collide_remove_shape(world, command->remove_shapes->ids[i]);
        }
        return 0;
    case KIND(PUT_BODIES):
        for (size_t i = 0; i < command->put_bodies->n_bodies; i++) {
            put_body(world, command->put_bodies->bodies[i]);
        }
        return 0;
    case KIND(REMOVE_BODIES):
        for (size_t i = 0; i < command->remove_bodies->n_ids; i++) {
            collide_remove_body(world, command->remove_bodies->ids[i]);
        }
        return 0;
    case KIND(SET_POSES):
        for (size_t i = 0; i < command->set_poses->n_ids; i++) {
            set_pose(world, command->set_poses, i);
        }
        return 0;
    case KIND(SET_LAYERS):
        collide_set_layers(world, command->set_layers);
        return 0;
    case KIND(CONFIGURE):
        collide_configure(world, command->configure);
        return 0;
    case KIND(CLEAR):
        collide_clear(world);
        return 0;
    case KIND(ROLLBACK):
        collide_roll_back(world);
        return 0;
    default:
        return collide_command(world, command);
    }
}
