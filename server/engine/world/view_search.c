// Searches a view: its static tree, and then its dynamic bodies, by their tree or one by one.
#include "index/walk.h"
#include "world/view_private.h"

typedef struct ViewSearch {
    const View *view;
    TreeWalk walk;
    double limit; // negative once the search is over
    BodyVisitor *visit;
    void *context;
    Work *work;
} ViewSearch;

static inline void offer(ViewSearch *search, Slot slot) {
    Body body;
    view_read(search->view, slot, &body);
    search->limit = search->visit(search->context, &body);
}

static inline void visit_tree(ViewSearch *search, const Tree *tree) {
    const View *view = search->view;
    TreeWalk *walk = &search->walk;
    if (!walk_start(walk, tree)) {
        return;
    }
    while (search->limit >= 0) {
        Slot slot = walk_next(walk, search->limit);
        if (!work_poll(search->work, walk->entered + 1) || slot == NO_ITEM) {
            break;
        }
        walk->entered = 0;
        if (tree == view->dynamic_tree || view_is_static(view, slot)) {
            offer(search, slot);
        }
    }
}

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

static bool is_within_limit(const ViewSearch *search, Box box) {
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

static void visit_each(ViewSearch *search) {
    const View *view = search->view;
    for (Slot slot = NO_SLOT; search->limit >= 0 && view_next_dynamic(view, &slot, search->work);) {
        const Shape *shape = state_shape(view->state, slot);
        if (search->walk.wanted >> category_of(state_props(view->state, slot)) & 1 &&
            !box_is_empty(shape->box) && is_within_limit(search, rough_box(view, slot, shape))) {
            offer(search, slot);
        }
    }
}

static inline void run(ViewSearch *search, const View *view, double limit, BodyVisitor *visit,
                       void *context, Work *work) {
    search->view = view;
    search->limit = limit;
    search->visit = visit;
    search->context = context;
    search->work = work;
    visit_tree(search, view->static_tree);
    if (view->dynamic_tree) {
        visit_tree(search, view->dynamic_tree);
    } else if (!box_is_empty(search->walk.box)) {
        visit_each(search);
    }
}

void view_search(const View *view, Kinds kinds, Box box, double limit, BodyVisitor *visit,
                 void *context, Work *work) {
    ViewSearch search;
    walk_init_near(&search.walk, box, categories_of(kinds), work);
    run(&search, view, limit, visit, context, work);
}

void view_trace(const View *view, Kinds kinds, Box box, Vec2 delta, double limit,
                BodyVisitor *visit, void *context, Work *work) {
    ViewSearch search;
    walk_init_along(&search.walk, box, delta, categories_of(kinds), work);
    run(&search, view, limit, visit, context, work);
}
