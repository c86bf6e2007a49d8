// A bounding volume hierarchy (BVH): a packed Hilbert R-tree, eight wide, with no pointers in it.
// Its items lie in an array, eight to a leaf, and an item's index there is its "place". Each level
// above is an array (a "row") of the boxes of the nodes below, so lane j of node i covers node
// 8i + j. Any order of items is correct; one that keeps neighbours together (hilbert.h) is fast.
// Moving an item refits boxes and never changes the order, so the tree reports how far it has
// degraded, and its owner decides when to rebuild it.
//
// Zero is an empty tree. Any number of threads may read one that is not being changed.
#pragma once

#include "base/work.h"
#include "index/node.h"

// Eight to this power is more than a uint32_t counts.
#define TREE_MAX_HEIGHT 11

// At a place that is vacant, and whose box is empty.
#define NO_ITEM UINT32_MAX

typedef struct TreeEntry {
    Bounds bounds;
    uint32_t item;
} TreeEntry;

typedef struct Tree {
    Node *levels[TREE_MAX_HEIGHT]; // the leaves first; the last in use is the root alone
    uint32_t *items;               // by place
    float *perimeters;             // half of each leaf's, when it was built
    Vec2 origin; // of every box: floats are coarse far from zero. The owner sets it.
    uint32_t height;
    uint32_t count;     // the places from here on are vacant, and some before may be
    uint32_t capacity;  // whole leaves
    double degradation; // about how many more leaves a search enters than when it was built
    void *memory;
    size_t memory_size;
} Tree;

void tree_fini(Tree *tree);

// Place p gets entries[order[p]], or entries[p] if `order` is NULL, and at least `spare` vacant
// places follow. Reuses the tree's memory if it can. A failure leaves a tree that is only fit to
// be built again or finished.
MUST_USE bool tree_build(Tree *tree, const TreeEntry *entries, const uint32_t *order,
                         uint32_t count, uint32_t spare, Budget *budget, Work *work);

// Changes a leaf alone. A refit must follow.
static inline void tree_put(Tree *tree, uint32_t place, TreeEntry entry) {
    row_put(tree->levels[0], place, entry.bounds);
    tree->items[place] = entry.item;
    tree->count = MAX(tree->count, place + 1);
}

// Brings the boxes above the leaves up to date: those over one place, or all of them.
void tree_refit_place(Tree *tree, uint32_t place);
void tree_refit(Tree *tree, const Work *work);
