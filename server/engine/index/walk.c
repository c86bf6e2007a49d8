#include "index/walk.h"

#include "index/kernel_avx2.h"

typedef void RankKernel(const Node *node, const RankQuery *query, Ranks *ranks);
typedef uint32_t TakeKernel(Ranks *ranks);

// Always takes the nearest lane that is left in the node in hand, and climbs when that is too
// far. A node's parent follows from its number, so the ranks are all the stack there is.
KERNEL_LOOP uint32_t next_with(TreeWalk *walk, double limit, RankKernel *rank, TakeKernel *take) {
    const Tree *tree = walk->tree;
    uint32_t furthest = rank_of(float_above(limit), RANK_LANE);
    uint32_t level = walk->level;
    uint32_t node = walk->node;
    if (level == tree->height) {
        level--;
        rank(tree->levels[level], &walk->query, &walk->ranks[level]);
    }
    for (;;) {
        uint32_t nearest = take(&walk->ranks[level]);
        if (nearest > furthest) {
            if (++level == tree->height) {
                return NO_ITEM;
            }
            node /= LANES;
            continue;
        }
        uint32_t child = node * LANES + (nearest & RANK_LANE);
        if (walk->is_choosy && !(tree_lane_contents(tree, level, child) & walk->wanted)) {
            continue;
        }
        if (level == 0) {
            walk->level = 0;
            walk->node = node;
            return tree->items[child];
        }
        node = child;
        level--;
        rank(&tree->levels[level][node], &walk->query, &walk->ranks[level]);
        walk->entered++;
    }
}

static uint32_t next_near(TreeWalk *walk, double limit) {
    return next_with(walk, limit * limit, node_rank_near, ranks_take_least);
}

static uint32_t next_along(TreeWalk *walk, double limit) {
    return next_with(walk, limit, node_rank_along, ranks_take_least);
}

AVX2_CODE static uint32_t next_near_avx2(TreeWalk *walk, double limit) {
    return next_with(walk, limit * limit, node_rank_near_avx2, ranks_take_least_avx2);
}

AVX2_CODE static uint32_t next_along_avx2(TreeWalk *walk, double limit) {
    return next_with(walk, limit, node_rank_along_avx2, ranks_take_least_avx2);
}

void walk_init_near(TreeWalk *walk, Box box, Categories wanted, const Work *work) {
    walk->next = work->simd ? next_near_avx2 : next_near;
    walk->box = box;
    walk->wanted = wanted;
    walk->is_along = false;
    walk->entered = 0;
}

static void aim_slab(Slab *slab, double delta) {
    float rate = 1 / (float)delta;
    slab->enter_rate = rate * (1 - 2 * FLOAT_SLACK);
    slab->leave_rate = rate * (1 + 2 * FLOAT_SLACK);
    slab->backwards = signbit(delta);
}

void walk_init_along(TreeWalk *walk, Box box, Vec2 delta, Categories wanted, const Work *work) {
    walk->next = work->simd ? next_along_avx2 : next_along;
    walk->box = box;
    walk->wanted = wanted;
    walk->delta = delta;
    walk->is_along = true;
    aim_slab(&walk->query.path.x, delta.x);
    aim_slab(&walk->query.path.y, delta.y);
    walk->entered = 0;
}

static void place_slab(Slab *slab, float min, float max) {
    const float sides[] = {min, max};
    slab->front = sides[!slab->backwards];
    slab->back = sides[slab->backwards];
}

bool walk_start(TreeWalk *walk, const Tree *tree) {
    Categories contents = tree_all_contents(tree);
    if (!(contents & walk->wanted) || box_is_empty(walk->box)) {
        return false;
    }
    walk->is_choosy = contents & ~walk->wanted;
    Bounds bounds = bounds_around(walk->box, tree->origin);
    if (walk->is_along) {
        place_slab(&walk->query.path.x, bounds.min_x, bounds.max_x);
        place_slab(&walk->query.path.y, bounds.min_y, bounds.max_y);
    } else {
        walk->query.bounds = bounds;
    }
    walk->tree = tree;
    walk->level = tree->height;
    walk->node = 0;
    return true;
}
