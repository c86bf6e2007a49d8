// A bounding volume hierarchy (BVH): a packed R-tree, eight wide, with no pointers in it.
// Its items lie in an array, eight to a leaf, and an item's index there is its "place". Each level
// above is an array (a "row") of the boxes of the nodes below, so lane j of node i covers node
// 8i + j. Any order of items is correct; one that keeps neighbours together (order.h) is fast.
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

// Each item is in one of 64 categories, and a search skips the branches that hold none of those
// that it wants. A set of them is a bit each.
typedef uint64_t Categories;

#define CATEGORY_COUNT 64
#define ALL_CATEGORIES UINT64_MAX

typedef struct TreeEntry {
    Bounds bounds;
    uint32_t item;
    uint8_t category;
} TreeEntry;

typedef struct Tree {
    Node *levels[TREE_MAX_HEIGHT]; // the leaves first; the last in use is the root alone
    uint32_t *items;               // by place
    uint8_t *categories;           // likewise
    Categories *contents;          // see tree_contents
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

// Makes room for `places` items, and loses those that it had: tree_build must follow. It reuses the
// tree's memory if it can.
MUST_USE bool tree_reserve(Tree *tree, uint32_t places, Budget *budget, Error *error);

// The same for a tree that lasts for one command, in the work's results. It needs no tree_fini.
MUST_USE bool tree_reserve_for_command(Tree *tree, uint32_t places, Work *work);

// Place p gets entries[order[p]], or entries[p] if `order` is NULL, and the other places are
// vacant. A failure leaves a tree that is only fit to be built again or finished.
MUST_USE bool tree_build(Tree *tree, const TreeEntry *entries, const uint32_t *order,
                         uint32_t count, Work *work);

static inline TreeEntry tree_get(const Tree *tree, uint32_t place) {
    return (TreeEntry){row_get(tree->levels[0], place), tree->items[place],
                       tree->categories[place]};
}

// At least the categories of the items under a node.
static inline Categories *tree_contents(const Tree *tree, uint32_t level, uint32_t node) {
    return &tree->contents[&tree->levels[level][node] - tree->levels[0]];
}

static inline Categories tree_all_contents(const Tree *tree) {
    return tree->count > 0 ? *tree_contents(tree, tree->height - 1, 0) : 0;
}

// The same for a place in a row: of the item there, or of the node below.
static inline Categories tree_lane_contents(const Tree *tree, uint32_t level, uint32_t place) {
    return level > 0 ? *tree_contents(tree, level - 1, place)
                     : (Categories)1 << tree->categories[place];
}

// Of the boxes, this changes the leaf's alone. A refit must follow.
void tree_put(Tree *tree, uint32_t place, TreeEntry entry);

// Brings the boxes above the leaves up to date: those over one place, or all of them.
void tree_refit_place(Tree *tree, uint32_t place);
void tree_refit(Tree *tree, const Work *work);
