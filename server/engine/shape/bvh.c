#include "shape/bvh.h"

typedef struct BvhBuilder {
    BvhNode *nodes;
    uint32_t used;
    Work *work;
} BvhBuilder;

// Moves the leaves on the near side of the middle to the front, and counts them.
static uint32_t partition(BvhNode *leaves, uint32_t count) {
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
            BvhNode leaf = leaves[i];
            leaves[i] = leaves[near];
            leaves[near++] = leaf;
        }
    }
    return near;
}

static bool build(BvhBuilder *builder, uint32_t node, BvhNode *leaves, uint32_t count, int depth) {
    BvhNode *nodes = builder->nodes;
    if (count == 1) {
        nodes[node] = leaves[0];
        return true;
    }
    // Midpoint splits may be lopsided, so deep nodes split by count, which bounds the depth.
    uint32_t near = depth < BVH_DEPTH / 2 ? partition(leaves, count) : 0;
    if (near == 0) {
        near = count / 2;
    }
    uint32_t first = builder->used;
    builder->used += 2;
    if (!work_poll(builder->work, count) || !build(builder, first, leaves, near, depth + 1) ||
        !build(builder, first + 1, leaves + near, count - near, depth + 1)) {
        return false;
    }
    nodes[node] = (BvhNode){box_union(nodes[first].box, nodes[first + 1].box), first, 0};
    return true;
}

bool bvh_build(BvhNode *nodes, BvhNode *leaves, uint32_t count, Work *work) {
    return build(&(BvhBuilder){nodes, 1, work}, 0, leaves, count, 1);
}
