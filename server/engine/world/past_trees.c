#include "world/past_trees.h"

// Frames that are searched less often than once in this many ticks are cheap enough to scan.
#define IDLE_FRAMES 4

struct PastTree {
    Tree tree;
    uint64_t earlier; // the serials of its frames
    uint64_t later;   // or 0
    uint64_t searches;
    uint64_t last_use;  // the newest frame's serial then
    uint32_t borrowers; // before it is built, only whoever builds it
    bool is_built;
    PastTree *next;
};

static bool is_idle(const PastTree *tree, uint64_t now) {
    return tree->borrowers == 0 && tree->last_use + IDLE_FRAMES < now;
}

// The link to the entry for those frames, or else the one that ends the list.
static PastTree **find_entry(PastTrees *trees, uint64_t earlier, uint64_t later) {
    PastTree **link = &trees->first;
    while (*link && ((*link)->earlier != earlier || (*link)->later != later)) {
        link = &(*link)->next;
    }
    return link;
}

// The link to an entry that other frames may have, or NULL. It is the first idle one, so that any
// which are too many grow old enough to be freed; else `spare`, or in a full list the stalest.
static PastTree **find_room(PastTrees *trees, uint64_t now, PastTree **spare) {
    PastTree **stalest = NULL;
    uint32_t count = 0;
    for (PastTree **link = &trees->first; *link; link = &(*link)->next, count++) {
        if (is_idle(*link, now)) {
            return link;
        }
        stalest = (*link)->borrowers == 0 ? link : stalest;
    }
    return count < MOST_PAST_TREES ? spare : stalest;
}

// Takes the entry for those frames out of the list, or makes one. NULL if there is no room.
static PastTree *take_entry(PastTrees *trees, const PastSearch *search, PastTree **spare) {
    uint64_t earlier = search->interval.earlier->serial;
    uint64_t later = search->interval.later ? search->interval.later->serial : 0;
    PastTree **link = find_entry(trees, earlier, later);
    bool is_known = *link != NULL;
    link = is_known ? link : find_room(trees, search->now, spare);
    PastTree *tree = link ? *link : NULL;
    if (tree) {
        *link = tree->next;
    }
    if (tree && !is_known) {
        *tree = (PastTree){tree->tree, earlier, later, .is_built = false};
    }
    return tree;
}

// Counts the searches. False if there is no entry to count them in; else `*lent` is NULL, a tree,
// or one for the caller to build.
static bool borrow(PastTrees *trees, const PastSearch *search, PastTree **spare, PastTree **lent) {
    mutex_lock(&trees->lock);
    PastTree *tree = take_entry(trees, search, spare);
    if (tree) {
        tree->next = trees->first;
        trees->first = tree;
        tree->last_use = MAX(tree->last_use, search->now);
        tree->searches += search->searches;
        if (tree->is_built || (tree->borrowers == 0 && tree->searches >= SEARCHES_TO_REPAY)) {
            tree->borrowers++;
            *lent = tree;
        }
    }
    mutex_unlock(&trees->lock);
    return tree != NULL;
}

static bool build(PastTrees *trees, PastTree *tree, const View *view, Budget *budget, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    uint32_t count;
    const Slot *slots = view_list_dynamic(view, &count, work);
    bool built = slots && tree_reserve(&tree->tree, count, budget, &(Error){0}) &&
                 view_build_tree(view, slots, count, true, &tree->tree, work);
    arena_rewind(&work->scratch, mark);
    mutex_lock(&trees->lock);
    tree->is_built = built;
    tree->searches = 0;
    mutex_unlock(&trees->lock);
    return built;
}

PastTree *past_trees_lend(PastTrees *trees, const PastSearch *search, View *view, Work *work) {
    PastTree *tree = NULL;
    PastTree *spare = NULL;
    if (!borrow(trees, search, &spare, &tree)) {
        spare = memory_new_zeroed(search->budget, sizeof *spare, &(Error){0});
        borrow(trees, search, &spare, &tree);
        memory_free(spare);
    }
    if (tree && !tree->is_built && !build(trees, tree, view, search->budget, work)) {
        past_trees_release(trees, tree);
        return NULL;
    }
    view->dynamic_tree = tree ? &tree->tree : NULL;
    return tree;
}

void past_trees_release(PastTrees *trees, PastTree *tree) {
    if (tree) {
        mutex_lock(&trees->lock);
        tree->borrowers--;
        mutex_unlock(&trees->lock);
    }
}

void past_trees_trim(PastTrees *trees, uint64_t now) {
    PastTree *idle = NULL;
    mutex_lock(&trees->lock);
    for (PastTree **link = &trees->first, *tree; (tree = *link);) {
        if (is_idle(tree, now)) {
            *link = tree->next;
            tree->next = idle;
            idle = tree;
        } else {
            link = &tree->next;
        }
    }
    mutex_unlock(&trees->lock);
    for (PastTree *next; idle; idle = next) {
        next = idle->next;
        tree_fini(&idle->tree);
        memory_free(idle);
    }
}
