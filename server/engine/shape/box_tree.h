// A binary tree of boxes that is built once.
#pragma once

#include "base/work.h"
#include "geom/box.h"

// No path from the root has more nodes.
#define BOX_TREE_DEPTH 64

// Node 0 is the root.
typedef struct BoxNode {
    Box box;
    uint32_t children; // the first of two neighbours, or 0 for a leaf
    uint32_t item;     // a leaf's
} BoxNode;

static inline size_t box_tree_size(uint32_t leaves) {
    return 2 * (size_t)leaves - 1;
}

// Arranges one or more `leaves`, whose order it changes, in `nodes`.
MUST_USE bool box_tree_build(BoxNode *nodes, BoxNode *leaves, uint32_t count, Work *work);
