// Shapes or bodies by id, with a list of those that the server has yet to hear about.
#pragma once

#include <stdbool.h>

#include "collide/world.h"
#include "draft.h"

typedef enum Change {
    CHANGE_REMOVE = 1 << 0, // with a message too, the body respawned
    CHANGE_PUT = 1 << 1,
    CHANGE_POSITION = 1 << 2,
    CHANGE_ANGLE = 1 << 3,
    CHANGE_FLIP = 1 << 4,
    CHANGE_SHAPE = 1 << 5,
    CHANGE_TELEPORT = 1 << 6,
    // Of the world as a whole.
    CHANGE_RESET = 1 << 7,
    CHANGE_SETTINGS = 1 << 8,
    CHANGE_LAYERS = 1 << 9,
} Change;

// Those that the server may refuse.
#define CHANGES_OF_DRAFT (CHANGE_PUT | CHANGE_SHAPE)

typedef struct Entry {
    uint32_t id;
    unsigned changes;
    bool hides_original; // the copied level's body of this id is to be removed from each new copy
    struct Entry *next_in_bucket;
    struct Entry *next_changed;
    Draft draft; // of a Shape, or a Body with no pose; empty once removed
    CollidePose pose;
    // These two change without a new message, and the server may refuse them too.
    uint32_t accepted_shape;
    double accepted_scale;
    // The unanswered Moves with `apply` since the position was last set, or 0. While there are
    // any, only the server knows where the body is.
    CollideTicket first_move;
    CollideTicket last_move;
} Entry;

// Zero is an empty one.
typedef struct Roster {
    Entry **buckets;
    unsigned bucket_bits;
    size_t count;
    Entry *first_changed;
    Entry *last_changed;
    unsigned changes; // of all its entries together
} Roster;

// It may be used again.
void roster_fini(Roster *roster);

// Finds a removed entry too, until roster_settle.
Entry *roster_find(const Roster *roster, uint32_t id);

// A new entry has no message. NULL if memory ran out.
Entry *roster_find_or_add(Roster *roster, uint32_t id);

// In no order, from NULL to NULL.
Entry *roster_next(const Roster *roster, const Entry *entry);

void roster_mark(Roster *roster, Entry *entry, unsigned changes);

// For an empty world or a new copy: each live entry is to be put, and earlier changes do not
// matter.
void roster_start_over(Roster *roster);

// Forgets the changes, and the entries that were removed.
void roster_settle(Roster *roster);
