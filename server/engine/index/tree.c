#include "index/tree.h"

#include "index/kernel_avx2.h"

// A node is two cache lines, and must not straddle three.
#define NODE_ALIGNMENT 64

typedef Bounds BoundsKernel(const Node *node);

void tree_fini(Tree *tree) {
    memory_free(tree->memory);
    *tree = (Tree){0};
}

static bool reserve_memory(Tree *tree, size_t size, Budget *budget, Error *error) {
    if (size <= tree->memory_size && size >= tree->memory_size / 4) {
        return true;
    }
    // A tree that is built again is likely to be built yet again, a little larger.
    size += tree->memory ? size / 8 : 0;
    memory_free(tree->memory);
    tree->memory = memory_new(budget, size, error);
    tree->memory_size = tree->memory ? size : 0;
    return tree->memory != NULL;
}

static bool lay_out(Tree *tree, uint32_t places, Budget *budget, Error *error) {
    uint32_t leaves = MAX(row_width(places), 1);
    size_t nodes = 1;
    for (uint32_t width = leaves; width > 1; width = row_width(width)) {
        nodes += width;
    }
    size_t per_leaf = LANES * sizeof *tree->items + sizeof *tree->perimeters;
    size_t size =
        size_plus_array(NODE_ALIGNMENT + array_size(nodes, sizeof(Node)), leaves, per_leaf);
    if (!reserve_memory(tree, size, budget, error)) {
        return false;
    }
    Node *row = (Node *)((char *)tree->memory + -(uintptr_t)tree->memory % NODE_ALIGNMENT);
    tree->height = 0;
    for (uint32_t width = leaves; width > 1; width = row_width(width)) {
        tree->levels[tree->height++] = row;
        row += width;
    }
    tree->levels[tree->height++] = row;
    tree->capacity = leaves * LANES;
    tree->items = (uint32_t *)(row + 1);
    tree->perimeters = (float *)(tree->items + tree->capacity);
    return true;
}

// Empties every box that is over none of the first `count` places.
static void vacate_rest(Tree *tree) {
    for (uint32_t place = tree->count; place < tree->capacity; place++) {
        tree->items[place] = NO_ITEM;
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

bool tree_build(Tree *tree, const TreeEntry *entries, const uint32_t *order, uint32_t count,
                uint32_t spare, Budget *budget, Work *work) {
    if (!lay_out(tree, count + spare, budget, &work->error)) {
        return false;
    }
    for (uint32_t place = 0; place < count; place++) {
        const TreeEntry *entry = &entries[order ? order[place] : place];
        row_put(tree->levels[0], place, entry->bounds);
        tree->items[place] = entry->item;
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
