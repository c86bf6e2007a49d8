// The walk is Amanatides and Woo's. Each stage is done for all the rays before the next, so that
// their divisions overlap.
#include "pair/grid_ray.h"

#include "pair/shape_pair.h"
#include "shape/swath.h"

// A longer way is quicker by swath_scan, which skips whole tiles.
#define MOST_STEPS 128

// Times are whole numbers of this part of the ray, so that a step is a few quick sums.
#define TICK 0x1p-52
#define NEVER 4

// A ray's progress along one axis.
typedef struct GridAxis {
    int64_t square;
    int64_t step;
    int64_t lines;  // that it crosses
    int64_t next;   // when it crosses the first
    int64_t period; // from one to the next
    int64_t slack;  // before or after a crossing, in which it is too near to the line to be sure
} GridAxis;

typedef struct GridWalk {
    GridAxis x;
    GridAxis y;
    bool crossed_x; // last, rather than y
} GridWalk;

static inline int64_t round_down(double value) {
    int64_t whole = (int64_t)value;
    return whole - ((double)whole > value);
}

static inline int64_t ticks_of(double time) {
    return (int64_t)(MIN(time, NEVER) / TICK);
}

// False if it starts or ends near a line.
static inline bool axis_init(GridAxis *axis, double start, double delta, double half) {
    int64_t square = round_down(start);
    int64_t last = round_down(start + delta);
    double first_aside = start - (double)square - 0.5;
    double last_aside = start + delta - (double)last - 0.5;
    double period = 1 / fabs(delta);
    int64_t step = 1 - 2 * (delta < 0);
    int64_t lines = (last - square) * step;
    *axis = (GridAxis){square,
                       step,
                       lines,
                       ticks_of((0.5 - (double)step * first_aside) * period),
                       ticks_of(period),
                       lines > 0 ? ticks_of(2 * half * period) + MOST_STEPS : 0};
    return MAX(fabs(first_aside), fabs(last_aside)) < 0.5 - 2 * half;
}

// One margin for all the rays, in squares: that of a ray as far off and as long as any of them.
static bool find_margin(const GridRay *rays, uint32_t count, const Placed *b, const Grid *grid,
                        double tolerance, Vec2 *margin) {
    Vec2 far = VEC_ZERO;
    Vec2 longest = VEC_ZERO;
    for (const GridRay *ray = rays; ray < rays + count; ray++) {
        Vec2 apart = vec_sub(ray->start, b->transform.position);
        far = (Vec2){MAX(far.x, fabs(apart.x)), MAX(far.y, fabs(apart.y))};
        longest = (Vec2){MAX(longest.x, fabs(ray->delta.x)), MAX(longest.y, fabs(ray->delta.y))};
    }
    far = (Vec2){-copysign(far.x, grid->corner.x), -copysign(far.y, grid->corner.y)};
    Placed point = {shape_point(), transform_at(vec_add(b->transform.position, far))};
    Swath swath;
    bool fits = swath_init(&swath, grid, box_of_point(far), longest,
                           GRID_MARGIN * MAX(tolerance, rounding_between(&point, b)));
    *margin = swath.half;
    return fits;
}

static inline bool walk_init(GridWalk *walk, const GridRay *ray, const Placed *b, const Grid *grid,
                             Vec2 margin) {
    Vec2 apart = vec_sub(ray->start, b->transform.position);
    Vec2 start = vec_times(vec_sub(apart, grid->corner), grid->rate);
    Vec2 delta = vec_times(ray->delta, grid->rate);
    if (fabs(delta.x) + fabs(delta.y) > MOST_STEPS) {
        return false;
    }
    bool is_clear = axis_init(&walk->x, start.x, delta.x, margin.x);
    return axis_init(&walk->y, start.y, delta.y, margin.y) && is_clear;
}

// The tile that a walk is in.
typedef struct TileCursor {
    const uint64_t *rows;
    int64_t x;
    int64_t y;
    uint64_t height; // 0 outside the mask
} TileCursor;

static inline bool is_solid(TileCursor *tile, const Mask *mask, int64_t i, int64_t j) {
    if (UNLIKELY((uint64_t)(i - tile->x) >= TILE_SIDE || (uint64_t)(j - tile->y) >= tile->height)) {
        if ((uint64_t)i >= mask->width || (uint64_t)j >= mask->height) {
            return false;
        }
        *tile = (TileCursor){mask_tile(mask, (uint32_t)i, (uint32_t)j)->words, i - i % TILE_SIDE,
                             j - j % TILE_SIDE, 0};
        tile->height = MIN(mask->height - (uint64_t)tile->y, TILE_SIDE);
    }
    return tile->rows[j - tile->y] >> (uint64_t)i % TILE_SIDE & 1;
}

static inline GridResult walk_on(GridWalk *walk, const Mask *mask, bool *inside) {
    int64_t i = walk->x.square;
    int64_t j = walk->y.square;
    int64_t lead = walk->x.next - walk->y.next;
    int64_t slack = walk->x.slack + walk->y.slack;
    TileCursor tile = {0};
    *inside = is_solid(&tile, mask, i, j);
    for (int64_t steps = walk->x.lines + walk->y.lines; !*inside && steps > 0; steps--) {
        if ((uint64_t)(lead + slack) <= 2 * (uint64_t)slack) {
            return GRID_UNSURE;
        }
        // All ones or none: a branch would be mispredicted at every other step.
        int64_t crosses_x = -(int64_t)(lead < 0);
        i += walk->x.step & crosses_x;
        j += walk->y.step & ~crosses_x;
        lead += (walk->x.period & crosses_x) - (walk->y.period & ~crosses_x);
        if (is_solid(&tile, mask, i, j)) {
            walk->x.square = i;
            walk->y.square = j;
            walk->crossed_x = crosses_x;
            return GRID_HIT;
        }
    }
    return *inside ? GRID_HIT : GRID_MISS;
}

// What clipping the ray to the square's block comes to.
static inline Impact impact_on_side(const GridRay *ray, const GridWalk *walk, const Placed *b) {
    const Transform *frame = &b->transform;
    uint32_t part = b->shape->members->part;
    Vec2 lines = {(double)(walk->x.square + (walk->x.step < 0)),
                  (double)(walk->y.square + (walk->y.step < 0))};
    Vec2 local = vec_add(b->shape->parts[part].mask.corner,
                         vec_times(b->shape->parts[part].mask.cell, lines));
    Vec2 side = vec_add(vec_sub(frame->position, ray->start), vec_times(local, frame->stretch));
    Path path = path_along(VEC_ZERO, ray->delta);
    const double distances[] = {side.y / path.direction.y, side.x / path.direction.x};
    Vec2 normal = {(double)(-walk->x.step * walk->crossed_x),
                   (double)(-walk->y.step * !walk->crossed_x)};
    return (Impact){.fraction = path_fraction(&path, distances[walk->crossed_x]),
                    .normal = transform_direction(frame, normal),
                    .part = part};
}

void grid_walk_rays(GridRay *rays, uint32_t count, const Placed *b, double tolerance, Work *work) {
    const Member *member = b->shape->members;
    Grid grid = grid_of(b, member);
    Vec2 margin;
    bool fits = find_margin(rays, count, b, &grid, tolerance, &margin);
    GridWalk walks[MOST_GRID_RAYS];
    for (uint32_t i = 0; i < count; i++) {
        rays[i].result =
            fits && walk_init(&walks[i], &rays[i], b, &grid, margin) ? GRID_MISS : GRID_UNSURE;
    }
    uint32_t struck[MOST_GRID_RAYS];
    uint32_t hits = 0;
    for (uint32_t i = 0; i < count; i++) {
        GridRay *ray = &rays[i];
        if (ray->result == GRID_UNSURE) {
            continue;
        }
        bool inside;
        ray->result = walk_on(&walks[i], member->mask, &inside);
        ray->impact = (Impact){.part = inside ? member->part : 0, .inside = inside};
        struck[hits] = i;
        hits += ray->result == GRID_HIT && !inside;
    }
    for (uint32_t i = 0; i < hits; i++) {
        rays[struck[i]].impact = impact_on_side(&rays[struck[i]], &walks[struck[i]], b);
    }
    work_spend(work, 10 * count);
}
