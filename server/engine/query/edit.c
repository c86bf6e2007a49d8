// The tiles around the edit are copied out as one bitmap, painted there, and made into tiles again.
#include "query/edit.h"

#include <string.h>

#include "pair/brush.h"
#include "shape/mask_build.h"

// Compares `painted` with the mask within `reach`, and gives the bounds of what differs.
static Cells find_changes(const Mask *mask, const Patch *painted, Cells reach, uint32_t *count,
                          Work *work) {
    Cells changed = {0};
    uint32_t cost = 1 + (reach.x1 - reach.x0) / 128;
    for (uint32_t j = reach.y0; j < reach.y1 && work_poll(work, cost); j++) {
        const uint64_t *row = bitmap_row(&painted->bits, j - painted->y);
        for (uint32_t k = reach.x0 / 64; k <= (reach.x1 - 1) / 64; k++) {
            uint64_t flipped = (row[k - painted->x / 64] ^ mask_word(mask, k, j)) &
                               span_bits(k, reach.x0, reach.x1);
            if (flipped) {
                uint32_t first = 64 * k + (uint32_t)__builtin_ctzll(flipped);
                uint32_t end = 64 * k + 64 - (uint32_t)__builtin_clzll(flipped);
                changed = cells_union(changed, (Cells){first, j, end, j + 1});
                *count += (uint32_t)__builtin_popcountll(flipped);
            }
        }
    }
    return changed;
}

// It is built as an upload's would be, so that it gives the same answers.
static const Shape *shape_with_mask(const Shape *shape, uint32_t part, const Mask *mask,
                                    Budget *budget, Work *work) {
    Part *parts = result_alloc(work, shape->part_count, sizeof *parts);
    if (!parts) {
        return NULL;
    }
    memcpy(parts, shape->parts, shape->part_count * sizeof *parts);
    parts[part].mask.tiles = mask;
    return shape_new(parts, shape->part_count, budget, work);
}

bool query_edit(const Placed *body, const MaskEdit *edit, double tolerance, Budget *budget,
                Edited *edited, Work *work) {
    const Part *part = &body->shape->parts[edit->part];
    const Mask *old = part->mask.tiles;
    Stroke stroke = edit->brush ? stroke_of(edit->brush, body, part, tolerance) : (Stroke){0};
    Cells reach = edit->brush ? stroke_bounds(&stroke) : patch_cells(&edit->patch);
    *edited = (Edited){0};
    if (cells_are_none(reach)) {
        return true;
    }
    Patch painted;
    if (!mask_read(old, mask_footprint(old, reach), &painted, work) ||
        !(edit->brush ? stroke_paint(&stroke, edit->fill, &painted, work)
                      : patch_copy(&painted, &edit->patch, work))) {
        return false;
    }
    Cells changed = find_changes(old, &painted, reach, &edited->cells, work);
    Mask mask;
    if (edited->cells > 0 && patch_init(&edited->patch, changed, work) &&
        patch_copy(&edited->patch, &painted, work) &&
        mask_init_edited(&mask, old, &painted, changed, budget, work)) {
        edited->shape = shape_with_mask(body->shape, edit->part, &mask, budget, work);
        mask_release(&mask);
    }
    return work_ok(work);
}
