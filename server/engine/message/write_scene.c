#include "message/write_scene.h"

#include "message/write_shape.h"

// Entries in one PutShapes or PutBodies, so that no command takes much memory to decode.
#define BATCH_LENGTH 16384

SceneWriter scene_begin(Writer *writer, uint64_t layers, const Limits *limits) {
    return (SceneWriter){writer, layers, limits, .start = writer->buffer->size};
}

static void open_command(SceneWriter *scene, uint32_t number) {
    scene->command = writer_open(scene->writer, REQUEST_COMMANDS);
    scene->kind = writer_open(scene->writer, number);
}

static void close_command(SceneWriter *scene) {
    Error *error = &scene->writer->work->error;
    writer_close(scene->writer, scene->kind);
    writer_close(scene->writer, scene->command);
    scene->commands++;
    scene->batched = 0;
    size_t size = scene->writer->buffer->size - scene->start;
    (void)(scene->limits &&
           limit_check(scene->limits->request_bytes, size, "bytes of scene", "", error) &&
           limit_check(scene->limits->commands, scene->commands, "commands of scene", "", error));
}

void scene_write_command(SceneWriter *scene, uint32_t number, const ProtobufCMessage *message) {
    open_command(scene, number);
    writer_merge(scene->writer, message);
    close_command(scene);
}

static void end_batch(SceneWriter *scene) {
    if (scene->batched > 0) {
        close_command(scene);
    }
}

// Makes sure that a command of that number is open, with room for one more entry.
static void extend_batch(SceneWriter *scene, uint32_t number) {
    if (scene->batched == BATCH_LENGTH) {
        end_batch(scene);
    }
    if (scene->batched++ == 0) {
        open_command(scene, number);
    }
}

static void put_layer_pair(Writer *writer, uint32_t field, const char *a, const char *b) {
    PbLayerPair pair = PB_WITH(layer_pair, .a = protocol_text(a), .b = protocol_text(b));
    writer_put(writer, field, &pair.base);
}

static void put_layers(SceneWriter *scene, const Rules *rules) {
    open_command(scene, COMMAND(SET_LAYERS));
    PbSetLayers layers =
        PB_WITH(set_layers, .n_names = rules->layer_count - 1, .names = (char **)rules->names + 1);
    writer_merge(scene->writer, &layers.base);
    bool any = false;
    for (uint32_t a = 0; a < rules->layer_count; a++) {
        for (uint32_t b = a; b < rules->layer_count; b++) {
            if ((bool)(rules->met[a] >> b & 1) == rules->exclusive) {
                uint32_t field = rules->exclusive ? SET_LAYERS_ONLY : SET_LAYERS_NEVER;
                put_layer_pair(scene->writer, field, rules->names[a], rules->names[b]);
                any = true;
            }
        }
    }
    // With no `only` pair everything would collide. One that `never` takes back says that nothing
    // does.
    if (rules->exclusive && !any) {
        put_layer_pair(scene->writer, SET_LAYERS_ONLY, rules->names[0], rules->names[0]);
        put_layer_pair(scene->writer, SET_LAYERS_NEVER, rules->names[0], rules->names[0]);
    }
    close_command(scene);
}

void scene_write_rules(SceneWriter *scene, const Rules *rules, uint32_t history_frames) {
    PbConfigure configure =
        PB_WITH(configure, .history_frames = history_frames, .tolerance = rules->tolerance);
    scene_write_command(scene, COMMAND(CONFIGURE), &configure.base);
    put_layers(scene, rules);
}

static void put_shapes(SceneWriter *scene, const View *view, const Ids *ids) {
    for (uint32_t i = 0; i < ids->count && work_ok(scene->writer->work); i++) {
        extend_batch(scene, COMMAND(PUT_SHAPES));
        write_shape(scene->writer, PUT_SHAPES_SHAPES, ids->items[i],
                    view_find_shape(view, ids->items[i]));
    }
    end_batch(scene);
}

static void put_bodies(SceneWriter *scene, const View *view, const Ids *ids, bool keep_shape) {
    for (uint32_t i = 0; i < ids->count && work_ok(scene->writer->work); i++) {
        BodyDetails details;
        if (view_find_details(view, ids->items[i], &details)) {
            extend_batch(scene, COMMAND(PUT_BODIES));
            write_body(scene->writer, PUT_BODIES_BODIES, &details, keep_shape);
        }
    }
}

static void put_tile(SceneWriter *scene, const ChangedTile *tile) {
    PbEditMask edit = PB_WITH(edit_mask, .body = tile->body, .part = tile->part);
    open_command(scene, COMMAND(EDIT_MASK));
    writer_merge(scene->writer, &edit.base);
    write_mask_cells(scene->writer, EDIT_MASK_PATCH, tile->mask, tile->cells);
    close_command(scene);
}

static void change_bodies(SceneWriter *scene, const View *view, const Difference *difference) {
    if (difference->removed.count > 0) {
        PbRemoveBodies removal = PB_WITH(remove_bodies, .n_ids = difference->removed.count,
                                         .ids = difference->removed.items);
        scene_write_command(scene, COMMAND(REMOVE_BODIES), &removal.base);
    }
    put_bodies(scene, view, &difference->put, false);
    put_bodies(scene, view, &difference->updated, true);
    end_batch(scene);
    for (uint32_t i = 0; i < difference->tiles.count && work_ok(scene->writer->work); i++) {
        put_tile(scene, &difference->tiles.items[i]);
    }
    if (difference->posed.count > 0 || difference->teleported.count > 0) {
        PbSetPoses poses = PB(SET_POSES);
        poses.n_ids = poses.n_x = poses.n_y = difference->posed.count;
        poses.n_angle = difference->any_turned ? poses.n_ids : 0;
        poses.n_flip_x = difference->any_flipped ? poses.n_ids : 0;
        poses.n_teleported = difference->teleported.count;
        poses.ids = difference->posed.items;
        poses.x = difference->x;
        poses.y = difference->y;
        poses.angle = difference->angle;
        poses.flip_x = difference->flip_x;
        poses.teleported = difference->teleported.items;
        scene_write_command(scene, COMMAND(SET_POSES), &poses.base);
    }
}

void scene_write_changes(SceneWriter *scene, const View *before, const View *view) {
    Work *work = scene->writer->work;
    ArenaMark mark = arena_mark(&work->results);
    Difference difference;
    if (work_ok(work) && difference_find(before, view, scene->layers, &difference, work)) {
        put_shapes(scene, view, &difference.put_shapes);
        change_bodies(scene, view, &difference);
        const Ids *gone = &difference.removed_shapes;
        if (gone->count > 0) {
            PbRemoveShapes removal =
                PB_WITH(remove_shapes, .n_ids = gone->count, .ids = gone->items);
            scene_write_command(scene, COMMAND(REMOVE_SHAPES), &removal.base);
        }
    }
    arena_rewind(&work->results, mark);
}

void scene_write_frame(SceneWriter *scene, const View *before, const View *frame) {
    scene_write_changes(scene, before, frame);
    PbStep step =
        PB_WITH(step, .when_case = COLLIDE__V1__STEP__WHEN_TIME, .time = view_time(frame));
    scene_write_command(scene, COMMAND(STEP), &step.base);
}
