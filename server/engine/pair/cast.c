// A shape that moves in a straight line is a ray among the pieces of offsets.
#include "pair/cast.h"

#include "pair/escape.h"
#include "pair/graze.h"
#include "pair/nearest.h"
#include "pair/walk.h"

static const Vec2 HERE = {0, 0};

// Shallow depths in several pieces can add up to an overlap, as in a V. Below this share of the
// tolerance they cannot, in any V that is not a slot.
#define DOUBTFUL_SHARE 0.0625

// Normals whose cosine is greater resist the same motion; one that is merely grazed does not.
#define SAME_WAY 0.5

// Two pieces, and where the path first brings them together.
typedef struct Strike {
    Entry entry;
    Region a;
    Region b;
} Strike;

// A piece that the path enters, but not deeply.
typedef struct Brush {
    Strike strike;
    double exit;
    bool doubtful;
    Range deepest; // where it is doubtful
} Brush;

typedef struct Cast {
    const Couple *couple;
    Path path;
    Margins margins;
    Strike first; // at an infinite distance until there is one
    LIST_OF(Brush) brushes;
    Grazes grazes;
} Cast;

typedef struct Holder {
    Touch touch;
    uint64_t rank; // the least wins
} Holder;

// Looks for the earliest part that holds a, or failing that touches it.
static void consider_holder(Walk *walk, const Meeting *meeting) {
    Holder *holder = walk->context;
    const Couple *couple = meeting->couple;
    Gap gap = piece_gap(&meeting->offsets, HERE, couple->rounding);
    uint64_t only_touches = gap.distance >= -couple->tolerance;
    uint64_t rank = only_touches << 32 | meeting->region_b->member->part;
    if (gap.distance <= walk->limit && rank < holder->rank) {
        *holder = (Holder){touch_of(meeting, HERE, gap, 0), rank};
    }
    if (holder->rank == 0) {
        walk_stop(walk);
    }
}

bool cast_starts_inside(const Couple *couple, Impact *impact, Site *site) {
    if (!couple_overlaps(couple, HERE)) {
        return false;
    }
    Holder holder = {.rank = UINT64_MAX};
    walk_around(&(Walk){consider_holder, &holder, couple->tolerance, 0, 0}, couple, HERE);
    if (holder.rank == UINT64_MAX) {
        return false;
    }
    *impact = (Impact){.part = (uint32_t)holder.rank, .inside = true};
    if (site) {
        const Touch *touch = &holder.touch;
        Meeting meeting = couple_meet(couple, &touch->a, &touch->b);
        Vec2 point = vec_advance(span_middle(touch->span), touch->gap.normal, touch->gap.distance);
        *site = meeting_site(&meeting, HERE, touch->gap.normal, point);
        site->point = couple->origin;
    }
    return true;
}

static bool strikes_earlier(const Strike *a, const Strike *b, double rounding) {
    if (fabs(a->entry.distance - b->entry.distance) > rounding) {
        return a->entry.distance < b->entry.distance;
    }
    if (a->b.member->part != b->b.member->part) {
        return a->b.member->part < b->b.member->part;
    }
    if (a->a.member->part != b->a.member->part) {
        return a->a.member->part < b->a.member->part;
    }
    // A ball that rests on one tile touches the next one's corner too, at a slight slant.
    return a->entry.gap < b->entry.gap;
}

static bool note_brush(Cast *cast, const Meeting *meeting) {
    const Piece *piece = &meeting->offsets;
    const Path *path = &cast->path;
    Chord chord;
    if (!piece_clip(piece, path, 0, &chord) || chord.exit <= 0 || chord.entry >= path->length) {
        return true;
    }
    Brush brush = {
        .strike = {passage_entry(piece, path, &chord, &cast->margins), *meeting->region_a,
                   *meeting->region_b},
        .exit = chord.exit,
    };
    double width = piece_width(piece, brush.strike.entry.normal);
    double depth = DOUBTFUL_SHARE * MIN(width, cast->margins.tolerance);
    brush.doubtful =
        depth > cast->margins.rounding && passage_stretch(piece, path, -depth, &brush.deepest);
    return LIST_ADD_SCRATCH(&cast->brushes, cast->couple->work, brush);
}

static bool note_graze(Cast *cast, const Meeting *meeting) {
    Graze graze = {0};
    return !meeting_is_thin(meeting) ||
           !graze_of(&meeting->offsets, &cast->path, &cast->margins, &graze) ||
           LIST_ADD_SCRATCH(&cast->grazes, cast->couple->work, graze);
}

static void pass_by(Walk *walk, const Meeting *meeting) {
    Cast *cast = walk->context;
    Entry entry;
    Passage passage = passage_through(&meeting->offsets, &cast->path, &cast->margins, &entry);
    if (passage == PASSAGE_NEAR) {
        if (!note_brush(cast, meeting) || !note_graze(cast, meeting)) {
            walk_stop(walk);
        }
    } else if (passage != PASSAGE_CLEAR) {
        Strike strike = {entry, *meeting->region_a, *meeting->region_b};
        if (strikes_earlier(&strike, &cast->first, cast->margins.rounding)) {
            cast->first = strike;
            walk->limit = entry.distance + cast->margins.rounding;
        }
    }
}

static bool faces_path(const Cast *cast, const Brush *brush) {
    return vec_dot(brush->strike.entry.normal, cast->path.direction) < -PARALLEL;
}

// If the shapes overlap this far along, the piece to blame is the last that the path entered.
static void test_whole_at(Cast *cast, double distance) {
    if (distance >= cast->first.entry.distance ||
        !couple_overlaps(cast->couple, path_point(&cast->path, distance))) {
        return;
    }
    double latest = -INFINITY;
    for (uint32_t i = 0; i < cast->brushes.count && work_poll(cast->couple->work, 1); i++) {
        const Brush *brush = &cast->brushes.items[i];
        double entry = brush->strike.entry.distance;
        if (entry > latest && entry <= distance && brush->exit >= distance &&
            faces_path(cast, brush)) {
            latest = entry;
            cast->first = brush->strike;
        }
    }
}

static void settle_doubts(Cast *cast) {
    for (uint32_t i = 0; i < cast->brushes.count && work_ok(cast->couple->work); i++) {
        const Brush *brush = &cast->brushes.items[i];
        if (brush->doubtful && faces_path(cast, brush)) {
            test_whole_at(cast, (brush->deepest.low + brush->deepest.high) / 2);
            test_whole_at(cast, brush->deepest.high);
        }
    }
}

// At a corner, the side that the path entered by may be a seam.
static Vec2 surface_normal(const Cast *cast) {
    const Entry *entry = &cast->first.entry;
    Vec2 normal = entry->normal;
    if (entry->corner) {
        Touches touches = {0};
        touches_gather(&touches, cast->couple, path_point(&cast->path, entry->distance), 0);
        touches_choose_normal(&touches, 0, cast->path.direction, normal, &normal,
                              cast->couple->work);
    }
    return normal;
}

// The way into the first deep piece may lead through shallow ones: a path that sinks slowly into a
// floor touches it many cells before it is deep in one.
static void back_up_to_first_touch(Cast *cast) {
    const Margins *margins = &cast->margins;
    Vec2 normal = surface_normal(cast);
    double deep = cast->first.entry.distance;
    double touching = deep; // the path is in some piece from here on
    for (bool moved = true; moved && work_poll(cast->couple->work, cast->brushes.count);) {
        moved = false;
        for (uint32_t i = cast->brushes.count; i-- > 0;) {
            const Brush *brush = &cast->brushes.items[i];
            const Entry *entry = &brush->strike.entry;
            if (entry->distance >= touching - margins->rounding ||
                brush->exit < touching - margins->rounding) {
                continue;
            }
            touching = entry->distance;
            moved = true;
            // A floor that it slid along is no way into a wall, nor is the side of a floor's cell.
            bool same_surface = !entry->corner && vec_dot(entry->normal, normal) > 1 - PARALLEL;
            bool same_place = deep - touching <= 2 * margins->tolerance &&
                              vec_dot(entry->normal, normal) > SAME_WAY;
            if ((same_surface || same_place) && faces_path(cast, brush)) {
                cast->first = brush->strike;
            }
        }
    }
}

// The first pinch that comes before any strike. What pinches a ray stops it; a segment may be
// touched from both sides at different places, so it is asked as a whole.
static bool find_pinch(Cast *cast, double *distance) {
    const Couple *couple = cast->couple;
    Pinches pinches = {0};
    if (!grazes_pinch(&cast->grazes, cast->path.length, couple->tolerance, &pinches,
                      couple->work)) {
        return false;
    }
    double end = cast->first.entry.distance;
    for (uint32_t i = 0; i < pinches.count && pinches.items[i].low < end - couple->tolerance; i++) {
        *distance = pinches.items[i].low;
        double middle = (*distance + MIN(pinches.items[i].high, end)) / 2;
        if (cast->margins.is_ray || couple_overlaps(couple, path_point(&cast->path, middle))) {
            return true;
        }
    }
    return false;
}

static double fraction_of(const Path *path, double distance) {
    return distance < path->length ? distance / path->length : 1;
}

static void describe_strike(const Cast *cast, Impact *impact, Site *site) {
    const Strike *strike = &cast->first;
    const Couple *couple = cast->couple;
    Vec2 offset = path_point(&cast->path, strike->entry.distance);
    impact->fraction = fraction_of(&cast->path, strike->entry.distance);
    impact->normal = surface_normal(cast);
    impact->part = strike->b.member->part;
    impact->corner = strike->entry.corner;
    impact->flat = strike->entry.flat;
    if (site) {
        Touch touch = {.couple = couple, .a = strike->a, .b = strike->b};
        *site = touch_site(&touch, offset, impact->normal);
        if (impact->corner) {
            // The normal may be a neighbour's, and says nothing about where this piece is touched.
            site->point = touch_site(&touch, offset, strike->entry.normal).point;
        }
    }
}

static bool cast_couple(const Couple *couple, Vec2 delta, Impact *impact, Site *site) {
    if (cast_starts_inside(couple, impact, site)) {
        return true;
    }
    Cast cast = {
        .couple = couple,
        .path = path_along(HERE, delta),
        .margins = {couple->tolerance, couple->rounding, shape_is_point(couple->a.shape)},
        .first.entry.distance = INFINITY,
    };
    if (cast.path.length == 0) {
        return false;
    }
    walk_along(&(Walk){pass_by, &cast, INFINITY, 0, 0}, couple, &cast.path, 2 * couple->tolerance);
    impact->grazed = cast.margins.is_ray && cast.grazes.count > 0;
    if (cast.brushes.count > 0) {
        settle_doubts(&cast);
        back_up_to_first_touch(&cast);
    }
    double distance;
    if (cast.grazes.count > 1 && find_pinch(&cast, &distance)) {
        impact->fraction = fraction_of(&cast.path, distance);
        impact->normal = vec_negate(cast.path.direction);
        impact->pinched = true;
        Site found = nearest_site(couple, path_point(&cast.path, distance), impact->normal);
        impact->part = found.feature_b.part;
        if (site) {
            *site = found;
        }
        return true;
    }
    if (isinf(cast.first.entry.distance)) {
        return false;
    }
    describe_strike(&cast, impact, site);
    return true;
}

// A ray or a circle against one piece. The path goes to the piece, which need not be placed.
static bool cast_round(const Placed *a, Vec2 delta, const Placed *b, double tolerance,
                       Impact *impact) {
    const Transform *frame = &b->transform;
    double shrink = 1 / transform_scale(frame);
    Vec2 centre = vec_add(vec_sub(a->transform.position, frame->position),
                          transform_offset(&a->transform, a->shape->convex.points[0]));
    Path path =
        path_along(transform_local_offset(frame, centre), transform_local_offset(frame, delta));
    Piece piece = b->shape->convex;
    piece.radius += a->shape->convex.radius * transform_scale(&a->transform) * shrink;
    double rounding = rounding_between(a, b);
    Margins margins = {MAX(tolerance, rounding) * shrink, rounding * shrink,
                       shape_is_point(a->shape)};
    Entry entry;
    Range stretch;
    switch (passage_through(&piece, &path, &margins, &entry)) {
    case PASSAGE_CLEAR:
        return false;
    case PASSAGE_NEAR:
        impact->grazed =
            margins.is_ray && passage_stretch(&piece, &path, margins.tolerance, &stretch);
        return false;
    case PASSAGE_INSIDE:
        impact->inside = true;
        break;
    case PASSAGE_HIT:
        impact->fraction = fraction_of(&path, entry.distance);
        impact->normal = transform_direction(frame, entry.normal);
        impact->corner = entry.corner;
        impact->flat = entry.flat;
        break;
    }
    impact->part = b->shape->members->part;
    return true;
}

bool pair_cast(const Placed *a, Vec2 delta, const Placed *b, double tolerance, Impact *impact,
               Site *site, Work *work) {
    *impact = (Impact){0};
    bool known = a->shape->convex.count == 1 && b->shape->convex.count > 0 &&
                 transform_is_invertible(&b->transform);
    if (known) {
        bool hit = work_poll(work, 4 + b->shape->convex.count / 2) &&
                   cast_round(a, delta, b, tolerance, impact);
        if (!hit || !site) {
            return hit;
        }
    }
    ArenaMark mark = arena_mark(&work->scratch);
    Couple couple;
    bool hit = couple_init(&couple, a, b, tolerance, work);
    if (hit && known) {
        *site = nearest_site(&couple, vec_scale(delta, impact->fraction), impact->normal);
        site->point = impact->inside ? couple.origin : site->point;
    } else if (hit) {
        hit = cast_couple(&couple, delta, impact, site);
    }
    arena_rewind(&work->scratch, mark);
    return hit;
}
