// Descends both trees at once. Two nodes are crossed in one step, eight lanes by eight with no
// branch, and what is found goes through lists, so that the processor has little to guess.
#include "index/join.h"

#include "index/kernel_avx2.h"

// Enough work to be worth another thread's waking. It is whole nodes of START_LEVEL.
#define CHUNK_PLACES 2048
#define START_LEVEL 2

#define CROSSINGS (LANES * LANES)
#define BATCH 256

// Where a node is crossed with itself: the lanes i < j, and the lanes i = j.
#define ABOVE_DIAGONAL UINT64_C(0x0080c0e0f0f8fcfe)
#define DIAGONAL UINT64_C(0x8040201008040201)

typedef struct Descent Descent;
typedef uint64_t CrossKernel(const Node *a, const Node *b, float margin);

struct Descent {
    const Join *join;
    float margin;
    bool is_self;
    CrossKernel *cross;
    void (*cross_leaves)(Descent *descent, uint32_t a, uint32_t b, uint64_t which);
    Work *work;
    uint32_t count;
    ItemPair pairs[BATCH + CROSSINGS];
};

typedef struct Crossing {
    uint64_t met;
    uint32_t a;
    uint32_t b;
} Crossing;

static void flush(Descent *descent) {
    if (descent->count > 0 && work_ok(descent->work)) {
        descent->join->sink(descent->join->context, descent->pairs, descent->count, descent->work);
    }
    descent->count = 0;
}

// Crosses the pairs of leaves that `which` names, under the nodes `a` and `b`.
KERNEL_LOOP void cross_leaves_with(Descent *descent, uint32_t a, uint32_t b, uint64_t which,
                                   CrossKernel *cross) {
    const Tree *tree_a = descent->join->a;
    const Tree *tree_b = descent->join->b;
    Crossing crossings[CROSSINGS];
    uint32_t count = 0;
    for (; which; which &= which - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(which);
        uint32_t leaf_a = a * LANES + bit / LANES;
        uint32_t leaf_b = b * LANES + bit % LANES;
        const Node *node_a = &tree_a->levels[0][leaf_a];
        const Node *node_b = &tree_b->levels[0][leaf_b];
        uint64_t allowed = ABOVE_DIAGONAL | (0 - (uint64_t)(node_a != node_b));
        uint64_t met = cross(node_a, node_b, descent->margin) & allowed;
        crossings[count] = (Crossing){met, leaf_a * LANES, leaf_b * LANES};
        count += met != 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *items_a = &tree_a->items[crossings[i].a];
        const uint32_t *items_b = &tree_b->items[crossings[i].b];
        for (uint64_t met = crossings[i].met; met; met &= met - 1) {
            uint32_t bit = (uint32_t)__builtin_ctzll(met);
            descent->pairs[descent->count++] =
                (ItemPair){items_a[bit / LANES], items_b[bit % LANES]};
        }
        if (descent->count >= BATCH) {
            flush(descent);
        }
    }
}

static void cross_leaves(Descent *descent, uint32_t a, uint32_t b, uint64_t which) {
    cross_leaves_with(descent, a, b, which, node_cross);
}

AVX2_CODE static void cross_leaves_avx2(Descent *descent, uint32_t a, uint32_t b, uint64_t which) {
    cross_leaves_with(descent, a, b, which, node_cross_avx2);
}

// Node `a` of the first tree against node `b` of the second, on the same level.
static void descend_both(Descent *descent, uint32_t level, uint32_t a, uint32_t b) {
    if (level == 0) {
        uint64_t only = UINT64_C(1) << (a % LANES * LANES + b % LANES);
        descent->cross_leaves(descent, a / LANES, b / LANES, only);
        return;
    }
    const Node *node_a = &descent->join->a->levels[level][a];
    const Node *node_b = &descent->join->b->levels[level][b];
    uint64_t met = descent->cross(node_a, node_b, descent->margin);
    if (node_a == node_b) {
        met &= ABOVE_DIAGONAL | DIAGONAL;
    }
    if (level == 1) {
        descent->cross_leaves(descent, a, b, met);
        return;
    }
    for (; met && work_poll(descent->work, 32); met &= met - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(met);
        descend_both(descent, level - 1, a * LANES + bit / LANES, b * LANES + bit % LANES);
    }
}

// Goes down the second tree alone, to the nodes on `a`'s level that meet its `box`.
static void descend_second(Descent *descent, uint32_t level_a, uint32_t a, Bounds box,
                           uint32_t level_b, uint32_t b) {
    if (level_b == level_a) {
        if (!descent->is_self || a <= b) {
            descend_both(descent, level_a, a, b);
        }
        return;
    }
    uint32_t met = node_meet(&descent->join->b->levels[level_b][b], box, descent->margin);
    for (; met && work_poll(descent->work, 2); met &= met - 1) {
        uint32_t child = b * LANES + (uint32_t)__builtin_ctz(met);
        descend_second(descent, level_a, a, box, level_b - 1, child);
    }
}

uint32_t join_chunks(const Tree *a) {
    return (a->count + CHUNK_PLACES - 1) / CHUNK_PLACES;
}

void join_run(const Join *join, uint32_t chunk, Work *work) {
    if (join->b->count == 0) {
        return;
    }
    Descent descent;
    descent.join = join;
    descent.margin = float_above(join->margin);
    descent.is_self = join->a == join->b;
    descent.cross = work->simd ? node_cross_avx2 : node_cross;
    descent.cross_leaves = work->simd ? cross_leaves_avx2 : cross_leaves;
    descent.work = work;
    descent.count = 0;

    uint32_t height = MIN(join->a->height, join->b->height);
    uint32_t level = MIN(START_LEVEL, height - 1);
    uint32_t places = LANES;
    for (uint32_t below = 0; below < level; below++) {
        places *= LANES;
    }
    uint32_t end = MIN((chunk + 1) * CHUNK_PLACES, join->a->count);
    for (uint32_t a = chunk * CHUNK_PLACES / places; a * places < end; a++) {
        Bounds box = node_bounds(&join->a->levels[level][a]);
        descend_second(&descent, level, a, box, join->b->height - 1, 0);
    }
    flush(&descent);
}
