#include "import/builder.h"

#include <inttypes.h>
#include <string.h>

#include "import/ids.h"

// Masks are written as rows of text, which people can read, until the scene would grow too long.
#define MAX_TEXT_WIDTH 1024
#define MAX_TEXT_CELLS (2 * MIB)

// Over all masks: a few lines of a sheet could otherwise ask for one large frame without end.
#define MAX_MASK_CELLS (4 * DEFAULT_LIMITS.mask_cells.most)

// A new message with its defaults, or NULL.
#define NEW(builder, type) new_message(builder, &collide__v1__##type##__descriptor)

static void *new_message(SceneBuilder *builder, const ProtobufCMessageDescriptor *descriptor) {
    void *message = importer_alloc(builder->importer, 1, descriptor->sizeof_message);
    if (message) {
        protobuf_c_message_init(descriptor, message);
    }
    return message;
}

static char *checked_name(SceneBuilder *builder, const DocNode *place, const char *name) {
    if (name &&
        strnlen(name, DEFAULT_LIMITS.name_bytes.most + 1) > DEFAULT_LIMITS.name_bytes.most) {
        importer_warn(builder->importer, place,
                      "the name \"%.20s...\" needs a server with a higher --max-name-bytes", name);
    }
    return (char *)(name && name[0] != '\0' ? name : protobuf_c_empty_string);
}

bool builder_mask(SceneBuilder *builder, const DocNode *place, uint64_t width, uint64_t height,
                  Part *mask) {
    builder->mask_cells += width * height;
    if (width * height > DEFAULT_LIMITS.mask_cells.most || builder->mask_cells > MAX_MASK_CELLS) {
        return importer_fail(builder->importer, place,
                             "a mask of %" PRIu64 " x %" PRIu64 " cells is past the limit: %" PRIu64
                             " in one, and %" PRIu64 " in all",
                             width, height, DEFAULT_LIMITS.mask_cells.most, MAX_MASK_CELLS);
    }
    *mask = (Part){.kind = PART_MASK, .mask.cell = {1, 1}};
    return bitmap_init(&mask->mask.bits, (uint32_t)width, (uint32_t)height,
                       builder->importer->work);
}

static Collide__V1__Text *write_text(SceneBuilder *builder, const Bitmap *bits) {
    Collide__V1__Text *text = NEW(builder, text);
    char **rows = importer_alloc(builder->importer, bits->height, sizeof *rows);
    char *next = importer_alloc(builder->importer, bits->height, (size_t)bits->width + 1);
    if (!text || !rows || !next) {
        return NULL;
    }
    for (uint32_t j = 0; j < bits->height; j++, next++) {
        rows[j] = next;
        for (uint32_t i = 0; i < bits->width; i++) {
            *next++ = bitmap_get(bits, i, j) ? '#' : '.';
        }
    }
    text->rows = rows;
    text->n_rows = bits->height;
    return text;
}

static Collide__V1__Bits *write_bits(SceneBuilder *builder, const Bitmap *bits) {
    size_t stride = ((size_t)bits->width + 7) / 8;
    Collide__V1__Bits *packed = NEW(builder, bits);
    uint8_t *data = importer_alloc(builder->importer, bits->height, stride);
    if (!packed || !data) {
        return NULL;
    }
    for (uint32_t j = 0; j < bits->height; j++) {
        for (uint32_t i = 0; i < bits->width; i++) {
            data[j * stride + i / 8] |= (uint8_t)(bitmap_get(bits, i, j) << (7 - i % 8));
        }
    }
    packed->width = bits->width;
    packed->height = bits->height;
    packed->data = (ProtobufCBinaryData){stride * bits->height, data};
    return packed;
}

static Collide__V1__Mask *write_mask(SceneBuilder *builder, const Part *part) {
    Collide__V1__Mask *mask = NEW(builder, mask);
    if (!mask) {
        return NULL;
    }
    mask->x = part->mask.corner.x;
    mask->y = part->mask.corner.y;
    mask->smooth = part->mask.smooth;
    if (!vec_equal(part->mask.cell, (Vec2){1, 1})) {
        mask->cell_width = part->mask.cell.x;
        mask->cell_height = part->mask.cell.y;
    }
    const Bitmap *bits = &part->mask.bits;
    uint64_t cells = (uint64_t)bits->width * bits->height;
    if (bits->width <= MAX_TEXT_WIDTH && builder->text_cells + cells <= MAX_TEXT_CELLS) {
        builder->text_cells += cells;
        mask->source_case = COLLIDE__V1__MASK__SOURCE_TEXT;
        mask->text = write_text(builder, bits);
    } else {
        mask->source_case = COLLIDE__V1__MASK__SOURCE_BITS;
        mask->bits = write_bits(builder, bits);
    }
    return mask;
}

// Gives `out` the geometry `type`, whose fields follow in the protocol's order.
#define SET_GEOMETRY(out, type, Type, TYPE, ...)                                                   \
    do {                                                                                           \
        (out)->geometry_case = COLLIDE__V1__PART__GEOMETRY_##TYPE;                                 \
        (out)->type = NEW(builder, type);                                                          \
        if ((out)->type) {                                                                         \
            *(out)->type = (Collide__V1__##Type){(out)->type->base, __VA_ARGS__};                  \
        }                                                                                          \
    } while (0)

static void write_geometry(SceneBuilder *builder, const Part *part, Collide__V1__Part *out) {
    switch (part->kind) {
    case PART_RECT:
        SET_GEOMETRY(out, rect, Rect, RECT, part->rect.corner.x, part->rect.corner.y,
                     part->rect.size.x, part->rect.size.y);
        break;
    case PART_CIRCLE:
        SET_GEOMETRY(out, circle, Circle, CIRCLE, part->circle.centre.x, part->circle.centre.y,
                     part->circle.radius);
        break;
    case PART_CAPSULE:
        SET_GEOMETRY(out, capsule, Capsule, CAPSULE, part->line.start.x, part->line.start.y,
                     part->line.end.x, part->line.end.y, part->line.radius);
        break;
    case PART_SEGMENT:
        SET_GEOMETRY(out, segment, Segment, SEGMENT, part->line.start.x, part->line.start.y,
                     part->line.end.x, part->line.end.y);
        break;
    case PART_POLYGON:
        SET_GEOMETRY(out, polygon, Polygon, POLYGON, 2 * (size_t)part->outline.count,
                     (double *)part->outline.points);
        break;
    case PART_POLYLINE:
        SET_GEOMETRY(out, polyline, Polyline, POLYLINE, 2 * (size_t)part->outline.count,
                     (double *)part->outline.points);
        break;
    case PART_MASK:
        out->geometry_case = COLLIDE__V1__PART__GEOMETRY_MASK;
        out->mask = write_mask(builder, part);
        break;
    }
}

static Collide__V1__Part **write_parts(SceneBuilder *builder, const DocNode *place, Parts parts) {
    if (parts.count > DEFAULT_LIMITS.parts.most) {
        importer_fail(builder->importer, place, "a shape of %u parts is past the limit of %" PRIu64,
                      parts.count, DEFAULT_LIMITS.parts.most);
        return NULL;
    }
    Collide__V1__Part **out =
        importer_alloc(builder->importer, parts.count, sizeof(Collide__V1__Part *));
    for (uint32_t i = 0; out && i < parts.count && (out[i] = NEW(builder, part)); i++) {
        out[i]->name = checked_name(builder, place, parts.items[i].name);
        write_geometry(builder, &parts.items[i], out[i]);
    }
    return out;
}

// The caller's list may be on its stack.
static bool keep_parts(SceneBuilder *builder, Parts *parts) {
    Parts kept = {importer_alloc(builder->importer, parts->count, sizeof(Part)), parts->count,
                  parts->count};
    for (uint32_t i = 0; kept.items && i < kept.count; i++) {
        kept.items[i] = parts->items[i];
    }
    *parts = kept;
    return importer_ok(builder->importer);
}

uint32_t builder_add_shape(SceneBuilder *builder, const DocNode *place, uint32_t first_id,
                           Parts parts) {
    Collide__V1__Shape *shape = NEW(builder, shape);
    if (!shape) {
        return 0;
    }
    shape->id = first_id + builder->shapes.count;
    shape->n_parts = parts.count;
    shape->parts = write_parts(builder, place, parts);
    Work *work = builder->importer->work;
    bool added = work_ok(work) && LIST_ADD(&builder->shapes, work, shape) &&
                 keep_parts(builder, &parts) && LIST_ADD(&builder->shape_parts, work, parts);
    return added ? shape->id : 0;
}

static bool count_layer(SceneBuilder *builder, const DocNode *place, const char *layer) {
    if (layer[0] == '\0' || strcmp(layer, "default") == 0) {
        return true;
    }
    for (uint32_t i = builder->layers.count; i-- > 0;) {
        if (builder->layers.items[i] == layer || strcmp(builder->layers.items[i], layer) == 0) {
            return true;
        }
    }
    if (builder->layers.count + 1 == MAX_LAYERS) {
        return importer_fail(builder->importer, place,
                             "a world has room for %d layers with bodies; give some layers the "
                             "same name, or --skip them",
                             MAX_LAYERS - 1);
    }
    return LIST_ADD(&builder->layers, builder->importer->work, layer);
}

bool builder_add_body(SceneBuilder *builder, const NewBody *body) {
    Importer *importer = builder->importer;
    if (builder->bodies.count + builder->extra_bodies.count == DEFAULT_LIMITS.bodies.most) {
        return importer_fail(importer, body->place, "it makes more than %" PRIu64 " bodies",
                             DEFAULT_LIMITS.bodies.most);
    }
    Vec2 position = tidy(body->position, FINE_STEPS);
    if (MAX(fabs(position.x), fabs(position.y)) > MAX_COORDINATE) {
        return importer_fail(importer, body->place, "a body at (%g, %g) is beyond 1e9", position.x,
                             position.y);
    }
    Collide__V1__Body *out = NEW(builder, body);
    if (!out) {
        return false;
    }
    out->id = body->id;
    out->shape = body->shape;
    out->n_parts = body->parts.count;
    out->parts = write_parts(builder, body->place, body->parts);
    out->layer = checked_name(builder, body->place, body->layer);
    out->label = checked_name(builder, body->place, body->label);
    out->fixed = (body->flags & FLAG_FIXED) != 0;
    out->sensor = (body->flags & FLAG_SENSOR) != 0;
    // Always given: without a pose, a body that is loaded again would stay where it had moved to.
    if ((out->pose = NEW(builder, pose))) {
        out->pose->x = position.x;
        out->pose->y = position.y;
        out->pose->angle = body->angle + 0.0;
    }
    if (body->flags & FLAG_ONE_WAY && (out->one_way = NEW(builder, vec2))) {
        out->one_way->y = -1;
    }
    if (body->flags & FLAG_ONE_WAY && body->flags & FLAG_SENSOR) {
        importer_warn(importer, body->place,
                      "\"%.100s\" is both a sensor and one-way, and a sensor holds nobody up",
                      out->label);
    }
    NewBody wall = *body;
    if (!(body->flags & (FLAG_SENSOR | FLAG_ONE_WAY)) &&
        !(keep_parts(builder, &wall.parts) && LIST_ADD(&builder->walls, importer->work, wall))) {
        return false;
    }
    return importer_ok(importer) && count_layer(builder, body->place, out->layer) &&
           (body->is_extra ? LIST_ADD(&builder->extra_bodies, importer->work, out)
                           : LIST_ADD(&builder->bodies, importer->work, out));
}

Collide__V1__Command *builder_put_bodies(SceneBuilder *builder) {
    Collide__V1__Command *command = NEW(builder, command);
    if (!command || !(command->put_bodies = NEW(builder, put_bodies))) {
        return NULL;
    }
    command->command_case = COLLIDE__V1__COMMAND__COMMAND_PUT_BODIES;
    command->put_bodies->bodies = builder->bodies.items;
    command->put_bodies->n_bodies = builder->bodies.count;
    return command;
}

Collide__V1__Request *builder_finish(SceneBuilder *builder) {
    Importer *importer = builder->importer;
    for (uint32_t i = 0; i < builder->extra_bodies.count; i++) {
        if (!LIST_ADD(&builder->bodies, importer->work, builder->extra_bodies.items[i])) {
            return NULL;
        }
    }
    Collide__V1__Request *scene = NEW(builder, request);
    Collide__V1__Command **commands = importer_alloc(importer, 2, sizeof(Collide__V1__Command *));
    Collide__V1__Command *shapes = NEW(builder, command);
    Collide__V1__Command *bodies = builder_put_bodies(builder);
    if (!scene || !commands || !shapes || !bodies || !ids_assign(builder)) {
        return NULL;
    }
    scene->commands = commands;
    if (builder->shapes.count > 0 && (shapes->put_shapes = NEW(builder, put_shapes))) {
        shapes->command_case = COLLIDE__V1__COMMAND__COMMAND_PUT_SHAPES;
        shapes->put_shapes->shapes = builder->shapes.items;
        shapes->put_shapes->n_shapes = builder->shapes.count;
        commands[scene->n_commands++] = shapes;
    }
    if (builder->bodies.count > 0) {
        commands[scene->n_commands++] = bodies;
    }
    if (!importer_ok(importer)) {
        return NULL;
    }
    if (scene->n_commands == 0) {
        importer_warn(importer, NULL, "the scene is empty: nothing in the file is solid");
    }
    size_t size = collide__v1__request__get_packed_size(scene);
    if (size > DEFAULT_LIMITS.request_bytes.most) {
        importer_warn(importer, NULL, "the scene needs a server with --max-request-bytes %zu",
                      size);
    }
    return scene;
}
