// Triangulates a ring by ear clipping, the smallest ears first. That leaves large triangles in the
// middle, so a shape that lies deep inside meets few.
#pragma once

#include "shape/ring.h"

#define NO_HALF_EDGE UINT32_MAX

// One side of a face, in a half-edge mesh. The face lies to its left.
typedef struct HalfEdge {
    uint32_t start; // an index into the ring
    uint32_t next;
    uint32_t previous;
    uint32_t twin; // the same cut, seen from the other face; NO_HALF_EDGE on the outline
} HalfEdge;

typedef struct HalfEdgeMesh {
    HalfEdge *sides; // in scratch memory, in the order of cutting
    uint32_t count;
} HalfEdgeMesh;

// INVALID if the ring passes through itself at one of its points.
MUST_USE bool ear_clip(const Ring *ring, HalfEdgeMesh *mesh, Work *work);
