#include "level.h"

#include "failure.h"
#include "message.h"

TableEntry *level_find_or_add(const Mirror *mirror, EntryTable *table, uint32_t id) {
    size_t count = table->count;
    TableEntry *entry = entry_table_find_or_add(table, id);
    if (mirror->is_copy && table->count > count) {
        entry->origin = ORIGIN_UNKNOWN;
        entry_table_mark(table, entry, CHANGE_ORIGIN);
    }
    return entry;
}

void level_take_origin(EntryTable *table, uint32_t id, bool is_in_level) {
    TableEntry *entry = entry_table_find(table, id);
    if (entry && entry->origin == ORIGIN_UNKNOWN) {
        entry->origin = is_in_level ? ORIGIN_LEVEL : ORIGIN_GAME;
        entry->hides_original &= is_in_level;
        entry_table_mark(table, entry, CHANGE_NOTHING);
    }
}

bool level_find_body(Mirror *mirror, uint32_t id, TableEntry **body) {
    *body = entry_table_find(&mirror->bodies, id);
    if (*body || !mirror->is_copy || id == 0) {
        return true;
    }
    if (!(*body = entry_table_find_or_add(&mirror->bodies, id))) {
        return false;
    }
    (*body)->origin = ORIGIN_UNKNOWN;
    (*body)->is_original = true;
    (*body)->geometry = (*body)->accepted_geometry = ++mirror->uploads;
    return true;
}

void level_release(Mirror *mirror, TableEntry *body) {
    entry_table_mark(&mirror->bodies, body, entry_is_needed(body) ? 0 : CHANGE_NOTHING);
}

void level_forget(Mirror *mirror, TableEntry *body) {
    edits_free(body->edits);
    body->edits = NULL;
    body->is_placed = false;
    body->edited_geometry = 0;
    level_release(mirror, body);
}

bool level_copy_shapes(const Mirror *mirror, CollidePutShapes **shapes, CollideError *error) {
    Vector found = {0};
    bool copied = true;
    for (TableEntry *shape = NULL; copied && (shape = entry_table_next(&mirror->shapes, shape));) {
        if (shape->draft.wanted && shape->origin != ORIGIN_GAME) {
            copied = vector_append(&found, &shape->draft.wanted, sizeof(CollideShape *)) ||
                     failure_of_memory(error);
        }
    }
    CollidePutShapes put = {.n_shapes = found.size / sizeof(CollideShape *), .shapes = found.data};
    *shapes = NULL;
    if (copied && put.n_shapes > 0) {
        copied = (*shapes = message_adopt(&collide__v1__put_shapes__descriptor, &put, NULL, error));
    }
    vector_fini(&found);
    return copied;
}
