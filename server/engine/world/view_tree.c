// Builds a BVH over a view's bodies.
#include "index/order.h"
#include "world/view_private.h"

// An origin is chosen from a few positions, so that one body parked far away is unlikely to matter.
// It moves if it is more than FAR_SPREADS times their spread from them.
#define SAMPLES 9
#define FAR_SPREADS 64

static uint32_t dynamic_at_most(const View *view) {
    uint32_t all = state_body_count(view->state);
    uint32_t dynamic = view->state->dynamic_count + (view->later ? view->later->dynamic_count : 0);
    return view->skips_frames ? all : MIN(dynamic, all);
}

Slot *view_list_dynamic(const View *view, uint32_t *count, Work *work) {
    uint32_t most = dynamic_at_most(view);
    Slot *slots = scratch_alloc(work, most, sizeof *slots);
    uint32_t found = 0;
    for (Slot slot = NO_SLOT; found < most && view_next_dynamic(view, &slot, work);) {
        slots[found++] = slot;
    }
    *count = found;
    return work_ok(work) ? slots : NULL;
}

Vec2 view_choose_origin(const View *view, const Slot *slots, uint32_t count, Vec2 usual) {
    Box box = BOX_EMPTY;
    for (uint32_t i = 0; count > LANES * LANES && i < SAMPLES; i++) {
        Slot slot = slots[(uint64_t)count * i / SAMPLES];
        if (slot != NO_SLOT) {
            box = box_union(box, box_of_point(*state_position(view->state, slot)));
        }
    }
    bool is_far =
        !box_is_empty(box) && box_distance(box, usual) > FAR_SPREADS * vec_length(box_size(box));
    return is_far ? box_centre(box) : usual;
}

// The shape lies within both its turned box and its bounding circle, so no point need be read.
Bounds extent_of(const Placed *placed) {
    const Shape *shape = placed->shape;
    if (box_is_empty(shape->box)) {
        return BOUNDS_EMPTY;
    }
    Transform centred = {{0, 0}, placed->transform.rotation, placed->transform.stretch};
    Box box = transform_box(&centred, shape->box);
    double reach = shape->reach * transform_scale(&centred);
    Box common = {{MAX(box.min.x, -reach), MAX(box.min.y, -reach)},
                  {MIN(box.max.x, reach), MIN(box.max.y, reach)}};
    return bounds_around(common, centred.position);
}

static Bounds measure_tightly(const View *view, Slot slot, const Tree *tree) {
    Placed placed;
    view_place(view, slot, &placed);
    return bounds_at(extent_of(&placed), placed.transform.position, tree);
}

static Bounds measure_blend(const View *view, Slot slot, const Tree *tree) {
    View start = *view;
    start.later = NULL;
    if (!view->later || !state_shares_path(view->state, view->later, slot)) {
        return measure_tightly(&start, slot, tree);
    }
    Placed placed;
    view_place(&start, slot, &placed);
    Bounds extent = extent_of(&placed);
    double scale = state_props(view->state, slot)->scale;
    double end_scale = state_props(view->later, slot)->scale;
    bool turns =
        state_oriented(view->state, slot)->angle != state_oriented(view->later, slot)->angle;
    if ((turns || scale != end_scale) && !bounds_are_empty(extent)) {
        float reach = float_above(placed.shape->reach * MAX(scale, end_scale));
        extent = (Bounds){-reach, -reach, reach, reach};
    }
    return bounds_union(bounds_at(extent, placed.transform.position, tree),
                        bounds_at(extent, *state_position(view->later, slot), tree));
}

bool view_build_tree(const View *view, const Slot *slots, uint32_t count, bool whole_blend,
                     Tree *tree, Work *work) {
    ArenaMark mark = arena_mark(&work->scratch);
    TreeEntry *entries = scratch_alloc(work, count, sizeof *entries);
    uint32_t kept = 0;
    tree->origin = view_choose_origin(view, slots, count, (Vec2){0, 0});
    for (uint32_t i = 0; i < count && work_poll(work, 2); i++) {
        view_prefetch_ahead(view, slots, i, count);
        Bounds bounds = (whole_blend ? measure_blend : measure_tightly)(view, slots[i], tree);
        entries[kept] =
            (TreeEntry){bounds, slots[i], category_of(state_props(view->state, slots[i]))};
        kept += !bounds_are_empty(bounds);
    }
    const uint32_t *order = work_ok(work) ? tree_order(entries, kept, work) : NULL;
    bool built = order && tree_build(tree, entries, order, kept, work);
    arena_rewind(&work->scratch, mark);
    return built;
}
