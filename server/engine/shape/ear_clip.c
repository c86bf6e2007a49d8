#include "shape/ear_clip.h"

#include "base/heap.h"
#include "geom/orient.h"
#include "shape/bvh.h"

// A point of what is left of the ring.
typedef struct Corner {
    uint32_t next;
    uint32_t previous;
    uint32_t beyond; // the side of a clipped triangle that lies along the edge to `next`
    bool clipped;
} Corner;

typedef struct Clipper {
    const Vec2 *points;
    double noise;
    Corner *corners;
    uint32_t left;
    BvhNode *tree; // of the points
    Heap queue;    // corners, by the length of the cut that would clip them
    HalfEdgeMesh *mesh;
    Work *work;
} Clipper;

typedef struct Ear {
    uint32_t corners[3];
    Vec2 points[4]; // the first again at the end; the last side is the cut
    Box box;
    bool touched; // another part of the outline touches it
} Ear;

static Ear ear_at(const Clipper *clipper, uint32_t tip) {
    Ear ear = {.corners = {clipper->corners[tip].previous, tip, clipper->corners[tip].next},
               .box = BOX_EMPTY};
    for (int i = 0; i < 4; i++) {
        ear.points[i] = clipper->points[ear.corners[i % 3]];
        ear.box = box_union(ear.box, box_of_point(ear.points[i]));
    }
    return ear;
}

static double cut_length(const Clipper *clipper, uint32_t tip) {
    const Corner *corner = &clipper->corners[tip];
    return vec_length_squared(
        vec_sub(clipper->points[corner->next], clipper->points[corner->previous]));
}

static bool enqueue(Clipper *clipper, uint32_t tip) {
    return heap_push(&clipper->queue, cut_length(clipper, tip), tip, clipper->work);
}

static bool may_meet(const Ear *ear, Box box, double noise) {
    if (!box_meets(ear->box, box)) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        Vec2 side = vec_sub(ear->points[i + 1], ear->points[i]);
        Vec2 innermost = {side.y > 0 ? box.min.x : box.max.x, side.x > 0 ? box.max.y : box.min.y};
        double doubt = noise * (fabs(side.x) + fabs(side.y));
        if (vec_cross(side, vec_sub(innermost, ear->points[i])) < -doubt) {
            return false;
        }
    }
    return true;
}

// Whether a corner lies in the ear or on its cut, or touches it and leads into it.
static bool intrudes(const Clipper *clipper, Ear *ear, uint32_t index) {
    const Corner *corner = &clipper->corners[index];
    if (corner->clipped || index == ear->corners[0] || index == ear->corners[1] ||
        index == ear->corners[2]) {
        return false;
    }
    bool next_leads_in = true;
    bool previous_leads_in = true;
    int sides[3];
    for (int i = 0; i < 3; i++) {
        Vec2 from = ear->points[i];
        Vec2 to = ear->points[i + 1];
        sides[i] = orient(from, to, clipper->points[index]);
        if (sides[i] < 0) {
            return false;
        }
        if (sides[i] == 0) {
            next_leads_in &= orient(from, to, clipper->points[corner->next]) > 0;
            previous_leads_in &= orient(from, to, clipper->points[corner->previous]) > 0;
        }
    }
    ear->touched = true;
    return (sides[0] > 0 && sides[1] > 0) || next_leads_in || previous_leads_in;
}

// The winding number of the remaining outline about the ear's centroid.
static int winding_of(const Clipper *clipper, const Ear *ear) {
    Vec2 middle =
        vec_scale(vec_add(vec_add(ear->points[0], ear->points[1]), ear->points[2]), 1. / 3);
    int winding = 0;
    uint32_t index = ear->corners[0];
    for (uint32_t i = 0; i < clipper->left; i++) {
        Vec2 from = clipper->points[index];
        index = clipper->corners[index].next;
        Vec2 to = clipper->points[index];
        int rises = (to.y > middle.y) - (from.y > middle.y);
        if (rises != 0 && orient(from, to, middle) == rises) {
            winding += rises;
        }
    }
    return winding;
}

static bool is_free(const Clipper *clipper, Ear *ear) {
    uint32_t stack[BVH_DEPTH + 1] = {0};
    for (int height = 1; height > 0 && work_poll(clipper->work, 1);) {
        const BvhNode *node = &clipper->tree[stack[--height]];
        if (!may_meet(ear, node->box, clipper->noise)) {
            continue;
        }
        if (node->children) {
            stack[height++] = node->children;
            stack[height++] = node->children + 1;
        } else if (intrudes(clipper, ear, node->item)) {
            return false;
        }
    }
    // Where the outline doubles back on itself, nothing nearby tells the inside from the outside.
    return !ear->touched ||
           (work_poll(clipper->work, clipper->left / 4) && winding_of(clipper, ear) == 1);
}

static uint32_t add_triangle(Clipper *clipper, const Ear *ear) {
    HalfEdgeMesh *mesh = clipper->mesh;
    uint32_t first = mesh->count;
    for (uint32_t i = 0; i < 3; i++) {
        bool is_cut = i == 2 && clipper->left > 3;
        uint32_t twin = is_cut ? NO_HALF_EDGE : clipper->corners[ear->corners[i]].beyond;
        mesh->sides[mesh->count++] =
            (HalfEdge){ear->corners[i], first + (i + 1) % 3, first + (i + 2) % 3, twin};
        if (twin != NO_HALF_EDGE) {
            mesh->sides[twin].twin = first + i;
        }
    }
    return first + 2;
}

// Clips the corner if it is an ear, or the tip of a spike with no width.
static bool try_corner(Clipper *clipper, uint32_t tip) {
    Ear ear = ear_at(clipper, tip);
    const Vec2 *points = ear.points;
    int turn = orient(points[0], points[1], points[2]);
    bool is_spike =
        turn == 0 && vec_dot(vec_sub(points[1], points[0]), vec_sub(points[2], points[1])) <= 0;
    if (!is_spike && (turn <= 0 || !is_free(clipper, &ear))) {
        return work_ok(clipper->work);
    }
    Corner *corners = clipper->corners;
    corners[ear.corners[0]].beyond = is_spike ? NO_HALF_EDGE : add_triangle(clipper, &ear);
    corners[ear.corners[0]].next = ear.corners[2];
    corners[ear.corners[2]].previous = ear.corners[0];
    corners[tip].clipped = true;
    clipper->left--;
    return enqueue(clipper, ear.corners[0]) && enqueue(clipper, ear.corners[2]);
}

// One round clips all of an outline that does not touch itself.
static bool clip_round(Clipper *clipper, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!clipper->corners[i].clipped && !enqueue(clipper, i)) {
            return false;
        }
    }
    while (clipper->queue.count > 0 && clipper->left > 2) {
        HeapEntry entry = heap_pop(&clipper->queue);
        bool is_current =
            !clipper->corners[entry.value].clipped && entry.key == cut_length(clipper, entry.value);
        if (is_current && !try_corner(clipper, entry.value)) {
            return false;
        }
    }
    return work_poll(clipper->work, count);
}

bool ear_clip(const Ring *ring, HalfEdgeMesh *mesh, Work *work) {
    uint32_t count = ring->count;
    *mesh = (HalfEdgeMesh){.sides = scratch_alloc(work, 3 * (size_t)count, sizeof *mesh->sides)};
    BvhNode *leaves = scratch_alloc(work, count, sizeof *leaves);
    Clipper clipper = {
        .points = ring->points,
        .noise = ring->noise,
        .corners = scratch_alloc(work, count, sizeof *clipper.corners),
        .left = count,
        .tree = scratch_alloc(work, bvh_size(count), sizeof *clipper.tree),
        .mesh = mesh,
        .work = work,
    };
    if (!work_ok(work)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        clipper.corners[i] =
            (Corner){(i + 1) % count, (i + count - 1) % count, NO_HALF_EDGE, false};
        leaves[i] = (BvhNode){box_of_point(ring->points[i]), 0, i};
    }
    if (!bvh_build(clipper.tree, leaves, count, work)) {
        return false;
    }
    while (clipper.left > 2) {
        uint32_t before = clipper.left;
        if (!clip_round(&clipper, count)) {
            return false;
        }
        if (clipper.left == before) {
            return error_set(&work->error, ERROR_INVALID,
                             "the outline crosses itself at one of its points");
        }
    }
    return true;
}
