#include "world/idmap.h"

#include <string.h>

#include "base/platform.h"

static void *entry_at(const IdMap *map, uint32_t index) {
    return column_at(map->entries, index, map->entries->kind->item_size);
}

static uint32_t wrap(const IdMap *map, uint32_t index) {
    return index & (column_length(map->entries) - 1);
}

static uint32_t home_of(const IdMap *map, uint32_t id) {
    uint64_t hash = (id + map->seed) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return wrap(map, (uint32_t)(hash >> 32));
}

// The entry that has the id, or the free one that it would take.
static uint32_t probe(const IdMap *map, uint32_t id) {
    uint32_t index = home_of(map, id);
    while (idmap_id_at(map, index) != id && idmap_id_at(map, index) != 0) {
        index = wrap(map, index + 1);
    }
    return index;
}

void *idmap_find(const IdMap *map, uint32_t id) {
    if (map->count == 0) {
        return NULL;
    }
    uint32_t index = probe(map, id);
    return idmap_id_at(map, index) != 0 ? entry_at(map, index) : NULL;
}

static bool grow(IdMap *map, const ColumnKind *kind, BlockPool *pool, Work *work) {
    uint32_t length = column_length(map->entries);
    IdMap larger = {.seed = entropy_draw(map), .count = map->count};
    bool grown =
        column_grow(&larger.entries, kind, MAX(2 * length, PAGE_ITEMS), pool, &work->error);
    for (uint32_t index = 0; grown && index < length; index++) {
        uint32_t id = idmap_id_at(map, index);
        if (id != 0) {
            void *entry = entry_at(&larger, probe(&larger, id));
            memcpy(entry, entry_at(map, index), kind->item_size);
            if (kind->retain) {
                kind->retain(entry);
            }
        }
        grown = work_poll(work, 2);
    }
    column_release(grown ? map->entries : larger.entries, NULL);
    if (grown) {
        *map = larger;
    }
    return grown;
}

void *idmap_add(IdMap *map, const ColumnKind *kind, uint32_t id, BlockPool *pool, Work *work) {
    if (map->count >= column_length(map->entries) / 2 && !grow(map, kind, pool, work)) {
        return NULL;
    }
    uint32_t index = probe(map, id);
    if (!column_own(&map->entries, index, pool, &work->error)) {
        return NULL;
    }
    map->count++;
    return memcpy(entry_at(map, index), &id, sizeof id);
}

// A removal may move any entry from there to the next free one.
bool idmap_own(IdMap *map, uint32_t id, BlockPool *pool, Error *error) {
    uint32_t index = probe(map, id);
    for (; idmap_id_at(map, index) != 0; index = wrap(map, index + 1)) {
        if (!column_own(&map->entries, index, pool, error)) {
            return false;
        }
    }
    return true;
}

void idmap_remove(IdMap *map, uint32_t id) {
    size_t size = map->entries->kind->item_size;
    uint32_t hole = probe(map, id);
    uint32_t index = wrap(map, hole + 1);
    for (; idmap_id_at(map, index) != 0; index = wrap(map, index + 1)) {
        // Backward-shift deletion: an entry that probed past the hole would no longer be found.
        uint32_t home = home_of(map, idmap_id_at(map, index));
        if (wrap(map, index - home) >= wrap(map, index - hole)) {
            memcpy(entry_at(map, hole), entry_at(map, index), size);
            hole = index;
        }
    }
    memset(entry_at(map, hole), 0, size);
    map->count--;
}
