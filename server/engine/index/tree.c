#include "index/tree.h"

#include <string.h>

#include "index/kernel_avx2.h"

// A node is two cache lines, and must not straddle three.
#define NODE_ALIGNMENT 64

typedef Bounds BoundsKernel(const Node *node);

void tree_fini(Tree *tree) {
    memory_free(tree->memory);
    *tree = (Tree){0};
}

static uint32_t leaves_for(uint32_t places) {
    return MAX(row_width(places), 1);
}

static size_t nodes_over(uint32_t leaves) {
    size_t nodes = 1;
    for (uint32_t width = leaves; width > 1; width = row_width(width)) {
        nodes += width;
    }
    return nodes;
}

static size_t size_for(uint32_t leaves) {
    size_t per_leaf = LANES * (sizeof(uint32_t) + sizeof(uint8_t)) + sizeof(float);
    return size_plus_array(NODE_ALIGNMENT +
                               array_size(nodes_over(leaves), sizeof(Node) + sizeof(Categories)),
                           leaves, per_leaf);
}

static void lay_out(Tree *tree, uint32_t leaves, char *memory) {
    Node *row = (Node *)(memory + -(uintptr_t)memory % NODE_ALIGNMENT);
    tree->height = 0;
    for (uint32_t width = leaves; width > 1; width = row_width(width)) {
        tree->levels[tree->height++] = row;
        row += width;
    }
    tree->levels[tree->height++] = row;
    tree->capacity = leaves * LANES;
    tree->contents = (Categories *)(row + 1);
    tree->items = (uint32_t *)(tree->contents + nodes_over(leaves));
    tree->perimeters = (float *)(tree->items + tree->capacity);
    tree->categories = (uint8_t *)(tree->perimeters + leaves);
}

bool tree_reserve(Tree *tree, uint32_t places, Budget *budget, Error *error) {
    size_t size = size_for(leaves_for(places));
    if (size > tree->memory_size || size < tree->memory_size / 4) {
        // A tree that is built again is likely to be built yet again, a little larger.
        size += tree->memory ? size / 8 : 0;
        memory_free(tree->memory);
        tree->memory = memory_new(budget, size, error);
        tree->memory_size = tree->memory ? size : 0;
    }
    if (tree->memory) {
        lay_out(tree, leaves_for(places), tree->memory);
    }
    return tree->memory != NULL;
}

bool tree_reserve_for_command(Tree *tree, uint32_t places, Work *work) {
    *tree = (Tree){0};
    char *memory = result_alloc(work, 1, size_for(leaves_for(places)));
    if (memory) {
        lay_out(tree, leaves_for(places), memory);
    }
    return memory != NULL;
}

// Empties every box that is over none of the first `count` places.
static void vacate_rest(Tree *tree) {
    for (uint32_t place = tree->count; place < tree->capacity; place++) {
        tree->items[place] = NO_ITEM;
        tree->categories[place] = 0;
    }
    uint32_t used = tree->count;
    uint32_t width = tree->capacity / LANES;
    for (uint32_t level = 0; level < tree->height; level++) {
        for (uint32_t place = used; place < width * LANES; place++) {
            row_put(tree->levels[level], place, BOUNDS_EMPTY);
        }
        used = row_width(used);
        width = row_width(width);
    }
}

static float perimeter_of(Bounds bounds) {
    float perimeter = (bounds.max_x - bounds.min_x) + (bounds.max_y - bounds.min_y);
    return MAX(perimeter, 0) + FLT_MIN;
}

// How many more times a search enters this leaf than when the tree was built, from 0 to 1. A search
// of a new tree enters about LANES leaves, and a leaf's share of those grows with its area. The cap
// at 1 keeps one huge or distant body from hiding what happens to the rest.
static float leaf_degradation(const Tree *tree, uint32_t leaf) {
    float growth = perimeter_of(row_get(tree->levels[1], leaf)) / tree->perimeters[leaf];
    float degradation = (growth * growth - 1) * (LANES * LANES / (float)tree->capacity);
    return MIN(MAX(degradation, 0), 1);
}

KERNEL_LOOP void refit_with(Tree *tree, BoundsKernel *bounds_of) {
    uint32_t width = row_width(tree->count);
    for (uint32_t level = 1; level < tree->height; level++) {
        const Node *below = tree->levels[level - 1];
        Node *row = tree->levels[level];
        for (uint32_t node = 0; node < width; node++) {
            row_put(row, node, bounds_of(&below[node]));
        }
        width = row_width(width);
    }
}

AVX2_CODE static void refit_avx2(Tree *tree) {
    refit_with(tree, node_bounds_avx2);
}

static void refit_boxes(Tree *tree, const Work *work) {
    if (work->simd) {
        refit_avx2(tree);
    } else {
        refit_with(tree, node_bounds);
    }
}

void tree_put(Tree *tree, uint32_t place, TreeEntry entry) {
    row_put(tree->levels[0], place, entry.bounds);
    tree->items[place] = entry.item;
    tree->categories[place] = entry.category;
    tree->count = MAX(tree->count, place + 1);
    Categories bit = (Categories)(entry.item != NO_ITEM) << entry.category;
    for (uint32_t level = 0, node = place / LANES;
         level < tree->height && bit & ~*tree_contents(tree, level, node); level++, node /= LANES) {
        *tree_contents(tree, level, node) |= bit;
    }
}

bool tree_build(Tree *tree, const TreeEntry *entries, const uint32_t *order, uint32_t count,
                Work *work) {
    memset(tree->contents, 0, nodes_over(tree->capacity / LANES) * sizeof *tree->contents);
    for (uint32_t place = 0; place < count; place++) {
        tree_put(tree, place, entries[order ? order[place] : place]);
        if (place % 1024 == 1023 && !work_poll(work, 1024)) {
            return false;
        }
    }
    tree->count = count;
    vacate_rest(tree);
    refit_boxes(tree, work);
    for (uint32_t leaf = 0; tree->height > 1 && leaf < tree->capacity / LANES; leaf++) {
        tree->perimeters[leaf] = perimeter_of(row_get(tree->levels[1], leaf));
    }
    tree->degradation = 0;
    return true;
}

void tree_refit_place(Tree *tree, uint32_t place) {
    if (tree->height == 1) {
        return;
    }
    uint32_t leaf = place / LANES;
    tree->degradation -= leaf_degradation(tree, leaf);
    for (uint32_t level = 1, node = leaf; level < tree->height; level++, node /= LANES) {
        row_put(tree->levels[level], node, node_bounds(&tree->levels[level - 1][node]));
    }
    tree->degradation += leaf_degradation(tree, leaf);
}

void tree_refit(Tree *tree, const Work *work) {
    refit_boxes(tree, work);
    double degradation = 0;
    for (uint32_t leaf = 0; tree->height > 1 && leaf < row_width(tree->count); leaf++) {
        degradation += leaf_degradation(tree, leaf);
    }
    tree->degradation = degradation;
}
