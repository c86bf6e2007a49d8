// The world as the game wants it. This copy is the truth, and the server's can be rebuilt from it.
//
// Only poses are judged here, so that one bad body cannot make the server refuse them all. The rest
// is the server's work, and its errors are the ones to read.
#pragma once

#include "entry_table.h"

// The protocol's limits.
#define MAX_LAYERS 64
#define MAX_COORDINATE 1e9

// Zero is an empty one.
typedef struct Mirror {
    EntryTable shapes;
    EntryTable bodies;
    Draft layers;        // of CollideLayers; empty if never set
    Draft settings;      // of CollideSettings; likewise
    unsigned changes;    // of the world as a whole
    bool is_copy;        // it starts as another world, until it is cleared
    bool is_adrift;      // memory ran out for what tells it from the server's world, so reset that
    uint64_t uploads;    // numbers the commands, and the geometries
    uint64_t cleared_at; // no command up to this number has any part in what it holds
    // Every layer that the server has accepted. A filter may name one whose bodies are all gone, so
    // a rebuilt world must know them too.
    char *layer_names[MAX_LAYERS];
    uint32_t layer_bodies[MAX_LAYERS]; // the first body of each, or 0 if a matrix named it
    size_t layer_count;
} Mirror;

void mirror_fini(Mirror *mirror);

// Forgets all that it holds but the settings.
void mirror_clear(Mirror *mirror);

// The messages may have been started from zero.
bool mirror_put_shape(Mirror *mirror, const CollideShape *shape, CollideError *error);
bool mirror_put_body(Mirror *mirror, const Collide__V1__Body *body, CollideError *error);
bool mirror_set_poses(Mirror *mirror, const CollideSetPoses *poses, CollideError *error);
bool mirror_set_layers(Mirror *mirror, const CollideLayers *layers, CollideError *error);
bool mirror_configure(Mirror *mirror, const CollideSettings *settings, CollideError *error);

// An unknown id is ignored, except in a copy, where it may be the level's.
bool mirror_remove_body(Mirror *mirror, uint32_t id, CollideError *error);

// CONFLICT if a body has it.
bool mirror_remove_shape(Mirror *mirror, uint32_t id, CollideError *error);

// An edit that has yet to be answered.
typedef struct PendingEdit {
    uint32_t body;
    uint32_t part;
    uint64_t geometry;        // the body's, or 0 if it is not here
    bool is_blind;            // the cells that it starts from are not here
    CollidePutShapes *shapes; // owned; for Edits
} PendingEdit;

// Completes an edit that has its body and part.
bool mirror_begin_edit(Mirror *mirror, PendingEdit *edit, CollideError *error);

// Remembers its answer. If memory runs out, the world is reset to what was remembered.
bool mirror_end_edit(Mirror *mirror, PendingEdit *edit, const CollideEdited *edited,
                     CollideError *error);

// The server has taken a command that names this layer, for that body or for none.
void mirror_remember_layer(Mirror *mirror, const char *name, uint32_t body);

// What the server made of an entry's draft.
void mirror_accept(Mirror *mirror, EntryTable *table, TableEntry *entry);
void mirror_take_back(Mirror *mirror, EntryTable *table, TableEntry *entry);

// NULL, with NOT_FOUND, unless the body is live or may be a copied level's.
TableEntry *mirror_find_body(Mirror *mirror, uint32_t id, CollideError *error);

// For a position that has been checked.
static inline void mirror_place(Mirror *mirror, TableEntry *body, double x, double y) {
    if (body->pose.x != x || body->pose.y != y || body->first_move != 0 ||
        (body->unknown & CHANGE_POSITION)) {
        body->pose.x = x;
        body->pose.y = y;
        body->first_move = body->last_move = 0;
        body->unknown &= ~CHANGE_POSITION;
        entry_table_mark(&mirror->bodies, body, CHANGE_POSITION);
    }
}

bool mirror_set_position(Mirror *mirror, TableEntry *body, double x, double y, CollideError *error);
bool mirror_set_pose(Mirror *mirror, TableEntry *body, const CollidePose *pose,
                     CollideError *error);
bool mirror_set_shape(Mirror *mirror, TableEntry *body, uint32_t shape, CollideError *error);
