// A stretch of a piece's boundary: a straight edge, or the arc at a vertex.
#pragma once

#include "geom/piece.h"

typedef struct Border {
    Vec2 ends[2];
    Vec2 normals[2]; // outward, at the ends; an arc turns left, and with zero ones is a circle
    Vec2 centre;
    double radius; // 0 for an edge
} Border;

// Edges and arcs alternate; without a radius there are only edges.
uint32_t border_count(const Piece *piece);
Border border_of(const Piece *piece, uint32_t index);

Box border_box(const Border *border);

// Its nearest point to the origin.
Vec2 border_nearest(const Border *border);

// No point of it is further from the origin.
double border_furthest(const Border *border);

// Where two borders cross or are tangent, give or take `rounding`. Parallel edges never do.
uint32_t border_cross(const Border *a, const Border *b, double rounding, Vec2 points[2]);
