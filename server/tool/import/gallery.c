#include "import/gallery.h"

#include "shape/shape.h"

// From one frame to the next, in sizes of the box that holds them all.
#define PITCH 1.25

// Around every frame and its origin.
static Box bounds_of(const SceneBuilder *builder) {
    Box bounds = {{0, 0}, {1, 1}};
    for (uint32_t i = 0; i < builder->shape_parts.count; i++) {
        Parts parts = builder->shape_parts.items[i];
        Work trial = {0};
        const Shape *shape = shape_for_command(parts.items, parts.count, &trial);
        bounds = shape ? box_union(bounds, shape->box) : bounds;
        work_fini(&trial);
    }
    return bounds;
}

Collide__V1__Command *gallery_of(const SceneBuilder *builder) {
    SceneBuilder gallery = {.importer = builder->importer};
    uint32_t count = builder->shapes.count;
    Vec2 pitch = vec_scale(box_size(bounds_of(builder)), PITCH);
    uint32_t columns = (uint32_t)ceil(sqrt(count));
    for (uint32_t i = 0; i < count; i++) {
        const Collide__V1__Shape *shape = builder->shapes.items[i];
        uint32_t row = i / columns;
        NewBody body = {.id = shape->id,
                        .shape = shape->id,
                        .position = {pitch.x * (i % columns), pitch.y * row},
                        .label = importer_print(gallery.importer, "frame %u", shape->id)};
        if (!builder_add_body(&gallery, &body)) {
            return NULL;
        }
    }
    return builder_put_bodies(&gallery);
}
