#include "roster.h"

#include <stdlib.h>

#define FIRST_BUCKET_BITS 6

static size_t bucket_count(const Roster *roster) {
    return roster->buckets ? (size_t)1 << roster->bucket_bits : 0;
}

// Fibonacci hashing spreads ids that are all multiples of one number.
static size_t bucket_of(const Roster *roster, uint32_t id) {
    return id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - roster->bucket_bits);
}

// The link that holds the id, or the empty one at the end of its bucket.
static Entry **find_link(const Roster *roster, uint32_t id) {
    Entry **link = &roster->buckets[bucket_of(roster, id)];
    while (*link && (*link)->id != id) {
        link = &(*link)->next_in_bucket;
    }
    return link;
}

static bool grow(Roster *roster) {
    Roster grown = *roster;
    grown.bucket_bits = roster->buckets ? roster->bucket_bits + 1 : FIRST_BUCKET_BITS;
    grown.buckets = calloc((size_t)1 << grown.bucket_bits, sizeof(Entry *));
    if (!grown.buckets) {
        return false;
    }
    for (size_t i = 0; i < bucket_count(roster); i++) {
        for (Entry *entry = roster->buckets[i], *next; entry; entry = next) {
            next = entry->next_in_bucket;
            entry->next_in_bucket = NULL;
            *find_link(&grown, entry->id) = entry;
        }
    }
    free(roster->buckets);
    *roster = grown;
    return true;
}

Entry *roster_next(const Roster *roster, const Entry *entry) {
    Entry *next = entry ? entry->next_in_bucket : NULL;
    for (size_t i = entry ? bucket_of(roster, entry->id) + 1 : 0; !next && i < bucket_count(roster);
         i++) {
        next = roster->buckets[i];
    }
    return next;
}

void roster_fini(Roster *roster) {
    for (Entry *entry = roster_next(roster, NULL), *next; entry; entry = next) {
        next = roster_next(roster, entry);
        draft_fini(&entry->draft);
        free(entry);
    }
    free(roster->buckets);
    *roster = (Roster){0};
}

Entry *roster_find(const Roster *roster, uint32_t id) {
    return roster->buckets ? *find_link(roster, id) : NULL;
}

Entry *roster_find_or_add(Roster *roster, uint32_t id) {
    if (roster->count >= bucket_count(roster) && !grow(roster)) {
        return NULL;
    }
    Entry **link = find_link(roster, id);
    if (!*link && (*link = malloc(sizeof **link))) {
        **link = (Entry){.id = id, .pose = COLLIDE__V1__POSE__INIT};
        roster->count++;
    }
    return *link;
}

void roster_mark(Roster *roster, Entry *entry, unsigned changes) {
    if (entry->changes == 0 && changes != 0) {
        entry->next_changed = NULL;
        *(roster->last_changed ? &roster->last_changed->next_changed : &roster->first_changed) =
            entry;
        roster->last_changed = entry;
    }
    entry->changes |= changes;
    roster->changes |= changes;
}

void roster_start_over(Roster *roster) {
    for (Entry *entry = NULL; (entry = roster_next(roster, entry));) {
        unsigned changes = CHANGE_PUT | (entry->hides_original ? CHANGE_REMOVE : 0);
        roster_mark(roster, entry, changes);
        entry->changes = changes;
    }
}

void roster_settle(Roster *roster) {
    for (Entry *entry = roster->first_changed, *next; entry; entry = next) {
        next = entry->next_changed;
        entry->changes = 0;
        if (!entry->draft.wanted && !entry->hides_original) {
            *find_link(roster, entry->id) = entry->next_in_bucket;
            roster->count--;
            free(entry);
        }
    }
    roster->first_changed = roster->last_changed = NULL;
    roster->changes = 0;
}
