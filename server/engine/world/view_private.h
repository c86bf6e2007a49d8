// What a view is made of, and how it makes a body of a slot. For world/ alone.
#pragma once

#include "world/state.h"
#include "world/view.h"

struct View {
    const State *state;
    const State *later; // what it is blended towards, or NULL
    const State *now;   // the cache's present, if that is another state; else NULL
    double blend;
    double time;
    const Rules *rules;
    uint64_t rules_revision;  // of a frame: when it was recorded
    const Tree *dynamic_tree; // if NULL, a search looks at each dynamic body
    const Tree *static_tree;
    bool skips_frames; // and between those two, bodies may have moved and become static again
};

// The part of a pose that blends.
typedef struct BlendedPose {
    Vec2 position;
    double angle;
    double scale;
} BlendedPose;

// With no tree of dynamic bodies yet.
View view_of_state(const State *state, const Rules *rules);

// A static body that is dynamic in the later frame may move, so it counts as dynamic in a blend.
static inline uint64_t view_dynamic_word(const View *view, Slot slot) {
    const State *state = view->state;
    uint64_t word = *state_dynamic_word(state, slot);
    if (!view->later) {
        return word;
    }
    if (view->skips_frames &&
        !(state_shares_page(state, view->later, slot, COLUMN_POSITIONS) &&
          state_shares_page(state, view->later, slot, COLUMN_ORIENTED_SHAPES) &&
          state_shares_page(state, view->later, slot, COLUMN_PROPS))) {
        return UINT64_MAX;
    }
    return word | *state_dynamic_word(view->later, slot);
}

// A tree has half as many categories as there are kinds of body, so layers 32 apart share theirs.
#define CATEGORY_LAYERS (CATEGORY_COUNT / 2)

static inline uint8_t category_of(const BodyProps *props) {
    return (uint8_t)(props->layer % CATEGORY_LAYERS + CATEGORY_LAYERS * props->sensor);
}

static inline Categories categories_of(const View *view, Kinds kinds) {
    uint64_t named = kinds.layers & low_bits(view->rules->layer_count);
    uint64_t layers = (uint32_t)(named | named >> CATEGORY_LAYERS);
    return (kinds.solids ? layers : 0) | (kinds.sensors ? layers << CATEGORY_LAYERS : 0);
}

// Whether a slot that the static tree lists still belongs there.
static inline bool view_is_static(const View *view, Slot slot) {
    return state_props(view->state, slot)->id != 0 &&
           !(view_dynamic_word(view, slot) & slot_bit(slot));
}

// Goes on to the next dynamic body, or from NO_SLOT to the first. False at the end, or on failure.
static inline bool view_next_dynamic(const View *view, Slot *slot, Work *work) {
    for (Slot next = *slot + 1; work_poll(work, 1);) {
        uint32_t bank = slot_bank(next);
        if (slot_index(next) >= view->state->banks[bank].length) {
            if (bank + 1 == BANK_COUNT) {
                break;
            }
            next = slot_of(bank + 1, 0);
            continue;
        }
        uint64_t word = view_dynamic_word(view, next) >> next % PAGE_ITEMS;
        next = word ? next + (uint32_t)__builtin_ctzll(word) : next | (PAGE_ITEMS - 1);
        if (word && state_props(view->state, next)->id != 0) {
            *slot = next;
            return true;
        }
        next++;
    }
    return false;
}

// The slots of the dynamic bodies, ascending, in scratch memory. NULL on failure.
MUST_USE Slot *view_list_dynamic(const View *view, uint32_t *count, Work *work);

BlendedPose view_blend(const View *view, Slot slot);

// The body's place in `view->state`, with no blending.
static inline Placed placed_of(const Shape *shape, Vec2 position, const OrientedShape *oriented,
                               double scale) {
    static const Vec2 SIGNS[] = {
        {1, 1}, [FLIP_X] = {-1, 1}, [FLIP_Y] = {1, -1}, [FLIP_X | FLIP_Y] = {-1, -1}};
    return (Placed){shape,
                    {position, oriented->rotation, vec_scale(SIGNS[oriented->flips], scale)}};
}

void view_place_blended(const View *view, Slot slot, Placed *placed);

// Where a body's items are, in the view's first state.
typedef struct BodyRecord {
    const Vec2 *position;
    const OrientedShape *oriented;
    const BodyProps *props;
    Slot slot;
} BodyRecord;

static inline BodyRecord view_record(const View *view, Slot slot) {
    const State *state = view->state;
    return (BodyRecord){state_position(state, slot), state_oriented(state, slot),
                        state_props(state, slot), slot};
}

// The same, and starts to fetch them.
static inline BodyRecord view_fetch_record(const View *view, Slot slot) {
    BodyRecord record = view_record(view, slot);
    prefetch(record.position, 1);
    prefetch(record.oriented, sizeof *record.oriented);
    prefetch(record.props, sizeof *record.props);
    return record;
}

static inline const Shape *record_shape(const BodyRecord *record, const View *view) {
    const Shape *shape = record->oriented->shape;
    return LIKELY(shape) ? shape : state_edited_shape(view->state, record->props->id);
}

static inline void record_place(const BodyRecord *record, const View *view, Placed *placed) {
    if (view->later) {
        view_place_blended(view, record->slot, placed);
    } else {
        *placed = placed_of(record_shape(record, view), *record->position, record->oriented,
                            record->props->scale);
    }
}

static inline void view_place(const View *view, Slot slot, Placed *placed) {
    BodyRecord record = view_record(view, slot);
    record_place(&record, view, placed);
}

static inline bool view_is_removed(const View *view, Slot slot) {
    return view->now && !state_shares_body(view->state, view->now, slot);
}

static inline void view_read(const View *view, Slot slot, Body *body) {
    BodyRecord record = view_record(view, slot);
    const BodyProps *props = record.props;
    record_place(&record, view, &body->placed);
    shape_prefetch(body->placed.shape);
    body->one_way = props->one_way ? state_extras(view->state, slot)->one_way : (Vec2){0, 0};
    body->id = props->id;
    body->group = props->group;
    body->layer = (uint8_t)props->layer;
    body->fixed = props->fixed;
    body->sensor = props->sensor;
    body->continuous = props->continuous;
    body->removed = view_is_removed(view, slot);
}

// The bounds of a placed shape about its own position, which moving it does not change.
Bounds extent_of(const Placed *placed);

static inline Bounds bounds_at(Bounds extent, Vec2 position, const Tree *tree) {
    Vec2 offset = vec_sub(position, tree->origin);
    return bounds_moved(extent, (float)offset.x, (float)offset.y);
}

// A good origin for a tree of the bodies in `slots`, where NO_SLOT is skipped: `usual`, unless all
// of them are far from that.
Vec2 view_choose_origin(const View *view, const Slot *slots, uint32_t count, Vec2 usual);

// Starts to fetch the shape of a body some way after `slots[index]`.
static inline void view_prefetch_ahead(const View *view, const Slot *slots, uint32_t index,
                                       uint32_t count) {
    const uint32_t ahead = 12;
    if (index + ahead < count) {
        shape_prefetch_outline(state_shape(view->state, slots[index + ahead]));
    }
}

// Builds a BVH of the bodies in `slots` whose shapes are not empty, in a tree that has room for
// them. With `whole_blend` it is true at every time between the view's two frames.
MUST_USE bool view_build_tree(const View *view, const Slot *slots, uint32_t count, bool whole_blend,
                              Tree *tree, Work *work);
