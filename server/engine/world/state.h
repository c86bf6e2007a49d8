// The shapes and bodies of a world at one time: its present, or a frame.
// Bodies are a structure of arrays. Each keeps one slot for life, which indexes several columns,
// divided by how often they change. A frame shares every page that did not change: a body that only
// moves costs it 16 bytes. Bodies that were fixed when they were put have a bank (a set of columns)
// to themselves, so that a tick does not even copy the list of their pages.
//
// For the broadphase a body is either static (static_tree.c) or dynamic (dynamic_tree.h). Only
// fixed bodies become static, and any change makes one dynamic again.
#pragma once

#include "index/tree.h"
#include "world/idmap.h"
#include "world/world.h"

// A bank in the highest bit, and below it an index into that bank's columns.
typedef uint32_t Slot;

#define NO_SLOT UINT32_MAX
#define BANK_SHIFT 31

enum {
    BANK_MOVERS,
    BANK_FIXED,
    BANK_COUNT
};

enum {
    FLIP_X = 1,
    FLIP_Y = 2
};

// A body's shape, and how it is turned and flipped: what animation changes.
typedef struct OrientedShape {
    const Shape *shape; // kept alive by the state's shapes or the body's extras; see state_shape
    Vec2 rotation;
    double angle;
    uint32_t shape_id;   // 0 if the shape is its own
    uint32_t jumps : 30; // counts its teleports
    uint32_t flips : 2;
} OrientedShape;

// What only PutBodies changes, and queries read.
typedef struct BodyProps {
    double scale;
    uint32_t id; // 0 in a vacant slot
    union {
        uint32_t group;
        uint32_t next_vacant; // as Bank.first_vacant
    };
    __extension__ uint64_t birth : 54; // how many bodies the world had had before it
    uint32_t layer : 6;
    bool fixed : 1;
    bool sensor : 1;
    bool continuous : 1;
    bool one_way : 1;
} BodyProps;

// What is seldom there, and seldom read.
typedef struct Extras {
    Vec2 one_way;
    const Shape *own_shape;
    const char *label; // from text_new
} Extras;

typedef enum ColumnName {
    COLUMN_POSITIONS,
    COLUMN_ORIENTED_SHAPES,
    COLUMN_PROPS,
    COLUMN_EXTRAS,
    COLUMN_DYNAMIC, // a bit for each slot, in a word for each page of the others
    COLUMN_COUNT,
} ColumnName;

typedef struct Bank {
    Column *columns[COLUMN_COUNT];
    IdMap slots;           // of SlotEntry
    uint32_t length;       // slots that have ever been used
    uint32_t first_vacant; // the head of the free list: an index plus 1, or 0
} Bank;

typedef struct SlotEntry {
    uint32_t id;
    Slot slot;
} SlotEntry;

// It may still list bodies that have since been removed or made dynamic.
typedef struct StaticTree {
    atomic_uint references;
    Tree tree; // of slots
} StaticTree;

// Zero is an empty one.
typedef struct State {
    Bank banks[BANK_COUNT];
    IdMap shapes;            // of ShapeEntry
    IdMap edited;            // of ShapeEntry, by body: see edits.c
    StaticTree *static_tree; // or NULL
    uint64_t births;
    uint32_t dynamic_count;
    uint32_t fixed_count;
    uint32_t continuous_count;
} State;

extern const ColumnKind COLUMN_KINDS[COLUMN_COUNT];
extern const ColumnKind SLOT_ENTRIES;
extern const ColumnKind SHAPE_ENTRIES;

// A snapshot, which must be released.
State state_retain(const State *state);

// Leaves it empty. `pool` may be NULL.
void state_release(State *state, BlockPool *pool);

void static_tree_release(StaticTree *static_tree);

// NO_SLOT if there is no such body.
Slot state_find(const State *state, uint32_t id);

// NULL if there is no such shape.
const Shape *state_find_shape(const State *state, uint32_t id);

static inline uint32_t state_body_count(const State *state) {
    return state->banks[BANK_MOVERS].slots.count + state->banks[BANK_FIXED].slots.count;
}

static inline Slot slot_of(uint32_t bank, uint32_t index) {
    return bank << BANK_SHIFT | index;
}

static inline uint32_t slot_bank(Slot slot) {
    return slot >> BANK_SHIFT;
}

static inline uint32_t slot_index(Slot slot) {
    return slot & ~(UINT32_C(1) << BANK_SHIFT);
}

// Its bit in its word of COLUMN_DYNAMIC.
static inline uint64_t slot_bit(Slot slot) {
    return UINT64_C(1) << slot % PAGE_ITEMS;
}

static inline const Column *state_column(const State *state, Slot slot, ColumnName name) {
    return state->banks[slot_bank(slot)].columns[name];
}

// These items may be written to only after world_own.
static inline Vec2 *state_position(const State *state, Slot slot) {
    return column_at(state_column(state, slot, COLUMN_POSITIONS), slot_index(slot), sizeof(Vec2));
}

static inline OrientedShape *state_oriented(const State *state, Slot slot) {
    return column_at(state_column(state, slot, COLUMN_ORIENTED_SHAPES), slot_index(slot),
                     sizeof(OrientedShape));
}

static inline BodyProps *state_props(const State *state, Slot slot) {
    return column_at(state_column(state, slot, COLUMN_PROPS), slot_index(slot), sizeof(BodyProps));
}

// For a body whose shape is NULL in its column.
const Shape *state_edited_shape(const State *state, uint32_t id);

static inline const Shape *state_shape(const State *state, Slot slot) {
    const Shape *shape = state_oriented(state, slot)->shape;
    return LIKELY(shape) ? shape : state_edited_shape(state, state_props(state, slot)->id);
}

static inline Extras *state_extras(const State *state, Slot slot) {
    return column_at(state_column(state, slot, COLUMN_EXTRAS), slot_index(slot), sizeof(Extras));
}

static inline uint64_t *state_dynamic_word(const State *state, Slot slot) {
    return column_at(state_column(state, slot, COLUMN_DYNAMIC), slot_index(slot) / PAGE_ITEMS,
                     sizeof(uint64_t));
}

// False for a vacant slot.
static inline bool state_is_dynamic(const State *state, Slot slot) {
    return *state_dynamic_word(state, slot) & slot_bit(slot);
}

// If so, nothing in that page differs, and it need not be read.
static inline bool state_shares_page(const State *state, const State *other, Slot slot,
                                     ColumnName name) {
    uint32_t page = slot_index(slot) / PAGE_ITEMS;
    return state_column(state, slot, name)->pages[page] ==
           state_column(other, slot, name)->pages[page];
}

// Whether the body in `slot` of `state` is also in `other`, an earlier or a later state.
static inline bool state_shares_body(const State *state, const State *other, Slot slot) {
    if (slot_index(slot) >= other->banks[slot_bank(slot)].length) {
        return false;
    }
    const BodyProps *there = state_props(other, slot);
    return state_shares_page(state, other, slot, COLUMN_PROPS) ||
           (there->id != 0 && there->birth == state_props(state, slot)->birth);
}

// Whether it is, and got from one place to the other without teleporting.
static inline bool state_shares_path(const State *state, const State *other, Slot slot) {
    return state_shares_body(state, other, slot) &&
           (state_shares_page(state, other, slot, COLUMN_ORIENTED_SHAPES) ||
            state_oriented(state, slot)->jumps == state_oriented(other, slot)->jumps);
}
