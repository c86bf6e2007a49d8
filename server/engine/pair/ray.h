// A ray against one Minkowski difference.
#pragma once

#include "geom/piece.h"

typedef struct RayMargins {
    double tolerance;
    double rounding;
    bool is_ray;
} RayMargins;

typedef enum RayResult {
    RAY_CLEAR,
    RAY_NEAR, // no hit by itself, but it may come within the tolerance
    RAY_HIT,
    RAY_INSIDE,
} RayResult;

// Where a path first touches a piece.
typedef struct RayEntry {
    double distance;
    double gap; // at the start, if it touches there
    Vec2 normal;
    bool corner;
    bool curved;
} RayEntry;

// Sets `entry` for a hit.
RayResult ray_classify(const Piece *piece, const Path *path, const RayMargins *margins,
                       RayEntry *entry);

// For the chord that a path's line makes with the piece itself.
RayEntry ray_entry(const Piece *piece, const Path *path, const Chord *chord,
                   const RayMargins *margins);

// The stretch of the path itself that is in the piece grown by `margin`. False if there is none.
bool ray_interval(const Piece *piece, const Path *path, double margin, Range *stretch);

// The piece's projection across the path: positive to its left.
static inline Range ray_lateral_extent(const Piece *piece, const Path *path) {
    Vec2 left = vec_left(path->direction);
    Range extent = piece_extent(piece, left);
    double line = vec_dot(path->start, left);
    return (Range){extent.low - line, extent.high - line};
}
