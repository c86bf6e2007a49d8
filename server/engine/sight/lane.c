// Shapes the lane, and chooses the points of the target that a way is sought to.
#include "sight/lane.h"

#include "geom/border.h"
#include "query/trace.h"
#include "sight/barrier.h"

// Of a target that blockers may divide, this many of the nearest pieces are tried.
#define MOST_PIECES 64
// An eye that touches a blocker tries to leave it in this many directions.
#define SIDESTEPS 8
// Chords stand for the arcs of its outline, each for at most this angle.
#define GOAL_CHORD (PI / 16)

// No point of the target is further along a unit direction.
static double target_support(const NearBody *target, Vec2 direction) {
    const Transform *transform = &target->placed.transform;
    double by_circle = vec_dot(transform->position, direction) +
                       target->placed.shape->reach * transform_scale(transform);
    return MIN(box_support(target->box, direction), by_circle);
}

static void lane_init(Lane *lane, const Eye *eye, const NearBody *target, Vec2 goal,
                      double margin) {
    lane->eye = eye;
    lane->target = target;
    lane->is_crowded = false;
    Path line = path_along(VEC_ZERO, goal);
    Vec2 axis = lane->axis = line.direction;
    for (int i = 0; i < 2; i++) {
        Vec2 side = i == 0 ? vec_left(axis) : vec_right(axis);
        Vec2 end = i == 0 ? axis : vec_negate(axis);
        double spread = target_support(target, side) / MAX(line.length, eye->tolerance);
        lane->normals[i] = vec_unit(vec_advance(side, axis, -spread));
        lane->normals[2 + i] = end;
        lane->normals[4 + i] = vec_scale(vec_add(side, end), sqrt(0.5));
        lane->normals[6 + i] = vec_scale(vec_sub(side, end), sqrt(0.5));
    }
    double room = margin + 4 * MOST_NUDGES * LANE_NUDGE * eye->tolerance;
    for (int i = 0; i < LANE_SIDES; i++) {
        double support = target_support(target, lane->normals[i]);
        lane->offsets[i] = MAX(support, 0) + room;
    }
}

static bool reaches(Lane *lane, Vec2 goal) {
    Vec2 ends[] = {VEC_ZERO, goal};
    bool open = !barrier_parts(lane, ends);
    // An eye that is on a line, or in a joint, can leave it on any side.
    for (int i = 0; !open && !vec_is_zero(ends[0]) && i < SIDESTEPS; i++) {
        Vec2 way = trig_rotation((i + 0.5) * (2 * PI / SIDESTEPS));
        Vec2 start = vec_scale(way, 2 * LANE_NUDGE * lane->eye->tolerance);
        open = !barrier_parts(lane, (Vec2[]){start, goal});
    }
    return open;
}

static Vec2 middle_of(const Piece *piece) {
    Vec2 sum = VEC_ZERO;
    for (uint32_t i = 0; i < piece->count; i++) {
        sum = vec_add(sum, piece->points[i]);
    }
    return vec_scale(sum, 1.0 / piece->count);
}

static Vec2 point_within(const Eye *eye, const NearBody *target) {
    Region regions[MOST_CHILDREN];
    regions[0] = region_of_shape(target->placed.shape);
    while (!regions[0].is_piece) {
        Region parent = regions[0];
        region_open(target->placed.shape, &parent, regions);
    }
    Piece piece = near_body_piece(target, regions, eye->rooms[0]);
    return middle_of(&piece);
}

// A wall may pass between a target's parts, or through one. A way from the eye to any part of it
// ends on a stretch of its outline that no blocker covers, so a point of each stretch is tried.
typedef struct GoalSearch {
    Lane *lane;
    Selection blockers;
    Vec2 failed; // the last goal
    bool is_touched;
    bool is_open;
    uint32_t pieces;
    Hits hits; // room for those of one chord
} GoalSearch;

static Trace ray_between(const GoalSearch *search, Vec2 start, Vec2 end) {
    Placed point = {shape_point(), transform_at(vec_add(search->lane->eye->position, start))};
    return (Trace){&search->blockers, point, vec_sub(end, start), .brief = true};
}

static void try_goal(GoalSearch *search, Vec2 goal) {
    Trace ray = ray_between(search, search->failed, goal);
    Hit hit;
    if (!search->is_open && trace_first(&ray, &hit, search->lane->eye->work)) {
        search->is_open = reaches(search->lane, goal);
    }
    search->failed = goal;
}

static void try_chord(GoalSearch *search, Vec2 start, Vec2 end) {
    Work *work = search->lane->eye->work;
    Trace ray = ray_between(search, start, end);
    ray.pierce = true;
    Hits *hits = &search->hits;
    hits->count = 0;
    double free_from = 0;
    bool traced = !search->is_open && trace_all(&ray, hits, work);
    for (uint32_t i = 0; traced && i <= hits->count && work_poll(work, 1); i++) {
        double free_until = i < hits->count ? hits->items[i].fraction : 1;
        if (free_from < free_until) {
            try_goal(search, vec_advance(start, ray.delta, (free_from + free_until) / 2));
        }
        free_from = i < hits->count ? MAX(free_from, hits->items[i].exit_fraction) : 1;
    }
}

static void try_outline(GoalSearch *search, const Piece *piece) {
    Work *work = search->lane->eye->work;
    for (uint32_t i = 0; i < border_count(piece) && work_poll(work, 4); i++) {
        Border border = border_of(piece, i);
        Vec2 start = border.ends[0];
        if (border.radius > 0) {
            bool is_circle = piece->count == 1;
            double angle = is_circle ? 2 * PI : trig_between(border.normals[0], border.normals[1]);
            Vec2 spoke = is_circle ? (Vec2){border.radius, 0} : vec_sub(start, border.centre);
            border.ends[1] = is_circle ? vec_add(border.centre, spoke) : border.ends[1];
            start = vec_add(border.centre, spoke);
            for (int k = 1; k * GOAL_CHORD < angle; k++) {
                Vec2 end = vec_add(border.centre, vec_rotate(spoke, trig_rotation(k * GOAL_CHORD)));
                try_chord(search, start, end);
                start = end;
            }
        }
        try_chord(search, start, border.ends[1]);
    }
}

static double try_piece(void *context, const Piece *piece) {
    GoalSearch *search = context;
    try_goal(search, middle_of(piece));
    if (search->is_touched) {
        try_outline(search, piece);
    }
    return search->is_open || ++search->pieces == MOST_PIECES ? -INFINITY : INFINITY;
}

static bool is_touched(const Eye *eye, const NearBody *target) {
    Box box = box_grow(target->box, eye->tolerance);
    for (uint32_t i = 0; i < eye->blockers.count && work_poll(eye->work, 1); i++) {
        const NearBody *body = eye->blockers.items[i];
        if (body != target && box_meets(body->box, box) &&
            pair_meets(&target->placed, &body->placed, 0, eye->tolerance, eye->work)) {
            return true;
        }
    }
    return false;
}

bool lane_is_open(const Eye *eye, const NearBody *target, double margin) {
    Vec2 goal = point_within(eye, target);
    Lane lane;
    lane_init(&lane, eye, target, goal, margin);
    if (reaches(&lane, goal)) {
        return true;
    }
    if (!lane.is_crowded) {
        return false;
    }
    GoalSearch search = {&lane, eye->selection, goal, .is_touched = is_touched(eye, target)};
    search.blockers.never = target->id;
    search.blockers.one_way = false;
    eye_visit_pieces(eye, target, try_piece, &search);
    return search.is_open || eye_distance(eye, target) == 0;
}
