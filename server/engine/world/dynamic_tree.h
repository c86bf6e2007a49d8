// The dynamic half of the broadphase: a BVH of the present's dynamic bodies, updated lazily.
//
// A change only marks its body dirty, so a world that nobody searches has no tree. The next search
// refits the few dirty boxes, or all of them. Refitting makes leaves overlap, so the tree is
// rebuilt once searches have wasted as much time as that will take. Zero is valid, and has no tree
// yet.
#pragma once

#include "world/view_private.h"

typedef struct DynamicTree {
    Tree tree;
    bool is_valid;  // if not, nothing is marked, and the next search rebuilds
    bool all_moved; // any position may have changed

    void *memory;  // of the next two
    Node *extents; // for each place in the tree, its body's box about the body's position
    Slot *dirty;
    uint32_t memory_places;
    uint32_t dirty_count;
    uint32_t dirty_capacity;

    uint32_t *places[BANK_COUNT]; // of each slot; true only where the tree agrees
    uint32_t place_count[BANK_COUNT];
    bool knows_places;

    uint32_t vacancies; // places that have been given up
    double waste;       // leaves that searches have entered because of degradation
} DynamicTree;

void dynamic_tree_fini(DynamicTree *dynamic);

// Anything about the slot may have changed.
static inline void dynamic_tree_mark_dirty(DynamicTree *dynamic, Slot slot) {
    dynamic->is_valid &= dynamic->dirty_count < dynamic->dirty_capacity;
    if (dynamic->is_valid) {
        dynamic->dirty[dynamic->dirty_count++] = slot;
    }
}

// Whether moving all the boxes is quicker than refitting `count` of them.
static inline bool dynamic_tree_prefers_bulk(const DynamicTree *dynamic, uint32_t count) {
    return count > dynamic->tree.count / 16;
}

// Makes the tree true for `present`, which is about to be searched that many times.
MUST_USE bool dynamic_tree_update(DynamicTree *dynamic, const View *present, uint32_t searches,
                                  Budget *budget, Work *work);
