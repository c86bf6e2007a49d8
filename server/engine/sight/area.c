// Walks round the horizon of the blockers, and keeps the corners.
#include "sight/area.h"

#include "query/result.h"
#include "sight/shadow.h"

// However large an error is allowed, a chord stands for no more of a circle than this.
#define WIDEST_CHORD (PI / 4)

typedef struct AreaOutline {
    AreaPoints points; // from the eye
    double rounding;   // of the eye's position
    double max_error;
    Limit max_points;
    Work *work;
} AreaOutline;

static double blur_of(const AreaOutline *outline, Vec2 point) {
    return outline->rounding + (fabs(point.x) + fabs(point.y)) * ROUNDING + LEAST_LENGTH;
}

static bool is_repeat(const AreaOutline *outline, Vec2 a, Vec2 b) {
    return MAX(fabs(a.x - b.x), fabs(a.y - b.y)) <= blur_of(outline, a);
}

// Whether `b` is on the line of its neighbours: between them, or the tip of a spike of no width.
static bool is_straight(const AreaOutline *outline, Vec2 a, Vec2 b, Vec2 c) {
    Vec2 in = vec_sub(b, a);
    Vec2 out = vec_sub(c, b);
    double bend = fabs(vec_cross(in, out));
    double in_size = fabs(in.x) + fabs(in.y);
    double out_size = fabs(out.x) + fabs(out.y);
    return bend <= blur_of(outline, a) * out_size + blur_of(outline, c) * in_size +
                       blur_of(outline, b) * (in_size + out_size);
}

static void add_point(AreaOutline *outline, Vec2 point) {
    AreaPoints *points = &outline->points;
    for (; points->count > 0; points->count--) {
        const Vec2 *last = &points->items[points->count - 1];
        if (is_repeat(outline, *last, point)) {
            return;
        }
        if (points->count == 1 || !is_straight(outline, last[-1], *last, point)) {
            break;
        }
    }
    if (results_fit(points->count, outline->max_points, outline->work) &&
        LIST_ADD(points, outline->work, point)) {
        work_spend(outline->work, 2);
    }
}

// A face's own ends are exact, where a bearing has been rounded. Zero if it has none there.
static Vec2 end_at(const Face *face, int end, double bearing) {
    bool has_ends = face && (face->kind == FACE_EDGE || face->kind == FACE_ARC);
    return has_ends && bearing_of(face->ends[end]) == bearing ? face->ends[end] : VEC_ZERO;
}

// Where a face begins (`end` is 0) or stops (1) being seen, next to `neighbour`.
static Vec2 point_at(const Face *face, int end, double bearing, const Face *neighbour) {
    Vec2 own = end_at(face, end, bearing);
    if (!vec_is_zero(own)) {
        return own;
    }
    Vec2 direction = end_at(neighbour, !end, bearing);
    direction = vec_is_zero(direction) ? bearing_direction(bearing) : direction;
    double depth = face_depth(face, direction);
    if (face->kind != FACE_EDGE || depth == face->far || depth == face->near) {
        return vec_scale(vec_unit(direction), depth);
    }
    // In this order, an upright wall's coordinate comes out as it was given.
    double rate = vec_dot(face->normal, direction);
    return (Vec2){direction.x / rate * face->height, direction.y / rate * face->height};
}

// The points between the ends of an arc, which turns to the left by `angle`.
static void add_chords(AreaOutline *outline, const Face *arc, Vec2 start, double angle) {
    // A chord that spans the angle a strays by less than r a^2 / 8.
    double error = MAX(outline->max_error, blur_of(outline, start));
    double chords = ceil(fabs(angle) / MIN(sqrt(8 * error / arc->radius), WIDEST_CHORD));
    Vec2 spoke = vec_sub(start, arc->centre);
    for (uint64_t i = 1; (double)i < chords && work_poll(outline->work, 4); i++) {
        Vec2 turn = trig_rotation(angle * (double)i / chords);
        add_point(outline, vec_add(arc->centre, vec_rotate(spoke, turn)));
    }
}

static void add_sector(AreaOutline *outline, const Horizon *horizon, uint32_t index,
                       Range bearings) {
    const Sector *sector = &horizon->sectors.items[index];
    const Face *face = sector->face;
    if (face->kind == FACE_SEAL) {
        return;
    }
    Vec2 start = point_at(face, 0, bearings.low, index > 0 ? sector[-1].face : NULL);
    Vec2 end = point_at(face, 1, bearings.high, sector[1].face);
    add_point(outline, start);
    if (face->kind != FACE_EDGE && face->radius > 0) {
        double angle = trig_between(vec_sub(start, face->centre), vec_sub(end, face->centre));
        if (face->kind == FACE_ARC) {
            angle = -angle;
        } else if (bearings.high - bearings.low > HALF_TURN) {
            angle = 2 * PI - angle;
        }
        add_chords(outline, face, start, angle);
    }
    add_point(outline, end);
}

// Drops the points that are no corners where the end meets the start. A cone keeps its eye first.
// All round, the points at the angle pi go last, as atan2 would sort them.
static void close_outline(AreaOutline *outline, bool is_cone) {
    AreaPoints *points = &outline->points;
    uint32_t first = 0;
    for (;
         first < MIN(points->count, 2) && points->items[first].y == 0 && points->items[first].x < 0;
         first++) {
        add_point(outline, points->items[first]);
    }
    Vec2 *items = points->items;
    uint32_t end = points->count;
    while (end >= first + 3) {
        if (is_straight(outline, items[end - 2], items[end - 1], items[first])) {
            end--;
        } else if (!is_cone &&
                   is_straight(outline, items[end - 1], items[first], items[first + 1])) {
            first++;
        } else {
            break;
        }
    }
    *points =
        end >= first + 3 ? (AreaPoints){items + first, end - first, end - first} : (AreaPoints){0};
}

bool query_area(const View *view, const Gaze *gaze, const Filter *blockers, double max_error,
                Limit max_points, AreaPoints *points, Work *work) {
    Eye eye;
    Interest interest = interest_none(gaze->range);
    bool is_cone = !gaze_is_all_round(gaze);
    Horizon horizon;
    if (!eye_init(&eye, view, gaze, NULL, blockers, gaze->range, work)) {
        return false;
    }
    interest_add(&interest, &eye.cone, &eye.cone, INFINITY);
    if (!horizon_init(&horizon, eye.range, is_cone ? &interest : NULL, eye.rounding, work) ||
        !shadow_add_blockers(&horizon, &eye)) {
        return false;
    }
    AreaOutline outline = {{0}, eye.rounding, max_error, max_points, work};
    if (is_cone) {
        add_point(&outline, VEC_ZERO);
    }
    for (const Range *range = eye.cone.ranges; range < eye.cone.ranges + eye.cone.count; range++) {
        for (uint32_t i = 0; i + 1 < horizon.sectors.count && work_poll(work, 4); i++) {
            Range part = horizon_clip(&horizon, i, *range);
            if (part.low < part.high) {
                add_sector(&outline, &horizon, i, part);
            }
        }
    }
    close_outline(&outline, is_cone);
    *points = outline.points;
    for (uint32_t i = 0; i < points->count; i++) {
        points->items[i] = vec_add(gaze->position, points->items[i]);
    }
    return work_ok(work) && results_fit(points->count, max_points, work);
}
