#include "import/cell_masks.h"

#include <string.h>

#include "geom/box.h"

// Each costs a pass over the layer. Further classes share the layer's own masks.
#define MAX_CELL_GROUPS 64

// One mask's cells. A code is its group's index, above FLAG_SETS bits of flag sets.
typedef struct MaskKey {
    uint32_t group;
    unsigned flags;
} MaskKey;

static bool is_in(uint32_t code, MaskKey key) {
    return code >> FLAG_SETS == key.group && code >> key.flags & 1;
}

const char *cell_masks_label(const CellMasks *masks, Properties properties, const char *class) {
    bool goes_by_class = properties_have_role(properties, CHOICE_SENSOR) && class[0] != '\0';
    if (goes_by_class) {
        return class;
    }
    return properties.mark ? properties.mark : masks->body.layer;
}

uint32_t cell_masks_code(CellMasks *masks, unsigned flag_sets, Properties properties,
                         const char *class, const ClassTally *tally) {
    if (flag_sets == 0) {
        return tally->cell_code;
    }
    const char *label = cell_masks_label(masks, properties, class);
    uint32_t group = 0;
    while (group < masks->groups.count && strcmp(masks->groups.items[group].label, label) != 0) {
        group++;
    }
    if (group == masks->groups.count) {
        if (label != masks->body.layer && group >= MAX_CELL_GROUPS) {
            return cell_masks_code(masks, flag_sets, (Properties){0}, "", tally);
        }
        if (!LIST_ADD(&masks->groups, masks->builder->importer->work, (CellGroup){label, 0})) {
            return 0;
        }
    }
    masks->groups.items[group].flag_sets |= flag_sets;
    return group << FLAG_SETS | flag_sets;
}

// In cells, from the first one to the far side of the last.
static Box bounds_of(const TileChunk *chunks, uint32_t count, MaskKey key) {
    Box bounds = BOX_EMPTY;
    for (const TileChunk *chunk = chunks; chunk < chunks + count; chunk++) {
        for (size_t i = 0; i < (size_t)chunk->width * chunk->height; i++) {
            if (is_in(chunk->gids[i], key)) {
                Vec2 cell = chunk_cell(chunk, i);
                bounds = box_union(bounds, (Box){cell, vec_add(cell, (Vec2){1, 1})});
            }
        }
    }
    return bounds;
}

static Vec2 corner_of(const CellMasks *masks, Vec2 cell) {
    return (Vec2){cell.x * masks->cell.x, cell.y * masks->cell.y};
}

static bool add_part(CellMasks *masks, const TileChunk *chunks, uint32_t count, MaskKey key,
                     Parts *parts) {
    Importer *importer = masks->builder->importer;
    Box bounds = bounds_of(chunks, count, key);
    if (box_is_empty(bounds)) {
        return true;
    }
    Vec2 size = box_size(bounds);
    Box reach = {corner_of(masks, bounds.min), corner_of(masks, bounds.max)};
    if (box_magnitude(box_union(reach, box_of_point(box_size(reach)))) > MAX_COORDINATE) {
        return importer_fail(importer, masks->body.place, "its cells reach beyond 1e9");
    }
    Part part;
    if (!builder_mask(masks->builder, masks->body.place, (uint64_t)size.x, (uint64_t)size.y,
                      &part)) {
        return false;
    }
    part.mask.corner = reach.min;
    part.mask.cell = masks->cell;
    for (const TileChunk *chunk = chunks; chunk < chunks + count; chunk++) {
        for (size_t i = 0; i < (size_t)chunk->width * chunk->height; i++) {
            if (is_in(chunk->gids[i], key)) {
                Vec2 cell = vec_sub(chunk_cell(chunk, i), bounds.min);
                bitmap_set(&part.mask.bits, (uint32_t)cell.x, (uint32_t)cell.y);
            }
        }
    }
    return LIST_ADD(parts, importer->work, part);
}

static bool add_shelf(CellMasks *masks, NewBody body, const Part *source, Cells run) {
    Part shelf;
    if (!builder_mask(masks->builder, body.place, run.x1 - run.x0, 1, &shelf)) {
        return false;
    }
    shelf.mask.corner = vec_add(source->mask.corner, corner_of(masks, (Vec2){run.x0, run.y0}));
    shelf.mask.cell = masks->cell;
    for (uint32_t i = 0; i < run.x1 - run.x0; i++) {
        bitmap_set(&shelf.mask.bits, i, 0);
    }
    body.parts = (Parts){&shelf, 1, 1};
    return builder_add_body(masks->builder, &body);
}

// A character that overlaps a one-way body passes through all of it, so each run of cells in a row
// is a body of its own.
static bool add_shelves(CellMasks *masks, NewBody body) {
    for (const Part *part = body.parts.items; part < body.parts.items + body.parts.count; part++) {
        const Bitmap *bits = &part->mask.bits;
        for (uint32_t j = 0; j < bits->height; j++) {
            for (uint32_t i = 0; i < bits->width; i++) {
                uint32_t start = i;
                while (i < bits->width && bitmap_get(bits, i, j)) {
                    i++;
                }
                if (i > start && !add_shelf(masks, body, part, (Cells){start, j, i, j + 1})) {
                    return false;
                }
                body.is_extra |= i > start;
            }
        }
    }
    return true;
}

// Chunks that lie too far apart for one mask are a part each.
static bool add_bodies(CellMasks *masks, MaskKey key) {
    Chunks chunks = masks->chunks;
    Vec2 size = box_size(bounds_of(chunks.items, chunks.count, key));
    uint32_t per_part = size.x * size.y > (double)DEFAULT_LIMITS.mask_cells.most ? 1 : chunks.count;
    NewBody body = masks->body;
    body.flags = key.flags;
    body.label = masks->groups.items[key.group].label;
    for (uint32_t i = 0; i < chunks.count; i += per_part) {
        if (!add_part(masks, &chunks.items[i], per_part, key, &body.parts)) {
            return false;
        }
    }
    if (body.parts.count == 0) {
        return true;
    }
    return key.flags & FLAG_ONE_WAY ? add_shelves(masks, body)
                                    : builder_add_body(masks->builder, &body);
}

bool cell_masks_finish(CellMasks *masks) {
    for (uint32_t group = 0; group < masks->groups.count; group++) {
        for (unsigned flags = 0; flags < FLAG_SETS; flags++) {
            if (masks->groups.items[group].flag_sets >> flags & 1 &&
                !add_bodies(masks, (MaskKey){group, flags})) {
                return false;
            }
        }
    }
    return importer_ok(masks->builder->importer);
}
