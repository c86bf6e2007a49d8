#include "message/write_shape.h"

#include "message/write_result.h"

// `part` has its name; `geometry` is the message for the member `kind` of its oneof.
static void put_part(Writer *writer, uint32_t field, const Part *part,
                     Collide__V1__Part__GeometryCase kind, ProtobufCMessage *geometry) {
    PbPart message = PB_WITH(part, .name = protocol_text(part->name), .geometry_case = kind);
    message.rect = (PbRect *)geometry; // the members are all pointers, in one union
    writer_put(writer, field, &message.base);
}

// Its bytes are in the work's results.
static PbBits bits_message(const Bitmap *bitmap, Work *work) {
    size_t row_size = ((size_t)bitmap->width + 7) / 8;
    PbBits bits = PB_WITH(bits, .width = bitmap->width, .height = bitmap->height);
    uint8_t *next = bits.data.data = result_alloc(work, bitmap->height, row_size);
    for (uint32_t j = 0; j < bitmap->height && work_poll(work, 1 + 2 * bitmap->stride); j++) {
        const uint64_t *row = bitmap_row(bitmap, j);
        for (size_t byte = 0; byte < row_size; byte++) {
            *next++ = reverse_byte((uint8_t)(row[byte / 8] >> byte % 8 * 8));
        }
    }
    bits.data.len = row_size * bitmap->height;
    return bits;
}

void write_patch(Writer *writer, uint32_t field, const Patch *patch) {
    PbBits bits = bits_message(&patch->bits, writer->work);
    PbPatch message = PB_WITH(patch, .x = patch->x, .y = patch->y, .bits = &bits);
    writer_put(writer, field, &message.base);
}

void write_mask_cells(Writer *writer, uint32_t field, const Mask *mask, Cells cells) {
    ArenaMark mark = arena_mark(&writer->work->results);
    Cells words = {cells.x0 / 64 * 64, cells.y0, cells.x1, cells.y1};
    Patch aligned;
    Patch patch;
    if (mask_read(mask, words, &aligned, writer->work) && patch_init(&patch, cells, writer->work) &&
        patch_copy(&patch, &aligned, writer->work)) {
        write_patch(writer, field, &patch);
    }
    arena_rewind(&writer->work->results, mark);
}

static void put_mask(Writer *writer, uint32_t field, const Part *part) {
    Work *work = writer->work;
    const Mask *tiles = part->mask.tiles;
    ArenaMark mark = arena_mark(&work->results);
    Patch whole;
    if (!mask_read(tiles, (Cells){0, 0, tiles->width, tiles->height}, &whole, work)) {
        return;
    }
    PbBits bits = bits_message(&whole.bits, work);
    PbMask mask = PB(MASK);
    mask.x = part->mask.corner.x;
    mask.y = part->mask.corner.y;
    mask.cell_width = part->mask.cell.x;
    mask.cell_height = part->mask.cell.y;
    mask.source_case = COLLIDE__V1__MASK__SOURCE_BITS;
    mask.bits = &bits;
    mask.smooth = tiles->smooth;
    put_part(writer, field, part, COLLIDE__V1__PART__GEOMETRY_MASK, &mask.base);
    arena_rewind(&work->results, mark);
}

static void write_part(Writer *writer, uint32_t field, const Part *part) {
    switch (part->kind) {
    case PART_RECT: {
        PbRect rect = rect_message(part->rect.corner, part->rect.size);
        put_part(writer, field, part, COLLIDE__V1__PART__GEOMETRY_RECT, &rect.base);
        break;
    }
    case PART_CIRCLE: {
        PbCircle circle = PB(CIRCLE);
        circle.x = part->circle.centre.x;
        circle.y = part->circle.centre.y;
        circle.radius = part->circle.radius;
        put_part(writer, field, part, COLLIDE__V1__PART__GEOMETRY_CIRCLE, &circle.base);
        break;
    }
    case PART_CAPSULE: {
        PbCapsule capsule =
            PB_WITH(capsule, .x1 = part->line.start.x, .y1 = part->line.start.y,
                    .x2 = part->line.end.x, .y2 = part->line.end.y, .radius = part->line.radius);
        put_part(writer, field, part, COLLIDE__V1__PART__GEOMETRY_CAPSULE, &capsule.base);
        break;
    }
    case PART_SEGMENT: {
        PbSegment segment = PB_WITH(segment, .x1 = part->line.start.x, .y1 = part->line.start.y,
                                    .x2 = part->line.end.x, .y2 = part->line.end.y);
        put_part(writer, field, part, COLLIDE__V1__PART__GEOMETRY_SEGMENT, &segment.base);
        break;
    }
    case PART_POLYGON: {
        PbPolygon polygon = PB_WITH(polygon, .n_points = 2 * (size_t)part->outline.count,
                                    .points = (double *)part->outline.points);
        put_part(writer, field, part, COLLIDE__V1__PART__GEOMETRY_POLYGON, &polygon.base);
        break;
    }
    case PART_POLYLINE: {
        PbPolyline polyline = PB_WITH(polyline, .n_points = 2 * (size_t)part->outline.count,
                                      .points = (double *)part->outline.points);
        put_part(writer, field, part, COLLIDE__V1__PART__GEOMETRY_POLYLINE, &polyline.base);
        break;
    }
    case PART_MASK:
        put_mask(writer, field, part);
        break;
    }
}

static void write_parts(Writer *writer, uint32_t field, const Shape *shape) {
    for (uint32_t i = 0; i < shape->part_count && work_ok(writer->work); i++) {
        write_part(writer, field, &shape->parts[i]);
    }
}

void write_shape(Writer *writer, uint32_t field, uint32_t id, const Shape *shape) {
    Nest nest = writer_open(writer, field);
    PbShape message = PB(SHAPE);
    message.id = id;
    writer_merge(writer, &message.base);
    write_parts(writer, SHAPE_PARTS, shape);
    writer_close(writer, nest);
}

void write_body(Writer *writer, uint32_t field, const BodyDetails *details, bool keep_shape) {
    const Body *body = &details->body;
    Nest nest = writer_open(writer, field);
    PbBody first = PB_WITH(body, .id = body->id, .shape = details->shape_id);
    writer_merge(writer, &first.base);

    if (details->shape_id == 0 && !keep_shape) {
        write_parts(writer, BODY_PARTS, body->placed.shape);
    }

    PbPose pose = pose_message(&details->pose);
    PbVec2 one_way = vec_message(body->one_way);
    PbBody rest =
        PB_WITH(body, .pose = &pose, .layer = protocol_text(details->layer), .group = body->group,
                .fixed = body->fixed, .sensor = body->sensor, .continuous = body->continuous,
                .one_way = vec_is_zero(body->one_way) ? NULL : &one_way,
                .label = protocol_text(details->label), .keep_shape = keep_shape);
    writer_merge(writer, &rest.base);
    writer_close(writer, nest);
}
