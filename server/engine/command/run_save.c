// Save: the commands that rebuild a world. Each frame, and then the present, is written as its
// difference from the one before, so scenery and shapes are sent once, and of an edited mask only
// the tiles that have changed.
#include <string.h>

#include "base/list.h"
#include "command/read_query.h"
#include "message/write_shape.h"
#include "shape/mask_build.h"

// Entries in one PutShapes or PutBodies, so that no command takes much memory to decode.
#define BATCH_LENGTH 16384

#define COMPARISON_COST 16

typedef struct SceneWriter {
    Writer *writer;
    const Limits *limits;
    size_t start;
    uint64_t commands;
    uint32_t batched; // entries in the open command, if there is one
    Nest command;
    Nest kind;
} SceneWriter;

typedef struct ChangedTile {
    const Mask *mask;
    Cells cells;
    uint32_t body;
    uint32_t part;
} ChangedTile;

// What became of the bodies between two views.
typedef struct Changes {
    Ids removed;
    Ids put;
    Ids updated; // put with keep_shape
    LIST_OF(ChangedTile) tiles;
    Ids teleported;
    Ids posed; // and for each of those:
    double *x;
    double *y;
    double *angle;
    protobuf_c_boolean *flip_x;
    bool any_turned;
    bool any_flipped;
} Changes;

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
    (void)(limit_check(scene->limits->request_bytes, size, "bytes of scene", "", error) &&
           limit_check(scene->limits->commands, scene->commands, "commands of scene", "", error));
}

static void put_command(SceneWriter *scene, uint32_t number, const ProtobufCMessage *message) {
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

static void save_layers(SceneWriter *scene, const Rules *rules) {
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

// Puts the shapes that are new or replaced, and lists those that have gone.
static bool save_shapes(SceneWriter *scene, const View *view, const View *before, Ids *gone) {
    Work *work = scene->writer->work;
    IdList list;
    if (!view_list_shapes(view, before, &list, work)) {
        return false;
    }
    for (uint32_t i = 0; i < list.count && work_poll(work, COMPARISON_COST); i++) {
        const Shape *shape = view_find_shape(view, list.ids[i]);
        const Shape *old = before ? view_find_shape(before, list.ids[i]) : NULL;
        if (shape && shape != old) {
            extend_batch(scene, COMMAND(PUT_SHAPES));
            write_shape(scene->writer, PUT_SHAPES_SHAPES, list.ids[i], shape);
        } else if (!shape && old && !LIST_ADD(gone, work, list.ids[i])) {
            return false;
        }
    }
    end_batch(scene);
    return work_ok(work);
}

static bool have_same_shape(const BodyDetails *a, const BodyDetails *b) {
    return a->shape_id == b->shape_id &&
           (a->shape_id != 0 || a->body.placed.shape == b->body.placed.shape);
}

// Whether SetPoses can turn one into the other, their shapes aside.
static bool differ_only_in_pose(const BodyDetails *a, const BodyDetails *b) {
    return a->pose.scale == b->pose.scale && a->pose.flip_y == b->pose.flip_y &&
           a->body.layer == b->body.layer && a->body.group == b->body.group &&
           a->body.fixed == b->body.fixed && a->body.sensor == b->body.sensor &&
           a->body.continuous == b->body.continuous &&
           vec_equal(a->body.one_way, b->body.one_way) && strcmp(a->label, b->label) == 0;
}

static bool note_pose(Changes *changes, uint32_t id, const Pose *pose, const Pose *old,
                      Work *work) {
    bool turned = pose->angle != old->angle;
    bool flipped = pose->flip_x != old->flip_x;
    if (!turned && !flipped && vec_equal(pose->position, old->position)) {
        return true;
    }
    uint32_t i = changes->posed.count;
    changes->x[i] = pose->position.x;
    changes->y[i] = pose->position.y;
    changes->angle[i] = pose->angle;
    changes->flip_x[i] = pose->flip_x;
    changes->any_turned |= turned;
    changes->any_flipped |= flipped;
    return LIST_ADD(&changes->posed, work, id);
}

static bool differ_only_in_cells(const Shape *a, const Shape *b, Work *work) {
    bool match = a->part_count == b->part_count;
    for (uint32_t i = 0; match && i < a->part_count && work_poll(work, COMPARISON_COST); i++) {
        match = parts_match_but_for_cells(&a->parts[i], &b->parts[i]);
    }
    return match;
}

// Notes the tiles that turn the old shape into the new one. False if there are no such tiles.
static bool note_tiles(Changes *changes, const BodyDetails *now, const BodyDetails *old,
                       const View *view, Work *work) {
    const Shape *from = old->body.placed.shape;
    const Shape *to = now->body.placed.shape;
    // An uploaded shape is replaced before the tiles are sent.
    const Shape *uploaded = old->shape_id != 0 ? view_find_shape(view, old->shape_id) : NULL;
    if (!now->edited || (uploaded && uploaded != from) || !differ_only_in_cells(from, to, work)) {
        return false;
    }
    uint32_t before = changes->tiles.count;
    for (uint32_t part = 0; part < to->part_count; part++) {
        const Mask *mask = to->parts[part].kind == PART_MASK ? to->parts[part].mask.tiles : NULL;
        CellsList tiles = {0};
        bool going =
            !mask || mask_list_differences(from->parts[part].mask.tiles, mask, &tiles, work);
        for (uint32_t i = 0; going && i < tiles.count; i++) {
            going = LIST_ADD(&changes->tiles, work,
                             (ChangedTile){mask, tiles.items[i], now->body.id, part});
        }
    }
    return changes->tiles.count > before;
}

static bool note_body(Changes *changes, uint32_t id, const View *view, const View *before,
                      Work *work) {
    BodyDetails now;
    BodyDetails old;
    bool is_there = view_find_details(view, id, &now);
    bool was_there = before && view_find_details(before, id, &old);
    if (!is_there || !was_there || now.birth != old.birth) {
        return (!was_there || LIST_ADD(&changes->removed, work, id)) &&
               (!is_there || LIST_ADD(&changes->put, work, id));
    }
    if (now.jumps != old.jumps && !LIST_ADD(&changes->teleported, work, id)) {
        return false;
    }
    bool is_patched = note_tiles(changes, &now, &old, view, work);
    if ((is_patched || have_same_shape(&now, &old)) && differ_only_in_pose(&now, &old)) {
        return note_pose(changes, id, &now.pose, &old.pose, work);
    }
    Ids *list = is_patched ? &changes->updated : &changes->put;
    return LIST_ADD(list, work, id);
}

static bool find_changes(Changes *changes, const View *view, const View *before, Work *work) {
    IdList list;
    if (!view_list_bodies(view, before, &list, work)) {
        return false;
    }
    uint32_t most = before ? list.count : 0;
    *changes = (Changes){
        .x = result_alloc(work, most, sizeof *changes->x),
        .y = result_alloc(work, most, sizeof *changes->y),
        .angle = result_alloc(work, most, sizeof *changes->angle),
        .flip_x = result_alloc(work, most, sizeof *changes->flip_x),
    };
    for (uint32_t i = 0; i < list.count; i++) {
        if (!work_poll(work, COMPARISON_COST) ||
            !note_body(changes, list.ids[i], view, before, work)) {
            return false;
        }
    }
    return work_ok(work);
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

static void save_bodies(SceneWriter *scene, const View *view, const Changes *changes) {
    if (changes->removed.count > 0) {
        PbRemoveBodies removal =
            PB_WITH(remove_bodies, .n_ids = changes->removed.count, .ids = changes->removed.items);
        put_command(scene, COMMAND(REMOVE_BODIES), &removal.base);
    }
    put_bodies(scene, view, &changes->put, false);
    put_bodies(scene, view, &changes->updated, true);
    end_batch(scene);
    for (uint32_t i = 0; i < changes->tiles.count && work_ok(scene->writer->work); i++) {
        put_tile(scene, &changes->tiles.items[i]);
    }
    if (changes->posed.count > 0 || changes->teleported.count > 0) {
        PbSetPoses poses = PB(SET_POSES);
        poses.n_ids = poses.n_x = poses.n_y = changes->posed.count;
        poses.n_angle = changes->any_turned ? poses.n_ids : 0;
        poses.n_flip_x = changes->any_flipped ? poses.n_ids : 0;
        poses.n_teleported = changes->teleported.count;
        poses.ids = changes->posed.items;
        poses.x = changes->x;
        poses.y = changes->y;
        poses.angle = changes->angle;
        poses.flip_x = changes->flip_x;
        poses.teleported = changes->teleported.items;
        put_command(scene, COMMAND(SET_POSES), &poses.base);
    }
}

// `before` is NULL for the first.
static bool save_view(SceneWriter *scene, const View *view, const View *before) {
    Work *work = scene->writer->work;
    ArenaMark mark = arena_mark(&work->results);
    Ids gone_shapes = {0};
    Changes changes;
    if (!save_shapes(scene, view, before, &gone_shapes) ||
        !find_changes(&changes, view, before, work)) {
        return false;
    }
    save_bodies(scene, view, &changes);
    if (gone_shapes.count > 0) {
        PbRemoveShapes removal =
            PB_WITH(remove_shapes, .n_ids = gone_shapes.count, .ids = gone_shapes.items);
        put_command(scene, COMMAND(REMOVE_SHAPES), &removal.base);
    }
    arena_rewind(&work->results, mark);
    return work_ok(work);
}

bool run_save(Call *call, const PbCommand *command) {
    ViewCache *cache = call->cache;
    uint32_t frame_count = 0;
    const View **frames = NULL;
    const View *present = view_cache_open(cache, NULL, 0, call->work);
    if (present && command->save->history) {
        frames = view_cache_open_frames(cache, &frame_count, call->work);
    }
    if (!work_ok(call->work)) {
        return false;
    }
    SceneWriter scene = {call->writer, call->limits, .start = call->writer->buffer->size};
    PbConfigure configure =
        PB_WITH(configure, .history_frames = view_cache_summary(cache).history_frames,
                .tolerance = view_tolerance(present));
    put_command(&scene, COMMAND(CONFIGURE), &configure.base);
    save_layers(&scene, view_cache_rules(cache));

    const View *before = NULL;
    for (uint32_t i = 0; i < frame_count; before = frames[i++]) {
        if (!save_view(&scene, frames[i], before)) {
            return false;
        }
        PbStep step =
            PB_WITH(step, .when_case = COLLIDE__V1__STEP__WHEN_TIME, .time = view_time(frames[i]));
        put_command(&scene, COMMAND(STEP), &step.base);
    }
    return save_view(&scene, present, before);
}
