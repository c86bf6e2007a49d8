#include "shape/box_tree.h"

typedef struct Builder {
    BoxNode *nodes;
    uint32_t used;
    Work *work;
} Builder;

// Moves the leaves on the near side of the middle to the front, and counts them.
static uint32_t partition(BoxNode *leaves, uint32_t count) {
    Box centres = BOX_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        centres = box_union(centres, box_of_point(box_centre(leaves[i].box)));
    }
    Vec2 size = box_size(centres);
    Vec2 axis = size.x >= size.y ? (Vec2){1, 0} : (Vec2){0, 1};
    double middle = vec_dot(box_centre(centres), axis);
    uint32_t near = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (vec_dot(box_centre(leaves[i].box), axis) < middle) {
            BoxNode leaf = leaves[i];
            leaves[i] = leaves[near];
            leaves[near++] = leaf;
        }
    }
    return near;
}

static bool build(Builder *builder, uint32_t node, BoxNode *leaves, uint32_t count, int depth) {
    BoxNode *nodes = builder->nodes;
    if (count == 1) {
        nodes[node] = leaves[0];
        return true;
    }
    // Splits by place may be lopsided. Halving from here on keeps the depth within its bound.
    uint32_t near = depth < BOX_TREE_DEPTH / 2 ? partition(leaves, count) : 0;
    if (near == 0) {
        near = count / 2;
    }
    uint32_t first = builder->used;
    builder->used += 2;
    if (!work_poll(builder->work, count) || !build(builder, first, leaves, near, depth + 1) ||
        !build(builder, first + 1, leaves + near, count - near, depth + 1)) {
        return false;
    }
    nodes[node] = (BoxNode){box_union(nodes[first].box, nodes[first + 1].box), first, 0};
    return true;
}

bool box_tree_build(BoxNode *nodes, BoxNode *leaves, uint32_t count, Work *work) {
    return build(&(Builder){nodes, 1, work}, 0, leaves, count, 1);
}
