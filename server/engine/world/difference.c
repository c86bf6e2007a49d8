#include "world/difference.h"

#include <string.h>

#include "shape/mask_build.h"

#define COMPARISON_COST 16
#define TILE_COMPARISON_COST 100

typedef struct Diffing {
    const View *before; // or NULL
    const View *view;
    uint64_t layers;
    IdList bodies; // at least those that differ
    Difference *difference;
    Work *work;
} Diffing;

static bool find_body(const Diffing *diffing, const View *view, uint32_t id, BodyDetails *details) {
    return view && view_find_details(view, id, details) &&
           diffing->layers >> details->body.layer & 1;
}

// A NULL shape is one that the copy does not hold.
static bool note_shape(Difference *difference, uint32_t id, const Shape *old, const Shape *shape,
                       Work *work) {
    Ids *list = shape ? &difference->put_shapes : &difference->removed_shapes;
    return work_poll(work, COMPARISON_COST) && (shape == old || LIST_ADD(list, work, id));
}

static bool compare_all_shapes(const Diffing *diffing) {
    const View *before = diffing->before;
    IdList list;
    bool going = view_list_shapes(diffing->view, before, &list, diffing->work);
    for (uint32_t i = 0; going && i < list.count; i++) {
        uint32_t id = list.ids[i];
        going = note_shape(diffing->difference, id, before ? view_find_shape(before, id) : NULL,
                           view_find_shape(diffing->view, id), diffing->work);
    }
    return going;
}

// The uploaded shapes that some body has taken up or given up, or that were replaced under it.
static bool list_shapes_at_stake(const Diffing *diffing, IdList *list) {
    Work *work = diffing->work;
    Ids ids = {0};
    for (uint32_t i = 0; i < diffing->bodies.count && work_poll(work, COMPARISON_COST); i++) {
        uint32_t id = diffing->bodies.ids[i];
        BodyDetails old;
        BodyDetails now;
        uint32_t had = find_body(diffing, diffing->before, id, &old) ? old.shape_id : 0;
        uint32_t has = find_body(diffing, diffing->view, id, &now) ? now.shape_id : 0;
        bool is_same = had == has && (has == 0 || old.body.placed.shape == now.body.placed.shape);
        if (!is_same && !(LIST_ADD(&ids, work, had) && LIST_ADD(&ids, work, has))) {
            return false;
        }
    }
    return work_ok(work) && ids_sort(&ids, list, work);
}

// Which of `shapes` a copy of `view` holds. NULL on failure.
static const bool *find_held(const Diffing *diffing, const View *view, IdList shapes) {
    Work *work = diffing->work;
    bool *held = result_alloc(work, shapes.count + 1, sizeof *held);
    if (!held) {
        return NULL;
    }
    memset(held, 0, (shapes.count + 1) * sizeof *held);
    // Try the changed bodies first: if they use every shape, the rest need not be searched.
    for (uint32_t i = 0;
         shapes.count > 0 && i < diffing->bodies.count && work_poll(work, COMPARISON_COST); i++) {
        BodyDetails details;
        if (find_body(diffing, view, diffing->bodies.ids[i], &details)) {
            held[ids_find(shapes, details.shape_id)] = true;
        }
    }
    bool found = !view || view_find_used_shapes(view, diffing->layers, shapes, held, work);
    return found ? held : NULL;
}

static bool compare_used_shapes(const Diffing *diffing) {
    IdList list;
    if (!list_shapes_at_stake(diffing, &list)) {
        return false;
    }
    const bool *had = find_held(diffing, diffing->before, list);
    const bool *has = find_held(diffing, diffing->view, list);
    bool going = had && has;
    for (uint32_t i = 0; going && i < list.count; i++) {
        uint32_t id = list.ids[i];
        going = note_shape(diffing->difference, id,
                           had[i] ? view_find_shape(diffing->before, id) : NULL,
                           has[i] ? view_find_shape(diffing->view, id) : NULL, diffing->work);
    }
    return going;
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

static bool note_pose(Difference *difference, uint32_t id, const Pose *pose, const Pose *old,
                      Work *work) {
    bool turned = pose->angle != old->angle;
    bool flipped = pose->flip_x != old->flip_x;
    if (!turned && !flipped && vec_equal(pose->position, old->position)) {
        return true;
    }
    uint32_t i = difference->posed.count;
    difference->x[i] = pose->position.x;
    difference->y[i] = pose->position.y;
    difference->angle[i] = pose->angle;
    difference->flip_x[i] = pose->flip_x;
    difference->any_turned |= turned;
    difference->any_flipped |= flipped;
    return LIST_ADD(&difference->posed, work, id);
}

static bool differ_only_in_cells(const Shape *a, const Shape *b, Work *work) {
    bool match = a->part_count == b->part_count;
    for (uint32_t i = 0; match && i < a->part_count && work_poll(work, COMPARISON_COST); i++) {
        match = parts_match_but_for_cells(&a->parts[i], &b->parts[i]);
    }
    return match;
}

// Notes the tiles that turn the old shape into the new one. False if tiles cannot do that.
static bool note_tiles(Difference *difference, const BodyDetails *now, const BodyDetails *old,
                       Work *work) {
    const Shape *from = old->body.placed.shape;
    const Shape *to = now->body.placed.shape;
    // An uploaded shape is replaced before the tiles are sent.
    IdList replaced = {difference->put_shapes.items, difference->put_shapes.count};
    if (!now->edited || from == to || ids_find(replaced, old->shape_id) < replaced.count ||
        !differ_only_in_cells(from, to, work)) {
        return false;
    }
    uint32_t before = difference->tiles.count;
    for (uint32_t part = 0; part < to->part_count; part++) {
        const Mask *mask = to->parts[part].kind == PART_MASK ? to->parts[part].mask.tiles : NULL;
        CellsList tiles = {0};
        bool going =
            !mask || mask_list_differences(from->parts[part].mask.tiles, mask, &tiles, work);
        for (uint32_t i = 0; going && i < tiles.count; i++) {
            Cells cells =
                mask_bound_differences(from->parts[part].mask.tiles, mask, tiles.items[i]);
            going =
                work_poll(work, TILE_COMPARISON_COST) &&
                LIST_ADD(&difference->tiles, work, (ChangedTile){mask, cells, now->body.id, part});
        }
    }
    // Only a cell that changes gives a body of an uploaded shape parts of its own.
    return old->shape_id == 0 || difference->tiles.count > before;
}

static bool note_body(const Diffing *diffing, uint32_t id) {
    Difference *difference = diffing->difference;
    Work *work = diffing->work;
    BodyDetails now;
    BodyDetails old;
    bool is_there = find_body(diffing, diffing->view, id, &now);
    bool was_there = find_body(diffing, diffing->before, id, &old);
    if (!is_there || !was_there || now.birth != old.birth) {
        return (!was_there || LIST_ADD(&difference->removed, work, id)) &&
               (!is_there || LIST_ADD(&difference->put, work, id));
    }
    if (now.jumps != old.jumps && !LIST_ADD(&difference->teleported, work, id)) {
        return false;
    }
    bool is_patched = note_tiles(difference, &now, &old, work);
    if ((is_patched || have_same_shape(&now, &old)) && differ_only_in_pose(&now, &old)) {
        return note_pose(difference, id, &now.pose, &old.pose, work);
    }
    Ids *list = is_patched ? &difference->updated : &difference->put;
    return LIST_ADD(list, work, id);
}

static bool note_change(const Diffing *diffing, uint32_t id) {
    Shift shift;
    if (!diffing->before || !view_find_shifted(diffing->view, diffing->before, id, &shift)) {
        return note_body(diffing, id);
    }
    Pose old = shift.to;
    old.position = shift.from;
    return !(diffing->layers >> shift.layer & 1) ||
           note_pose(diffing->difference, id, &shift.to, &old, diffing->work);
}

bool difference_find(const View *before, const View *view, uint64_t layers, Difference *difference,
                     Work *work) {
    Diffing diffing = {before, view, layers, .difference = difference, .work = work};
    if (!view_list_bodies(view, before, &diffing.bodies, work)) {
        return false;
    }
    uint32_t most = before ? diffing.bodies.count : 0;
    *difference = (Difference){
        .x = result_alloc(work, most, sizeof *difference->x),
        .y = result_alloc(work, most, sizeof *difference->y),
        .angle = result_alloc(work, most, sizeof *difference->angle),
        .flip_x = result_alloc(work, most, sizeof *difference->flip_x),
    };
    bool going =
        layers == ALL_LAYERS ? compare_all_shapes(&diffing) : compare_used_shapes(&diffing);
    for (uint32_t i = 0; going && i < diffing.bodies.count; i++) {
        going = work_poll(work, COMPARISON_COST) && note_change(&diffing, diffing.bodies.ids[i]);
    }
    return going && work_ok(work);
}
