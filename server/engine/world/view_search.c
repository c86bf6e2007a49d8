// Searches a view: its static tree, and then its dynamic bodies, by their tree or one by one.
#include "index/walk.h"
#include "world/view_private.h"

typedef struct ViewSearch {
    TreeWalk walk;
    const Tree *tree; // the one in hand, or NULL past the last
    Slot slot;        // the last that it came to
    double limit;     // negative once the search is over
} ViewSearch;

// Holds the body, at any angle, from the view's earlier frame to its later one. If the body does
// not get from one to the other, that is more than enough.
static Box rough_box(const View *view, Slot slot, const Shape *shape) {
    Box box = box_of_point(*state_position(view->state, slot));
    double scale = state_props(view->state, slot)->scale;
    if (view->later && state_shares_body(view->state, view->later, slot)) {
        box = box_union(box, box_of_point(*state_position(view->later, slot)));
        scale = MAX(scale, state_props(view->later, slot)->scale);
    }
    return box_grow(box, shape->reach * scale);
}

static inline bool is_within_limit(const ViewSearch *search, Box box) {
    const TreeWalk *walk = &search->walk;
    Box offsets = box_difference(box, walk->box);
    offsets = box_grow(offsets, (box_magnitude(box) + box_magnitude(walk->box)) * ROUNDING);
    if (!walk->is_along) {
        return box_distance(offsets, VEC_ZERO) <= search->limit;
    }
    Box way =
        box_union(box_of_point(VEC_ZERO), box_of_point(vec_scale(walk->delta, search->limit)));
    return box_meets(offsets, way) && box_support(offsets, vec_left(walk->delta)) >= 0 &&
           box_support(offsets, vec_right(walk->delta)) >= 0;
}

static bool scan_on(ViewSearch *search, const View *view, Work *work) {
    while (!box_is_empty(search->walk.box) && view_next_dynamic(view, &search->slot, work)) {
        Slot slot = search->slot;
        const Shape *shape = state_shape(view->state, slot);
        if (search->walk.wanted >> category_of(state_props(view->state, slot)) & 1 &&
            !box_is_empty(shape->box) && is_within_limit(search, rough_box(view, slot, shape))) {
            return true;
        }
    }
    return false;
}

static inline void start_dynamic(ViewSearch *search, const View *view) {
    const Tree *tree = view->dynamic_tree;
    search->tree = tree && walk_start(&search->walk, tree) ? tree : NULL;
    search->slot = NO_SLOT;
}

static inline void start(ViewSearch *search, const View *view, double limit) {
    search->limit = limit;
    search->tree = view->static_tree;
    if (view->static_tree->count == 0 || !walk_start(&search->walk, view->static_tree)) {
        start_dynamic(search, view);
    }
}

// Goes on to the next body to offer. False if there is none.
static ALWAYS_INLINE bool advance(ViewSearch *search, const View *view, Work *work) {
    TreeWalk *walk = &search->walk;
    if (search->limit < 0) {
        return false;
    }
    while (search->tree) {
        search->slot = walk_next(walk, search->limit);
        bool is_dynamic = search->tree == view->dynamic_tree;
        if (!work_poll(work, walk->entered + 1)) {
            return false;
        }
        walk->entered = 0;
        if (search->slot != NO_ITEM) {
            if (is_dynamic || view_is_static(view, search->slot)) {
                return true;
            }
        } else if (is_dynamic) {
            return false;
        } else {
            start_dynamic(search, view);
        }
    }
    return !view->dynamic_tree && scan_on(search, view, work);
}

static void run(ViewSearch *search, const View *view, double limit, BodyVisitor *visit,
                void *context, Work *work) {
    for (start(search, view, limit); advance(search, view, work);) {
        Body body;
        view_read(view, search->slot, &body);
        search->limit = visit(context, &body);
    }
}

void view_search(const View *view, Kinds kinds, Box box, double limit, BodyVisitor *visit,
                 void *context, Work *work) {
    ViewSearch search;
    walk_init_near(&search.walk, box, categories_of(view, kinds), work);
    run(&search, view, limit, visit, context, work);
}

void view_trace(const View *view, Kinds kinds, Box box, Vec2 delta, double limit,
                BodyVisitor *visit, void *context, Work *work) {
    ViewSearch search;
    walk_init_along(&search.walk, box, delta, categories_of(view, kinds), work);
    run(&search, view, limit, visit, context, work);
}

// Each round takes every search to its next body, then reads those bodies, then visits them. So
// what one stage prefetches has come by the next.
void view_trace_together(const View *view, Kinds kinds, const BoxCast *casts, uint32_t count,
                         BodyVisitor *visit, Work *work) {
    ViewSearch searches[MOST_TOGETHER];
    Body bodies[MOST_TOGETHER];
    uint32_t going[MOST_TOGETHER];
    Categories wanted = categories_of(view, kinds);
    for (uint32_t i = 0; i < count; i++) {
        walk_init_along(&searches[i].walk, casts[i].box, casts[i].delta, wanted, work);
        start(&searches[i], view, casts[i].limit);
        going[i] = i;
    }
    while (count > 0) {
        uint32_t left = 0;
        for (uint32_t i = 0; i < count; i++) {
            ViewSearch *search = &searches[going[i]];
            if (advance(search, view, work)) {
                view_fetch_record(view, search->slot);
                going[left++] = going[i];
            }
        }
        count = left;
        for (uint32_t i = 0; i < count; i++) {
            view_read(view, searches[going[i]].slot, &bodies[i]);
            prefetch(bodies[i].placed.shape + 1, 2 * sizeof(Vec2[8]));
        }
        for (uint32_t i = 0; i < count; i++) {
            searches[going[i]].limit = visit(casts[going[i]].context, &bodies[i]);
        }
    }
}
