#include "mirror.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "message.h"

void mirror_clear(Mirror *mirror) {
    roster_fini(&mirror->shapes);
    roster_fini(&mirror->bodies);
    message_free(mirror->layers);
    for (size_t i = 0; i < mirror->layer_count; i++) {
        free(mirror->layer_names[i]);
    }
    *mirror = (Mirror){.settings = mirror->settings, .changes = CHANGE_RESET};
}

void mirror_fini(Mirror *mirror) {
    mirror_clear(mirror);
    message_free(mirror->settings);
}

static Entry *put(Roster *roster, uint32_t id, const ProtobufCMessageDescriptor *descriptor,
                  const void *source, CollideError *error) {
    if (id == 0) {
        failure_set(error, COLLIDE_INVALID, "a %s needs an id other than 0",
                    descriptor->short_name);
        failure_at(error, "id");
        return NULL;
    }
    void *message = message_adopt(descriptor, source, NULL, error);
    if (!message) {
        error->id = id;
        return NULL;
    }
    Entry *entry = roster_find_or_add(roster, id);
    if (!entry) {
        message_free(message);
        failure_of_memory(error);
        return NULL;
    }
    if (!entry->message || !message_equal(entry->message, message)) {
        roster_mark(roster, entry, CHANGE_PUT);
    }
    message_free(entry->message);
    entry->message = message;
    return entry;
}

bool mirror_put_shape(Mirror *mirror, const Collide__V1__Shape *shape, CollideError *error) {
    return put(&mirror->shapes, shape->id, &collide__v1__shape__descriptor, shape, error) != NULL;
}

bool mirror_put_body(Mirror *mirror, const Collide__V1__Body *body, CollideError *error) {
    Collide__V1__Body unplaced = *body;
    unplaced.pose = NULL;
    Entry *entry = put(&mirror->bodies, body->id, &collide__v1__body__descriptor, &unplaced, error);
    if (entry && body->pose) {
        mirror_set_pose(mirror, entry, body->pose);
    }
    return entry != NULL;
}

void mirror_remove(Roster *roster, uint32_t id) {
    Entry *entry = roster_find(roster, id);
    if (entry) {
        message_free(entry->message);
        entry->message = NULL;
        entry->pose = (CollidePose)COLLIDE__V1__POSE__INIT;
        entry->first_move = entry->last_move = 0;
        roster_mark(roster, entry, CHANGE_REMOVE);
    }
}

Entry *mirror_find_body(const Mirror *mirror, uint32_t id, CollideError *error) {
    Entry *body = roster_find(&mirror->bodies, id);
    if (body && body->message) {
        return body;
    }
    failure_set(error, COLLIDE_NOT_FOUND, "no body %" PRIu32 " has been put in this world", id);
    error->id = id;
    return NULL;
}

void mirror_set_position(Mirror *mirror, Entry *body, double x, double y) {
    if (body->pose.x != x || body->pose.y != y || body->first_move != 0) {
        body->pose.x = x;
        body->pose.y = y;
        body->first_move = body->last_move = 0;
        roster_mark(&mirror->bodies, body, CHANGE_POSITION);
    }
}

// All of a pose but its position.
static void set_bearing(Mirror *mirror, Entry *body, const CollidePose *pose) {
    CollidePose *old = &body->pose;
    // SetPoses carries neither flip_y nor scale.
    bool needs_put = !old->flip_y != !pose->flip_y || old->scale != pose->scale;
    roster_mark(&mirror->bodies, body,
                (old->angle != pose->angle ? CHANGE_ANGLE : 0) |
                    (!old->flip_x != !pose->flip_x ? CHANGE_FLIP : 0) |
                    (needs_put ? CHANGE_PUT : 0));
    old->angle = pose->angle;
    old->flip_x = pose->flip_x;
    old->flip_y = pose->flip_y;
    old->scale = pose->scale;
}

void mirror_set_pose(Mirror *mirror, Entry *body, const CollidePose *pose) {
    mirror_set_position(mirror, body, pose->x, pose->y);
    set_bearing(mirror, body, pose);
}

void mirror_set_shape(Mirror *mirror, Entry *body, uint32_t shape) {
    Collide__V1__Body *message = body->message;
    while (message->n_parts > 0 && shape != 0) {
        message_free(message->parts[--message->n_parts]);
    }
    roster_mark(&mirror->bodies, body, message->shape != shape ? CHANGE_SHAPE : 0);
    message->shape = shape;
}

static bool check_poses(const Mirror *mirror, const Collide__V1__SetPoses *poses,
                        CollideError *error) {
    const size_t lengths[] = {poses->n_x, poses->n_y, poses->n_angle, poses->n_shape,
                              poses->n_flip_x};
    for (size_t i = 0; i < sizeof lengths / sizeof lengths[0]; i++) {
        if (lengths[i] != 0 && lengths[i] != poses->n_ids) {
            failure_set(error, COLLIDE_INVALID, "each array must be as long as ids, or empty");
            return failure_at(error, "set_poses");
        }
    }
    for (size_t i = 0; i < poses->n_ids; i++) {
        if (!mirror_find_body(mirror, poses->ids[i], error)) {
            return failure_at(error, "set_poses.ids");
        }
    }
    for (size_t i = 0; i < poses->n_teleported; i++) {
        if (!mirror_find_body(mirror, poses->teleported[i], error)) {
            return failure_at(error, "set_poses.teleported");
        }
    }
    return true;
}

bool mirror_set_poses(Mirror *mirror, const Collide__V1__SetPoses *poses, CollideError *error) {
    if (!check_poses(mirror, poses, error)) {
        return false;
    }
    for (size_t i = 0; i < poses->n_ids; i++) {
        Entry *body = roster_find(&mirror->bodies, poses->ids[i]);
        CollidePose pose = body->pose;
        pose.angle = poses->n_angle > 0 ? poses->angle[i] : pose.angle;
        pose.flip_x = poses->n_flip_x > 0 ? poses->flip_x[i] : pose.flip_x;
        set_bearing(mirror, body, &pose);
        if (poses->n_x > 0 || poses->n_y > 0) {
            mirror_set_position(mirror, body, poses->n_x > 0 ? poses->x[i] : pose.x,
                                poses->n_y > 0 ? poses->y[i] : pose.y);
        }
        if (poses->n_shape > 0) {
            mirror_set_shape(mirror, body, poses->shape[i]);
        }
    }
    for (size_t i = 0; i < poses->n_teleported; i++) {
        roster_mark(&mirror->bodies, roster_find(&mirror->bodies, poses->teleported[i]),
                    CHANGE_TELEPORT);
    }
    return true;
}

bool mirror_set_layers(Mirror *mirror, const CollideLayers *layers, CollideError *error) {
    CollideLayers *copy = message_adopt(&collide__v1__set_layers__descriptor, layers, NULL, error);
    if (!copy) {
        return false;
    }
    if (!mirror->layers || !message_equal(&mirror->layers->base, &copy->base)) {
        mirror->changes |= CHANGE_LAYERS;
    }
    message_free(mirror->layers);
    mirror->layers = copy;
    return true;
}

bool mirror_configure(Mirror *mirror, const CollideSettings *settings, CollideError *error) {
    CollideSettings *copy =
        message_adopt(&collide__v1__configure__descriptor, settings, NULL, error);
    if (!copy) {
        return false;
    }
    // 0 leaves a value as it is.
    CollideSettings old = mirror->settings ? *mirror->settings : *copy;
    copy->history_frames = copy->history_frames != 0 ? copy->history_frames : old.history_frames;
    copy->tolerance = copy->tolerance != 0 ? copy->tolerance : old.tolerance;
    copy->linger_seconds = copy->linger_seconds != 0 ? copy->linger_seconds : old.linger_seconds;
    message_free(mirror->settings);
    mirror->settings = copy;
    mirror->changes |= CHANGE_SETTINGS;
    return true;
}

void mirror_remember_layer(Mirror *mirror, const char *name) {
    bool known = *name == '\0';
    for (size_t i = 0; i < mirror->layer_count && !known; i++) {
        known = strcmp(mirror->layer_names[i], name) == 0;
    }
    // Without the memory, the worst outcome is a NOT_FOUND after a restart.
    char *copy = !known && mirror->layer_count < MAX_LAYERS ? strdup(name) : NULL;
    if (copy) {
        mirror->layer_names[mirror->layer_count++] = copy;
    }
}
