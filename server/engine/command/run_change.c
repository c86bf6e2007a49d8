// The commands that change a world.
#include "command/read_query.h"
#include "message/read_shape.h"
#include "message/write_result.h"
#include "query/step.h"

#define ENTRY_COST 8

static bool read_shape_entry(Call *call, const PbShape *message, ShapeEntry *entry) {
    *entry = (ShapeEntry){.id = message->id};
    if (check_id(message->id, "id", call->error)) {
        entry->shape = read_shape(message->parts, message->n_parts, call->limits,
                                  world_budget(call->world), call->work);
    }
    return entry->shape != NULL;
}

bool run_put_shapes(Call *call, const PbCommand *command) {
    const PbPutShapes *message = command->put_shapes;
    Work *work = call->work;
    ShapeEntry *entries = result_alloc(work, message->n_shapes, sizeof *entries);
    uint32_t count = 0;
    for (; count < message->n_shapes && work_poll(work, ENTRY_COST); count++) {
        if (!read_shape_entry(call, message->shapes[count], &entries[count])) {
            within_entry(call->error, "shapes", count);
            break;
        }
    }
    bool done = work_ok(work) && world_put_shapes(call->world, entries, count, work);
    for (uint32_t i = 0; i < count; i++) {
        shape_release(entries[i].shape);
    }
    return done;
}

bool run_remove_shapes(Call *call, const PbCommand *command) {
    const PbRemoveShapes *message = command->remove_shapes;
    return check_ids(message->ids, message->n_ids, "ids", call->work) &&
           world_remove_shapes(call->world, message->ids, (uint32_t)message->n_ids, call->work);
}

static bool read_body(Call *call, const PbBody *message, BodySpec *body) {
    Error *error = call->error;
    *body = (BodySpec){
        .id = message->id,
        .shape_id = message->shape,
        .layer = message->layer,
        .label = message->label,
        .group = message->group,
        .keep_shape = message->keep_shape,
        .has_pose = message->pose != NULL,
        .fixed = message->fixed,
        .sensor = message->sensor,
        .continuous = message->continuous,
    };
    if (!check_id(message->id, "id", error) ||
        !check_one_shape(message->shape, message->n_parts, error) ||
        !read_pose(message->pose, &body->pose, error) ||
        !check_name(message->layer, "layer", call->limits, error) ||
        !read_vec(message->one_way, "one_way", &body->one_way, error) ||
        !check_name(message->label, "label", call->limits, error)) {
        return false;
    }
    if (message->keep_shape) {
        return (message->shape == 0 && message->n_parts == 0) ||
               error_at(error, ERROR_INVALID, "keep_shape",
                        "a body that keeps its shape takes neither `shape` nor `parts`");
    }
    if (message->shape != 0) {
        return true;
    }
    if (message->n_parts == 0) {
        return error_at(error, ERROR_INVALID, "parts", "a body needs a `shape` or `parts`");
    }
    body->own_shape = read_shape(message->parts, message->n_parts, call->limits,
                                 world_budget(call->world), call->work);
    return body->own_shape != NULL;
}

bool run_put_bodies(Call *call, const PbCommand *command) {
    const PbPutBodies *message = command->put_bodies;
    Work *work = call->work;
    BodySpec *bodies = result_alloc(work, message->n_bodies, sizeof *bodies);
    uint32_t count = 0;
    for (; count < message->n_bodies && work_poll(work, ENTRY_COST); count++) {
        if (!read_body(call, message->bodies[count], &bodies[count])) {
            within_entry(call->error, "bodies", count);
            break;
        }
    }
    bool done = work_ok(work) && world_put_bodies(call->world, bodies, count, work);
    for (uint32_t i = 0; i < count; i++) {
        if (bodies[i].own_shape) {
            shape_release(bodies[i].own_shape);
        }
    }
    return done;
}

bool run_remove_bodies(Call *call, const PbCommand *command) {
    const PbRemoveBodies *message = command->remove_bodies;
    return check_ids(message->ids, message->n_ids, "ids", call->work) &&
           world_remove_bodies(call->world, message->ids, (uint32_t)message->n_ids, call->work);
}

static bool check_column(size_t count, const char *field, const PbSetPoses *message, Error *error) {
    return count == 0 || check_length(count, field, message->n_ids, "ids", error);
}

bool run_set_poses(Call *call, const PbCommand *command) {
    const PbSetPoses *message = command->set_poses;
    Work *work = call->work;
    // protobuf-c leaves an empty array NULL, which is how the world knows to leave a value alone.
    Poses poses = {
        .count = (uint32_t)message->n_ids,
        .ids = message->ids,
        .x = message->x,
        .y = message->y,
        .angle = message->angle,
        .shape = message->shape,
        .flip_x = message->flip_x,
        .teleported = message->teleported,
        .teleported_count = (uint32_t)message->n_teleported,
    };
    return check_column(message->n_x, "x", message, call->error) &&
           check_column(message->n_y, "y", message, call->error) &&
           check_column(message->n_angle, "angle", message, call->error) &&
           check_column(message->n_shape, "shape", message, call->error) &&
           check_column(message->n_flip_x, "flip_x", message, call->error) &&
           check_ids(message->ids, message->n_ids, "ids", work) &&
           read_coordinates(message->x, message->n_x, "x", work) &&
           read_coordinates(message->y, message->n_y, "y", work) &&
           read_coordinates(message->angle, message->n_angle, "angle", work) &&
           check_ids(message->shape, message->n_shape, "shape", work) &&
           check_ids(message->teleported, message->n_teleported, "teleported", work) &&
           world_set_poses(call->world, &poses, work);
}

static bool read_layer_pairs(Call *call, PbLayerPair *const *messages, size_t count,
                             const char *field, const LayerPair **read) {
    LayerPair *pairs = result_alloc(call->work, count, sizeof *pairs);
    for (size_t i = 0; i < count && work_poll(call->work, ENTRY_COST); i++) {
        pairs[i] = (LayerPair){messages[i]->a, messages[i]->b};
        if (!check_name(pairs[i].a, "a", call->limits, call->error) ||
            !check_name(pairs[i].b, "b", call->limits, call->error)) {
            return within_entry(call->error, field, i);
        }
    }
    *read = pairs;
    return work_ok(call->work);
}

bool run_set_layers(Call *call, const PbCommand *command) {
    const PbSetLayers *message = command->set_layers;
    for (size_t i = 0; i < message->n_names && work_poll(call->work, ENTRY_COST); i++) {
        if (!check_name(message->names[i], "", call->limits, call->error)) {
            return within_entry(call->error, "names", i);
        }
    }
    LayerSpec layers = {
        .names = (const char *const *)message->names,
        .name_count = (uint32_t)message->n_names,
        .only_count = (uint32_t)message->n_only,
        .never_count = (uint32_t)message->n_never,
    };
    return read_layer_pairs(call, message->only, message->n_only, "only", &layers.only) &&
           read_layer_pairs(call, message->never, message->n_never, "never", &layers.never) &&
           world_set_layers(call->world, &layers, call->work);
}

bool run_step(Call *call, const PbCommand *command) {
    const PbStep *message = command->step;
    ContactOptions options;
    Step step = {
        .has_time = message->when_case == COLLIDE__V1__STEP__WHEN_TIME,
        .contacts = message->contacts ? &options : NULL,
    };
    Stepped stepped;
    if ((step.has_time && !read_time(message->time, "time", &step.time, call->error)) ||
        !read_contact_options(call, message->contacts, "contacts", &options) ||
        !step_prepare(call->world, &step, &stepped, call->work)) {
        return false;
    }
    write_stepped(call->writer, &stepped, message->contacts && message->contacts->packed);
    if (!call_seal(call)) {
        return false;
    }
    if (call->overlays && stepped.has_contacts) {
        ViewPair views;
        if (!read_views(call, NULL, 0, 0, &views)) {
            return false;
        }
        overlays_add_contacts(call->overlays, views, NULL, &stepped.contacts);
        view_cache_close(call->cache);
    }
    step_commit(call->world, &stepped);
    return true;
}

bool run_configure(Call *call, const PbCommand *command) {
    const PbConfigure *message = command->configure;
    uint32_t frames = message->history_frames;
    double tolerance;
    double linger; // it is the host's to use
    return limit_check(call->limits->history_frames, frames, "frames", "history_frames",
                       call->error) &&
           read_size(message->tolerance, "tolerance", &tolerance, call->error) &&
           read_time(message->linger_seconds, "linger_seconds", &linger, call->error) &&
           world_configure(call->world, frames, tolerance, call->work);
}

bool run_clear(Call *call, const PbCommand *command) {
    (void)command;
    return world_clear(call->world, call->work);
}
