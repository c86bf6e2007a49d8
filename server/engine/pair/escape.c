#include "pair/escape.h"

#include <string.h>

#include "base/heap.h"
#include "geom/border.h"

// The counted budgets, in steps of about 10 ns: for the shortest push, then for a fair one.
#define SEARCH_STEPS 4000000
#define MARCH_STEPS 400000

typedef struct Obstacle {
    Box box;
    Piece offsets;
    const Couple *couple;
    Region a;
    Region b;
} Obstacle;

// A border that the search's circle has reached, and not yet left behind.
typedef struct Front {
    Box box;
    double furthest;
    uint32_t obstacle;
    Border border;
} Front;

// What is due at some distance: to try a point, or to take up a border.
typedef struct Event {
    Vec2 point;
    uint32_t obstacle; // NO_OBSTACLE for a point
    uint32_t border;
} Event;

#define NO_OBSTACLE UINT32_MAX

typedef struct Search {
    Survey *survey;
    const Couple *couples;
    uint32_t couple_count;
    double rounding;
    double radius; // no nearer offset is free
    double bound;  // one this near is
    LIST_OF(Obstacle) obstacles;
    LIST_OF(Front) fronts;
    LIST_OF(Event) events;
    Heap queue; // of events, by distance
    Work *work;
} Search;

static bool spend(Search *search, uint32_t steps) {
    search->survey->steps += steps;
    return work_poll(search->work, steps);
}

static bool schedule(Search *search, double distance, Event event) {
    return distance > search->bound + search->rounding ||
           (heap_push(&search->queue, distance, search->events.count, search->work) &&
            LIST_ADD_SCRATCH(&search->events, search->work, event) && spend(search, 4));
}

static bool schedule_point(Search *search, Vec2 point) {
    double distance = vec_length(point);
    return distance < search->radius - search->rounding ||
           schedule(search, distance, (Event){point, NO_OBSTACLE, 0});
}

static bool is_held(const Search *search, const Obstacle *obstacle) {
    for (uint32_t i = 0; i < search->obstacles.count; i++) {
        const Obstacle *held = &search->obstacles.items[i];
        if (held->couple == obstacle->couple && region_equal(&held->a, &obstacle->a) &&
            region_equal(&held->b, &obstacle->b)) {
            return true;
        }
    }
    return false;
}

// Its piece lasts until the couple's next meeting.
static Obstacle obstacle_of(const Touch *culprit) {
    const Couple *couple = culprit->couple;
    Obstacle obstacle = {
        .couple = couple,
        .a = region_widen(couple->a.shape, &culprit->a),
        .b = region_widen(couple->b.shape, &culprit->b),
    };
    obstacle.offsets = couple_meet(couple, &obstacle.a, &obstacle.b).offsets;
    obstacle.box = piece_box(&obstacle.offsets);
    return obstacle;
}

static bool hold(Search *search, const Touch *culprit) {
    Obstacle obstacle = obstacle_of(culprit);
    if (is_held(search, &obstacle)) {
        return true;
    }
    Piece *piece = &obstacle.offsets;
    size_t size = piece->count * sizeof(Vec2);
    Vec2 *copy = scratch_alloc(search->work, 2, size);
    if (!copy) {
        return false;
    }
    piece->points = memcpy(copy, piece->points, size);
    piece->normals = memcpy(copy + piece->count, piece->normals, size);
    for (uint32_t i = 0; i < border_count(piece); i++) {
        Border border = border_of(piece, i);
        Vec2 foot = border_foot(&border);
        if (border_furthest(&border) >= search->radius - search->rounding &&
            !schedule(search, vec_length(foot), (Event){foot, search->obstacles.count, i})) {
            return false;
        }
    }
    return spend(search, 40 + search->obstacles.count / 4) &&
           LIST_ADD_SCRATCH(&search->obstacles, search->work, obstacle);
}

static bool hold_culprits(Search *search) {
    const Touches *culprits = &search->survey->culprits;
    for (uint32_t i = 0; i < culprits->count; i++) {
        if (!hold(search, &culprits->items[i])) {
            return false;
        }
    }
    return true;
}

static inline bool is_deep_in(const Obstacle *obstacle, Vec2 point) {
    const Piece *piece = &obstacle->offsets;
    const Couple *couple = obstacle->couple;
    if (piece->radius > 0 || piece->count < 3) {
        return piece_gap(piece, point, couple->rounding).distance < -couple->tolerance;
    }
    for (uint32_t i = 0; i < piece->count; i++) {
        if (vec_dot(vec_sub(point, piece->points[i]), piece->normals[i]) >= -couple->tolerance) {
            return false;
        }
    }
    return true;
}

// Whether one obstacle holds the whole way between two points. The newest are the likeliest.
static bool is_buried(Search *search, Vec2 first, Vec2 last) {
    for (uint32_t i = search->obstacles.count; i-- > 0;) {
        const Obstacle *obstacle = &search->obstacles.items[i];
        if (!box_meets(obstacle->box, box_of_point(first))) {
            continue;
        }
        if (!spend(search, 1 + obstacle->offsets.count / 8) ||
            (is_deep_in(obstacle, first) &&
             (vec_equal(first, last) || is_deep_in(obstacle, last)))) {
            return true;
        }
    }
    return !spend(search, search->obstacles.count / 8);
}

static bool schedule_crossings(Search *search, const Front *front) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < search->fronts.count; i++) {
        const Front *other = &search->fronts.items[i];
        if (other->furthest < search->radius - search->rounding) {
            continue;
        }
        if (other->obstacle != front->obstacle && box_meets(other->box, front->box)) {
            Vec2 points[2];
            uint32_t count = border_cross(&front->border, &other->border, search->rounding, points);
            for (uint32_t k = 0; k < count; k++) {
                if (!schedule_point(search, points[k])) {
                    return false;
                }
            }
        }
        if (kept++ != i) {
            search->fronts.items[kept - 1] = *other;
        }
    }
    search->fronts.count = kept;
    return spend(search, 1 + kept / 2);
}

static bool take_up(Search *search, const Event *event) {
    Border border = border_of(&search->obstacles.items[event->obstacle].offsets, event->border);
    if (border.radius == 0 && is_buried(search, border.ends[0], border.ends[1])) {
        return work_ok(search->work);
    }
    Front front = {box_grow(border_box(&border), search->rounding), border_furthest(&border),
                   event->obstacle, border};
    return schedule_point(search, event->point) && schedule_crossings(search, &front) &&
           LIST_ADD_SCRATCH(&search->fronts, search->work, front);
}

static bool is_free(Search *search, Vec2 offset) {
    return survey_is_free(search->survey, search->couples, search->couple_count, offset, true);
}

// Goes outwards past one obstacle after another. False if it finds nothing within the bound.
static bool march(Search *search, Vec2 direction, double *distance) {
    uint64_t last_step = search->survey->steps + MARCH_STEPS;
    Path path = {{0, 0}, direction, 0};
    *distance = search->radius;
    while (*distance < search->bound && search->survey->steps < last_step && spend(search, 40)) {
        if (is_free(search, path_point(&path, *distance))) {
            return true;
        }
        Obstacle obstacle = obstacle_of(&search->survey->culprits.items[0]);
        Chord chord;
        if (!piece_clip(&obstacle.offsets, &path, 0, &chord) || chord.exit <= *distance) {
            break;
        }
        *distance = chord.exit;
    }
    return false;
}

// The best of eight directions, or failing that `push`.
static Vec2 fair_push(Search *search, Vec2 push) {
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

Escape escape_find(Survey *survey, const Couple *couples, uint32_t count, double limit) {
    Search search = {
        .survey = survey, .couples = couples, .couple_count = count, .work = couples->work};
    Box everything = BOX_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        everything = box_union(everything, couple_box(&couples[i]));
        search.rounding = MAX(search.rounding, couples[i].rounding);
    }
    Vec2 sure_push = way_out_of(everything);
    search.bound = MIN(limit, vec_length(sure_push));
    uint64_t last_step = survey->steps + SEARCH_STEPS;
    Vec2 tried = {0, 0};
    bool going = hold_culprits(&search);
    while (going && search.queue.count > 0 && survey->steps < last_step) {
        HeapEntry due = heap_pop(&search.queue);
        Event event = search.events.items[due.value];
        search.radius = MAX(search.radius, due.key);
        if (event.obstacle != NO_OBSTACLE) {
            going = take_up(&search, &event);
        } else if (!vec_equal(event.point, tried) &&
                   !is_buried(&search, event.point, event.point)) {
            if (is_free(&search, event.point)) {
                return (Escape){event.point, false};
            }
            tried = event.point;
            going = hold_culprits(&search);
        }
    }
    if (limit < vec_length(sure_push)) {
        return (Escape){{INFINITY, 0}, true};
    }
    return search.queue.count > 0 ? (Escape){fair_push(&search, sure_push), true}
                                  : (Escape){sure_push, false};
}

bool couple_overlaps(const Couple *couple, Vec2 offset) {
    ArenaMark mark = arena_mark(&couple->work->scratch);
    Couple moved = *couple;
    moved.b.transform.position = vec_sub(couple->b.transform.position, offset);
    Survey survey = {0};
    double tolerance = couple->tolerance;
    bool overlaps = !survey_is_free(&survey, &moved, 1, (Vec2){0, 0}, false) &&
                    (survey.depth > tolerance ||
                     vec_length(escape_find(&survey, &moved, 1, tolerance).push) > tolerance);
    arena_rewind(&couple->work->scratch, mark);
    return overlaps;
}
