#include "pair/depenetrate.h"

#include <string.h>

#include "base/heap.h"
#include "geom/border.h"

// Each direction of the fallback gets this share of the search's budget.
#define MARCH_SHARE 10

typedef struct Obstacle {
    Box box;
    Piece difference;
    const ShapePair *shapes;
    Region a;
    Region b;
} Obstacle;

// A border that the search's circle has reached, and not yet left behind.
typedef struct ActiveBorder {
    Box box;
    double furthest;
    uint32_t obstacle;
    Border border;
} ActiveBorder;

// What is due at some distance: to try a point, or to make a border active.
typedef struct PushEvent {
    Vec2 point;
    uint32_t obstacle; // NO_OBSTACLE for a point
    uint32_t border;
} PushEvent;

#define NO_OBSTACLE UINT32_MAX

typedef struct PushSearch {
    OverlapTest *test;
    const ShapePair *pairs;
    uint32_t pair_count;
    uint32_t most_steps;
    double rounding;
    double radius; // no nearer offset is free
    double bound;  // one this near is
    LIST_OF(Obstacle) obstacles;
    LIST_OF(ActiveBorder) actives;
    LIST_OF(PushEvent) events;
    Heap queue; // of events, by distance
    Work *work;
} PushSearch;

static bool spend(PushSearch *search, uint32_t steps) {
    search->test->steps += steps;
    return work_poll(search->work, steps);
}

static bool schedule(PushSearch *search, double distance, PushEvent event) {
    return distance > search->bound + search->rounding ||
           (heap_push(&search->queue, distance, search->events.count, search->work) &&
            LIST_ADD_SCRATCH(&search->events, search->work, event) && spend(search, 4));
}

static bool schedule_point(PushSearch *search, Vec2 point) {
    double distance = vec_length(point);
    return distance < search->radius - search->rounding ||
           schedule(search, distance, (PushEvent){point, NO_OBSTACLE, 0});
}

static bool is_known(const PushSearch *search, const Obstacle *obstacle) {
    for (uint32_t i = 0; i < search->obstacles.count; i++) {
        const Obstacle *known = &search->obstacles.items[i];
        if (known->shapes == obstacle->shapes && region_equal(&known->a, &obstacle->a) &&
            region_equal(&known->b, &obstacle->b)) {
            return true;
        }
    }
    return false;
}

// Its piece lasts until the next piece_pair_of.
static Obstacle obstacle_of(const Touch *blocker) {
    const ShapePair *shapes = blocker->shapes;
    Obstacle obstacle = {
        .shapes = shapes,
        .a = region_widen(shapes->a.shape, &blocker->a),
        .b = region_widen(shapes->b.shape, &blocker->b),
    };
    obstacle.difference = piece_pair_of(shapes, &obstacle.a, &obstacle.b).difference;
    obstacle.box = piece_box(&obstacle.difference);
    return obstacle;
}

static bool add_obstacle(PushSearch *search, const Touch *blocker) {
    Obstacle obstacle = obstacle_of(blocker);
    if (is_known(search, &obstacle)) {
        return true;
    }
    Piece *piece = &obstacle.difference;
    size_t size = piece->count * sizeof(Vec2);
    Vec2 *copy = scratch_alloc(search->work, 2, size);
    if (!copy) {
        return false;
    }
    piece->points = memcpy(copy, piece->points, size);
    piece->normals = memcpy(copy + piece->count, piece->normals, size);
    for (uint32_t i = 0; i < border_count(piece); i++) {
        Border border = border_of(piece, i);
        Vec2 nearest = border_nearest(&border);
        if (border_furthest(&border) >= search->radius - search->rounding &&
            !schedule(search, vec_length(nearest),
                      (PushEvent){nearest, search->obstacles.count, i})) {
            return false;
        }
    }
    return spend(search, 40 + search->obstacles.count / 4) &&
           LIST_ADD_SCRATCH(&search->obstacles, search->work, obstacle);
}

static bool add_blockers(PushSearch *search) {
    const Touches *blockers = &search->test->blockers;
    for (uint32_t i = 0; i < blockers->count; i++) {
        if (!add_obstacle(search, &blockers->items[i])) {
            return false;
        }
    }
    return true;
}

static inline bool is_deep_in(const Obstacle *obstacle, Vec2 point) {
    const Piece *piece = &obstacle->difference;
    const ShapePair *shapes = obstacle->shapes;
    if (piece->radius > 0 || piece->count < 3) {
        return piece_gap(piece, point, shapes->rounding).distance < -shapes->tolerance;
    }
    for (uint32_t i = 0; i < piece->count; i++) {
        if (vec_dot(vec_sub(point, piece->points[i]), piece->normals[i]) >= -shapes->tolerance) {
            return false;
        }
    }
    return true;
}

// Whether one obstacle holds the whole way between two points. The newest are the likeliest.
static bool is_buried(PushSearch *search, Vec2 first, Vec2 last) {
    for (uint32_t i = search->obstacles.count; i-- > 0;) {
        const Obstacle *obstacle = &search->obstacles.items[i];
        if (!box_meets(obstacle->box, box_of_point(first))) {
            continue;
        }
        if (!spend(search, 1 + obstacle->difference.count / 8) ||
            (is_deep_in(obstacle, first) &&
             (vec_equal(first, last) || is_deep_in(obstacle, last)))) {
            return true;
        }
    }
    return !spend(search, search->obstacles.count / 8);
}

static bool schedule_crossings(PushSearch *search, const ActiveBorder *active) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < search->actives.count; i++) {
        const ActiveBorder *other = &search->actives.items[i];
        if (other->furthest < search->radius - search->rounding) {
            continue;
        }
        if (other->obstacle != active->obstacle && box_meets(other->box, active->box)) {
            Vec2 points[2];
            uint32_t count =
                border_cross(&active->border, &other->border, search->rounding, points);
            for (uint32_t k = 0; k < count; k++) {
                if (!schedule_point(search, points[k])) {
                    return false;
                }
            }
        }
        if (kept++ != i) {
            search->actives.items[kept - 1] = *other;
        }
    }
    search->actives.count = kept;
    return spend(search, 1 + kept / 2);
}

static bool activate_border(PushSearch *search, const PushEvent *event) {
    Border border = border_of(&search->obstacles.items[event->obstacle].difference, event->border);
    if (border.radius == 0 && is_buried(search, border.ends[0], border.ends[1])) {
        return work_ok(search->work);
    }
    ActiveBorder active = {box_grow(border_box(&border), search->rounding),
                           border_furthest(&border), event->obstacle, border};
    return schedule_point(search, event->point) && schedule_crossings(search, &active) &&
           LIST_ADD_SCRATCH(&search->actives, search->work, active);
}

static bool is_free(PushSearch *search, Vec2 offset) {
    return overlap_test_is_free(search->test, search->pairs, search->pair_count, offset, true);
}

// Goes outwards past one obstacle after another. False if it finds nothing within the bound.
static bool march(PushSearch *search, Vec2 direction, double *distance) {
    uint64_t last_step = search->test->steps + search->most_steps / MARCH_SHARE;
    Path path = {{0, 0}, direction, 0};
    *distance = search->radius;
    while (*distance < search->bound && search->test->steps < last_step && spend(search, 40)) {
        if (is_free(search, path_point(&path, *distance))) {
            return true;
        }
        Obstacle obstacle = obstacle_of(&search->test->blockers.items[0]);
        Chord chord;
        if (!piece_clip(&obstacle.difference, &path, 0, &chord) || chord.exit <= *distance) {
            break;
        }
        *distance = chord.exit;
    }
    return false;
}

// The best of eight directions, or failing that `push`.
static Vec2 fallback_push(PushSearch *search, Vec2 push) {
    for (int eighth = 0; eighth < 8; eighth++) {
        Vec2 direction = trig_rotation(eighth * PI / 4);
        double distance;
        if (march(search, direction, &distance)) {
            search->bound = distance;
            push = vec_scale(direction, distance);
        }
    }
    return push;
}

// Out of a box by its nearest side.
static Vec2 way_out_of(Box box) {
    double x = -box.min.x < box.max.x ? box.min.x : box.max.x;
    double y = -box.min.y < box.max.y ? box.min.y : box.max.y;
    return fabs(x) < fabs(y) ? (Vec2){x, 0} : (Vec2){0, y};
}

// `sure_push` is known to be free.
static Depenetration search_outwards(PushSearch *search, Vec2 sure_push, double limit) {
    const OverlapTest *test = search->test;
    search->bound = MIN(limit, vec_length(sure_push));
    uint64_t last_step = test->steps + search->most_steps;
    Vec2 tried = {0, 0};
    bool going = add_blockers(search);
    while (going && search->queue.count > 0 && test->steps < last_step) {
        HeapEntry due = heap_pop(&search->queue);
        PushEvent event = search->events.items[due.value];
        search->radius = MAX(search->radius, due.key);
        if (event.obstacle != NO_OBSTACLE) {
            going = activate_border(search, &event);
        } else if (!vec_equal(event.point, tried) && !is_buried(search, event.point, event.point)) {
            if (is_free(search, event.point)) {
                return (Depenetration){.push = event.point};
            }
            tried = event.point;
            going = add_blockers(search);
        }
    }
    if (limit < vec_length(sure_push)) {
        return (Depenetration){{INFINITY, 0}, .approximate = true};
    }
    bool is_cut_short = search->queue.count > 0;
    return (Depenetration){is_cut_short ? fallback_push(search, sure_push) : sure_push,
                           .approximate = is_cut_short};
}

Depenetration depenetrate(OverlapTest *test, const ShapePair *pairs, uint32_t count, double limit,
                          uint32_t most_steps) {
    PushSearch search = {.test = test,
                         .pairs = pairs,
                         .pair_count = count,
                         .most_steps = most_steps,
                         .work = pairs->work};
    Box everything = BOX_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        everything = box_union(everything, shape_pair_box(&pairs[i]));
        search.rounding = MAX(search.rounding, pairs[i].rounding);
    }
    if (most_steps == 0) {
        return (Depenetration){way_out_of(everything), .approximate = true};
    }
    uint64_t first_step = test->steps;
    Depenetration found = search_outwards(&search, way_out_of(everything), limit);
    found.steps = (uint32_t)MIN(test->steps - first_step, UINT32_MAX);
    return found;
}

bool shape_pair_overlaps(const ShapePair *shapes, Vec2 offset) {
    ArenaMark mark = arena_mark(&shapes->work->scratch);
    ShapePair moved = *shapes;
    moved.b.transform.position = vec_sub(shapes->b.transform.position, offset);
    OverlapTest test = {0};
    double tolerance = shapes->tolerance;
    bool overlaps =
        !overlap_test_is_free(&test, &moved, 1, (Vec2){0, 0}, false) &&
        (test.depth > tolerance ||
         vec_length(depenetrate(&test, &moved, 1, tolerance, PUSH_STEPS).push) > tolerance);
    arena_rewind(&shapes->work->scratch, mark);
    return overlaps;
}
