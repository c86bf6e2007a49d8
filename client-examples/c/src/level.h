// What a mirror knows of the level that its world was copied from: only what the game has changed,
// which is all that must be done again to a new copy.
#pragma once

#include "mirror.h"

// As entry_table_find_or_add. In a copy, the server is to be asked whether a new id is the level's,
// so that only those are remembered once they are removed.
TableEntry *level_find_or_add(const Mirror *mirror, EntryTable *table, uint32_t id);

// The answer for one id.
void level_take_origin(EntryTable *table, uint32_t id, bool is_in_level);

// Makes an entry with no message stand for the level's body. False if memory ran out.
bool level_restore(Mirror *mirror, TableEntry *body);

// In a copy, an id that is not here is taken for one of the level's. `*body` is NULL if neither the
// mirror nor the level can have it. False if memory ran out.
bool level_find_body(Mirror *mirror, uint32_t id, TableEntry **body);

// For a body that the level turns out not to have, or not as it was.
void level_forget(Mirror *mirror, TableEntry *body);

// Turns the changes of the level's bodies into those that can be made from what is known of them.
void level_restrict_changes(Mirror *mirror);

// Copies those of the game's shapes that may have replaced the level's. `*shapes` is NULL if there
// are none.
bool level_copy_shapes(const Mirror *mirror, CollidePutShapes **shapes, CollideError *error);
