// Shapes or bodies by id, with a list of those that the server has yet to hear about.
#pragma once

#include <stdbool.h>

#include "collide/world.h"
#include "draft.h"
#include "edits.h"

typedef enum ChangeBit {
    CHANGE_REMOVE = 1 << 0, // with a message too, the body respawned
    CHANGE_PUT = 1 << 1,
    CHANGE_POSITION = 1 << 2,
    CHANGE_ANGLE = 1 << 3,
    CHANGE_FLIP = 1 << 4,
    CHANGE_SHAPE = 1 << 5,
    CHANGE_TELEPORT = 1 << 6,
    CHANGE_GEOMETRY = 1 << 7, // the put must carry its shape, and its edits must follow
    CHANGE_ORIGIN = 1 << 8,   // ask whether the copied level has this id
    CHANGE_NOTHING = 1 << 9,  // but the entry may no longer be needed
    // Of the world as a whole.
    CHANGE_RESET = 1 << 10,
    CHANGE_SETTINGS = 1 << 11,
    CHANGE_LAYERS = 1 << 12,
} ChangeBit;

#define CHANGE_WHOLE (CHANGE_PUT | CHANGE_GEOMETRY)

#define CHANGES_OF_POSE (CHANGE_POSITION | CHANGE_ANGLE | CHANGE_FLIP)
#define CHANGES_OF_SHAPE (CHANGE_GEOMETRY | CHANGE_SHAPE)
#define CHANGES_OF_BODY (CHANGE_PUT | CHANGES_OF_SHAPE | CHANGES_OF_POSE)

// The changes that the server may refuse.
#define CHANGES_OF_DRAFT (CHANGE_PUT | CHANGE_SHAPE)

// Whether the level that the world was copied from has an id.
typedef enum Origin {
    ORIGIN_GAME,
    ORIGIN_UNKNOWN,
    ORIGIN_LEVEL,
} Origin;

typedef struct TableEntry {
    uint32_t id;
    unsigned changes;
    Origin origin;
    bool hides_original; // the level's entry of this id is to be removed from each new copy
    // A body of the level's is here only for what the game does to it. These are the changes that
    // cannot be made from what is here, because the game has never given those values.
    unsigned unknown;
    unsigned accepted_unknown;
    struct TableEntry *next_in_bucket;
    struct TableEntry *next_changed;
    Draft draft;             // of a Shape, or a Body with no pose; empty once removed
    uint64_t first_accepted; // the number of the command that made it new to the server
    CollidePose pose;
    // These two change without a new message, and the server may refuse them too.
    uint32_t accepted_shape;
    double accepted_scale;
    // The unanswered Moves with `apply` since the position was last set, or 0. While there are
    // any, only the server knows where the body is.
    CollideTicket first_move;
    CollideTicket last_move;
    // A body's shape gets a new number each time that it is given, since that undoes its edits.
    uint64_t geometry;
    uint64_t accepted_geometry;
    uint64_t edited_geometry; // the last for which an edit was sent
    Edits *edits;             // those that were answered, or NULL
} TableEntry;

// Whether the server's shape may differ from the draft's.
static inline bool entry_is_edited(const TableEntry *body) {
    return body->geometry != 0 && body->edited_geometry == body->geometry;
}

// NULL unless some were made to the shape that the body is to have.
static inline const Edits *entry_edits(const TableEntry *body) {
    return body->edits && body->edits->geometry == body->geometry ? body->edits : NULL;
}

static inline bool entry_is_needed(const TableEntry *entry) {
    if (entry->unknown == CHANGES_OF_BODY) {
        return entry->last_move != 0 || entry_is_edited(entry);
    }
    return entry->draft.wanted || entry->draft.accepted || entry->hides_original;
}

// Zero is an empty one.
typedef struct EntryTable {
    TableEntry **buckets;
    unsigned bucket_bits;
    size_t count;
    TableEntry *first_changed;
    TableEntry *last_changed;
    unsigned changes; // of all its entries together
} EntryTable;

// Leaves an empty table, which may be used again.
void entry_table_fini(EntryTable *table);

// Fibonacci hashing spreads ids that are all multiples of one number.
static inline size_t entry_table_bucket(const EntryTable *table, uint32_t id) {
    return id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - table->bucket_bits);
}

// Finds a removed entry too, until entry_table_forget_changes.
static inline TableEntry *entry_table_find(const EntryTable *table, uint32_t id) {
    TableEntry *entry = table->buckets ? table->buckets[entry_table_bucket(table, id)] : NULL;
    while (entry && entry->id != id) {
        entry = entry->next_in_bucket;
    }
    return entry;
}

// A new entry has no message. NULL if memory ran out.
TableEntry *entry_table_find_or_add(EntryTable *table, uint32_t id);

// Iterates in no order: pass NULL for the first entry; NULL comes after the last.
TableEntry *entry_table_next(const EntryTable *table, const TableEntry *entry);

static inline void entry_table_mark(EntryTable *table, TableEntry *entry, unsigned changes) {
    if (entry->changes == 0 && changes != 0) {
        entry->next_changed = NULL;
        *(table->last_changed ? &table->last_changed->next_changed : &table->first_changed) = entry;
        table->last_changed = entry;
    }
    entry->changes |= changes;
    table->changes |= changes;
}

// For an empty world or a new copy: each live entry is to be put, and earlier changes do not
// matter.
void entry_table_start_over(EntryTable *table);

// Forgets the changes, and the changed entries that are no longer needed.
void entry_table_forget_changes(EntryTable *table);
