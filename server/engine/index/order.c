// Splits the centres as a k-d tree does, across their longer side, and always between whole nodes.
// They are sorted once along each axis, and both lists stay sorted through every split.
//
// One long wall would stretch its leaf and every node above across the level. So entries that are
// wide, tall or both come after the rest, and each kind is split by itself.
#include "index/order.h"

#include <string.h>

#include "base/radix.h"

// An entry is wide or tall if it spans this many times the usual distance between entries.
#define LONG_SPACINGS 8

enum {
    WIDE = 1,
    TALL = 2,
    SIZE_KINDS = 4
};

// An entry's index in the order of each axis.
typedef struct AxisRanks {
    uint32_t along[2];
} AxisRanks;

typedef struct Splitter {
    const TreeEntry *entries;
    Keyed *sorted[2];    // each entry's centre and index, by rank
    AxisRanks *lists[2]; // within each range that is yet to be split, in the order of that axis
    AxisRanks *spare;
    Work *work;
} Splitter;

// The bits of a float, changed so that they sort as it does.
static uint32_t key_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ ((0 - (bits >> 31)) | 0x80000000U);
}

static float centre_at(const Splitter *splitter, int axis, uint32_t rank) {
    uint32_t key = keyed_key(splitter->sorted[axis][rank]);
    uint32_t bits = key ^ (((key >> 31) - 1) | 0x80000000U);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float spread_of(const Splitter *splitter, int axis, uint32_t first, uint32_t last) {
    const AxisRanks *list = splitter->lists[axis];
    return centre_at(splitter, axis, list[last].along[axis]) -
           centre_at(splitter, axis, list[first].along[axis]);
}

// Ties in x stay in the order of y, so a column of tiles is cut in one place.
static bool sort_both_ways(Splitter *splitter, uint32_t count) {
    Keyed *by_x = splitter->sorted[0];
    Keyed *by_y = splitter->sorted[1];
    for (uint32_t i = 0; i < count; i++) {
        const Bounds *bounds = &splitter->entries[i].bounds;
        by_y[i] = keyed(key_of(bounds->min_y / 2 + bounds->max_y / 2), i);
    }
    if (!radix_sort(by_y, count, splitter->work)) {
        return false;
    }
    for (uint32_t y = 0; y < count; y++) {
        const Bounds *bounds = &splitter->entries[keyed_value(by_y[y])].bounds;
        by_x[y] = keyed(key_of(bounds->min_x / 2 + bounds->max_x / 2), y);
    }
    if (!radix_sort(by_x, count, splitter->work)) {
        return false;
    }
    for (uint32_t x = 0; x < count; x++) {
        uint32_t y = keyed_value(by_x[x]);
        splitter->lists[0][x] = splitter->lists[1][y] = (AxisRanks){{x, y}};
    }
    return true;
}

static uint32_t index_of(const Splitter *splitter, AxisRanks ranks) {
    return keyed_value(splitter->sorted[1][ranks.along[1]]);
}

static uint32_t size_kind(Bounds bounds, float long_size) {
    return WIDE * (bounds.max_x - bounds.min_x > long_size) +
           TALL * (bounds.max_y - bounds.min_y > long_size);
}

// Sets where each kind ends.
static void gather_kinds(Splitter *splitter, uint32_t count, uint32_t ends[SIZE_KINDS]) {
    // The middle half spans half of the level, whatever strays far from it.
    uint32_t low = count / 4;
    uint32_t high = count - 1 - low;
    double side = 2.0 * MAX(spread_of(splitter, 0, low, high), spread_of(splitter, 1, low, high));
    float long_size = float_above(LONG_SPACINGS * side / sqrt(count));
    for (uint32_t i = 0; i < count; i++) {
        ends[size_kind(splitter->entries[i].bounds, long_size)]++;
    }
    for (uint32_t kind = 1; kind < SIZE_KINDS; kind++) {
        ends[kind] += ends[kind - 1];
    }
    for (int axis = 0; axis < 2 && ends[0] < count; axis++) {
        uint32_t next[SIZE_KINDS] = {0, ends[0], ends[1], ends[2]};
        AxisRanks *list = splitter->lists[axis];
        for (uint32_t i = 0; i < count; i++) {
            Bounds bounds = splitter->entries[index_of(splitter, list[i])].bounds;
            splitter->spare[next[size_kind(bounds, long_size)]++] = list[i];
        }
        splitter->lists[axis] = splitter->spare;
        splitter->spare = list;
    }
}

// Those before `pivot` along the axis come first. It is stable, and has no branch to mispredict.
static void partition(AxisRanks *list, uint32_t count, int axis, uint32_t pivot, AxisRanks *spare) {
    uint32_t before = 0;
    for (uint32_t i = 0; i < count; i++) {
        AxisRanks ranks = list[i];
        uint32_t is_before = list[i].along[axis] < pivot;
        list[before] = spare[i - before] = ranks;
        before += is_before;
    }
    memcpy(list + before, spare, (count - before) * sizeof *list);
}

static void split(const Splitter *splitter, uint32_t first, uint32_t end) {
    while (first < end && first / LANES != (end - 1) / LANES &&
           work_poll(splitter->work, 1 + (end - first) / 8)) {
        // The index between them with the most trailing zeros parts the largest nodes.
        int level = 31 - __builtin_clz(first ^ (end - 1));
        uint32_t middle = (end - 1) >> level << level;
        int axis = spread_of(splitter, 1, first, end - 1) > spread_of(splitter, 0, first, end - 1);
        partition(splitter->lists[!axis] + first, end - first, axis,
                  splitter->lists[axis][middle].along[axis], splitter->spare);
        split(splitter, first, middle);
        first = middle;
    }
}

uint32_t *tree_order(const TreeEntry *entries, uint32_t count, Work *work) {
    uint32_t *order = scratch_alloc(work, count, sizeof *order);
    ArenaMark mark = arena_mark(&work->scratch);
    Splitter splitter = {entries, .spare = scratch_alloc(work, count, sizeof(AxisRanks)), work};
    for (int axis = 0; axis < 2; axis++) {
        splitter.sorted[axis] = scratch_alloc(work, count, sizeof(Keyed));
        splitter.lists[axis] = scratch_alloc(work, count, sizeof(AxisRanks));
    }
    if (count > 0 && work_poll(work, count) && sort_both_ways(&splitter, count)) {
        uint32_t ends[SIZE_KINDS] = {0};
        gather_kinds(&splitter, count, ends);
        for (uint32_t kind = 0; kind < SIZE_KINDS; kind++) {
            split(&splitter, kind > 0 ? ends[kind - 1] : 0, ends[kind]);
        }
        for (uint32_t i = 0; i < count; i++) {
            order[i] = index_of(&splitter, splitter.lists[0][i]);
        }
    }
    arena_rewind(&work->scratch, mark);
    return work_ok(work) ? order : NULL;
}
