#include "pair/side_touch.h"

#include "base/sort.h"
#include "pair/walk.h"

// The stretch between the piece's points that are within the tolerance of the path's line.
static Range touched_stretch(const Piece *piece, const Path *path, double tolerance) {
    Range stretch = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < piece->count; i++) {
        Vec2 offset = vec_sub(piece->points[i], path->start);
        if (fabs(vec_cross(path->direction, offset)) - piece->radius <= tolerance) {
            double along = vec_dot(path->direction, offset);
            stretch = (Range){MIN(stretch.low, along), MAX(stretch.high, along)};
        }
    }
    return stretch;
}

bool side_touch_of(const Piece *piece, const Path *path, const RayMargins *margins,
                   SideTouch *touch) {
    double tolerance = margins->tolerance;
    if (!ray_interval(piece, path, tolerance, &touch->near)) {
        return false;
    }
    Range aside = ray_lateral_extent(piece, path);
    bool left = aside.high > tolerance;
    bool right = aside.low < -tolerance;
    if (!left || !right) {
        touch->flank = left ? FLANK_LEFT : right ? FLANK_RIGHT : FLANK_NEITHER;
        touch->closest = touched_stretch(piece, path, tolerance);
        return touch->closest.low <= touch->closest.high;
    }
    // Its line goes through the piece, but beyond the path's ends. That is a touch only if the path
    // runs along a long side.
    Vec2 middle = path_point(path, (touch->near.low + touch->near.high) / 2);
    Vec2 normal = piece_gap(piece, middle, margins->rounding).normal;
    touch->flank = vec_cross(path->direction, normal) < 0 ? FLANK_LEFT : FLANK_RIGHT;
    touch->closest = touch->near;
    return fabs(vec_dot(path->direction, normal)) * path->length <= 2 * tolerance;
}

typedef struct SideTouchSearch {
    SideTouches *touches;
    Path path;
    RayMargins margins;
    uint32_t owner;
} SideTouchSearch;

static void gather(Walk *walk, const PiecePair *pieces) {
    const SideTouchSearch *search = walk->context;
    const Piece *piece = &pieces->difference;
    RayEntry entry;
    SideTouch touch = {.owner = search->owner};
    if (ray_classify(piece, &search->path, &search->margins, &entry) == RAY_NEAR &&
        side_touch_of(piece, &search->path, &search->margins, &touch) &&
        !LIST_ADD_SCRATCH(search->touches, pieces->shapes->work, touch)) {
        walk_stop(walk);
    }
}

void side_touches_gather(SideTouches *touches, Vec2 start, Vec2 delta, const Placed *b,
                         double tolerance, uint32_t owner, Work *work) {
    ShapePair shapes;
    if (shape_pair_init(&shapes, &(Placed){shape_point(), transform_at(start)}, b, tolerance,
                        work)) {
        SideTouchSearch search = {touches,
                                  path_along((Vec2){0, 0}, delta),
                                  {shapes.tolerance, shapes.rounding, true},
                                  owner};
        walk_along(&(Walk){gather, &search, .limit = INFINITY}, &shapes, &search.path,
                   2 * shapes.tolerance);
    }
}

static int compare_touches(const void *left, const void *right) {
    const SideTouch *a = left;
    const SideTouch *b = right;
    return a->near.low != b->near.low ? COMPARE(a->near.low, b->near.low)
                                      : COMPARE(a->owner, b->owner);
}

static int compare_pinches(const void *left, const void *right) {
    return COMPARE(((const Range *)left)->low, ((const Range *)right)->low);
}

// A segment that lies along the path extends the touch of a piece that meets it. So a polyline
// that comes from the left, follows the path and leaves to the right still pinches it.
static void extend(SideTouch *touch, const SideTouch *bridge) {
    if (touch->near.high >= bridge->near.low && bridge->near.high >= touch->near.low) {
        touch->near.high = MAX(touch->near.high, bridge->near.high);
        touch->closest.high = MAX(touch->closest.high, bridge->closest.high);
    }
}

static Range pinch_between(const SideTouch *earlier, const SideTouch *later) {
    Range pinch = {MAX(earlier->closest.low, later->closest.low),
                   MIN(earlier->closest.high, later->closest.high)};
    if (pinch.low > pinch.high) {
        // Round things are nearest to each other a little apart along the path.
        double end = MIN(earlier->near.high, later->near.high);
        pinch.low = pinch.high = clamp((pinch.low + pinch.high) / 2, later->near.low, end);
    }
    return pinch;
}

// A seam that the path starts or ends in does not count, unless the path runs along it.
static bool is_on_the_way(Range pinch, double length, double tolerance) {
    double clear = on_line_margin(tolerance);
    return (pinch.high > tolerance || pinch.low > clear) &&
           (pinch.low < length - tolerance || pinch.high < length - clear);
}

bool side_touches_pinch(SideTouches *touches, double length, double tolerance, Intervals *pinches,
                        Work *work) {
    if (!sort(touches->items, touches->count, sizeof *touches->items, compare_touches, work)) {
        return false;
    }
    // For each flank, the touch so far that reaches furthest.
    const SideTouch none = {.near = {-INFINITY, -INFINITY}};
    SideTouch furthest[] = {none, none, none};
    for (uint32_t i = 0; i < touches->count; i++) {
        SideTouch touch = touches->items[i];
        if (touch.flank == FLANK_NEITHER) {
            extend(&furthest[FLANK_LEFT], &touch);
            extend(&furthest[FLANK_RIGHT], &touch);
        } else {
            extend(&touch, &furthest[FLANK_NEITHER]);
            const SideTouch *opposite =
                &furthest[touch.flank == FLANK_LEFT ? FLANK_RIGHT : FLANK_LEFT];
            Range pinch = pinch_between(opposite, &touch);
            if (opposite->near.high >= touch.near.low && is_on_the_way(pinch, length, tolerance) &&
                !LIST_ADD_SCRATCH(pinches, work,
                                  (Range){MAX(pinch.low, 0), MIN(pinch.high, length)})) {
                return false;
            }
        }
        if (touch.near.high > furthest[touch.flank].near.high) {
            furthest[touch.flank] = touch;
        }
    }
    return sort(pinches->items, pinches->count, sizeof *pinches->items, compare_pinches, work);
}
