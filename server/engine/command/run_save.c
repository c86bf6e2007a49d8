// The commands that keep a copy of a world. The original answers Save and Share with scenes, and
// the copy runs the Savepoint and Rollback that a Share puts in its scene.
#include "command/read_query.h"
#include "message/write_scene.h"
#include "world/savepoint.h"

// Spreads a set of layers over 53 bits: Fibonacci hashing.
#define LAYERS_HASH(layers) ((layers)*UINT64_C(0x9e3779b97f4a7c15) >> 11)

static bool read_copied_layers(Call *call, char *const *names, size_t count, uint64_t *layers) {
    *layers = count == 0 ? ALL_LAYERS : 0;
    return read_layers(call, names, count, layers);
}

static bool check_frames(WorldSummary world, const char *field, Error *error) {
    return world.frames > 0 || error_at(error, ERROR_OUT_OF_HISTORY, field,
                                        "the history is empty; a Step records a frame");
}

// The rules (layers and tolerance) are left out if the copy must have them already: it holds the
// base frame, and they have not changed since that was recorded.
static void write_frames(Call *call, SceneWriter *scene, const Frames *frames) {
    if (!frames->base || (frames->count > 0 && !view_has_its_own_rules(frames->base))) {
        scene_write_rules(scene, view_cache_rules(call->cache),
                          view_cache_summary(call->cache).history_frames);
    }
    for (uint32_t i = 0; i < frames->count; i++) {
        scene_write_frame(scene, i > 0 ? frames->views[i - 1] : frames->base, frames->views[i]);
    }
}

static bool open_saved_frames(Call *call, const PbSave *message, Frames *frames) {
    WorldSummary world = view_cache_summary(call->cache);
    Error *error = call->error;
    bool has_since = message->start_case == COLLIDE__V1__SAVE__START_SINCE;
    double since = 0;
    *frames = (Frames){0};
    if (has_since && !read_time(message->since, "since", &since, error)) {
        return false;
    }
    if (message->epoch != 0 && message->epoch != world.epoch) {
        return error_at(error, ERROR_OUT_OF_HISTORY, "epoch",
                        "the world has been cleared, rolled back or replaced since epoch %" PRIu64
                        "; start again from a Save with `frame`",
                        message->epoch);
    }
    if (!has_since && !message->frame) {
        return !message->history ||
               view_cache_open_frames(call->cache, NULL, true, frames, call->work);
    }
    return check_frames(world, has_since ? "since" : "frame", error) &&
           view_cache_open_frames(call->cache, has_since ? &since : NULL, message->history, frames,
                                  call->work) &&
           (!has_since || frames->base ||
            error_at(error, ERROR_OUT_OF_HISTORY, "since",
                     "no frame has time %.17g in the history, which runs from %.17g to %.17g; "
                     "start again from a Save with `frame`",
                     since, world.oldest_time, world.newest_time));
}

bool run_save(Call *call, const PbCommand *command) {
    const PbSave *message = command->save;
    uint64_t layers;
    Frames frames;
    if (!read_copied_layers(call, message->layers, message->n_layers, &layers) ||
        !open_saved_frames(call, message, &frames)) {
        return false;
    }
    SceneWriter scene = scene_begin(call->writer, layers, call->limits);
    write_frames(call, &scene, &frames);
    if (!frames.base && !message->frame) {
        const View *newest = frames.count > 0 ? frames.views[frames.count - 1] : NULL;
        scene_write_changes(&scene, newest, view_cache_open(call->cache, NULL, 0, call->work));
    }
    return work_ok(call->work);
}

static void write_update(Call *call, uint64_t layers, const Frames *frames, PbSavepoint *after,
                         PbSavepoint *savepoint) {
    Nest nest = writer_open(call->writer, UPDATE_SCENE);
    SceneWriter scene = scene_begin(call->writer, layers, call->limits);
    if (frames->base) {
        PbRollback rollback = PB_WITH(rollback, .expect = after);
        scene_write_command(&scene, COMMAND(ROLLBACK), &rollback.base);
    } else {
        PbClear clear = PB(CLEAR);
        scene_write_command(&scene, COMMAND(CLEAR), &clear.base);
    }
    write_frames(call, &scene, frames);
    scene_write_command(&scene, COMMAND(SAVEPOINT), &savepoint->base);
    writer_close(call->writer, nest);
    PbUpdate rest = PB_WITH(update, .savepoint = savepoint, .whole = !frames->base);
    writer_merge(call->writer, &rest.base);
}

bool run_share(Call *call, const PbCommand *command) {
    const PbShare *message = command->share;
    PbSavepoint *after = message->after;
    WorldSummary world = view_cache_summary(call->cache);
    uint64_t layers;
    if (!read_copied_layers(call, message->layers, message->n_layers, &layers) ||
        (after && !read_time(after->time, "after.time", &after->time, call->error)) ||
        !check_frames(world, "", call->error)) {
        return false;
    }
    // A copy of other layers is as unfit for a difference as one of another epoch.
    PbSavepoint savepoint =
        PB_WITH(savepoint, .source = world.epoch ^ LAYERS_HASH(~layers), .time = world.newest_time);
    const double *since = after && after->source == savepoint.source ? &after->time : NULL;
    Frames frames;
    if (view_cache_open_frames(call->cache, since, message->history, &frames, call->work)) {
        write_update(call, layers, &frames, after, &savepoint);
    }
    return work_ok(call->work);
}

static bool answer_time(Call *call, double time) {
    PbStepped stepped = PB_WITH(stepped, .time = time);
    writer_merge(call->writer, &stepped.base);
    return call_seal(call);
}

bool run_savepoint(Call *call, const PbCommand *command) {
    SavepointLabel label = {.source = command->savepoint->source};
    return read_time(command->savepoint->time, "time", &label.time, call->error) &&
           answer_time(call, world_summary(call->world).newest_time) &&
           world_set_savepoint(call->world, label, call->work);
}

static bool check_label(const PbSavepoint *expect, SavepointLabel label, Error *error) {
    double time;
    if (!read_time(expect->time, "expect.time", &time, error)) {
        return false;
    }
    if (expect->source != label.source) {
        return error_at(error, ERROR_CONFLICT, "expect.source",
                        "the difference is for a copy of another world, epoch or set of layers; "
                        "this copy needs a whole update");
    }
    return time == label.time ||
           error_at(error, ERROR_CONFLICT, "expect.time",
                    "the difference follows time %.17g, but this copy is at %.17g; apply each "
                    "update once and in order, or get a whole one",
                    time, label.time);
}

bool run_rollback(Call *call, const PbCommand *command) {
    const PbSavepoint *expect = command->rollback->expect;
    SavepointLabel label;
    double newest_time;
    if (!world_find_savepoint(call->world, &label, &newest_time)) {
        return error_at(call->error, ERROR_CONFLICT, "expect",
                        "the world has no savepoint; a copy gets its first from a whole update");
    }
    return (!expect || check_label(expect, label, call->error)) && answer_time(call, newest_time) &&
           world_roll_back(call->world, call->work);
}
