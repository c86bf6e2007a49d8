// Depth-first traversal of a BVH, to the items near a box or along its path, nearer branches first.
#pragma once

#include "index/kernel.h"
#include "index/tree.h"

typedef struct TreeWalk TreeWalk;

struct TreeWalk {
    uint32_t (*next)(TreeWalk *walk, double limit);
    Box box;
    Vec2 delta;
    bool is_along;
    Categories wanted;
    bool is_choosy;  // the tree holds others too
    RankQuery query; // measured from the tree's origin
    const Tree *tree;
    uint32_t level; // of the node in hand; the tree's height before the root is entered
    uint32_t node;
    uint32_t entered;             // nodes so far, for the caller to charge
    Ranks ranks[TREE_MAX_HEIGHT]; // the lanes not yet taken, of each node on the way down
};

// The limit will be a distance from `box`.
void walk_init_near(TreeWalk *walk, Box box, Categories wanted, const Work *work);

// The limit will be a fraction of `delta`.
void walk_init_along(TreeWalk *walk, Box box, Vec2 delta, Categories wanted, const Work *work);

// False if the box is empty or the tree has nothing that is wanted, and there is no walk. May be
// called again, for another tree.
MUST_USE bool walk_start(TreeWalk *walk, const Tree *tree);

// An item that may be within `limit`, or NO_ITEM if none is left. The limit is not negative, and
// never grows during a walk.
static inline uint32_t walk_next(TreeWalk *walk, double limit) {
    return walk->next(walk, limit);
}
