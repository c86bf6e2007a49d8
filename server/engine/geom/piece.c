#include "geom/piece.h"

Piece piece_place(const Piece *piece, const Transform *transform, Vec2 *room) {
    uint32_t count = piece->count;
    Vec2 *normals = room + count;
    bool mirrored = transform_mirrors(transform);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t point = mirrored ? count - 1 - i : i;
        uint32_t edge = mirrored ? piece_previous(piece, point) : i;
        room[i] = transform_point(transform, piece->points[point]);
        normals[i] = transform_direction(transform, piece->normals[edge]);
    }
    return (Piece){room, normals, piece->radius * transform_scale(transform), count};
}

// Whether its angle from +x lies in [0, pi).
static bool in_first_half(Vec2 normal) {
    return normal.y > 0 || (normal.y == 0 && normal.x > 0);
}

// The edge whose normal, times `sign`, has the least angle.
static uint32_t first_edge(const Piece *piece, double sign) {
    bool before = in_first_half(vec_scale(piece->normals[piece->count - 1], sign));
    for (uint32_t i = 0; i < piece->count; i++) {
        bool now = in_first_half(vec_scale(piece->normals[i], sign));
        if (now && !before) {
            return i;
        }
        before = now;
    }
    return 0;
}

static int compare_angles(Vec2 a, Vec2 b) {
    if (in_first_half(a) != in_first_half(b)) {
        return in_first_half(a) ? -1 : 1;
    }
    double cross = vec_cross(a, b);
    if (fabs(cross) > 0x1p-51) {
        return cross > 0 ? -1 : 1;
    }
    // Parallel, or else at the two ends of one half turn.
    return vec_dot(a, b) > 0 ? 0 : in_first_half(a) == (a.x > 0) ? -1 : 1;
}

// Merges the edges of b and of -a by angle, in linear time.
Piece minkowski_difference(const Piece *b, const Piece *a, Vec2 *room) {
    Vec2 *normals = room + b->count + a->count;
    uint32_t left_b = b->count > 1 ? b->count : 0;
    uint32_t left_a = a->count > 1 ? a->count : 0;
    uint32_t j = first_edge(b, 1);
    uint32_t i = first_edge(a, -1);
    uint32_t count = 0;
    do {
        Vec2 normal_a = vec_negate(a->normals[i]);
        int order = !left_a ? -1 : !left_b ? 1 : compare_angles(b->normals[j], normal_a);
        room[count] = vec_sub(b->points[j], a->points[i]);
        normals[count++] = order <= 0 ? b->normals[j] : normal_a;
        if (order <= 0 && left_b) {
            j = piece_next(b, j);
            left_b--;
        }
        if (order >= 0) {
            i = piece_next(a, i);
            left_a--;
        }
    } while (left_a || left_b);
    return (Piece){room, normals, b->radius + a->radius, count};
}

Box piece_box(const Piece *piece) {
    Box box = box_of_point(piece->points[0]);
    for (uint32_t i = 1; i < piece->count; i++) {
        box = box_union(box, box_of_point(piece->points[i]));
    }
    return box_grow(box, piece->radius);
}

static inline double height_above(const Piece *piece, uint32_t edge, Vec2 point) {
    return vec_dot(vec_sub(point, piece->points[edge]), piece->normals[edge]);
}

// For a point beyond the ends of the edge that it is highest above: it is nearest to a corner, or
// rounding misjudged which of two nearly parallel edges that is.
static Gap gap_to_nearest_edge(const Piece *piece, Vec2 point, double highest, double rounding) {
    Gap gap = {0};
    double least = INFINITY;
    Vec2 offset = {0};
    for (uint32_t i = 0; i < piece->count; i++) {
        double height = height_above(piece, i, point);
        if (height < MIN(highest, 0) - rounding) {
            continue;
        }
        uint32_t end;
        bool past = piece_overshoot(piece, i, point, &end) > 0;
        Vec2 from_end = vec_sub(point, piece->points[end]);
        double squared = past ? vec_length_squared(from_end) : height * height;
        if (squared < least) {
            least = squared;
            offset = from_end;
            gap = (Gap){height, piece->normals[i], i, past};
        }
    }
    double distance = sqrt(least);
    if (gap.at_vertex && distance > rounding && highest >= -rounding) {
        gap.distance = distance;
        gap.normal = (Vec2){offset.x / distance, offset.y / distance};
    }
    return gap;
}

Gap piece_gap(const Piece *piece, Vec2 point, double rounding) {
    if (piece->count == 1) {
        Path away = path_along(point, vec_sub(point, piece->points[0]));
        return (Gap){away.length - piece->radius, away.direction, 0, true};
    }
    double highest = -INFINITY;
    uint32_t edge = 0;
    for (uint32_t i = 0; i < piece->count; i++) {
        double height = height_above(piece, i, point);
        edge = height > highest ? i : edge;
        highest = MAX(height, highest);
    }
    Gap gap = {highest, piece->normals[edge], edge, false};
    uint32_t end;
    if (piece_overshoot(piece, edge, point, &end) > 0) {
        gap = gap_to_nearest_edge(piece, point, highest, rounding);
    }
    gap.distance -= piece->radius;
    return gap;
}

// From the closest approach rather than by the quadratic formula, which cancels on long paths.
static inline bool clip_circle(Vec2 centre, double radius, const Path *path, Chord *chord) {
    Vec2 offset = vec_sub(centre, path->start);
    double aside = vec_cross(path->direction, offset);
    if (!(fabs(aside) < radius)) {
        return false;
    }
    double along = vec_dot(path->direction, offset);
    double half = sqrt((radius - aside) * (radius + aside));
    chord->entry = along - half;
    chord->exit = along + half;
    chord->normal = vec_rotate((Vec2){-half / radius, -aside / radius}, path->direction);
    return true;
}

// The vertex whose arc a line meets, if it meets the edge's line at `distance` but past its ends.
// A line parallel to a capsule meets the arc that lies towards its infinite distance.
static bool meets_arc(const Piece *piece, const Path *path, uint32_t edge, double distance,
                      uint32_t *vertex) {
    if (isinf(distance)) {
        Vec2 spine = vec_sub(piece->points[1], piece->points[0]);
        *vertex = (vec_dot(spine, path->direction) > 0) == (distance > 0);
        return true;
    }
    return piece_overshoot(piece, edge, path_point(path, distance), vertex) > 0;
}

bool piece_clip(const Piece *piece, const Path *path, double margin, Chord *chord) {
    double radius = piece->radius + margin;
    *chord = (Chord){.entry = -INFINITY, .exit = INFINITY};
    if (piece->count == 1) {
        return clip_circle(piece->points[0], radius, path, chord);
    }
    if (piece->count == 2 && radius < 0) {
        return false;
    }
    Range within = {-INFINITY, INFINITY};
    uint32_t entry_edge = 0;
    uint32_t exit_edge = 0;
    for (uint32_t i = 0; i < piece->count; i++) {
        double room = radius - height_above(piece, i, path->start);
        double rate = vec_dot(path->direction, piece->normals[i]);
        if (rate == 0) {
            if (room <= 0) {
                return false;
            }
            continue;
        }
        double distance = room / rate;
        // It is an entry if the rate is negative, else an exit. A branch would often be
        // mispredicted.
        double entry = MIN(distance, copysign(INFINITY, -rate));
        double exit = MAX(distance, copysign(INFINITY, -rate));
        entry_edge = entry > within.low ? i : entry_edge;
        exit_edge = exit < within.high ? i : exit_edge;
        within = (Range){MAX(entry, within.low), MIN(exit, within.high)};
    }
    *chord = (Chord){within.low, within.high, piece->normals[entry_edge], entry_edge};
    if (piece->count > 2 && !(chord->entry < chord->exit)) {
        return false;
    }
    if (piece->count > 2 && radius <= 0) {
        return true;
    }
    // That was Cyrus-Beck clipping, with sharp corners. A line that enters at one hits the arc of
    // the rounded corner, or misses.
    Chord arc;
    uint32_t vertex;
    if (meets_arc(piece, path, chord->edge, chord->entry, &vertex)) {
        if (!clip_circle(piece->points[vertex], radius, path, &arc)) {
            return false;
        }
        chord->entry = arc.entry;
        chord->normal = arc.normal;
    }
    if (meets_arc(piece, path, exit_edge, chord->exit, &vertex)) {
        bool met = clip_circle(piece->points[vertex], radius, path, &arc);
        chord->exit = met ? arc.exit : chord->entry;
    }
    chord->exit = MAX(chord->exit, chord->entry);
    return true;
}
