// Cuts a ring into triangles by clipping ears, the smallest first. That leaves large triangles in
// the middle, so a shape that lies deep inside meets few.
#pragma once

#include "shape/ring.h"

#define NO_SIDE UINT32_MAX

// One side of a face. The face lies to its left.
typedef struct Side {
    uint32_t start; // an index into the ring
    uint32_t next;
    uint32_t previous;
    uint32_t twin; // the same cut, seen from the other face; NO_SIDE on the outline
} Side;

typedef struct Mesh {
    Side *sides; // in scratch memory, in the order of cutting
    uint32_t count;
} Mesh;

// INVALID if the ring passes through itself at one of its points.
MUST_USE bool ears_clip(const Ring *ring, Mesh *mesh, Work *work);
