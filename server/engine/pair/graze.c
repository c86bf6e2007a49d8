#include "pair/graze.h"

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

bool graze_of(const Piece *piece, const Path *path, const Margins *margins, Graze *graze) {
    double tolerance = margins->tolerance;
    if (!passage_stretch(piece, path, tolerance, &graze->near)) {
        return false;
    }
    Range aside = passage_aside(piece, path);
    bool left = aside.high > tolerance;
    bool right = aside.low < -tolerance;
    if (!left || !right) {
        graze->flank = left ? FLANK_LEFT : right ? FLANK_RIGHT : FLANK_NEITHER;
        graze->touch = touched_stretch(piece, path, tolerance);
        return graze->touch.low <= graze->touch.high;
    }
    // Its line goes through the piece, but beyond the path's ends. That is a graze only if the path
    // runs along a long side.
    Vec2 middle = path_point(path, (graze->near.low + graze->near.high) / 2);
    Vec2 normal = piece_gap(piece, middle, margins->rounding).normal;
    graze->flank = vec_cross(path->direction, normal) < 0 ? FLANK_LEFT : FLANK_RIGHT;
    graze->touch = graze->near;
    return fabs(vec_dot(path->direction, normal)) * path->length <= 2 * tolerance;
}

typedef struct Gathering {
    Grazes *grazes;
    Path path;
    Margins margins;
    uint32_t owner;
} Gathering;

static void gather(Walk *walk, const Meeting *meeting) {
    const Gathering *gathering = walk->context;
    const Piece *piece = &meeting->offsets;
    Entry entry;
    Graze graze = {.owner = gathering->owner};
    if (passage_through(piece, &gathering->path, &gathering->margins, &entry) == PASSAGE_NEAR &&
        graze_of(piece, &gathering->path, &gathering->margins, &graze) &&
        !LIST_ADD_SCRATCH(gathering->grazes, meeting->couple->work, graze)) {
        walk_stop(walk);
    }
}

void grazes_gather(Grazes *grazes, Vec2 start, Vec2 delta, const Placed *b, double tolerance,
                   uint32_t owner, Work *work) {
    Couple couple;
    if (couple_init(&couple, &(Placed){shape_point(), transform_at(start)}, b, tolerance, work)) {
        Gathering gathering = {grazes,
                               path_along((Vec2){0, 0}, delta),
                               {couple.tolerance, couple.rounding, true},
                               owner};
        walk_along(&(Walk){gather, &gathering, INFINITY, 0, 0}, &couple, &gathering.path,
                   2 * couple.tolerance);
    }
}

static int compare_grazes(const void *left, const void *right) {
    const Graze *a = left;
    const Graze *b = right;
    return a->near.low != b->near.low ? COMPARE(a->near.low, b->near.low)
                                      : COMPARE(a->owner, b->owner);
}

static int compare_pinches(const void *left, const void *right) {
    return COMPARE(((const Range *)left)->low, ((const Range *)right)->low);
}

// A piece that lies along the path carries the flank of one that it touches to its other end.
static void extend(Graze *graze, const Graze *bridge) {
    if (graze->near.high >= bridge->near.low && bridge->near.high >= graze->near.low) {
        graze->near.high = MAX(graze->near.high, bridge->near.high);
        graze->touch.high = MAX(graze->touch.high, bridge->touch.high);
    }
}

static Range pinch_between(const Graze *earlier, const Graze *later) {
    Range pinch = {MAX(earlier->touch.low, later->touch.low),
                   MIN(earlier->touch.high, later->touch.high)};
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

bool grazes_pinch(Grazes *grazes, double length, double tolerance, Pinches *pinches, Work *work) {
    if (!sort(grazes->items, grazes->count, sizeof *grazes->items, compare_grazes, work)) {
        return false;
    }
    // For each flank, the graze so far that reaches furthest.
    const Graze none = {.near = {-INFINITY, -INFINITY}};
    Graze furthest[] = {none, none, none};
    for (uint32_t i = 0; i < grazes->count; i++) {
        Graze graze = grazes->items[i];
        if (graze.flank == FLANK_NEITHER) {
            extend(&furthest[FLANK_LEFT], &graze);
            extend(&furthest[FLANK_RIGHT], &graze);
        } else {
            extend(&graze, &furthest[FLANK_NEITHER]);
            const Graze *opposite = &furthest[graze.flank == FLANK_LEFT ? FLANK_RIGHT : FLANK_LEFT];
            Range pinch = pinch_between(opposite, &graze);
            if (opposite->near.high >= graze.near.low && is_on_the_way(pinch, length, tolerance) &&
                !LIST_ADD_SCRATCH(pinches, work,
                                  (Range){MAX(pinch.low, 0), MIN(pinch.high, length)})) {
                return false;
            }
        }
        if (graze.near.high > furthest[graze.flank].near.high) {
            furthest[graze.flank] = graze;
        }
    }
    return sort(pinches->items, pinches->count, sizeof *pinches->items, compare_pinches, work);
}
