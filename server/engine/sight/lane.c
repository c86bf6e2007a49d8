// Two points are cut off from each other exactly if some loop of touching obstacles crosses the
// straight line between them an odd number of times. All that is outside the lane counts as one
// obstacle, so a wall from side to side is such a loop, and so is a closed room around either end.
//
// A sweep along the lane meets the blockers' pieces in order, and joins those that touch in a
// union-find that keeps the parity of crossings. It ends at the first odd loop.
#include "sight/lane.h"

#include "base/heap.h"

// The lane is held as a polygon a little larger than it. The first sides rule out the most.
#define LANE_SIDES 8
#define MAIN_SIDES 4

// A wall may pass through a target, so several of its points are tried: the middle and four
// extremes of each of its nearest pieces. A bit of a word stands for each.
#define GOALS_PER_PIECE 5
#define MOST_GOALS 60

// An end of the line is moved off the pieces that it touches. After so many moves it is buried.
#define MOST_NUDGES 4

typedef struct Goals {
    Vec2 points[MOST_GOALS];
    uint32_t count;
    uint32_t wanted;
    Vec2 axis;
} Goals;

typedef struct Lane {
    const Eye *eye;
    const NearBody *target;
    Vec2 axis;
    Vec2 normals[LANE_SIDES];
    double offsets[LANE_SIDES];
    Goals goals;     // only the first, until a blocker comes near the target
    uint64_t parted; // the goals that a blocker parts from the first
    uint64_t buried; // the goals that are in one
} Lane;

// A region of a blocker that is in the lane.
typedef struct LaneRegion {
    Region region;
    const NearBody *body;
    Box box;
} LaneRegion;

// A piece that the sweep has reached and not yet left behind.
typedef struct LanePiece {
    LaneRegion place;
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

static Vec2 support_point(const Piece *piece, Vec2 direction) {
    Vec2 best = piece->points[0];
    for (uint32_t i = 1; i < piece->count; i++) {
        best = vec_dot(vec_sub(piece->points[i], best), direction) > 0 ? piece->points[i] : best;
    }
    return vec_advance(best, direction, piece->radius);
}

static double add_goals(void *context, const Piece *piece) {
    Goals *goals = context;
    Vec2 sum = VEC_ZERO;
    for (uint32_t i = 0; i < piece->count; i++) {
        sum = vec_add(sum, piece->points[i]);
    }
    Vec2 middle = vec_scale(sum, 1.0 / piece->count);
    goals->points[goals->count++] = middle;
    Vec2 direction = goals->axis;
    for (int i = 1; i < GOALS_PER_PIECE && goals->count < goals->wanted; i++) {
        Vec2 extreme = support_point(piece, direction);
        goals->points[goals->count++] = vec_advance(extreme, vec_sub(middle, extreme), GOAL_INSET);
        direction = vec_left(direction);
    }
    return goals->count < goals->wanted ? INFINITY : -INFINITY;
}

static void find_goals(Lane *lane, uint32_t wanted) {
    lane->goals.count = 0;
    lane->goals.wanted = wanted;
    lane->goals.axis = lane->axis;
    eye_visit_pieces(lane->eye, lane->target, add_goals, &lane->goals);
}

// No point of the target is further along a unit direction.
static double target_support(const NearBody *target, Vec2 direction) {
    const Transform *transform = &target->placed.transform;
    double by_circle = vec_dot(transform->position, direction) +
                       target->placed.shape->reach * transform_scale(transform);
    return MIN(box_support(target->box, direction), by_circle);
}

static void shape_lane(Lane *lane, double margin) {
    Path line = path_along(VEC_ZERO, lane->goals.points[0]);
    Vec2 axis = lane->axis = line.direction;
    for (int i = 0; i < 2; i++) {
        Vec2 side = i == 0 ? vec_left(axis) : vec_right(axis);
        Vec2 end = i == 0 ? axis : vec_negate(axis);
        double spread = target_support(lane->target, side) / MAX(line.length, lane->eye->tolerance);
        lane->normals[i] = vec_unit(vec_advance(side, axis, -spread));
        lane->normals[2 + i] = end;
        lane->normals[4 + i] = vec_scale(vec_add(side, end), sqrt(0.5));
        lane->normals[6 + i] = vec_scale(vec_sub(side, end), sqrt(0.5));
    }
    double room = margin + 2 * MOST_NUDGES * LANE_NUDGE * lane->eye->tolerance;
    for (int i = 0; i < LANE_SIDES; i++) {
        double support = target_support(lane->target, lane->normals[i]);
        lane->offsets[i] = MAX(support, 0) + room;
    }
}

// Notes which goals a piece holds, and which it parts from the first.
static void check_goals(Lane *lane, const Piece *piece) {
    if (lane->goals.wanted == 1) {
        find_goals(lane, MOST_GOALS);
    }
    const Vec2 *points = lane->goals.points;
    for (uint32_t i = 1; i < lane->goals.count && work_poll(lane->eye->work, piece->count); i++) {
        Path path = path_along(points[0], vec_sub(points[i], points[0]));
        Chord chord;
        if (piece_clip(piece, &path, lane->eye->tolerance, &chord) && chord.exit >= 0 &&
            chord.entry <= path.length) {
            lane->parted |= UINT64_C(1) << i;
            lane->buried |= (uint64_t)(chord.exit >= path.length) << i;
        }
    }
}

static void enqueue(LaneSweep *sweep, const NearBody *body, const Region *region, Box box) {
    const Lane *lane = sweep->lane;
    for (int i = 0; i < MAIN_SIDES; i++) {
        if (-box_support(box, vec_negate(lane->normals[i])) > lane->offsets[i]) {
            return;
        }
    }
    LaneRegion entry = {*region, body, box};
    uint32_t index = sweep->regions.count;
    if (sweep->spare.count > 0) {
        index = sweep->spare.items[--sweep->spare.count];
        sweep->regions.items[index] = entry;
    } else if (!LIST_ADD_SCRATCH(&sweep->regions, sweep->work, entry)) {
        return;
    }
    if (heap_push(&sweep->queue, -box_support(box, vec_negate(lane->axis)), index, sweep->work)) {
        work_spend(sweep->work, 2);
    }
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
    Box box = box_grow(new->place.box, eye->tolerance);
    for (uint32_t i = 0; i < sweep->active.count && work_poll(sweep->work, 1);) {
        LanePiece *old = &sweep->active.items[i];
        if (old->end < start - 2 * eye->tolerance) {
            *old = sweep->active.items[--sweep->active.count];
            continue;
        }
        i++;
        Box other_box = box_grow(old->place.box, eye->tolerance);
        if (!box_meets(box, other_box)) {
            continue;
        }
        Vec2 point = box_centre(box_intersection(box, other_box));
        if (!new->is_box || !old->is_box) {
            Piece other = near_body_piece(old->place.body, &old->place.region, eye->rooms[1]);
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
    const Lane *lane = sweep->lane;
    for (int i = 0; i < LANE_SIDES; i++) {
        if (box_support(new->place.box, lane->normals[i]) < lane->offsets[i]) {
            continue;
        }
        Vec2 point = support_point(piece, lane->normals[i]);
        if (vec_dot(point, lane->normals[i]) >= lane->offsets[i] &&
            join(sweep, new, &(LanePiece){.link = OUTSIDE}, point)) {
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

static bool is_upright_box(const Piece *piece) {
    bool upright = piece->count == 4 && piece->radius == 0;
    for (uint32_t i = 0; upright && i < 4; i++) {
        upright = piece->normals[i].x == 0 || piece->normals[i].y == 0;
    }
    return upright;
}

static LaneState add_piece(LaneSweep *sweep, LaneRegion *place, double start) {
    Lane *lane = sweep->lane;
    const Eye *eye = lane->eye;
    Piece piece = near_body_piece(place->body, &place->region, eye->rooms[0]);
    place->box = piece_box(&piece);
    if (box_meets(place->box, box_grow(lane->target->box, -eye->tolerance)) ||
        (lane->target->placed.shape->is_thin && box_meets(place->box, lane->target->box))) {
        check_goals(lane, &piece);
    }
    LaneState state = clear_ends(sweep, &piece, place->box);
    if (state != LANE_OPEN) {
        return state;
    }
    Chord chord;
    bool crosses = piece_clip(&piece, &sweep->line, LANE_CROSSING * eye->tolerance, &chord) &&
                   chord.exit > 0 && chord.entry < sweep->line.length;
    LanePiece new = {*place, box_support(place->box, lane->axis), sweep->links.count, crosses,
                     is_upright_box(&piece)};
    bool goes_on = work_poll(sweep->work, 4 * piece.count) &&
                   LIST_ADD_SCRATCH(&sweep->links, sweep->work, (ParityLink){new.link, false}) &&
                   !join_outside(sweep, &new, &piece) &&
                   !join_neighbours(sweep, &new, &piece, start) &&
                   LIST_ADD_SCRATCH(&sweep->active, sweep->work, new);
    return goes_on ? LANE_OPEN : LANE_CUT;
}

static LaneState sweep_lane(Lane *lane, Vec2 ends[2]) {
    const Eye *eye = lane->eye;
    Work *work = eye->work;
    LaneSweep sweep = {lane, ends, path_along(ends[0], vec_sub(ends[1], ends[0])), .work = work};
    if (!LIST_ADD_SCRATCH(&sweep.links, work, (ParityLink){OUTSIDE, false})) {
        return LANE_CUT;
    }
    for (uint32_t i = 0; i < eye->blockers.count && work_poll(work, 1); i++) {
        const NearBody *body = eye->blockers.items[i];
        if (body != lane->target && vec_is_zero(body->one_way)) {
            Region root = region_of_shape(body->placed.shape);
            enqueue(&sweep, body, &root, body->box);
        }
    }
    LaneState state = LANE_OPEN;
    while (state == LANE_OPEN && sweep.queue.count > 0 && work_poll(work, 4)) {
        HeapEntry next = heap_pop(&sweep.queue);
        LaneRegion place = sweep.regions.items[next.value];
        if (!LIST_ADD_SCRATCH(&sweep.spare, work, next.value)) {
            break;
        }
        if (place.region.is_piece) {
            state = add_piece(&sweep, &place, next.key);
            continue;
        }
        const Placed *placed = &place.body->placed;
        Region children[MOST_CHILDREN];
        uint32_t count = region_open(placed->shape, &place.region, children);
        for (uint32_t i = 0; i < count; i++) {
            enqueue(&sweep, place.body, &children[i],
                    transform_box(&placed->transform, children[i].box));
        }
    }
    return state;
}

static bool reaches(Lane *lane, Vec2 goal) {
    Arena *scratch = &lane->eye->work->scratch;
    Vec2 ends[] = {VEC_ZERO, goal};
    LaneState state = LANE_NUDGED;
    for (int i = 0; i <= 2 * MOST_NUDGES && state == LANE_NUDGED; i++) {
        ArenaMark mark = arena_mark(scratch);
        state = sweep_lane(lane, ends);
        arena_rewind(scratch, mark);
    }
    return state == LANE_OPEN;
}

bool lane_is_open(const Eye *eye, const NearBody *target, double margin) {
    Lane lane;
    lane.eye = eye;
    lane.target = target;
    lane.axis = VEC_ZERO;
    lane.parted = lane.buried = 0;
    find_goals(&lane, 1);
    if (lane.goals.count == 0) {
        return false;
    }
    shape_lane(&lane, margin);
    bool open = reaches(&lane, lane.goals.points[0]);
    for (uint32_t i = 1; !open && i < lane.goals.count && work_ok(eye->work); i++) {
        open = ((lane.parted & ~lane.buried) >> i & 1) && reaches(&lane, lane.goals.points[i]);
    }
    return open;
}
