#include "pair/ray.h"

RayEntry ray_entry(const Piece *piece, const Path *path, const Chord *chord,
                   const RayMargins *margins) {
    RayEntry entry = {.distance = MAX(chord->entry, 0), .normal = chord->normal};
    uint32_t edge = chord->edge;
    if (chord->entry <= 0) {
        // The line came in somewhere behind the start. What counts is the surface that is here.
        Gap gap = piece_gap(piece, path->start, margins->rounding);
        entry.gap = gap.distance;
        entry.normal = gap.normal;
        edge = gap.edge;
    }
    if (piece->radius == 0 && piece->count > 2) {
        uint32_t end;
        Vec2 point = path_point(path, entry.distance);
        entry.corner = piece_overshoot(piece, edge, point, &end) >= -margins->tolerance;
    }
    entry.curved =
        piece->radius > 0 &&
        (piece->count == 1 || fabs(vec_cross(entry.normal, piece->normals[edge])) > PARALLEL);
    return entry;
}

// Whether the path goes in at one side and out at the other of something too thin to be deep in.
static bool crosses(const Piece *piece, const Path *path, const Chord *chord,
                    const RayMargins *margins) {
    double rounding = margins->rounding;
    double clear = MAX(on_line_margin(margins->tolerance), rounding);
    return chord->entry > 0 && chord->exit < path->length &&
           piece_gap(piece, path->start, rounding).distance > clear &&
           piece_gap(piece, path_point(path, path->length), rounding).distance > clear &&
           (margins->is_ray || piece_width(piece, chord->normal) <= 2 * margins->tolerance);
}

// The piece holds the triangles from the chord to its furthest point on each side. So a path that
// has gone far enough along the chord is deep, which saves clipping it again.
static bool is_plainly_deep(const Path *path, const Chord *chord, Range aside,
                            const RayMargins *margins) {
    double greatest_size = 2 * margins->rounding / ROUNDING;
    double gone = MIN((chord->exit - chord->entry) / 2, path->length - chord->entry);
    return chord->entry > margins->tolerance &&
           gone * MIN(-aside.low, aside.high) > 4 * margins->tolerance * greatest_size;
}

RayResult ray_classify(const Piece *piece, const Path *path, const RayMargins *margins,
                       RayEntry *entry) {
    double tolerance = margins->tolerance;
    Range aside = ray_lateral_extent(piece, path);
    if (aside.low > tolerance || aside.high < -tolerance) {
        return RAY_CLEAR;
    }
    double needed = margins->is_ray && piece_is_thin(piece)
                        ? MAX(on_line_margin(tolerance), margins->rounding)
                        : tolerance;
    Chord chord;
    if (aside.low >= -needed || aside.high <= needed || !piece_clip(piece, path, 0, &chord)) {
        return RAY_NEAR;
    }
    Chord core = chord;
    bool deep =
        is_plainly_deep(path, &chord, aside, margins) ||
        (piece_clip(piece, path, -tolerance, &core) && core.entry < path->length && core.exit > 0);
    if (!deep && !crosses(piece, path, &chord, margins)) {
        return RAY_NEAR;
    }
    *entry = ray_entry(piece, path, &chord, margins);
    // From a corner, the nearest side need not be the one that the path goes in by.
    if (vec_dot(entry->normal, path->direction) >= 0) {
        entry->normal = chord.normal;
    }
    return deep && core.entry < 0 ? RAY_INSIDE : RAY_HIT;
}

bool ray_interval(const Piece *piece, const Path *path, double margin, Range *stretch) {
    Chord chord;
    if (!piece_clip(piece, path, margin, &chord)) {
        return false;
    }
    *stretch = (Range){MAX(chord.entry, 0), MIN(chord.exit, path->length)};
    return stretch->low <= stretch->high;
}
