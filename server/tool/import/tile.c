#include "import/tile.h"

#include "import/figure.h"

static Vec2 stretch_into(const Tile *tile, Vec2 size, TileSlot slot) {
    Vec2 stretch = {slot.size.x / size.x, slot.size.y / size.y};
    double least = MIN(stretch.x, stretch.y);
    return tile->tileset->keeps_aspect ? (Vec2){least, least} : stretch;
}

bool tile_shift(Importer *importer, Tile *tile, TileSlot slot, Vec2 *shift) {
    *shift = tile->tileset->offset;
    Vec2 size;
    if (vec_is_zero(*shift)) {
        return true;
    }
    if (!tile_size(importer, tile, &size)) {
        return false;
    }
    Vec2 stretch = stretch_into(tile, size, slot);
    *shift = (Vec2){shift->x * stretch.x, shift->y * stretch.y};
    return true;
}

// From the tile's own pixels to the slot. It stretches and flips about its centre.
static Affine placement_in(const Tile *tile, Vec2 size, TileSlot slot, Vec2 shift) {
    Vec2 stretch = stretch_into(tile, size, slot);
    Vec2 centre = vec_advance(vec_add(slot.corner, shift), slot.size, 0.5);
    Affine placement = {{stretch.x, 0}, {0, stretch.y}, {0, 0}};
    if (slot.gid & GID_FLIP_DIAGONAL) {
        placement = (Affine){{0, stretch.x}, {stretch.y, 0}, {0, 0}};
        // Lying on its side, it still stands on the slot's bottom left corner.
        double slip = (slot.size.y - slot.size.x) / 2;
        centre = vec_add(centre, (Vec2){slip, slip});
    }
    Affine flip = {{slot.gid & GID_FLIP_HORIZONTAL ? -1 : 1, 0},
                   {0, slot.gid & GID_FLIP_VERTICAL ? -1 : 1},
                   centre};
    return affine_then(affine_shift(vec_scale(size, -0.5)), affine_then(placement, flip));
}

// From collision objects' units to the tile's pixels.
static Affine projection_of(const Tileset *tileset, Vec2 size) {
    Vec2 grid = tileset->isometric_grid;
    if (vec_is_zero(grid)) {
        return affine_shift((Vec2){0, 0});
    }
    return affine_then(affine_isometric(grid, 1), affine_shift((Vec2){0, size.y - grid.y}));
}

bool tile_has_parts(const Tile *tile, Properties inherited) {
    for (uint32_t i = 0; i < tile->objects.count; i++) {
        if (!properties_leave_out(properties_over(tile->objects.items[i].properties, inherited))) {
            return true;
        }
    }
    return false;
}

bool tile_split(Importer *importer, Tile *tile, TileSlot slot, Properties inherited,
                TileSplit *split) {
    Vec2 size;
    Vec2 shift;
    if (!tile_size(importer, tile, &size) || !tile_shift(importer, tile, slot, &shift)) {
        return false;
    }
    Affine placement = placement_in(tile, size, slot, shift);
    Affine projection = projection_of(tile->tileset, size);
    for (uint32_t i = 0; i < tile->objects.count; i++) {
        const Object *object = &tile->objects.items[i];
        Properties properties = properties_over(object->properties, inherited);
        if (properties_leave_out(properties)) {
            continue;
        }
        if (object->gid != 0) {
            importer_warn(importer, object->node, "a tile among collision objects is skipped");
            continue;
        }
        Affine turn = affine_turn(object->degrees, affine_point(projection, object->position));
        Affine in_tile = affine_then(affine_in_place(projection), turn);
        if (!figure_add(importer, object, affine_then(in_tile, placement), object_title(object),
                        &split->by_flags[properties_flags(properties)])) {
            return false;
        }
    }
    return true;
}

void tile_warn_if_bare(Importer *importer, const Tile *tile, Properties inherited,
                       const DocNode *place) {
    bool knows_how = importer->options.choices[CHOICE_SOLID_PROPERTY].count > 0;
    if (tile->objects.count == 0 && !properties_leave_out(inherited) && !knows_how) {
        importer_warn(importer, place,
                      "a tile with no collision object is skipped; --solid LAYER or the property "
                      "solid makes such tiles whole");
    }
}
