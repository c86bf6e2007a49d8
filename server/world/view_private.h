// What a view is made of, and how it makes a body of a slot. For world/ alone.
#pragma once

#include "world/state.h"
#include "world/view.h"

struct View {
    const State *state;
    const State *later; // what it is blended towards, or NULL
    const State *now;   // the viewer's present, if that is another state; else NULL
    double blend;
    double time;
    const Rules *rules;
    const Tree *loose;   // NULL unless the view may be searched
    const Tree *settled; // NULL if every body counts as loose
};

// The part of a pose that blends.
typedef struct Blended {
    Vec2 position;
    double angle;
    double scale;
} Blended;

// With no tree of loose bodies yet.
View view_of_state(const State *state, const Rules *rules);

// A settled body that comes loose in the later frame may move, so it counts as loose in a blend.
static inline uint64_t view_loose_word(const View *view, Slot slot) {
    if (!view->settled) {
        return UINT64_MAX;
    }
    uint64_t word = *state_loose_word(view->state, slot);
    return view->later ? word | *state_loose_word(view->later, slot) : word;
}

// Whether a slot that the scenery's tree lists still belongs there.
static inline bool view_is_settled(const View *view, Slot slot) {
    return state_traits(view->state, slot)->id != 0 &&
           !(view_loose_word(view, slot) & slot_bit(slot));
}

// The slots of the loose bodies, ascending, in scratch memory. NULL on failure.
MUST_USE Slot *view_list_loose(const View *view, uint32_t *count, Work *work);

Blended view_blend(const View *view, Slot slot);

// The body's place in `view->state`, with no blending.
static inline Placed placed_of(Vec2 position, const Stance *stance, double scale) {
    Vec2 stretch = {stance->flip_x ? -scale : scale, stance->flip_y ? -scale : scale};
    return (Placed){stance->shape, {position, stance->rotation, stretch}};
}

void view_place_blended(const View *view, Slot slot, Placed *placed);

static inline void view_place(const View *view, Slot slot, Placed *placed) {
    const State *state = view->state;
    if (view->later) {
        view_place_blended(view, slot, placed);
    } else {
        *placed = placed_of(*state_position(state, slot), state_stance(state, slot),
                            state_traits(state, slot)->scale);
    }
}

static inline void view_read(const View *view, Slot slot, Body *body) {
    const Traits *traits = state_traits(view->state, slot);
    view_place(view, slot, &body->placed);
    body->one_way = traits->one_way ? state_extras(view->state, slot)->one_way : (Vec2){0, 0};
    body->birth = traits->birth;
    body->id = traits->id;
    body->group = traits->group;
    body->layer = (uint8_t)traits->layer;
    body->fixed = traits->fixed;
    body->sensor = traits->sensor;
    body->continuous = traits->continuous;
    body->removed = view->now && !state_shares_body(view->state, view->now, slot);
}

// The bounds of a placed shape about its own position, which moving it does not change.
Bounds extent_of(const Placed *placed);

static inline Bounds bounds_at(Bounds extent, Vec2 position) {
    return bounds_moved(extent, (float)position.x, (float)position.y);
}

// Builds a tree, in a good order, of the bodies in `slots` whose shapes are not empty.
MUST_USE bool view_build_tree(const View *view, const Slot *slots, uint32_t count, Tree *tree,
                              Budget *budget, Work *work);

// The same in no order and with generous boxes: quick to make, and as slow to search as a scan.
MUST_USE bool view_build_rough_tree(const View *view, const Slot *slots, uint32_t count, Tree *tree,
                                    Budget *budget, Work *work);
