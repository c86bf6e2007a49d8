// A static bounding volume hierarchy (BVH), built top-down by midpoint splits.
#pragma once

#include "base/work.h"
#include "geom/box.h"

// No path from the root has more nodes.
#define BVH_DEPTH 64

// Node 0 is the root.
typedef struct BvhNode {
    Box box;
    uint32_t children; // the first of two neighbours, or 0 for a leaf
    uint32_t item;     // a leaf's
} BvhNode;

static inline size_t bvh_size(uint32_t leaves) {
    return 2 * (size_t)leaves - 1;
}

// Arranges one or more `leaves`, whose order it changes, in `nodes`.
MUST_USE bool bvh_build(BvhNode *nodes, BvhNode *leaves, uint32_t count, Work *work);
