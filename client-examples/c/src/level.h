// What a mirror knows of the level that its world was copied from: only what the game has changed,
// which is all that must be done again to a new copy.
#pragma once

#include "mirror.h"

// As entry_table_find_or_add. In a copy, the server is to be asked whether a new id is the level's,
// so that only those are remembered once they are removed.
TableEntry *level_find_or_add(const Mirror *mirror, EntryTable *table, uint32_t id);

// The answer for one id.
void level_take_origin(EntryTable *table, uint32_t id, bool is_in_level);

// For a move or an edit that is about to be sent. `*body` is NULL if neither the mirror nor the
// level can have that id. False if memory ran out.
bool level_find_body(Mirror *mirror, uint32_t id, TableEntry **body);

// An original for which nothing is remembered or under way is to be forgotten: it may not even
// exist.
void level_release(Mirror *mirror, TableEntry *body);

// The level no longer has the body that was changed.
void level_forget(Mirror *mirror, TableEntry *body);

// Copies those of the game's shapes that may have replaced the level's. `*shapes` is NULL if there
// are none.
bool level_copy_shapes(const Mirror *mirror, CollidePutShapes **shapes, CollideError *error);
