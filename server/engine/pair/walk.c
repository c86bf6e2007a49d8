#include "pair/walk.h"

typedef struct Walker {
    Walk *walk;
    const Couple *couple;
    Path path;
    bool moves;
    double margin;
} Walker;

// A region with its box in the couple's coordinates.
typedef struct Branch {
    const Region *region;
    Box box;
} Branch;

// Narrows `within` to where a coordinate that starts at 0 lies between `low` and `high`.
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
static inline double score_of(const Walker *walker, Box a, Box b) {
    Box offsets = box_difference(b, a);
    const Path *path = &walker->path;
    if (!walker->moves) {
        return box_distance(offsets, path->start) - walker->margin;
    }
    offsets = box_move(box_grow(offsets, walker->margin), vec_negate(path->start));
    Range within = {0, path->length};
    clip_axis(&within, offsets.min.x, offsets.max.x, path->direction.x);
    clip_axis(&within, offsets.min.y, offsets.max.y, path->direction.y);
    return within.low <= within.high ? within.low : NAN;
}

static bool spend(const Walker *walker, uint32_t steps) {
    Walk *walk = walker->walk;
    walk->steps += steps;
    if (!work_poll(walker->couple->work, steps) ||
        (walk->last_step != 0 && walk->steps > walk->last_step)) {
        walk_stop(walk);
        return false;
    }
    return true;
}

static double girth(Box box) {
    return (box.max.x - box.min.x) + (box.max.y - box.min.y);
}

static void descend(const Walker *walker, const Branch *a, const Branch *b) {
    const Couple *couple = walker->couple;
    Walk *walk = walker->walk;
    if (a->region->is_piece && b->region->is_piece) {
        Meeting meeting = couple_meet(couple, a->region, b->region);
        if (spend(walker, 4 + meeting.offsets.count)) {
            walk->visit(walk, &meeting);
        }
        return;
    }
    bool opens_a = b->region->is_piece || (!a->region->is_piece && girth(a->box) > girth(b->box));
    const Placed *placed = opens_a ? &couple->a : &couple->b;
    Region regions[MOST_CHILDREN];
    uint32_t count = region_open(placed->shape, opens_a ? a->region : b->region, regions);
    if (!spend(walker, count)) {
        return;
    }
    Branch children[MOST_CHILDREN];
    double scores[MOST_CHILDREN];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        Box box = transform_box(&placed->transform, regions[i].box);
        double score = opens_a ? score_of(walker, box, b->box) : score_of(walker, a->box, box);
        if (score <= walk->limit) {
            uint32_t at = kept++;
            for (; at > 0 && scores[at - 1] > score; at--) {
                children[at] = children[at - 1];
                scores[at] = scores[at - 1];
            }
            children[at] = (Branch){&regions[i], box};
            scores[at] = score;
        }
    }
    for (uint32_t i = 0; i < kept && scores[i] <= walk->limit; i++) {
        descend(walker, opens_a ? &children[i] : a, opens_a ? b : &children[i]);
    }
}

static void start(const Walker *walker) {
    const Couple *couple = walker->couple;
    Region root_a = region_of_shape(couple->a.shape);
    Region root_b = region_of_shape(couple->b.shape);
    Branch a = {&root_a, transform_box(&couple->a.transform, root_a.box)};
    Branch b = {&root_b, transform_box(&couple->b.transform, root_b.box)};
    if (spend(walker, 2) && score_of(walker, a.box, b.box) <= walker->walk->limit) {
        descend(walker, &a, &b);
    }
}

void walk_around(Walk *walk, const Couple *couple, Vec2 offset) {
    start(&(Walker){walk, couple, {.start = offset}, false, couple->rounding});
}

void walk_along(Walk *walk, const Couple *couple, const Path *path, double margin) {
    start(&(Walker){walk, couple, *path, true, margin});
}
