#include "import/start.h"

#include "geom/trig.h"
#include "import/hints.h"
#include "shape/region.h"

// The start is buried if walls hold all of these around its middle. So a point that was put on a
// floor is not, and one on the seam between two walls is.
static const Vec2 AROUND[] = {{-0.25, -0.25}, {0.25, -0.25}, {-0.25, 0.25}, {0.25, 0.25}};

bool start_is_named(const Importer *importer, const char *name) {
    return !importer->start.place && hint_of(name) == HINT_START;
}

// `shared` holds each of the builder's shapes once it has been made.
static const Shape *shape_of(const SceneBuilder *builder, const NewBody *wall, const Shape **shared,
                             Work *work) {
    if (wall->shape == 0) {
        return shape_for_command(wall->parts.items, wall->parts.count, work);
    }
    uint32_t index = wall->shape - builder->shapes.items[0]->id;
    if (!shared[index]) {
        Parts parts = builder->shape_parts.items[index];
        shared[index] = shape_for_command(parts.items, parts.count, work);
    }
    return shared[index];
}

static bool region_holds(const Shape *shape, const Region *region, Vec2 point) {
    if (!box_meets(region->box, box_of_point(point))) {
        return false;
    }
    if (region->is_piece) {
        PieceRoom room;
        Piece piece = region_piece(region, &room);
        return piece_gap(&piece, point, LEAST_LENGTH).distance <= 0;
    }
    Region children[MOST_CHILDREN];
    for (uint32_t i = region_open(shape, region, children); i-- > 0;) {
        if (region_holds(shape, &children[i], point)) {
            return true;
        }
    }
    return false;
}

// Bit k: the wall holds the point AROUND[k].
static unsigned points_held(const NewBody *wall, const Shape *shape, Vec2 middle) {
    if (!shape || box_is_empty(shape->box)) {
        return 0;
    }
    Transform pose = {wall->position, trig_rotation(wall->angle), {1, 1}};
    Region whole = region_of_shape(shape);
    unsigned held = 0;
    for (unsigned k = 0; k < COUNT_OF(AROUND); k++) {
        Vec2 point = transform_local_point(&pose, vec_add(middle, AROUND[k]));
        held |= (unsigned)region_holds(shape, &whole, point) << k;
    }
    return held;
}

void start_check(const SceneBuilder *builder) {
    Importer *importer = builder->importer;
    LevelStart start = importer->start;
    const Shape **shared = importer_alloc(importer, builder->shapes.count, sizeof(const Shape *));
    if (!start.place || !shared) {
        return;
    }
    // A failure here, such as of memory, costs only the warning.
    Work trial = {0};
    trial.results.budget = trial.scratch.budget = importer->work->results.budget;
    unsigned held = 0;
    for (uint32_t i = 0; i < builder->walls.count && work_ok(&trial); i++) {
        const NewBody *wall = &builder->walls.items[i];
        if (wall->place != start.place) {
            held |= points_held(wall, shape_of(builder, wall, shared, &trial), start.middle);
        }
        if (held == (1u << COUNT_OF(AROUND)) - 1) {
            importer_warn(importer, start.place,
                          "\"%.100s\" lies inside something solid, in the layer \"%.100s\"",
                          start.name, wall->layer);
            break;
        }
    }
    work_fini(&trial);
}
