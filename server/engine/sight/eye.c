#include "sight/eye.h"

#include <float.h>
#include <string.h>

#include "base/radix.h"

static Fan cone_of(const Gaze *gaze) {
    if (gaze_is_all_round(gaze)) {
        return FAN_ALL_ROUND;
    }
    Vec2 facing = trig_rotation(gaze->facing);
    double from = bearing_of(vec_rotate(facing, trig_rotation(-gaze->half_angle)));
    double to = bearing_of(vec_rotate(facing, trig_rotation(gaze->half_angle)));
    if (gaze->half_angle <= PI / 2) {
        return fan_between(from, to);
    }
    return to - from > 1 ? (Fan){{{from, to}}, 1} : fan_through_pi(from, MIN(to, from));
}

typedef struct EyeSearch {
    Eye *eye;
    Selection targets;
    double reach;
    double limit; // the same, with room for the broadphase's rounding
    uint32_t largest_piece;
} EyeSearch;

static double gather(void *context, const Body *body) {
    EyeSearch *search = context;
    Eye *eye = search->eye;
    bool is_target = search->targets.filter && selection_admits(&search->targets, body);
    bool is_blocker = selection_admits(&eye->selection, body);
    NearBody *near = is_target || is_blocker ? scratch_alloc(eye->work, 1, sizeof *near) : NULL;
    if (!near) {
        return search->limit;
    }
    near->placed = body->placed;
    near->placed.transform.position = vec_sub(body->placed.transform.position, eye->position);
    const Transform *transform = &near->placed.transform;
    near->is_plain =
        vec_equal(transform->rotation, (Vec2){1, 0}) && vec_equal(transform->stretch, (Vec2){1, 1});
    near->box = near->is_plain ? box_move(body->placed.shape->box, transform->position)
                               : placed_box(&near->placed);
    near->distance = box_distance(near->box, VEC_ZERO);
    near->one_way = body->one_way;
    near->id = body->id;
    near->removed = body->removed;
    // A turned shape's box may reach further than the one that the broadphase has for it.
    double radius = near->placed.shape->reach * transform_scale(transform);
    if (near->distance > search->reach ||
        (!near->is_plain && vec_length(transform->position) - radius > search->reach)) {
        return search->limit;
    }
    search->largest_piece = MAX(search->largest_piece, near->placed.shape->largest_piece);
    bool failed = (is_target && !LIST_ADD_SCRATCH(&eye->targets, eye->work, near)) ||
                  (is_blocker && !LIST_ADD_SCRATCH(&eye->blockers, eye->work, near));
    return failed ? -1 : search->limit;
}

// It rises with the distance, in steps of about 3%: the top bits of a float.
static uint32_t distance_key(double distance) {
    float rounded = distance > 0 ? (float)distance : 0;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return bits >> (FLT_MANT_DIG - 6);
}

static bool sort_blockers(NearBodies *blockers, Work *work) {
    uint32_t count = blockers->count;
    Keyed *order = scratch_alloc(work, count, sizeof *order);
    NearBodies sorted = {scratch_alloc(work, count, sizeof(const NearBody *)), count, count};
    if (!work_poll(work, count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        order[i] = keyed(blockers->items[i]->id, i);
    }
    bool by_id = radix_sort(order, count, work);
    for (uint32_t i = 0; by_id && i < count; i++) {
        uint32_t index = keyed_value(order[i]);
        order[i] = keyed(distance_key(blockers->items[index]->distance), index);
    }
    if (!by_id || !radix_sort(order, count, work)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        sorted.items[i] = blockers->items[keyed_value(order[i])];
    }
    *blockers = sorted;
    return true;
}

bool eye_init(Eye *eye, const View *view, const Gaze *gaze, const Filter *targets,
              const Filter *blockers, double reach, Work *work) {
    Box box = box_of_point(gaze->position);
    double rounding = box_magnitude(box) * ROUNDING;
    Probe probe = {.asker.id = gaze->body};
    *eye = (Eye){
        .position = gaze->position,
        .selection = selection_of(view, blockers, &probe),
        .cone = cone_of(gaze),
        .range = gaze->range,
        .tolerance = MAX(view_tolerance(view), rounding),
        .rounding = rounding,
        .work = work,
    };
    EyeSearch search = {
        .eye = eye,
        .targets = targets ? selection_of(view, targets, &probe) : (Selection){0},
        .reach = reach,
    };
    search.limit = reach + selection_margin(&eye->selection, box_grow(box, reach));
    Kinds kinds = {eye->selection.layers | search.targets.layers, true,
                   eye->selection.sensors || search.targets.sensors};
    view_search(view, kinds, box, search.limit, gather, &search, work);
    for (size_t i = 0; i < COUNT_OF(eye->rooms); i++) {
        eye->rooms[i] = scratch_alloc(work, 2 * (uint64_t)search.largest_piece, sizeof(Vec2));
    }
    return sort_blockers(&eye->blockers, work);
}

uint32_t near_body_open(const NearBody *body, const Region *region, Region regions[MOST_MERGED],
                        NearRegion children[MOST_MERGED]) {
    uint32_t count = region_open_merged(body->placed.shape, region, regions);
    for (uint32_t i = 0; i < count; i++) {
        const Transform *transform = &body->placed.transform;
        Box box = body->is_plain ? box_move(regions[i].box, transform->position)
                                 : transform_box(transform, regions[i].box);
        double distance = box_distance(box, VEC_ZERO);
        uint32_t at = i;
        for (; at > 0 && children[at - 1].distance > distance; at--) {
            children[at] = children[at - 1];
        }
        children[at] = (NearRegion){&regions[i], box, distance};
    }
    return count;
}

Piece near_body_piece(const NearBody *body, const Region *region, Vec2 *room) {
    PieceRoom local;
    Piece piece = region_piece(region, &local);
    if (!body->is_plain) {
        return piece_place(&piece, &body->placed.transform, room);
    }
    for (uint32_t i = 0; i < piece.count; i++) {
        room[i] = vec_add(piece.points[i], body->placed.transform.position);
        room[piece.count + i] = piece.normals[i];
    }
    return (Piece){room, room + piece.count, piece.radius, piece.count};
}

typedef struct PieceSearch {
    const Eye *eye;
    const NearBody *body;
    NearPieceVisitor *visit;
    void *context;
    double limit;
} PieceSearch;

static void visit_region(PieceSearch *search, const Region *region) {
    Work *work = search->eye->work;
    if (region->is_piece) {
        Piece piece = near_body_piece(search->body, region, search->eye->rooms[2]);
        search->limit = search->visit(search->context, &piece);
        work_spend(work, piece.count);
        return;
    }
    Region regions[MOST_MERGED];
    NearRegion children[MOST_MERGED];
    uint32_t count = near_body_open(search->body, region, regions, children);
    for (uint32_t i = 0; i < count && children[i].distance < search->limit && work_poll(work, 2);
         i++) {
        visit_region(search, children[i].region);
    }
}

void eye_visit_pieces(const Eye *eye, const NearBody *body, NearPieceVisitor *visit,
                      void *context) {
    Region root = region_of_shape(body->placed.shape);
    visit_region(&(PieceSearch){eye, body, visit, context, INFINITY}, &root);
}

static double lower_distance(void *context, const Piece *piece) {
    double *least = context;
    double distance = piece_gap(piece, VEC_ZERO, 0).distance;
    *least = MIN(*least, distance);
    return *least > 0 ? *least : -INFINITY;
}

double eye_distance(const Eye *eye, const NearBody *body) {
    double least = INFINITY;
    eye_visit_pieces(eye, body, lower_distance, &least);
    return least > eye->tolerance ? least : 0;
}
