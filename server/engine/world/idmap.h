// A hash table from ids to entries, with linear probing. It is a column, so frames share it.
//
// An entry begins with its uint32_t id, and id 0 marks a free one. The hash is seeded at random,
// so that a client cannot choose ids that collide; no answer may depend on the entries' order.
// Zero is an empty map. A copy with its column retained is a snapshot.
#pragma once

#include "base/work.h"
#include "world/column.h"

typedef struct IdMap {
    Column *entries; // a power of two of them, at most half in use
    uint64_t seed;
    uint32_t count;
} IdMap;

// NULL if there is none. It may be written to only after idmap_own.
void *idmap_find(const IdMap *map, uint32_t id);

// The id must be new. The rest of its entry is zeros. NULL on failure.
MUST_USE void *idmap_add(IdMap *map, const ColumnKind *kind, uint32_t id, BlockPool *pool,
                         Work *work);

// Prepares to change or remove the entry of `id`, which must be there.
MUST_USE bool idmap_own(IdMap *map, uint32_t id, BlockPool *pool, Error *error);

// After idmap_own; or to undo the last idmap_add that still stands. Releases nothing.
void idmap_remove(IdMap *map, uint32_t id);

// The id in entry `index` of the column, or 0.
static inline uint32_t idmap_id_at(const IdMap *map, uint32_t index) {
    return *(const uint32_t *)column_at(map->entries, index, map->entries->kind->item_size);
}
