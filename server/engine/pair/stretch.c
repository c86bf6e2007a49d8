// Exits come from the union of the ray's intervals in the pieces and in their seams. Each entry
// comes from a cast that starts in the gap before it, so it obeys every rule that a hit does.
#include "pair/stretch.h"

#include "pair/cast.h"
#include "pair/depenetrate.h"
#include "pair/side_touch.h"
#include "pair/walk.h"

typedef struct Piercing {
    ShapePair shapes;
    Path path;
    Intervals solid;
    SideTouches touches;
} Piercing;

static void visit_piece(Walk *walk, const PiecePair *pieces) {
    Piercing *piercing = walk->context;
    const ShapePair *shapes = &piercing->shapes;
    const Piece *piece = &pieces->difference;
    RayMargins margins = {shapes->tolerance, shapes->rounding, true};
    RayEntry entry;
    RayResult result = ray_classify(piece, &piercing->path, &margins, &entry);
    SideTouch touch = {0};
    Range interval;
    bool noted = true;
    if (result == RAY_NEAR) {
        noted = !side_touch_of(piece, &piercing->path, &margins, &touch) ||
                LIST_ADD_SCRATCH(&piercing->touches, shapes->work, touch);
    } else if (result != RAY_CLEAR && ray_interval(piece, &piercing->path, 0, &interval)) {
        noted = LIST_ADD_SCRATCH(&piercing->solid, shapes->work, interval);
    }
    if (!noted) {
        walk_stop(walk);
    }
}

static bool is_inside_at(const Piercing *piercing, double distance) {
    return shape_pair_overlaps(&piercing->shapes, path_point(&piercing->path, distance));
}

// An end of the ray may be in the shape, and yet deep in no one piece.
static bool add_end(Piercing *piercing, double distance) {
    return !is_inside_at(piercing, distance) ||
           LIST_ADD_SCRATCH(&piercing->solid, piercing->shapes.work, (Range){distance, distance});
}

// So may a gap, where the ray clips the corner of a cell in the middle of a wall.
static void merge(Piercing *piercing) {
    Intervals *solid = &piercing->solid;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < solid->count && work_poll(piercing->shapes.work, 1); i++) {
        Range next = solid->items[i];
        double end = kept > 0 ? solid->items[kept - 1].high : -INFINITY;
        if (next.low - end <= piercing->shapes.tolerance ||
            (kept > 0 && is_inside_at(piercing, (end + next.low) / 2))) {
            solid->items[kept - 1].high = MAX(end, next.high);
        } else {
            solid->items[kept++] = next;
        }
    }
    solid->count = kept;
}

// A segment that lies along the ray can close a pinch, but gives it no length. So each pinch is
// added as a point, and again with its length if it is still there without those segments.
static bool add_pinches(Piercing *piercing) {
    const ShapePair *shapes = &piercing->shapes;
    SideTouches touches = piercing->touches;
    double length = piercing->path.length;
    Intervals pinches = {0};
    bool going = side_touches_pinch(&touches, length, shapes->tolerance, &pinches, shapes->work);
    for (uint32_t i = 0; going && i < pinches.count; i++) {
        double place = pinches.items[i].low;
        going = LIST_ADD_SCRATCH(&piercing->solid, shapes->work, (Range){place, place});
    }
    touches.count = 0;
    for (uint32_t i = 0; i < piercing->touches.count; i++) {
        touches.items[touches.count] = touches.items[i];
        touches.count += touches.items[i].flank != FLANK_NEITHER;
    }
    return going &&
           side_touches_pinch(&touches, length, shapes->tolerance, &piercing->solid, shapes->work);
}

static bool find_solid(Piercing *piercing) {
    const ShapePair *shapes = &piercing->shapes;
    walk_along(&(Walk){visit_piece, piercing, .limit = INFINITY}, shapes, &piercing->path,
               2 * shapes->tolerance);
    // The last of these also sorts the intervals.
    if (!add_end(piercing, 0) || !add_end(piercing, piercing->path.length) ||
        !add_pinches(piercing)) {
        return false;
    }
    merge(piercing);
    return work_ok(shapes->work);
}

// The first entry from the start of a gap on.
static bool enter_after(const Piercing *piercing, Range gap, Stretch *stretch) {
    const Path *path = &piercing->path;
    double distance = gap.low + MIN((gap.high - gap.low) / 2, 2 * piercing->shapes.tolerance);
    Path rest = {path_point(path, distance), path->direction, path->length - distance};
    Arena *scratch = &piercing->shapes.work->scratch;
    ArenaMark mark = arena_mark(scratch);
    *stretch = (Stretch){0};
    bool hit = cast_along(&piercing->shapes, &rest, &stretch->entry, &stretch->site);
    stretch->entry.fraction = path_fraction(path, distance + stretch->entry.fraction * rest.length);
    arena_rewind(scratch, mark);
    return hit;
}

bool stretches_find(Stretches *stretches, const Placed *a, Vec2 delta, const Placed *b,
                    double tolerance, Work *work) {
    Stretch stretch;
    Piercing piercing = {.path = path_along(VEC_ZERO, delta)};
    if (!pair_cast(a, delta, b, tolerance, &stretch.entry, &stretch.site, work) ||
        !shape_pair_init(&piercing.shapes, a, b, tolerance, work) || !find_solid(&piercing)) {
        return stretch.entry.grazed;
    }
    const Range *solid = piercing.solid.items;
    uint32_t count = piercing.solid.count;
    uint32_t i = 0;
    do {
        double entry = stretch.entry.fraction * piercing.path.length;
        while (i < count && solid[i].high < entry - piercing.shapes.tolerance) {
            i++;
        }
        double exit = i < count ? path_fraction(&piercing.path, solid[i].high) : 0;
        stretch.exit = MAX(exit, stretch.entry.fraction);
    } while (LIST_ADD_SCRATCH(stretches, work, stretch) && ++i < count &&
             enter_after(&piercing, (Range){solid[i - 1].high, solid[i].low}, &stretch));
    return piercing.touches.count > 0;
}
