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

bool level_restore(Mirror *mirror, TableEntry *body) {
    body->draft.wanted = body->draft.accepted =
        message_adopt(&collide__v1__body__descriptor, &(Collide__V1__Body){.id = body->id}, NULL,
                      &(CollideError){0});
    body->unknown = body->accepted_unknown = body->draft.wanted ? CHANGES_OF_BODY : 0;
    body->geometry = body->accepted_geometry = ++mirror->uploads;
    entry_table_mark(&mirror->bodies, body, CHANGE_NOTHING);
    return body->draft.wanted != NULL;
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
    return level_restore(mirror, *body);
}

void level_forget(Mirror *mirror, TableEntry *body) {
    edits_free(body->edits);
    body->edits = NULL;
    body->edited_geometry = 0;
    body->unknown = body->accepted_unknown = CHANGES_OF_BODY;
    ((Collide__V1__Body *)body->draft.wanted)->shape = body->accepted_shape = 0;
    entry_table_mark(&mirror->bodies, body, CHANGE_NOTHING);
}

void level_restrict_changes(Mirror *mirror) {
    EntryTable *table = &mirror->bodies;
    for (TableEntry *body = mirror->is_copy ? table->first_changed : NULL; body;
         body = body->next_changed) {
        // Without its other fields, only SetPoses can give it a shape.
        bool reshapes = (body->unknown & CHANGE_PUT) && (body->changes & CHANGE_GEOMETRY);
        entry_table_mark(table, body, CHANGE_NOTHING | (reshapes ? CHANGE_SHAPE : 0));
        body->changes &= ~body->unknown | CHANGE_GEOMETRY; // its edits can always follow
    }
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
