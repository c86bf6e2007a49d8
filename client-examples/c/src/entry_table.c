#include "entry_table.h"

#include <stdlib.h>

#define FIRST_BUCKET_BITS 6

static size_t bucket_count(const EntryTable *table) {
    return table->buckets ? (size_t)1 << table->bucket_bits : 0;
}

// The link that holds the id, or the empty one at the end of its bucket.
static TableEntry **find_link(const EntryTable *table, uint32_t id) {
    TableEntry **link = &table->buckets[entry_table_bucket(table, id)];
    while (*link && (*link)->id != id) {
        link = &(*link)->next_in_bucket;
    }
    return link;
}

static bool grow(EntryTable *table) {
    EntryTable grown = *table;
    grown.bucket_bits = table->buckets ? table->bucket_bits + 1 : FIRST_BUCKET_BITS;
    grown.buckets = calloc((size_t)1 << grown.bucket_bits, sizeof(TableEntry *));
    if (!grown.buckets) {
        return false;
    }
    for (size_t i = 0; i < bucket_count(table); i++) {
        for (TableEntry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next_in_bucket;
            entry->next_in_bucket = NULL;
            *find_link(&grown, entry->id) = entry;
        }
    }
    free(table->buckets);
    *table = grown;
    return true;
}

TableEntry *entry_table_next(const EntryTable *table, const TableEntry *entry) {
    TableEntry *next = entry ? entry->next_in_bucket : NULL;
    for (size_t i = entry ? entry_table_bucket(table, entry->id) + 1 : 0;
         !next && i < bucket_count(table); i++) {
        next = table->buckets[i];
    }
    return next;
}

static void free_entry(TableEntry *entry) {
    draft_fini(&entry->draft);
    edits_free(entry->edits);
    free(entry);
}

void entry_table_fini(EntryTable *table) {
    for (TableEntry *entry = entry_table_next(table, NULL), *next; entry; entry = next) {
        next = entry_table_next(table, entry);
        free_entry(entry);
    }
    free(table->buckets);
    *table = (EntryTable){0};
}

TableEntry *entry_table_find_or_add(EntryTable *table, uint32_t id) {
    if (table->count >= bucket_count(table) && !grow(table)) {
        return NULL;
    }
    TableEntry **link = find_link(table, id);
    if (!*link && (*link = malloc(sizeof **link))) {
        **link = (TableEntry){.id = id, .pose = COLLIDE__V1__POSE__INIT};
        table->count++;
    }
    return *link;
}

void entry_table_start_over(EntryTable *table) {
    for (TableEntry *entry = NULL; (entry = entry_table_next(table, entry));) {
        bool is_removed = entry->hides_original || (entry->draft.accepted && !entry->draft.wanted);
        unsigned changes = CHANGE_WHOLE | (is_removed ? CHANGE_REMOVE : 0) |
                           (entry->unknown != 0 ? CHANGES_OF_POSE : 0) |
                           (entry->origin == ORIGIN_UNKNOWN ? CHANGE_ORIGIN : 0);
        entry_table_mark(table, entry, changes);
        entry->changes = changes;
    }
}

void entry_table_forget_changes(EntryTable *table) {
    for (TableEntry *entry = table->first_changed, *next; entry; entry = next) {
        next = entry->next_changed;
        entry->changes = 0;
        if (!entry_is_needed(entry)) {
            *find_link(table, entry->id) = entry->next_in_bucket;
            table->count--;
            free_entry(entry);
        }
    }
    table->first_changed = table->last_changed = NULL;
    table->changes = 0;
}
