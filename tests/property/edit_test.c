// Laws of editing a mask. test_edits.py has those that concern a whole world.
#include <string.h>

#include "query/edit.h"
#include "shape/mask_build.h"
#include "support/smooth_model.h"
#include "support/stage.h"
#include "support/test.h"

static Edited apply(const TestShape *body, const MaskEdit *edit, Work *work) {
    Edited edited;
    ck_assert(query_edit(&body->placed, edit, TOLERANCE, NULL, &edited, work));
    return edited;
}

// An edit shares the tiles of a shape that is counted, as a world's are.
static TestShape counted(const Part *part, Pose pose, Work *work) {
    return figure_posed(shape_new(part, 1, NULL, work), pose);
}

static bool covers(const TestShape *brush, const TestShape *body, uint32_t i, uint32_t j,
                   Work *work) {
    const Part *part = body->placed.shape->parts;
    Vec2 centre = {(i + 0.5) * part->mask.cell.x, (j + 0.5) * part->mask.cell.y};
    TestShape point =
        figure_point(transform_point(&body->placed.transform, vec_add(part->mask.corner, centre)));
    return pair_meets(&point.placed, &brush->placed, 0, TOLERANCE, work);
}

static const char *check_brush(const TestShape *brush, const TestShape *body, bool fill,
                               const Edited *edited, Work *work) {
    const Part *before = body->placed.shape->parts;
    const Part *after = edited->shape ? edited->shape->parts : before;
    Cells changed = {0};
    uint32_t count = 0;
    for (uint32_t j = 0; j < before->mask.bits.height; j++) {
        for (uint32_t i = 0; i < before->mask.bits.width; i++) {
            bool was = part_cell(before, i, j);
            bool is = covers(brush, body, i, j, work) ? fill : was;
            if (part_cell(after, i, j) != is) {
                return "a cell is wrong";
            }
            count += is != was;
            changed = cells_union(changed, (Cells){i, j, i + (is != was), j + 1});
        }
    }
    Cells block = patch_cells(&edited->patch);
    if (count != edited->cells || (count > 0 && memcmp(&block, &changed, sizeof block) != 0)) {
        return "the count or the block is wrong";
    }
    for (uint32_t j = block.y0; j < block.y1; j++) {
        for (uint32_t i = block.x0; i < block.x1; i++) {
            if (bitmap_get(&edited->patch.bits, i - block.x0, j - block.y0) !=
                part_cell(after, i, j)) {
                return "the patch is wrong";
            }
        }
    }
    return NULL;
}

// On the grid, centres lie on the brush's edges and corners all the time.
LAW(a_brush_changes_the_cells_whose_centres_it_covers_or_touches, 1500, 30) {
    Random *random = &trial->random;
    ShapeStyle style = style_random(trial);
    uint32_t width = (uint32_t)random_int(random, 1, random_chance(random, 0.1) ? 140 : 24);
    Part part = part_sprite(trial, width, (uint32_t)random_int(random, 1, 24));
    part.mask.smooth = random_chance(random, 0.5);
    part.mask.cell.y = random_chance(random, 0.3) ? 0.5 : 1;
    TestShape body = counted(&part, style_pose(trial, style), trial->work);
    TestShape brush = figure_random(trial, style);
    MaskEdit edit = {.brush = &brush.placed, .fill = random_chance(random, 0.6)};
    figure_describe(trial, "body", &body);
    figure_describe(trial, "brush", &brush);
    Edited edited = apply(&body, &edit, trial->work);
    trial->decided = edited.cells > 0;
    const char *fault = check_brush(&brush, &body, edit.fill, &edited, trial->work);
    shape_release(edited.shape);
    shape_release(body.placed.shape);
    return fault;
}

static bool regions_match(const Shape *a, const Region *of_a, const Shape *b, const Region *of_b) {
    if (memcmp(&of_a->cells, &of_b->cells, sizeof of_a->cells) != 0 ||
        of_a->is_piece != of_b->is_piece) {
        return false;
    }
    if (of_a->is_piece) {
        PieceRoom rooms[2];
        Piece first = region_piece(of_a, &rooms[0]);
        Piece second = region_piece(of_b, &rooms[1]);
        return first.count == second.count &&
               memcmp(first.points, second.points, first.count * sizeof(Vec2)) == 0;
    }
    Region children[2][MOST_CHILDREN];
    uint32_t count = region_open(a, of_a, children[0]);
    bool same = count == region_open(b, of_b, children[1]);
    for (uint32_t i = 0; same && i < count; i++) {
        same = regions_match(a, &children[0][i], b, &children[1][i]);
    }
    return same;
}

static bool shapes_match(const Shape *a, const Shape *b) {
    if (box_is_empty(a->box) || box_is_empty(b->box)) {
        return box_is_empty(a->box) == box_is_empty(b->box);
    }
    Region roots[] = {region_of_shape(a), region_of_shape(b)};
    return a->reach == b->reach && regions_match(a, &roots[0], b, &roots[1]);
}

// Often at the side of a tile, or an apron away from it.
static uint32_t awkward(Random *random, uint32_t most) {
    int near = 64 * random_int(random, 0, (int)most / 64 + 1) + 8 * random_int(random, -1, 1) +
               random_int(random, -1, 1);
    return (uint32_t)MIN(MAX(near, 0), (int)most);
}

static Patch random_patch(LawCase *trial, const Bitmap *bits) {
    Random *random = &trial->random;
    uint32_t x[] = {awkward(random, bits->width), awkward(random, bits->width)};
    uint32_t y[] = {awkward(random, bits->height), awkward(random, bits->height)};
    Patch patch;
    ck_assert(patch_init(
        &patch, (Cells){MIN(x[0], x[1]), MIN(y[0], y[1]), MAX(x[0], x[1]), MAX(y[0], y[1])},
        trial->work));
    double density = random_int(random, 0, 3) / 3.0;
    for (uint32_t j = 0; j < patch.bits.height; j++) {
        for (uint32_t i = 0; i < patch.bits.width; i++) {
            if (random_chance(random, density)) {
                bitmap_set(&patch.bits, i, j);
            }
        }
    }
    return patch;
}

static void paint_slowly(Bitmap *bits, const Patch *patch) {
    for (uint32_t j = patch->y; j < patch->y + patch->bits.height; j++) {
        for (uint32_t i = patch->x; i < patch->x + patch->bits.width; i++) {
            if (bitmap_get(bits, i, j) != bitmap_get(&patch->bits, i - patch->x, j - patch->y)) {
                bitmap_row(bits, j)[i / 64] ^= UINT64_C(1) << i % 64;
            }
        }
    }
}

// The tiles that differ, painted onto the older mask, must give the newer.
static bool differences_suffice(const TestShape *older, const Shape *newer, Work *work) {
    const Mask *mask = newer->parts->mask.tiles;
    CellsList tiles = {0};
    ck_assert(mask_list_differences(older->placed.shape->parts->mask.tiles, mask, &tiles, work));
    TestShape body = figure_posed(shape_retain(older->placed.shape), older->pose);
    bool each_differs = true;
    for (uint32_t i = 0; i < tiles.count && each_differs; i++) {
        MaskEdit edit = {0};
        ck_assert(mask_read(mask, tiles.items[i], &edit.patch, work));
        const Shape *next = apply(&body, &edit, work).shape;
        shape_release(body.placed.shape);
        body.placed.shape = next;
        each_differs = next != NULL;
    }
    bool suffice = each_differs && shapes_match(body.placed.shape, newer);
    shape_release(body.placed.shape);
    return suffice;
}

LAW(an_edited_mask_has_the_pieces_of_a_fresh_one, 60, 100) {
    Random *random = &trial->random;
    Work *work = trial->work;
    uint32_t sides[] = {MAX(awkward(random, 650), 1), MAX(awkward(random, 130), 1)};
    bool tall = random_chance(random, 0.5);
    Part part = part_sprite(trial, sides[tall], sides[!tall]);
    part.mask.smooth = random_chance(random, 0.6);
    TestShape first = counted(&part, (Pose){.scale = 1}, work);
    TestShape body = figure_posed(shape_retain(first.placed.shape), first.pose);
    const char *fault = NULL;
    for (int round = 0; round < 4 && !fault; round++) {
        MaskEdit edit = {.patch = random_patch(trial, &part.mask.bits)};
        paint_slowly(&part.mask.bits, &edit.patch);
        const Shape *next = apply(&body, &edit, work).shape;
        if (next) {
            shape_release(body.placed.shape);
            body.placed.shape = next;
        }
        if (!shapes_match(body.placed.shape, shape_for_command(&part, 1, work))) {
            fault = "the pieces differ";
        }
    }
    if (!fault && !differences_suffice(&first, body.placed.shape, work)) {
        fault = "the tiles that differ are not those that are listed";
    }
    shape_release(first.placed.shape);
    shape_release(body.placed.shape);
    return fault;
}
