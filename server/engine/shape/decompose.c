#include "shape/decompose.h"

#include "shape/ear_clip.h"
#include "shape/smooth.h"

// As far from the origin as a number in a request may be.
#define FURTHEST 1e9

typedef struct Cutter {
    Decomposition *cuts;
    uint32_t part;
    Work *work;
} Cutter;

static bool refuse(const Cutter *cutter, const char *field, const char *cause) {
    error_set(&cutter->work->error, ERROR_INVALID, "%s", cause);
    return error_within(&cutter->work->error, "%s", field);
}

static bool add_point(const Cutter *cutter, Vec2 point, EdgeRange edges) {
    return LIST_ADD(&cutter->cuts->points, cutter->work, (CutPoint){point, edges});
}

// Makes a piece of the last `count` points.
static bool close_piece(const Cutter *cutter, uint32_t count, double radius, uint32_t element) {
    Cut piece = {cutter->cuts->points.count - count, count, radius, cutter->part, element};
    return LIST_ADD(&cutter->cuts->pieces, cutter->work, piece);
}

static bool add_piece(const Cutter *cutter, const Vec2 *points, uint32_t count, double radius,
                      uint32_t element) {
    for (uint32_t i = 0; i < count; i++) {
        if (!add_point(cutter, points[i], (EdgeRange){0})) {
            return false;
        }
    }
    return close_piece(cutter, count, radius, element);
}

static bool cut_rect(const Cutter *cutter, Vec2 min, Vec2 size) {
    Vec2 max = vec_add(min, size);
    if (!(max.x > min.x)) {
        return refuse(cutter, "rect.width", "a rect's width must be positive");
    }
    if (!(max.y > min.y)) {
        return refuse(cutter, "rect.height", "a rect's height must be positive");
    }
    return add_piece(cutter, (Vec2[]){min, {max.x, min.y}, max, {min.x, max.y}}, 4, 0, 0);
}

static bool cut_line(const Cutter *cutter, Vec2 start, Vec2 end, double radius) {
    return add_piece(cutter, (Vec2[]){start, end}, vec_equal(start, end) ? 1 : 2, radius, 0);
}

static bool cut_polyline(const Cutter *cutter, const Vec2 *points, uint32_t count) {
    uint32_t before = cutter->cuts->pieces.count;
    for (uint32_t i = 0; i + 1 < count; i++) {
        if (!vec_equal(points[i], points[i + 1]) && !add_piece(cutter, points + i, 2, 0, i)) {
            return false;
        }
    }
    return cutter->cuts->pieces.count > before ||
           refuse(cutter, "polyline.points", "a polyline needs two points that differ");
}

static bool add_corner(const Cutter *cutter, const Ring *ring, uint32_t corner) {
    uint32_t before = ring->sources[(corner + ring->count - 1) % ring->count];
    uint32_t after = ring->sources[(corner + 1) % ring->count];
    EdgeRange edges = ring->reversed ? (EdgeRange){after, before} : (EdgeRange){before, after};
    return add_point(cutter, ring->points[corner], edges);
}

// Whether the way into the start of side `in`, and on along side `out`, is convex.
static bool is_convex(const Ring *ring, const HalfEdge *sides, uint32_t in, uint32_t out) {
    return ring_bends_left(ring, ring->points[sides[sides[in].previous].start],
                           ring->points[sides[out].start],
                           ring->points[sides[sides[out].next].start]);
}

// Hertel-Mehlhorn: removes each diagonal whose two faces are convex together, the last cut first.
static void merge_faces(const Ring *ring, HalfEdgeMesh *mesh) {
    HalfEdge *sides = mesh->sides;
    for (uint32_t side = mesh->count; side-- > 0;) {
        uint32_t twin = sides[side].twin;
        if (twin > side || !is_convex(ring, sides, side, sides[twin].next) ||
            !is_convex(ring, sides, twin, sides[side].next)) {
            continue;
        }
        const HalfEdge cut[] = {sides[side], sides[twin]};
        for (int i = 0; i < 2; i++) {
            sides[cut[i].previous].next = cut[1 - i].next;
            sides[cut[1 - i].next].previous = cut[i].previous;
        }
        sides[side].next = sides[twin].next = NO_HALF_EDGE;
    }
}

// Adds the face of a side, and unlinks its sides. A face as thin as rounding is dropped.
static bool add_face(const Cutter *cutter, const Ring *ring, HalfEdge *sides, uint32_t first) {
    uint32_t count = 0;
    uint32_t side = first;
    do {
        if (is_convex(ring, sides, side, side)) {
            if (!add_corner(cutter, ring, sides[side].start)) {
                return false;
            }
            count++;
        }
        side = sides[side].next;
    } while (side != first);
    while (sides[side].next != NO_HALF_EDGE) {
        uint32_t next = sides[side].next;
        sides[side].next = NO_HALF_EDGE;
        side = next;
    }
    if (count < 3) {
        cutter->cuts->points.count -= count;
        return true;
    }
    return close_piece(cutter, count, 0, 0);
}

static bool cut_ring(const Cutter *cutter, const Ring *ring) {
    if (ring_is_convex(ring)) {
        for (uint32_t i = 0; i < ring->count; i++) {
            if (!add_corner(cutter, ring, i)) {
                return false;
            }
        }
        return close_piece(cutter, ring->count, 0, 0);
    }
    HalfEdgeMesh mesh;
    if (!ear_clip(ring, &mesh, cutter->work)) {
        return false;
    }
    merge_faces(ring, &mesh);
    uint32_t before = cutter->cuts->pieces.count;
    for (uint32_t side = 0; side < mesh.count; side++) {
        if (mesh.sides[side].next != NO_HALF_EDGE && !add_face(cutter, ring, mesh.sides, side)) {
            return false;
        }
    }
    return cutter->cuts->pieces.count > before ||
           error_set(&cutter->work->error, ERROR_INVALID, "the outline encloses no area");
}

static bool cut_polygon(const Cutter *cutter, const Vec2 *points, uint32_t count) {
    Work *work = cutter->work;
    ArenaMark mark = arena_mark(&work->scratch);
    Ring ring;
    bool cut = ring_init(&ring, points, count, work) && cut_ring(cutter, &ring);
    arena_rewind(&work->scratch, mark);
    return cut || error_within(&work->error, "polygon.points");
}

static bool check_mask(const Cutter *cutter, const Part *part) {
    Vec2 corner = part->mask.corner;
    Vec2 cell = part->mask.cell;
    if (!(cell.x > 0)) {
        return refuse(cutter, "mask.cell_width", "a cell's width must be positive");
    }
    if (!(cell.y > 0)) {
        return refuse(cutter, "mask.cell_height", "a cell's height must be positive");
    }
    Vec2 size = {cell.x * part->mask.bits.width, cell.y * part->mask.bits.height};
    if (MAX(size.x, size.y) > FURTHEST) {
        return refuse(cutter, size.x > FURTHEST ? "mask.cell_width" : "mask.cell_height",
                      "the mask's cells together are larger than 1e9");
    }
    Vec2 finest = vec_scale(cell, part->mask.smooth ? CENTRE_CLEARANCE / 2 : 1);
    return (corner.x + finest.x > corner.x && corner.y + finest.y > corner.y) ||
           refuse(cutter, "mask", "its cells are too small to tell apart at its position");
}

bool decompose_part(Decomposition *cuts, const Part *part, uint32_t index, Work *work) {
    const Cutter *cutter = &(Cutter){cuts, index, work};
    switch (part->kind) {
    case PART_RECT:
        return cut_rect(cutter, part->rect.corner, part->rect.size);
    case PART_CIRCLE:
        return part->circle.radius > 0
                   ? add_piece(cutter, &part->circle.centre, 1, part->circle.radius, 0)
                   : refuse(cutter, "circle.radius", "a circle's radius must be positive");
    case PART_CAPSULE:
        return part->line.radius > 0
                   ? cut_line(cutter, part->line.start, part->line.end, part->line.radius)
                   : refuse(cutter, "capsule.radius",
                            "a capsule's radius must be positive; with none it is a segment");
    case PART_SEGMENT:
        return vec_equal(part->line.start, part->line.end)
                   ? refuse(cutter, "segment", "a segment's ends must differ")
                   : cut_line(cutter, part->line.start, part->line.end, 0);
    case PART_POLYGON:
        return cut_polygon(cutter, part->outline.points, part->outline.count);
    case PART_POLYLINE:
        return cut_polyline(cutter, part->outline.points, part->outline.count);
    case PART_MASK:
        break;
    }
    return check_mask(cutter, part);
}
