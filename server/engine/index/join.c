// Each stage writes what it finds to a list for the next, which avoids mispredicted branches.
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

typedef uint32_t MeetKernel(const Node *node, Bounds box);
typedef uint64_t CrossKernel(const Node *a, const Node *b, float margin);

typedef struct Joiner {
    const Join *join;
    float margin;
    Work *work;
    uint32_t count;
    ItemPair pairs[BATCH + CROSSINGS];
} Joiner;

static void joiner_init(Joiner *joiner, const Join *join, Work *work) {
    joiner->join = join;
    joiner->margin = float_above(join->margin);
    joiner->work = work;
    joiner->count = 0;
}

static void flush(Joiner *joiner) {
    if (joiner->count > 0 && work_ok(joiner->work)) {
        joiner->join->sink(joiner->join->context, joiner->pairs, joiner->count, joiner->work);
    }
    joiner->count = 0;
}

uint32_t join_chunks(const Tree *tree) {
    return (tree->count + CHUNK_PLACES - 1) / CHUNK_PLACES;
}

// Within one tree, two nodes on a level are alike in size. So this is a dual-tree traversal: both
// are descended together, and "crossed" in one step, each of eight lanes against each of eight.

typedef struct Crossing {
    uint64_t met;
    uint32_t a; // the first place of a leaf
    uint32_t b;
} Crossing;

// Leaves in `which` the pairs of children of the nodes `a` and `b` that may hold partners.
static uint64_t keep_partners(const Join *join, uint32_t level, uint32_t a, uint32_t b,
                              uint64_t which) {
    for (uint64_t left = which; left; left &= left - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(left);
        Categories partners = 0;
        for (Categories own = *tree_contents(join->tree, level - 1, a * LANES + bit / LANES); own;
             own &= own - 1) {
            partners |= join->partners[__builtin_ctzll(own)];
        }
        if (!(partners & *tree_contents(join->tree, level - 1, b * LANES + bit % LANES))) {
            which ^= UINT64_C(1) << bit;
        }
    }
    return which;
}

// Crosses the pairs of leaves that `which` names, under the nodes `a` and `b`.
KERNEL_LOOP void cross_leaves_with(Joiner *joiner, uint32_t a, uint32_t b, uint64_t which,
                                   CrossKernel *cross) {
    const Tree *tree = joiner->join->tree;
    Crossing crossings[CROSSINGS];
    uint32_t count = 0;
    for (; which; which &= which - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(which);
        uint32_t leaf_a = a * LANES + bit / LANES;
        uint32_t leaf_b = b * LANES + bit % LANES;
        uint64_t met = cross(&tree->levels[0][leaf_a], &tree->levels[0][leaf_b], joiner->margin);
        met &= ABOVE_DIAGONAL | (0 - (uint64_t)(leaf_a != leaf_b));
        crossings[count] = (Crossing){met, leaf_a * LANES, leaf_b * LANES};
        count += met != 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *items_a = &tree->items[crossings[i].a];
        const uint32_t *items_b = &tree->items[crossings[i].b];
        for (uint64_t met = crossings[i].met; met; met &= met - 1) {
            uint32_t bit = (uint32_t)__builtin_ctzll(met);
            joiner->pairs[joiner->count++] = (ItemPair){items_a[bit / LANES], items_b[bit % LANES]};
        }
        if (joiner->count >= BATCH) {
            flush(joiner);
        }
    }
}

AVX2_CODE static void cross_leaves_avx2(Joiner *joiner, uint32_t a, uint32_t b, uint64_t which) {
    cross_leaves_with(joiner, a, b, which, node_cross_avx2);
}

static void cross_leaves(Joiner *joiner, uint32_t a, uint32_t b, uint64_t which) {
    if (joiner->work->simd) {
        cross_leaves_avx2(joiner, a, b, which);
    } else {
        cross_leaves_with(joiner, a, b, which, node_cross);
    }
}

static void descend_both(Joiner *joiner, uint32_t level, uint32_t a, uint32_t b) {
    const Node *row = joiner->join->tree->levels[level];
    CrossKernel *cross = joiner->work->simd ? node_cross_avx2 : node_cross;
    uint64_t met = cross(&row[a], &row[b], joiner->margin);
    if (a == b) {
        met &= ABOVE_DIAGONAL | DIAGONAL;
    }
    if (joiner->join->partners) {
        met = keep_partners(joiner->join, level, a, b, met);
    }
    if (level == 1) {
        cross_leaves(joiner, a, b, met);
        return;
    }
    for (; met && work_poll(joiner->work, 32); met &= met - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(met);
        descend_both(joiner, level - 1, a * LANES + bit / LANES, b * LANES + bit % LANES);
    }
}

// Finds the nodes of START_LEVEL under `node` that meet `a` of that level, and are not before it.
static void find_partners(Joiner *joiner, uint32_t a, uint32_t level, uint32_t node) {
    const Tree *tree = joiner->join->tree;
    Bounds box = bounds_grow(row_get(tree->levels[START_LEVEL + 1], a), joiner->margin);
    uint32_t met = node_meet(&tree->levels[level][node], box);
    for (; met && work_poll(joiner->work, 2); met &= met - 1) {
        uint32_t child = node * LANES + (uint32_t)__builtin_ctz(met);
        if (level > START_LEVEL + 1) {
            find_partners(joiner, a, level - 1, child);
        } else if (child >= a) {
            descend_both(joiner, START_LEVEL, a, child);
        }
    }
}

void join_within(const Join *join, uint32_t chunk, Work *work) {
    const Tree *tree = join->tree;
    Joiner joiner;
    joiner_init(&joiner, join, work);
    if (tree->height == 1) {
        cross_leaves(&joiner, 0, 0, 1);
    } else if (tree->height <= START_LEVEL + 1) {
        descend_both(&joiner, tree->height - 1, 0, 0);
    } else {
        const uint32_t places = CROSSINGS * LANES; // under a node of START_LEVEL
        uint32_t end = MIN((chunk + 1) * CHUNK_PLACES, tree->count);
        for (uint32_t a = chunk * CHUNK_PLACES / places; a * places < end; a++) {
            find_partners(&joiner, a, tree->height - 1, 0);
        }
    }
    flush(&joiner);
}

// Between two trees they need not be: a leaf of a few players may span a level's million tiles. So
// each item of the first goes down the second by itself, in batches, breadth first.

typedef struct TreeCursor {
    const TreeEntry *entry; // its box is as the other tree measures
    uint32_t node;
} TreeCursor;

typedef void DescendFunction(Joiner *joiner, const Tree *other, uint32_t level,
                             const TreeCursor *cursors, uint32_t count);

static void emit_pairs(Joiner *joiner, const Tree *other, const TreeCursor *cursors,
                       uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        joiner->pairs[joiner->count++] =
            (ItemPair){cursors[i].entry->item, other->items[cursors[i].node]};
        if (joiner->count >= BATCH) {
            flush(joiner);
        }
    }
}

// Takes the first lane out of `met`, if there is one. Returns the batch's new end.
static inline TreeCursor *send_down(TreeCursor *end, TreeCursor cursor, uint32_t *met) {
    uint32_t lanes = *met;
    *end = (TreeCursor){cursor.entry,
                        cursor.node * LANES + (uint32_t)__builtin_ctz(lanes | 1U << LANES)};
    *met = lanes & (lanes - 1);
    return end + (lanes != 0);
}

KERNEL_LOOP void descend_with(Joiner *joiner, const Tree *other, uint32_t level,
                              const TreeCursor *cursors, uint32_t count, MeetKernel *meet,
                              DescendFunction *go_on) {
    const Node *row = other->levels[level];
    for (uint32_t i = 0; i < count && work_poll(joiner->work, BATCH / 2);) {
        TreeCursor below[BATCH + LANES];
        TreeCursor *end = below;
        for (; i < count && end < below + BATCH; i++) {
            TreeCursor cursor = cursors[i];
            uint32_t met = meet(&row[cursor.node], cursor.entry->bounds);
            // Most meet no lane, one or two, which takes no branch.
            do {
                end = send_down(end, cursor, &met);
                end = send_down(end, cursor, &met);
            } while (met);
        }
        uint32_t gone = (uint32_t)(end - below);
        if (level > 0) {
            go_on(joiner, other, level - 1, below, gone);
        } else {
            emit_pairs(joiner, other, below, gone);
        }
    }
}

static void descend(Joiner *joiner, const Tree *other, uint32_t level, const TreeCursor *cursors,
                    uint32_t count) {
    descend_with(joiner, other, level, cursors, count, node_meet, descend);
}

AVX2_CODE static void descend_avx2(Joiner *joiner, const Tree *other, uint32_t level,
                                   const TreeCursor *cursors, uint32_t count) {
    descend_with(joiner, other, level, cursors, count, node_meet_avx2, descend_avx2);
}

static Bounds bounds_from_origin(Bounds bounds, Vec2 old, Vec2 origin) {
    if (LIKELY(vec_equal(old, origin))) {
        return bounds;
    }
    Box box = {{bounds.min_x, bounds.min_y}, {bounds.max_x, bounds.max_y}};
    return bounds_around(box_move(box, old), origin);
}

void join_between(const Join *join, const Tree *other, uint32_t chunk, Work *work) {
    const Tree *tree = join->tree;
    Joiner joiner;
    joiner_init(&joiner, join, work);
    uint32_t end = other->count > 0 ? MIN((chunk + 1) * CHUNK_PLACES, tree->count) : 0;
    for (uint32_t place = chunk * CHUNK_PLACES; place < end;) {
        TreeEntry entries[BATCH / 2];
        TreeCursor cursors[BATCH / 2];
        uint32_t count = 0;
        for (; place < end && count < COUNT_OF(cursors); place++) {
            if (tree->items[place] != NO_ITEM) {
                entries[count] = tree_get(tree, place);
                Bounds bounds = bounds_grow(entries[count].bounds, joiner.margin);
                entries[count].bounds = bounds_from_origin(bounds, tree->origin, other->origin);
                cursors[count] = (TreeCursor){&entries[count], 0};
                count++;
            }
        }
        (work->simd ? descend_avx2 : descend)(&joiner, other, other->height - 1, cursors, count);
    }
    flush(&joiner);
}
