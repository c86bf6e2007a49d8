// Gathers shapes and bodies, and makes a Request of them.
#pragma once

#include "import/importer.h"
#include "shape/part.h"

// Ids that a file does not give start here, so that a sheet's shapes can load beside a map's.
#define FIRST_FREE_ID 1000001

// A body's flags, as bits. Parts whose flags differ belong to different bodies.
enum {
    FLAG_FIXED = 1,
    FLAG_SENSOR = 2,
    FLAG_ONE_WAY = 4,
    FLAG_SETS = 8, // how many combinations there are
};

// A world has this many layers, "default" among them.
#define MAX_LAYERS 64

typedef LIST_OF(Part) Parts;

// Its texts must last as long as the import.
typedef struct NewBody {
    const DocNode *place;
    uint32_t id;    // 0 means any that is free
    uint32_t shape; // 0 means `parts`
    Parts parts;
    Vec2 position;
    double angle;
    unsigned flags;
    const char *layer;
    const char *label;
    bool is_extra; // a further piece of something that was split: it is numbered after all others
} NewBody;

typedef struct SceneBuilder {
    Importer *importer;
    LIST_OF(Collide__V1__Shape *) shapes;
    LIST_OF(Collide__V1__Body *) bodies;
    LIST_OF(Collide__V1__Body *) extra_bodies;
    LIST_OF(const char *) layers;
    LIST_OF(Parts) shape_parts; // of each shape
    LIST_OF(NewBody) walls;     // the bodies that are solid from all sides
    uint64_t mask_cells;
    uint64_t text_cells;
} SceneBuilder;

// An empty mask part. Its bits are for the caller to set.
MUST_USE bool builder_mask(SceneBuilder *builder, const DocNode *place, uint64_t width,
                           uint64_t height, Part *mask);

// The first shape gets `first_id`, and each later one the next. Returns it, or 0 on failure.
MUST_USE uint32_t builder_add_shape(SceneBuilder *builder, const DocNode *place, uint32_t first_id,
                                    Parts parts);

MUST_USE bool builder_add_body(SceneBuilder *builder, const NewBody *body);

// The command that puts the bodies so far, with the ids that they have. NULL on failure.
MUST_USE Collide__V1__Command *builder_put_bodies(SceneBuilder *builder);

MUST_USE Collide__V1__Request *builder_finish(SceneBuilder *builder);

// Drops the noise that arithmetic leaves in the last digits: 0.1 + 0.2 is printed as 0.3.
static inline Vec2 tidy(Vec2 point, double steps_per_unit) {
    return (Vec2){nearbyint(point.x * steps_per_unit) / steps_per_unit + 0.0,
                  nearbyint(point.y * steps_per_unit) / steps_per_unit + 0.0};
}

// A thousand times finer than a world's tolerance, so that it opens no gap.
#define FINE_STEPS 1e9
