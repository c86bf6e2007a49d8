#include "mirror.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "level.h"
#include "message.h"

void mirror_clear(Mirror *mirror) {
    entry_table_fini(&mirror->shapes);
    entry_table_fini(&mirror->bodies);
    draft_fini(&mirror->layers);
    for (size_t i = 0; i < mirror->layer_count; i++) {
        free(mirror->layer_names[i]);
    }
    *mirror = (Mirror){.settings = mirror->settings,
                       .changes = CHANGE_RESET,
                       .uploads = mirror->uploads,
                       .cleared_at = mirror->uploads};
}

void mirror_fini(Mirror *mirror) {
    mirror_clear(mirror);
    draft_fini(&mirror->settings);
}

// Takes `message` over. False if it makes no difference.
static bool revise(Draft *draft, void *message) {
    if (draft->wanted && message_equal(draft->wanted, message)) {
        message_free(message);
        return false;
    }
    draft_replace(draft, message);
    return true;
}

static bool check_number(uint32_t id, const char *field, double value, CollideError *error) {
    if (fabs(value) <= MAX_COORDINATE) {
        return true;
    }
    failure_set(error, COLLIDE_INVALID, "must be finite and within 1e9, not %g", value);
    error->id = id;
    return failure_at(error, field);
}

static bool check_position(uint32_t id, double x, double y, CollideError *error) {
    return check_number(id, "pose.x", x, error) && check_number(id, "pose.y", y, error);
}

static bool check_pose(uint32_t id, const CollidePose *pose, CollideError *error) {
    return check_position(id, pose->x, pose->y, error) &&
           check_number(id, "pose.angle", pose->angle, error);
}

// `changes` are marked if the message makes a difference.
static TableEntry *put(const Mirror *mirror, EntryTable *table, uint32_t id,
                       const ProtobufCMessageDescriptor *descriptor, const void *source,
                       unsigned changes, CollideError *error) {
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
    TableEntry *entry = level_find_or_add(mirror, table, id);
    if (!entry) {
        message_free(message);
        failure_of_memory(error);
        return NULL;
    }
    entry_table_mark(table, entry, revise(&entry->draft, message) ? changes : 0);
    return entry;
}

bool mirror_put_shape(Mirror *mirror, const CollideShape *shape, CollideError *error) {
    return put(mirror, &mirror->shapes, shape->id, &collide__v1__shape__descriptor, shape,
               CHANGE_PUT, error) != NULL;
}

// Even the shape that a body had before undoes its edits.
static void renew_geometry(Mirror *mirror, TableEntry *body) {
    if (entry_is_edited(body)) {
        body->draft.upload = 0;
        entry_table_mark(&mirror->bodies, body, CHANGE_WHOLE);
    }
    if (body->changes & CHANGES_OF_SHAPE) {
        body->geometry = ++mirror->uploads;
        body->unknown &= ~CHANGES_OF_SHAPE;
    }
}

// Turns `keep_shape` into the shape that is kept.
static bool take_kept_shape(Mirror *mirror, Collide__V1__Body *body, CollideError *error) {
    if (body->shape != 0 || body->n_parts > 0) {
        failure_set(error, COLLIDE_INVALID, "a body that keeps its shape takes no other");
        error->id = body->id;
        return failure_at(error, "keep_shape");
    }
    const TableEntry *entry = mirror_find_body(mirror, body->id, error);
    if (!entry) {
        return false;
    }
    const Collide__V1__Body *old = entry->draft.wanted;
    body->keep_shape = false;
    body->shape = old->shape;
    body->n_parts = old->n_parts;
    body->parts = old->parts;
    return true;
}

bool mirror_put_body(Mirror *mirror, const Collide__V1__Body *body, CollideError *error) {
    Collide__V1__Body unplaced = *body;
    unplaced.pose = NULL;
    if ((body->pose && !check_pose(body->id, body->pose, error)) ||
        (body->keep_shape && !take_kept_shape(mirror, &unplaced, error))) {
        return false;
    }
    TableEntry *entry = put(mirror, &mirror->bodies, body->id, &collide__v1__body__descriptor,
                            &unplaced, body->keep_shape ? CHANGE_PUT : CHANGE_WHOLE, error);
    if (entry && entry->unknown != 0) {
        // Its message may have been the same only for want of values.
        entry->draft.upload = 0;
        entry_table_mark(&mirror->bodies, entry, body->keep_shape ? CHANGE_PUT : CHANGE_WHOLE);
        entry->unknown &= body->keep_shape ? ~CHANGE_PUT : 0;
    }
    if (entry && !body->keep_shape) {
        renew_geometry(mirror, entry);
    }
    return entry && (!body->pose || mirror_set_pose(mirror, entry, body->pose, error));
}

static void remove_entry(const Mirror *mirror, EntryTable *table, uint32_t id) {
    TableEntry *entry = entry_table_find(table, id);
    if (entry) {
        draft_replace(&entry->draft, NULL);
        // The server may refuse to remove a shape, so what it last took stays until it has.
        if (table == &mirror->bodies) {
            draft_forget_accepted(&entry->draft);
        }
        entry->pose = (CollidePose)COLLIDE__V1__POSE__INIT;
        entry->first_move = entry->last_move = 0;
        edits_free(entry->edits);
        entry->edits = NULL;
        entry->geometry = entry->accepted_geometry = 0;
        entry->hides_original = entry->origin != ORIGIN_GAME;
        entry->unknown = entry->accepted_unknown = 0;
        entry_table_mark(table, entry, CHANGE_REMOVE);
    }
}

static bool remove_id(Mirror *mirror, EntryTable *table, uint32_t id, CollideError *error) {
    if (mirror->is_copy && id != 0 && !level_find_or_add(mirror, table, id)) {
        return failure_of_memory(error);
    }
    remove_entry(mirror, table, id);
    return true;
}

bool mirror_remove_body(Mirror *mirror, uint32_t id, CollideError *error) {
    return remove_id(mirror, &mirror->bodies, id, error);
}

// The next body after `body` that has the shape.
static TableEntry *next_user(const Mirror *mirror, uint32_t shape, TableEntry *body) {
    while ((body = entry_table_next(&mirror->bodies, body))) {
        const Collide__V1__Body *message = body->draft.wanted;
        if (message && message->shape == shape && !entry_edits(body)) {
            break;
        }
    }
    return body;
}

bool mirror_remove_shape(Mirror *mirror, uint32_t id, CollideError *error) {
    TableEntry *user = id != 0 ? next_user(mirror, id, NULL) : NULL;
    // Only the server knows whether an unanswered edit has taken a body off its shape.
    while (user && entry_is_edited(user)) {
        user = next_user(mirror, id, user);
    }
    if (user) {
        failure_set(error, COLLIDE_CONFLICT, "body %" PRIu32 " still has shape %" PRIu32, user->id,
                    id);
        error->id = id;
        return false;
    }
    return remove_id(mirror, &mirror->shapes, id, error);
}

// The body's uploaded shape may be replaced or removed later, and its edits must not follow that.
static bool copy_shape_of(const Mirror *mirror, const Collide__V1__Body *body, PendingEdit *edit,
                          CollideError *error) {
    TableEntry *entry = entry_table_find(&mirror->shapes, body->shape);
    CollideShape *shape = entry ? entry->draft.wanted : NULL;
    CollidePutShapes put = {.n_shapes = 1, .shapes = &shape};
    return !shape ||
           (edit->shapes = message_adopt(&collide__v1__put_shapes__descriptor, &put, NULL, error));
}

bool mirror_begin_edit(Mirror *mirror, PendingEdit *edit, CollideError *error) {
    TableEntry *body;
    if (!level_find_body(mirror, edit->body, &body)) {
        return failure_of_memory(error);
    }
    const Collide__V1__Body *message = body ? body->draft.wanted : NULL;
    if (!message) {
        return true;
    }
    const Edits *edits = entry_edits(body);
    edit->geometry = body->edited_geometry = body->geometry;
    if (body->unknown & CHANGE_GEOMETRY) {
        edit->is_blind = true;
        return edits || level_copy_shapes(mirror, &edit->shapes, error);
    }
    bool copied = edits || copy_shape_of(mirror, message, edit, error);
    edit->is_blind = message->shape != 0 && !(edits ? edits->shapes : edit->shapes);
    return copied;
}

bool mirror_end_edit(Mirror *mirror, PendingEdit *edit, const CollideEdited *edited,
                     CollideError *error) {
    TableEntry *body = entry_table_find(&mirror->bodies, edit->body);
    uint64_t geometry = edit->geometry;
    bool matters = body && (geometry == body->geometry || geometry == body->accepted_geometry);
    if (!matters || geometry == 0 || edited->n_tiles == 0) {
        return true;
    }
    if (!edits_add(&body->edits, geometry, edit->part, edited)) {
        mirror->is_adrift = true;
        return failure_of_memory(error);
    }
    if (body->edits->began == 0) {
        body->edits->began = ++mirror->uploads;
        body->edits->shapes = edit->shapes;
        edit->shapes = NULL;
    }
    return true;
}

void mirror_remember_layer(Mirror *mirror, const char *name, uint32_t body) {
    bool known = *name == '\0';
    for (size_t i = 0; i < mirror->layer_count && !known; i++) {
        known = strcmp(mirror->layer_names[i], name) == 0;
    }
    // Without the memory, the worst outcome is a NOT_FOUND after a restart.
    char *copy = !known && mirror->layer_count < MAX_LAYERS ? strdup(name) : NULL;
    if (copy) {
        mirror->layer_bodies[mirror->layer_count] = body;
        mirror->layer_names[mirror->layer_count++] = copy;
    }
}

void mirror_accept(Mirror *mirror, EntryTable *table, TableEntry *entry) {
    draft_accept(&entry->draft);
    if (table == &mirror->bodies) {
        const Collide__V1__Body *body = entry->draft.wanted;
        entry->accepted_shape = body->shape;
        entry->accepted_scale = entry->pose.scale;
        entry->accepted_unknown = entry->unknown;
        entry->accepted_geometry = entry->geometry;
        if (!entry_edits(entry)) {
            edits_free(entry->edits);
            entry->edits = NULL;
        }
        mirror_remember_layer(mirror, body->layer, entry->id);
    }
}

static void go_back(Mirror *mirror, EntryTable *table, TableEntry *entry) {
    draft_take_back(&entry->draft);
    if (!entry->draft.wanted && (entry->origin == ORIGIN_GAME || entry->hides_original)) {
        remove_entry(mirror, table, entry->id);
        return;
    }
    if (!entry->draft.wanted) { // the level's is still there
        mirror->is_adrift |= table == &mirror->bodies && !level_restore(mirror, entry);
        entry_table_mark(table, entry, CHANGE_NOTHING);
        return;
    }
    if (table == &mirror->bodies) {
        ((Collide__V1__Body *)entry->draft.wanted)->shape = entry->accepted_shape;
        entry->pose.scale = entry->accepted_scale;
        entry->unknown |= entry->accepted_unknown & ~CHANGES_OF_POSE;
        entry->geometry = entry->accepted_geometry;
        entry->edited_geometry = entry_edits(entry) ? entry->geometry : 0;
    }
    entry_table_mark(table, entry, CHANGE_WHOLE | (entry->unknown != 0 ? CHANGES_OF_POSE : 0));
}

void mirror_take_back(Mirror *mirror, EntryTable *table, TableEntry *entry) {
    go_back(mirror, table, entry);
    if (table == &mirror->shapes && !entry->draft.wanted && entry->origin != ORIGIN_LEVEL) {
        // Each of its bodies would be refused in turn.
        for (TableEntry *body = NULL; (body = next_user(mirror, entry->id, body));) {
            go_back(mirror, &mirror->bodies, body);
        }
    }
}

TableEntry *mirror_find_body(Mirror *mirror, uint32_t id, CollideError *error) {
    TableEntry *body;
    if (!level_find_body(mirror, id, &body)) {
        failure_of_memory(error);
        return NULL;
    }
    if (body && body->draft.wanted) {
        return body;
    }
    failure_set(error, COLLIDE_NOT_FOUND, "no body %" PRIu32 " has been put in this world", id);
    error->id = id;
    return NULL;
}

bool mirror_set_position(Mirror *mirror, TableEntry *body, double x, double y,
                         CollideError *error) {
    if (!check_position(body->id, x, y, error)) {
        return false;
    }
    mirror_place(mirror, body, x, y);
    return true;
}

// All of a pose but its position. `given` says whether its angle and its flip_x are meant.
static void set_orientation_and_scale(Mirror *mirror, TableEntry *body, const CollidePose *pose,
                                      unsigned given) {
    CollidePose *old = &body->pose;
    // SetPoses carries neither flip_y nor scale.
    bool needs_put = !old->flip_y != !pose->flip_y || old->scale != pose->scale;
    entry_table_mark(&mirror->bodies, body,
                     (old->angle != pose->angle ? CHANGE_ANGLE : 0) |
                         (!old->flip_x != !pose->flip_x ? CHANGE_FLIP : 0) |
                         (needs_put ? CHANGE_PUT : 0) | (body->unknown & given));
    body->unknown &= ~given;
    body->draft.upload = needs_put ? 0 : body->draft.upload;
    old->angle = pose->angle;
    old->flip_x = pose->flip_x;
    old->flip_y = pose->flip_y;
    old->scale = pose->scale;
}

bool mirror_set_pose(Mirror *mirror, TableEntry *body, const CollidePose *pose,
                     CollideError *error) {
    if (!check_pose(body->id, pose, error)) {
        return false;
    }
    if ((body->unknown & CHANGE_PUT) && (pose->flip_y || (pose->scale != 0 && pose->scale != 1))) {
        failure_set(error, COLLIDE_INVALID,
                    "a copied body takes a scale or flip_y only from collide_update_body");
        error->id = body->id;
        return failure_at(error, "pose");
    }
    mirror_place(mirror, body, pose->x, pose->y);
    set_orientation_and_scale(mirror, body, pose, CHANGE_ANGLE | CHANGE_FLIP);
    return true;
}

bool mirror_set_shape(Mirror *mirror, TableEntry *body, uint32_t shape, CollideError *error) {
    Collide__V1__Body *message = body->draft.wanted;
    if (message->n_parts > 0 && shape != 0) {
        Collide__V1__Body without_parts = *message;
        without_parts.n_parts = 0;
        without_parts.shape = shape;
        return mirror_put_body(mirror, &without_parts, error);
    }
    if (message->shape != shape) {
        message->shape = shape;
        body->draft.upload = 0;
        entry_table_mark(&mirror->bodies, body, CHANGE_SHAPE);
    }
    renew_geometry(mirror, body);
    return true;
}

// The body's pose with entry `i` of each array that is given.
static CollidePose pose_from(const CollideSetPoses *poses, size_t i, const TableEntry *body) {
    CollidePose pose = body->pose;
    pose.x = poses->n_x > 0 ? poses->x[i] : pose.x;
    pose.y = poses->n_y > 0 ? poses->y[i] : pose.y;
    pose.angle = poses->n_angle > 0 ? poses->angle[i] : pose.angle;
    pose.flip_x = poses->n_flip_x > 0 ? poses->flip_x[i] : pose.flip_x;
    return pose;
}

static bool check_poses(Mirror *mirror, const CollideSetPoses *poses, CollideError *error) {
    const size_t lengths[] = {poses->n_x, poses->n_y, poses->n_angle, poses->n_shape,
                              poses->n_flip_x};
    for (size_t i = 0; i < sizeof lengths / sizeof lengths[0]; i++) {
        if (lengths[i] != 0 && lengths[i] != poses->n_ids) {
            failure_set(error, COLLIDE_INVALID, "each array must be as long as ids, or empty");
            return failure_at(error, "set_poses");
        }
    }
    for (size_t i = 0; i < poses->n_ids; i++) {
        const TableEntry *body = mirror_find_body(mirror, poses->ids[i], error);
        if (!body) {
            return failure_at(error, "set_poses.ids");
        }
        if ((body->unknown & CHANGE_POSITION) && poses->n_x != poses->n_y) {
            failure_set(error, COLLIDE_INVALID, "a copied body takes x and y together");
            return failure_at(error, "set_poses");
        }
        CollidePose pose = pose_from(poses, i, body);
        if (!check_pose(body->id, &pose, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < poses->n_teleported; i++) {
        if (!mirror_find_body(mirror, poses->teleported[i], error)) {
            return failure_at(error, "set_poses.teleported");
        }
    }
    return true;
}

bool mirror_set_poses(Mirror *mirror, const CollideSetPoses *poses, CollideError *error) {
    if (!check_poses(mirror, poses, error)) {
        return false;
    }
    unsigned given =
        (poses->n_angle > 0 ? CHANGE_ANGLE : 0) | (poses->n_flip_x > 0 ? CHANGE_FLIP : 0);
    for (size_t i = 0; i < poses->n_ids; i++) {
        TableEntry *body = entry_table_find(&mirror->bodies, poses->ids[i]);
        CollidePose pose = pose_from(poses, i, body);
        set_orientation_and_scale(mirror, body, &pose, given);
        if (poses->n_x > 0 || poses->n_y > 0) {
            mirror_place(mirror, body, pose.x, pose.y);
        }
        if (poses->n_shape > 0 && !mirror_set_shape(mirror, body, poses->shape[i], error)) {
            return false;
        }
    }
    for (size_t i = 0; i < poses->n_teleported; i++) {
        entry_table_mark(&mirror->bodies, entry_table_find(&mirror->bodies, poses->teleported[i]),
                         CHANGE_TELEPORT);
    }
    return true;
}

bool mirror_set_layers(Mirror *mirror, const CollideLayers *layers, CollideError *error) {
    CollideLayers *copy = message_adopt(&collide__v1__set_layers__descriptor, layers, NULL, error);
    if (!copy) {
        return false;
    }
    mirror->changes |= revise(&mirror->layers, copy) ? CHANGE_LAYERS : 0;
    return true;
}

bool mirror_configure(Mirror *mirror, const CollideSettings *settings, CollideError *error) {
    CollideSettings *copy =
        message_adopt(&collide__v1__configure__descriptor, settings, NULL, error);
    if (!copy) {
        return false;
    }
    // 0 leaves a value as it is.
    CollideSettings old =
        mirror->settings.wanted ? *(CollideSettings *)mirror->settings.wanted : *copy;
    copy->history_frames = copy->history_frames != 0 ? copy->history_frames : old.history_frames;
    copy->tolerance = copy->tolerance != 0 ? copy->tolerance : old.tolerance;
    copy->linger_seconds = copy->linger_seconds != 0 ? copy->linger_seconds : old.linger_seconds;
    mirror->changes |= revise(&mirror->settings, copy) ? CHANGE_SETTINGS : 0;
    return true;
}
