#include "pair/brush.h"

#include "pair/shape_pair.h"

typedef struct Painting {
    const Stroke *stroke;
    Cells clip;
    Patch *target;
    bool solid;
    Vec2 *room; // for one placed piece
    Work *work;
} Painting;

Stroke stroke_of(const Placed *brush, const Placed *body, const Part *part, double tolerance) {
    Transform frame = body->transform;
    frame.position = vec_sub(frame.position, brush->transform.position);
    Vec2 cell = vec_scale(part->mask.cell, transform_scale(&frame));
    Stroke stroke = {
        .brush = *brush,
        .first_centre =
            transform_point(&frame, vec_advance(part->mask.corner, part->mask.cell, 0.5)),
        .along = transform_direction(&frame, (Vec2){1, 0}),
        .down = transform_direction(&frame, (Vec2){0, 1}),
        .cell = {MAX(cell.x, LEAST_LENGTH), MAX(cell.y, LEAST_LENGTH)},
        .tolerance = MAX(tolerance, rounding_between(brush, body)),
        .all = {0, 0, part->mask.bits.width, part->mask.bits.height},
    };
    stroke.brush.transform.position = VEC_ZERO;
    return stroke;
}

// The first centre at or past a distance from centre 0, and the first that is past one.
static uint32_t first_from(double distance, double cell, uint32_t least, uint32_t most) {
    return (uint32_t)clamp(ceil(distance / cell), least, most);
}

static uint32_t first_past(double distance, double cell, uint32_t least, uint32_t most) {
    return (uint32_t)clamp(floor(distance / cell) + 1, least, most);
}

// Of `clip`, the cells that may be in reach of a box of the brush.
static Cells cells_near(const Stroke *stroke, Box box, Cells clip) {
    Box reach = BOX_EMPTY;
    for (int i = 0; i < 4; i++) {
        Vec2 corner = {i & 1 ? box.max.x : box.min.x, i & 2 ? box.max.y : box.min.y};
        Vec2 apart =
            vec_sub(transform_offset(&stroke->brush.transform, corner), stroke->first_centre);
        Vec2 on_grid = {vec_dot(apart, stroke->along), vec_dot(apart, stroke->down)};
        reach = box_union(reach, box_of_point(on_grid));
    }
    reach = box_grow(reach, 2 * stroke->tolerance);
    return (Cells){first_from(reach.min.x, stroke->cell.x, clip.x0, clip.x1),
                   first_from(reach.min.y, stroke->cell.y, clip.y0, clip.y1),
                   first_past(reach.max.x, stroke->cell.x, clip.x0, clip.x1),
                   first_past(reach.max.y, stroke->cell.y, clip.y0, clip.y1)};
}

Cells stroke_bounds(const Stroke *stroke) {
    Box box = stroke->brush.shape->box;
    return box_is_empty(box) ? (Cells){0} : cells_near(stroke, box, stroke->all);
}

static void paint_run(const Painting *painting, uint32_t first, uint32_t end, uint32_t j) {
    Patch *target = painting->target;
    uint64_t *row = bitmap_row(&target->bits, j - target->y);
    first -= target->x;
    end -= target->x;
    for (uint32_t k = first / 64; first < end && k <= (end - 1) / 64; k++) {
        uint64_t run = span_bits(k, first, end);
        row[k] = painting->solid ? row[k] | run : row[k] & ~run;
    }
}

static void paint_piece(const Painting *painting, const Region *region, Cells near) {
    const Stroke *stroke = painting->stroke;
    PieceRoom made;
    Piece local = region_piece(region, &made);
    Piece piece = piece_place(&local, &stroke->brush.transform, painting->room);
    uint32_t cost = 2 + piece.count / 2 + (near.x1 - near.x0) / 256;
    for (uint32_t j = near.y0; j < near.y1 && work_poll(painting->work, cost); j++) {
        Path row = {vec_advance(stroke->first_centre, stroke->down, j * stroke->cell.y),
                    stroke->along, 0};
        Chord chord;
        if (piece_clip(&piece, &row, stroke->tolerance, &chord)) {
            paint_run(painting, first_from(chord.entry, stroke->cell.x, near.x0, near.x1),
                      first_past(chord.exit, stroke->cell.x, near.x0, near.x1), j);
        }
    }
}

static void paint_region(const Painting *painting, const Region *region) {
    Cells near = cells_near(painting->stroke, region->box, painting->clip);
    if (!work_poll(painting->work, 8) || cells_are_none(near)) {
        return;
    }
    if (region->is_piece) {
        paint_piece(painting, region, near);
        return;
    }
    Region children[MOST_CHILDREN];
    uint32_t count = region_open(painting->stroke->brush.shape, region, children);
    for (uint32_t i = 0; i < count; i++) {
        paint_region(painting, &children[i]);
    }
}

bool stroke_paint(const Stroke *stroke, bool solid, Patch *target, Work *work) {
    const Shape *shape = stroke->brush.shape;
    ArenaMark mark = arena_mark(&work->scratch);
    Painting painting = {
        stroke, cells_intersection(stroke_bounds(stroke), patch_cells(target)),      target,
        solid,  scratch_alloc(work, 2 * (size_t)shape->largest_piece, sizeof(Vec2)), work};
    if (painting.room && !cells_are_none(painting.clip)) {
        Region root = region_of_shape(shape);
        paint_region(&painting, &root);
    }
    arena_rewind(&work->scratch, mark);
    return work_ok(work);
}
