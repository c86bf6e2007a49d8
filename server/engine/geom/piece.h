// The one primitive: a convex polygon of one or more points, grown by a radius.
//
// A circle is one point, a capsule or a segment two. The offsets of a piece `a` at which it meets
// a piece `b` are a piece too: the Minkowski difference b - a. So every question about two pieces
// is one about a point, or a ray, and a single piece.
#pragma once

#include <stdint.h>

#include "geom/transform.h"

// The points run counterclockwise, no three on a line. Edge i runs from point i to the next, with
// the outward unit normal `normals[i]`. Two points have two edges, back to back; one has none.
typedef struct Piece {
    const Vec2 *points;
    const Vec2 *normals;
    double radius;
    uint32_t count;
} Piece;

static inline uint32_t piece_next(const Piece *piece, uint32_t index) {
    return index + 1 == piece->count ? 0 : index + 1;
}

static inline uint32_t piece_previous(const Piece *piece, uint32_t index) {
    return (index == 0 ? piece->count : index) - 1;
}

// A point or a segment: it has no inside.
static inline bool piece_is_thin(const Piece *piece) {
    return piece->count <= 2 && piece->radius == 0;
}

// A rectangle with sharp corners, whose sides lie along the axes.
static inline bool piece_is_upright_box(const Piece *piece) {
    bool upright = piece->count == 4 && piece->radius == 0;
    for (uint32_t i = 0; upright && i < 4; i++) {
        upright = piece->normals[i].x == 0 || piece->normals[i].y == 0;
    }
    return upright;
}

// The support point of its polygon, without the radius. Of two that tie, the first.
static inline Vec2 piece_furthest_point(const Piece *piece, Vec2 direction) {
    Vec2 best = piece->points[0];
    for (uint32_t i = 1; i < piece->count; i++) {
        best = vec_dot(vec_sub(piece->points[i], best), direction) > 0 ? piece->points[i] : best;
    }
    return best;
}

// `room` holds 2 * count vectors.
Piece piece_place(const Piece *piece, const Transform *transform, Vec2 *room);

// The offsets of `a` at which it meets `b`. `room` holds twice their counts together.
Piece minkowski_difference(const Piece *b, const Piece *a, Vec2 *room);

Box piece_box(const Piece *piece);

typedef struct Range {
    double low;
    double high;
} Range;

// Its projection on a unit axis.
static inline Range piece_extent(const Piece *piece, Vec2 axis) {
    Range extent = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < piece->count; i++) {
        double along = vec_dot(piece->points[i], axis);
        extent.low = MIN(extent.low, along);
        extent.high = MAX(extent.high, along);
    }
    return (Range){extent.low - piece->radius, extent.high + piece->radius};
}

static inline double piece_width(const Piece *piece, Vec2 axis) {
    Range extent = piece_extent(piece, axis);
    return extent.high - extent.low;
}

// How far a point is past the nearer end of an edge, and that end. Negative between the ends.
static inline double piece_overshoot(const Piece *piece, uint32_t edge, Vec2 point, uint32_t *end) {
    Vec2 along = vec_left(piece->normals[edge]);
    uint32_t next = piece_next(piece, edge);
    double before = vec_dot(vec_sub(piece->points[edge], point), along);
    double after = vec_dot(vec_sub(point, piece->points[next]), along);
    *end = before > after ? edge : next;
    return MAX(before, after);
}

// The signed distance from the nearest point of a piece's boundary to a point.
typedef struct Gap {
    double distance; // negative inside
    Vec2 normal;     // outward
    uint32_t edge;   // the nearest point is on this edge, or at an end of it
    bool at_vertex;
} Gap;

// `rounding` is the length below which a direction means nothing.
Gap piece_gap(const Piece *piece, Vec2 point, double rounding);

// A straight path, measured in lengths from its start.
typedef struct Path {
    Vec2 start;
    Vec2 direction; // unit length, even if the path has none
    double length;
} Path;

static inline Path path_along(Vec2 start, Vec2 delta) {
    double length = vec_length(delta);
    if (length < LEAST_LENGTH) {
        return (Path){start, {1, 0}, 0};
    }
    return (Path){start, {delta.x / length, delta.y / length}, length};
}

static inline Vec2 path_point(const Path *path, double distance) {
    return vec_advance(path->start, path->direction, distance);
}

static inline double path_fraction(const Path *path, double distance) {
    return distance < path->length ? distance / path->length : 1;
}

// Where the whole line of a path is in a piece.
typedef struct Chord {
    double entry;
    double exit;
    Vec2 normal;   // at the entry
    uint32_t edge; // the entry is on this edge, or on the arc at an end of it
} Chord;

// Clips the line to the piece grown by `margin`, which may be negative. False if it misses.
bool piece_clip(const Piece *piece, const Path *path, double margin, Chord *chord);
