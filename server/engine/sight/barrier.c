// Two points are cut off from each other exactly if some loop of touching obstacles crosses the
// straight line between them an odd number of times. All that is outside the lane counts as one
// obstacle, so a wall from side to side is such a loop, and so is a closed room around either end.
//
// A sweep along the lane meets the blockers' pieces in order, and joins those that touch in a
// union-find that keeps the parity of crossings. It ends at the first odd loop.
#include "sight/barrier.h"

#include "base/heap.h"

// The lane's main sides in a shape's own coordinates, where its boxes are upright.
typedef struct LocalLane {
    const NearBody *body;
    double x[MAIN_SIDES];
    double y[MAIN_SIDES];
    double offsets[MAIN_SIDES];
} LocalLane;

// A region of a blocker that is in the lane.
typedef struct LaneRegion {
    Region region;
    const LocalLane *local;
} LaneRegion;

// A piece that the sweep has reached and not yet left behind.
typedef struct LanePiece {
    const NearBody *body;
    Region region;
    Box box;
    double end; // along the lane
    uint32_t link;
    bool crosses; // the line
    bool is_box;
} LanePiece;

// A node of the union-find. It stands for the part of its piece that is to the left of the line.
typedef struct ParityLink {
    uint32_t parent;
    bool odd; // the way from here to the parent crosses the line an odd number of times
} ParityLink;

#define OUTSIDE 0

typedef enum LaneState {
    LANE_OPEN,
    LANE_CUT,
    LANE_NUDGED, // an end has been moved, so the sweep must start again
} LaneState;

typedef struct LaneSweep {
    Lane *lane;
    Vec2 *ends;
    Path line;
    Heap queue; // of indices into `regions`, by where they start along the lane
    LIST_OF(LaneRegion) regions;
    LIST_OF(uint32_t) spare; // indices that are free again
    LIST_OF(LanePiece) active;
    LIST_OF(ParityLink) links;
    Work *work;
} LaneSweep;

// The side at the far end, whose normal is the axis.
#define FAR_SIDE 2

static void enqueue(LaneSweep *sweep, const LocalLane *local, const Region *region) {
    Vec2 centre = box_centre(region->box);
    Vec2 half = vec_sub(region->box.max, centre);
    double beyond[MAIN_SIDES];
    for (int i = 0; i < MAIN_SIDES; i++) {
        beyond[i] = (local->x[i] * centre.x + local->y[i] * centre.y) -
                    (fabs(local->x[i]) * half.x + fabs(local->y[i]) * half.y) - local->offsets[i];
    }
    if ((beyond[0] > 0) | (beyond[1] > 0) | (beyond[2] > 0) | (beyond[3] > 0)) {
        return;
    }
    LaneRegion entry = {*region, local};
    uint32_t index = sweep->regions.count;
    if (sweep->spare.count > 0) {
        index = sweep->spare.items[--sweep->spare.count];
        sweep->regions.items[index] = entry;
    } else if (!LIST_ADD_SCRATCH(&sweep->regions, sweep->work, entry)) {
        return;
    }
    double start = beyond[FAR_SIDE] + sweep->lane->offsets[FAR_SIDE];
    if (heap_push(&sweep->queue, start, index, sweep->work)) {
        work_spend(sweep->work, 2);
    }
}

static bool is_obstacle(const Lane *lane, const NearBody *body, Box box) {
    for (int i = 0; i < MAIN_SIDES; i++) {
        if (-box_support(box, vec_negate(lane->normals[i])) > lane->offsets[i]) {
            return false;
        }
    }
    return body != lane->target && vec_is_zero(body->one_way);
}

static void enqueue_body(LaneSweep *sweep, const NearBody *body) {
    const Lane *lane = sweep->lane;
    const Transform *transform = &body->placed.transform;
    LocalLane *local = scratch_alloc(sweep->work, 1, sizeof *local);
    if (!local) {
        return;
    }
    local->body = body;
    for (int i = 0; i < MAIN_SIDES; i++) {
        local->x[i] = vec_dot(transform_offset(transform, (Vec2){1, 0}), lane->normals[i]);
        local->y[i] = vec_dot(transform_offset(transform, (Vec2){0, 1}), lane->normals[i]);
        local->offsets[i] = lane->offsets[i] - vec_dot(transform->position, lane->normals[i]);
    }
    Region root = region_of_shape(body->placed.shape);
    enqueue(sweep, local, &root);
}

// Returns the root, and adds the parity of the way there to `odd`. Halves the path as it goes.
static uint32_t find_root(ParityLink *links, uint32_t index, bool *odd) {
    while (links[index].parent != index) {
        ParityLink parent = links[links[index].parent];
        links[index] = (ParityLink){parent.parent, links[index].odd != parent.odd};
        *odd = *odd != links[index].odd;
        index = parent.parent;
    }
    return index;
}

// Joins two obstacles that meet at a point. True if that closes an odd loop.
static bool join(LaneSweep *sweep, const LanePiece *a, const LanePiece *b, Vec2 point) {
    bool on_right = vec_cross(sweep->line.direction, vec_sub(point, sweep->line.start)) < 0;
    bool odd = on_right && a->crosses != b->crosses;
    uint32_t root_a = find_root(sweep->links.items, a->link, &odd);
    uint32_t root_b = find_root(sweep->links.items, b->link, &odd);
    if (root_a != root_b) {
        sweep->links.items[MAX(root_a, root_b)] = (ParityLink){MIN(root_a, root_b), odd};
    }
    return root_a == root_b && odd;
}

// Finds a vertex of `a` at which it touches `b`, and a point within the tolerance of both.
static bool vertex_touches(const Piece *a, const Piece *b, const Eye *eye, Vec2 *point) {
    for (uint32_t i = 0; i < a->count && work_poll(eye->work, b->count); i++) {
        Gap gap = piece_gap(b, a->points[i], eye->rounding);
        if (gap.distance <= a->radius + 2 * eye->tolerance) {
            double way = MAX(gap.distance - eye->tolerance, 0);
            *point = vec_advance(a->points[i], gap.normal, -way);
            return true;
        }
    }
    return false;
}

// Finds a point within the tolerance of two pieces, if there is one.
static bool pieces_touch(const Piece *a, const Piece *b, const Eye *eye, Vec2 *point) {
    if (vertex_touches(a, b, eye, point) || vertex_touches(b, a, eye, point)) {
        return true;
    }
    for (uint32_t i = 0; i < a->count && work_poll(eye->work, b->count); i++) {
        Path edge = path_along(a->points[i], vec_sub(a->points[piece_next(a, i)], a->points[i]));
        Chord chord;
        if (piece_clip(b, &edge, eye->tolerance, &chord) && chord.exit >= 0 &&
            chord.entry <= edge.length) {
            *point = path_point(&edge, (MAX(chord.entry, 0) + MIN(chord.exit, edge.length)) / 2);
            return true;
        }
    }
    return false;
}

// Joins a new piece to the earlier ones that it touches, and drops those that end before `start`.
static bool join_neighbours(LaneSweep *sweep, const LanePiece *new, const Piece *piece,
                            double start) {
    const Eye *eye = sweep->lane->eye;
    Box box = box_grow(new->box, eye->tolerance);
    for (uint32_t i = 0; i < sweep->active.count && work_poll(sweep->work, 1);) {
        LanePiece *old = &sweep->active.items[i];
        if (old->end < start - 2 * eye->tolerance) {
            *old = sweep->active.items[--sweep->active.count];
            continue;
        }
        i++;
        Box other_box = box_grow(old->box, eye->tolerance);
        if (!box_meets(box, other_box)) {
            continue;
        }
        Vec2 point = box_centre(box_intersection(box, other_box));
        if (!new->is_box || !old->is_box) {
            Piece other = near_body_piece(old->body, &old->region, eye->rooms[1]);
            if (!pieces_touch(piece, &other, eye, &point)) {
                continue;
            }
        }
        if (join(sweep, new, old, point)) {
            return true;
        }
    }
    return false;
}

static bool join_outside(LaneSweep *sweep, const LanePiece *new, const Piece *piece) {
    static const LanePiece outside = {.link = OUTSIDE};
    const Lane *lane = sweep->lane;
    for (int i = 0; i < LANE_SIDES; i++) {
        if (box_support(new->box, lane->normals[i]) < lane->offsets[i]) {
            continue;
        }
        Vec2 point = vec_advance(piece_furthest_point(piece, lane->normals[i]), lane->normals[i],
                                 piece->radius);
        if (vec_dot(point, lane->normals[i]) >= lane->offsets[i] &&
            join(sweep, new, &outside, point)) {
            return true;
        }
    }
    return false;
}

// Moves an end of the line clear of a piece, as crossings cannot be counted from its surface.
static LaneState clear_ends(LaneSweep *sweep, const Piece *piece, Box box) {
    const Eye *eye = sweep->lane->eye;
    double clearance = LANE_CLEARANCE * eye->tolerance;
    for (Vec2 *end = sweep->ends; end < sweep->ends + 2; end++) {
        if (!box_meets(box_grow(box, clearance), box_of_point(*end))) {
            continue;
        }
        Gap gap = piece_gap(piece, *end, eye->rounding);
        if (gap.distance < -eye->tolerance) {
            return LANE_CUT;
        }
        if (gap.distance < clearance) {
            *end = vec_advance(*end, gap.normal, LANE_NUDGE * eye->tolerance - gap.distance);
            return LANE_NUDGED;
        }
    }
    return LANE_OPEN;
}

// Whether the box meets the whole line of a path.
static bool straddles(const Path *path, Box box) {
    Vec2 left = vec_left(path->direction);
    double line = vec_dot(path->start, left);
    return (box_support(box, left) >= line) && (box_support(box, vec_negate(left)) >= -line);
}

static LaneState add_piece(LaneSweep *sweep, const NearBody *body, const Region *region,
                           double start) {
    Lane *lane = sweep->lane;
    const Eye *eye = lane->eye;
    Piece piece = near_body_piece(body, region, eye->rooms[0]);
    Box box = piece_box(&piece);
    bool has_line = piece_is_thin(&piece) || lane->target->placed.shape->is_thin;
    lane->is_crowded |=
        box_meets(box_grow(box, has_line ? eye->tolerance : -eye->tolerance), lane->target->box);
    LaneState state = clear_ends(sweep, &piece, box);
    if (state != LANE_OPEN) {
        return state;
    }
    double reach = LANE_CROSSING * eye->tolerance;
    Chord chord;
    bool crosses = straddles(&sweep->line, box_grow(box, reach)) &&
                   piece_clip(&piece, &sweep->line, reach, &chord) && chord.exit > 0 &&
                   chord.entry < sweep->line.length;
    LanePiece new = {body,
                     *region,
                     box,
                     box_support(box, lane->axis),
                     sweep->links.count,
                     crosses,
                     piece_is_upright_box(&piece)};
    bool goes_on = work_poll(sweep->work, 4 * piece.count) &&
                   LIST_ADD_SCRATCH(&sweep->links, sweep->work, (ParityLink){new.link, false}) &&
                   !join_outside(sweep, &new, &piece) &&
                   !join_neighbours(sweep, &new, &piece, start) &&
                   LIST_ADD_SCRATCH(&sweep->active, sweep->work, new);
    return goes_on ? LANE_OPEN : LANE_CUT;
}

// Most lanes are cut by the very wall that hides the target, if that is taken at its full length.
static LaneState add_occluders(LaneSweep *sweep) {
    const Eye *eye = sweep->lane->eye;
    LaneState state = LANE_OPEN;
    for (uint32_t i = 0; i < eye->occluders->count && state == LANE_OPEN; i++) {
        const Occluder *occluder = &eye->occluders->items[i];
        if (!straddles(&sweep->line, occluder->box) ||
            !is_obstacle(sweep->lane, occluder->body, occluder->box)) {
            continue;
        }
        const Placed *placed = &occluder->body->placed;
        Region runs[2];
        Vec2 local_eye = transform_local_point(&placed->transform, VEC_ZERO);
        uint32_t count = region_runs(placed->shape, &occluder->region, local_eye, runs);
        for (uint32_t k = 0; k < count && state == LANE_OPEN; k++) {
            state = add_piece(sweep, occluder->body, &runs[k], -INFINITY);
        }
    }
    return state;
}

static LaneState sweep_lane(Lane *lane, Vec2 ends[2]) {
    const Eye *eye = lane->eye;
    Work *work = eye->work;
    LaneSweep sweep = {lane, ends, path_along(ends[0], vec_sub(ends[1], ends[0])), .work = work};
    if (!LIST_ADD_SCRATCH(&sweep.links, work, (ParityLink){OUTSIDE, false})) {
        return LANE_CUT;
    }
    LaneState state = add_occluders(&sweep);
    for (uint32_t i = 0; state == LANE_OPEN && i < eye->blockers.count && work_poll(work, 1); i++) {
        const NearBody *body = eye->blockers.items[i];
        if (is_obstacle(lane, body, body->box)) {
            enqueue_body(&sweep, body);
        }
    }
    while (state == LANE_OPEN && sweep.queue.count > 0 && work_poll(work, 4)) {
        HeapEntry next = heap_pop(&sweep.queue);
        LaneRegion place = sweep.regions.items[next.value];
        const NearBody *body = place.local->body;
        if (!LIST_ADD_SCRATCH(&sweep.spare, work, next.value)) {
            break;
        }
        if (place.region.is_piece) {
            state = add_piece(&sweep, body, &place.region, next.key);
            continue;
        }
        Region children[MOST_MERGED];
        uint32_t count = region_open_merged(body->placed.shape, &place.region, children);
        for (uint32_t i = 0; i < count; i++) {
            enqueue(&sweep, place.local, &children[i]);
        }
    }
    return state;
}

bool barrier_parts(Lane *lane, Vec2 ends[2]) {
    Arena *scratch = &lane->eye->work->scratch;
    LaneState state = LANE_NUDGED;
    for (int i = 0; i <= MOST_NUDGES && state == LANE_NUDGED; i++) {
        ArenaMark mark = arena_mark(scratch);
        state = sweep_lane(lane, ends);
        arena_rewind(scratch, mark);
    }
    return state != LANE_OPEN;
}
