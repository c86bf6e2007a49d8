// EditMask.
#include "command/read_query.h"
#include "message/read_shape.h"
#include "message/write_shape.h"
#include "query/edit.h"
#include "shape/mask_build.h"

static const Mask *find_mask(const Body *body, uint32_t part, Error *error) {
    const Shape *shape = body->placed.shape;
    if (part >= shape->part_count) {
        error_at(error, ERROR_INVALID, "part", "body %u has no part %u; its last is %u", body->id,
                 part, shape->part_count - 1);
        return NULL;
    }
    if (shape->parts[part].kind != PART_MASK) {
        error_at(error, ERROR_INVALID, "part", "part %u of body %u is not a mask", part, body->id);
        return NULL;
    }
    return shape->parts[part].mask.tiles;
}

static bool check_side(uint32_t first, uint32_t count, uint32_t cells, const char *field,
                       const char *things, Error *error) {
    return (uint64_t)first + count <= cells ||
           error_at(error, ERROR_INVALID, field, "%u %s from %u on pass the end of the mask's %u",
                    count, things, first, cells);
}

static bool read_patch(Call *call, const PbPatch *message, const Mask *mask, Patch *patch) {
    const PbBits *bits = message->bits;
    Error *error = call->error;
    if (!bits) {
        return error_at(error, ERROR_INVALID, "bits", "a patch needs its cells");
    }
    *patch = (Patch){.x = message->x, .y = message->y};
    return check_side(patch->x, bits->width, mask->width, "x", "columns", error) &&
           check_side(patch->y, bits->height, mask->height, "y", "rows", error) &&
           (read_bits(bits, call->limits, &patch->bits, call->work) || error_within(error, "bits"));
}

// A brush goes in `brush`, to which the edit then points.
static bool read_edit(Call *call, const PbEditMask *message, ViewPair views, const Body *body,
                      MaskEdit *edit, Probe *brush) {
    const Mask *mask = find_mask(body, message->part, call->error);
    *edit = (MaskEdit){.part = message->part, .fill = message->fill};
    if (!mask) {
        return false;
    }
    switch (message->with_case) {
    case COLLIDE__V1__EDIT_MASK__WITH_BRUSH:
        edit->brush = &brush->placed;
        return read_probe(call, message->brush, "brush", views, brush);
    case COLLIDE__V1__EDIT_MASK__WITH_PATCH:
        return read_patch(call, message->patch, mask, &edit->patch) ||
               error_within(call->error, "patch");
    default:
        return error_set(call->error, ERROR_INVALID, "an edit needs a `brush` or a `patch`");
    }
}

static void write_tiles(Writer *writer, const Mask *old, const Mask *mask) {
    Work *work = writer->work;
    CellsList tiles = {0};
    bool listed = mask_list_differences(old, mask, &tiles, work);
    for (uint32_t i = 0; listed && i < tiles.count; i++) {
        write_mask_cells(writer, EDITED_TILES, mask, tiles.items[i]);
    }
}

static void write_edited(Writer *writer, const PbEditMask *message, const Shape *old,
                         const Edited *edited) {
    if (edited->cells == 0) {
        return;
    }
    PbEdited count = PB_WITH(edited, .cells = edited->cells);
    writer_merge(writer, &count.base);
    write_patch(writer, EDITED_PATCH, &edited->patch);
    if (message->tiles) {
        write_tiles(writer, old->parts[message->part].mask.tiles,
                    edited->shape->parts[message->part].mask.tiles);
    }
}

static bool commit_edit(Call *call, uint32_t id, const Edited *edited) {
    view_cache_close(call->cache);
    return call_seal(call) &&
           (!edited->shape || world_set_edited_shape(call->world, id, edited->shape, call->work));
}

bool run_edit_mask(Call *call, const PbCommand *command) {
    const PbEditMask *message = command->edit_mask;
    ViewPair views;
    Body body;
    MaskEdit edit;
    Probe brush;
    Edited edited;
    if (!check_id(message->body, "body", call->error) || !read_views(call, NULL, 0, 0, &views) ||
        !find_body(views.present, message->body, "body", &body, call->error) ||
        !read_edit(call, message, views, &body, &edit, &brush) ||
        !query_edit(&body.placed, &edit, view_tolerance(views.present), world_budget(call->world),
                    &edited, call->work)) {
        return false;
    }
    if (call->overlays && edit.brush) {
        overlays_add_contacts(call->overlays, views, &brush, &(Contacts){0});
    }
    write_edited(call->writer, message, body.placed.shape, &edited);
    bool done = commit_edit(call, body.id, &edited);
    shape_release(edited.shape);
    return done;
}
