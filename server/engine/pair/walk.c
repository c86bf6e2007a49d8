#include "pair/walk.h"

#include "shape/swath.h"

typedef struct Descent {
    Walk *walk;
    const ShapePair *shapes;
    Path path;
    bool moves;
    double margin;
} Descent;

// A region with its box in the shape pair's coordinates.
typedef struct Branch {
    const Region *region;
    Box box;
    const Cells *window; // if set, the only squares of its mask that can matter
} Branch;

// The slab test: narrows `within` to where a coordinate that starts at 0 lies in [low, high].
static void clip_axis(Range *within, double low, double high, double rate) {
    if (rate != 0) {
        double entry = (rate > 0 ? low : high) / rate;
        double exit = (rate > 0 ? high : low) / rate;
        *within = (Range){MAX(within->low, entry), MIN(within->high, exit)};
    } else if (low > 0 || high < 0) {
        within->low = INFINITY;
    }
}

// NaN is a score that no limit admits.
static inline double score_of(const Descent *descent, Box a, Box b) {
    Box difference = box_difference(b, a);
    const Path *path = &descent->path;
    if (!descent->moves) {
        return box_distance(difference, path->start) - descent->margin;
    }
    difference = box_move(box_grow(difference, descent->margin), vec_negate(path->start));
    Range within = {0, path->length};
    clip_axis(&within, difference.min.x, difference.max.x, path->direction.x);
    clip_axis(&within, difference.min.y, difference.max.y, path->direction.y);
    return within.low <= within.high ? within.low : NAN;
}

static bool spend(const Descent *descent, uint32_t steps) {
    Walk *walk = descent->walk;
    walk->steps += steps;
    if (!work_poll(descent->shapes->work, steps) ||
        (walk->last_step != 0 && walk->steps > walk->last_step)) {
        walk_stop(walk);
        return false;
    }
    return true;
}

static double half_perimeter(Box box) {
    return (box.max.x - box.min.x) + (box.max.y - box.min.y);
}

// How far from the path a piece may be, and still matter.
static double reach_of(const Descent *descent) {
    double limit = descent->moves ? 0 : MAX(descent->walk->limit, 0);
    return limit + descent->margin + descent->shapes->rounding + descent->path.length * ROUNDING;
}

// The corners of a round piece's box meet many cells that the piece is far from. So this measures
// from the box of its core, and then takes off the radius.
static bool round_piece_misses(const Descent *descent, const Branch *a, Box b) {
    double radius = a->region->is_piece ? a->region->member->piece.radius : 0;
    if (radius == 0) {
        return false;
    }
    radius *= transform_scale(&descent->shapes->a.transform);
    const Path *path = &descent->path;
    Box offsets = box_move(box_difference(b, box_grow(a->box, -radius)), vec_negate(path->start));
    Vec2 way = vec_scale(path->direction, MIN(path->length, descent->walk->limit));
    Box passed = box_union(box_of_point(VEC_ZERO), box_of_point(way));
    double reach = radius + reach_of(descent);
    return box_distance(box_difference(offsets, passed), VEC_ZERO) > reach ||
           MIN(box_support(offsets, vec_left(path->direction)),
               box_support(offsets, vec_right(path->direction))) < -reach;
}

static void descend(const Descent *descent, const Branch *a, const Branch *b);

static void open_one(const Descent *descent, const Branch *a, const Branch *b, bool opens_a) {
    const ShapePair *shapes = descent->shapes;
    Walk *walk = descent->walk;
    const Cells *window = opens_a ? NULL : b->window;
    const Placed *placed = opens_a ? &shapes->a : &shapes->b;
    Region regions[MOST_CHILDREN];
    uint32_t count = region_open(placed->shape, opens_a ? a->region : b->region, regions);
    if (!spend(descent, count)) {
        return;
    }
    Branch children[MOST_CHILDREN];
    double scores[MOST_CHILDREN];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (window && cells_are_none(cells_intersection(regions[i].cells, *window))) {
            continue;
        }
        Box box = transform_box(&placed->transform, regions[i].box);
        double score = opens_a ? score_of(descent, box, b->box) : score_of(descent, a->box, box);
        if (score <= walk->limit) {
            uint32_t at = kept++;
            for (; at > 0 && scores[at - 1] > score; at--) {
                children[at] = children[at - 1];
                scores[at] = scores[at - 1];
            }
            children[at] = (Branch){&regions[i], box, window};
            scores[at] = score;
        }
    }
    for (uint32_t i = 0; i < kept && scores[i] <= walk->limit; i++) {
        if (!window || !round_piece_misses(descent, a, children[i].box)) {
            descend(descent, opens_a ? &children[i] : a, opens_a ? b : &children[i]);
        }
    }
}

// The squares of b's mask whose boxes can score within the limit. False if that is not known.
static bool find_window(const Descent *descent, const Branch *a, const Region *b, Cells *window) {
    const ShapePair *shapes = descent->shapes;
    const Path *path = &descent->path;
    if (descent->walk->is_budgeted || shapes->b.transform.rotation.y != 0) {
        return false;
    }
    Grid grid = grid_of(&shapes->b, b->member);
    Box box = box_move(a->box, vec_sub(path->start, shapes->b.transform.position));
    Swath swath;
    if (!swath_init(&swath, &grid, box, vec_scale(path->direction, path->length),
                    reach_of(descent))) {
        return false;
    }
    // Most often it is near nothing. A cast has made sure of that already.
    bool is_clear = !descent->moves && swath_is_clear(&swath, b->member->mask, shapes->work);
    *window = is_clear ? (Cells){0} : swath_window(&swath, b->cells);
    return true;
}

// Skips the levels at which a small shape is over one block of a large mask. The pairs of pieces
// that matter, and their order, are as if it had not.
static void open_mask(const Descent *descent, const Branch *a, const Branch *b) {
    const Placed *placed = &descent->shapes->b;
    Cells window = b->window ? *b->window : (Cells){0};
    if (!b->window && !find_window(descent, a, b->region, &window)) {
        open_one(descent, a, b, false);
        return;
    }
    uint32_t side = a->region->is_piece ? 1 : MAX(window.x1 - window.x0, window.y1 - window.y0);
    Region region = *b->region;
    if (!region_narrow(placed->shape, &region, window, 32 - (uint32_t)__builtin_clz(side | 1))) {
        return;
    }
    bool a_comes_first =
        !a->region->is_piece && region.level != b->region->level &&
        half_perimeter(a->box) > half_perimeter(transform_box(&placed->transform, region.box));
    open_one(descent, a, &(Branch){a_comes_first ? b->region : &region, b->box, &window}, false);
}

static void descend(const Descent *descent, const Branch *a, const Branch *b) {
    if (a->region->is_piece && b->region->is_piece) {
        PiecePair pieces = piece_pair_of(descent->shapes, a->region, b->region);
        if (spend(descent, 4 + pieces.difference.count)) {
            descent->walk->visit(descent->walk, &pieces);
        }
        return;
    }
    bool opens_a = b->region->is_piece ||
                   (!a->region->is_piece && half_perimeter(a->box) > half_perimeter(b->box));
    if (!opens_a && b->region->member && b->region->level > 1) {
        open_mask(descent, a, b);
    } else {
        open_one(descent, a, b, opens_a);
    }
}

static void start(const Descent *descent) {
    const ShapePair *shapes = descent->shapes;
    Region root_a = region_of_shape(shapes->a.shape);
    Region root_b = region_of_shape(shapes->b.shape);
    Branch a = {&root_a, transform_box(&shapes->a.transform, root_a.box), NULL};
    Branch b = {&root_b, transform_box(&shapes->b.transform, root_b.box), NULL};
    if (spend(descent, 2) && score_of(descent, a.box, b.box) <= descent->walk->limit) {
        descend(descent, &a, &b);
    }
}

void walk_around(Walk *walk, const ShapePair *shapes, Vec2 offset) {
    start(&(Descent){walk, shapes, {.start = offset}, false, shapes->rounding});
}

void walk_along(Walk *walk, const ShapePair *shapes, const Path *path, double margin) {
    start(&(Descent){walk, shapes, *path, true, margin});
}
