// A linear shape cast is a ray cast against the Minkowski differences of the pairs of pieces.
//
// The hit is where the ray enters the first difference that it goes deeper into than the tolerance.
// Three passes then handle what no single piece shows. With a tolerance of 1:
//
// 1. test_combined_depths. A ball ends 0.6 deep in both walls of a V that is 60 degrees wide. No
//    piece is deep, but the way out is 0.6 / sin 30 = 1.2 long, so it is a hit.
// 2. back_up_to_first_touch. A point sinks by 0.4 a tile into a floor. The first deep tile is C,
//    but the hit belongs at x, where the unbroken run of shallow tiles before C begins.
//        --x__-----+---------+---------+
//        |  A ''--.|.__  B   |    C    |    depth on leaving: A 0.4, B 0.8, C 1.2
//        |         |   ''--..|__       |
// 3. find_pinch. A ray runs along the seam between two tiles. It enters neither, but is touched
//    from both sides at once, and stops there.
#include "pair/cast.h"

#include "pair/depenetrate.h"
#include "pair/nearest.h"
#include "pair/side_touch.h"
#include "pair/walk.h"

// Two pieces, and where the path first brings them together.
typedef struct DeepHit {
    RayEntry entry;
    Region a;
    Region b;
} DeepHit;

// A piece that the path enters, but not deeply.
typedef struct ShallowHit {
    DeepHit hit;
    double exit;
    bool may_add_up;
    Range deepest; // the stretch in which it may add up
} ShallowHit;

typedef struct LinearCast {
    const ShapePair *shapes;
    Path path;
    RayMargins margins;
    DeepHit first; // at an infinite distance until there is one
    LIST_OF(ShallowHit) shallows;
    SideTouches touches;
    bool may_start_inside; // see visit_if_outside
} LinearCast;

typedef struct Container {
    Touch touch;
    uint64_t rank; // the least wins
} Container;

// Looks for the earliest part that holds a, or failing that touches it.
static void consider_container(Walk *walk, const PiecePair *pieces) {
    Container *container = walk->context;
    const ShapePair *shapes = pieces->shapes;
    Gap gap = piece_gap(&pieces->difference, VEC_ZERO, shapes->rounding);
    uint64_t only_touches = gap.distance >= -shapes->tolerance;
    uint64_t rank = only_touches << 32 | pieces->region_b->member->part;
    if (gap.distance <= walk->limit && rank < container->rank) {
        *container = (Container){touch_of(pieces, VEC_ZERO, gap, 0), rank};
    }
    if (container->rank == 0) {
        walk_stop(walk);
    }
}

bool cast_starts_inside(const ShapePair *shapes, Impact *impact, Site *site) {
    if (!shape_pair_overlaps(shapes, VEC_ZERO)) {
        return false;
    }
    Container container = {.rank = UINT64_MAX};
    walk_around(&(Walk){consider_container, &container, .limit = shapes->tolerance}, shapes,
                VEC_ZERO);
    if (container.rank == UINT64_MAX) {
        return false;
    }
    *impact = (Impact){.part = (uint32_t)container.rank, .inside = true};
    if (site) {
        const Touch *touch = &container.touch;
        PiecePair pieces = piece_pair_of(shapes, &touch->a, &touch->b);
        Vec2 point = vec_advance(span_middle(touch->span), touch->gap.normal, touch->gap.distance);
        *site = piece_pair_site(&pieces, VEC_ZERO, touch->gap.normal, point);
        site->point = shapes->origin;
    }
    return true;
}

static bool hits_earlier(const DeepHit *a, const DeepHit *b, double rounding) {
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

static bool note_shallow_hit(LinearCast *cast, const PiecePair *pieces) {
    const Piece *piece = &pieces->difference;
    const Path *path = &cast->path;
    Chord chord;
    if (!piece_clip(piece, path, 0, &chord) || chord.exit <= 0 || chord.entry >= path->length) {
        return true;
    }
    ShallowHit shallow = {
        .hit = {ray_entry(piece, path, &chord, &cast->margins), *pieces->region_a,
                *pieces->region_b},
        .exit = chord.exit,
    };
    double width = piece_width(piece, shallow.hit.entry.normal);
    double depth = SHALLOW_SHARE * MIN(width, cast->margins.tolerance);
    shallow.may_add_up =
        depth > cast->margins.rounding && ray_interval(piece, path, -depth, &shallow.deepest);
    return LIST_ADD_SCRATCH(&cast->shallows, cast->shapes->work, shallow);
}

static bool note_side_touch(LinearCast *cast, const PiecePair *pieces) {
    SideTouch touch = {0};
    return !piece_pair_is_thin(pieces) ||
           !side_touch_of(&pieces->difference, &cast->path, &cast->margins, &touch) ||
           LIST_ADD_SCRATCH(&cast->touches, cast->shapes->work, touch);
}

static void visit_pieces(Walk *walk, const PiecePair *pieces) {
    LinearCast *cast = walk->context;
    RayEntry entry;
    RayResult result = ray_classify(&pieces->difference, &cast->path, &cast->margins, &entry);
    if (result == RAY_NEAR) {
        if (!note_shallow_hit(cast, pieces) || !note_side_touch(cast, pieces)) {
            walk_stop(walk);
        }
    } else if (result != RAY_CLEAR) {
        DeepHit hit = {entry, *pieces->region_a, *pieces->region_b};
        if (hits_earlier(&hit, &cast->first, cast->margins.rounding)) {
            cast->first = hit;
            walk->limit = entry.distance + cast->margins.rounding;
        }
    }
}

static bool faces_path(const LinearCast *cast, const ShallowHit *shallow) {
    return vec_dot(shallow->hit.entry.normal, cast->path.direction) < -PARALLEL;
}

// If the shapes overlap this far along, the piece to blame is the last that the path entered.
static void test_whole_at(LinearCast *cast, double distance) {
    if (distance >= cast->first.entry.distance ||
        !shape_pair_overlaps(cast->shapes, path_point(&cast->path, distance))) {
        return;
    }
    double latest = -INFINITY;
    for (uint32_t i = 0; i < cast->shallows.count && work_poll(cast->shapes->work, 1); i++) {
        const ShallowHit *shallow = &cast->shallows.items[i];
        double entry = shallow->hit.entry.distance;
        if (entry > latest && entry <= distance && shallow->exit >= distance &&
            faces_path(cast, shallow)) {
            latest = entry;
            cast->first = shallow->hit;
        }
    }
}

static void test_combined_depths(LinearCast *cast) {
    for (uint32_t i = 0; i < cast->shallows.count && work_ok(cast->shapes->work); i++) {
        const ShallowHit *shallow = &cast->shallows.items[i];
        if (shallow->may_add_up && faces_path(cast, shallow)) {
            test_whole_at(cast, (shallow->deepest.low + shallow->deepest.high) / 2);
            test_whole_at(cast, shallow->deepest.high);
        }
    }
}

// At a corner, the side that the path entered by may be a seam.
static Vec2 surface_normal(const LinearCast *cast) {
    const RayEntry *entry = &cast->first.entry;
    Vec2 offset = path_point(&cast->path, entry->distance);
    return entry->corner
               ? touch_surface_normal(cast->shapes, offset, cast->path.direction, entry->normal)
               : entry->normal;
}

static void back_up_to_first_touch(LinearCast *cast) {
    const RayMargins *margins = &cast->margins;
    Vec2 normal = surface_normal(cast);
    double deep = cast->first.entry.distance;
    double touching = deep; // the path is in some piece from here on
    for (bool moved = true; moved && work_poll(cast->shapes->work, cast->shallows.count);) {
        moved = false;
        for (uint32_t i = cast->shallows.count; i-- > 0;) {
            const ShallowHit *shallow = &cast->shallows.items[i];
            const RayEntry *entry = &shallow->hit.entry;
            if (entry->distance >= touching - margins->rounding ||
                shallow->exit < touching - margins->rounding) {
                continue;
            }
            touching = entry->distance;
            moved = true;
            // Only the hit's own surface counts: not a floor that led up to a wall, nor a seam.
            bool same_surface = !entry->corner && vec_dot(entry->normal, normal) > 1 - PARALLEL;
            bool same_place = deep - touching <= 2 * margins->tolerance &&
                              vec_dot(entry->normal, normal) > SAME_WAY_COSINE;
            if ((same_surface || same_place) && faces_path(cast, shallow)) {
                cast->first = shallow->hit;
            }
        }
    }
}

// The first pinch that comes before any hit. A ray always stops there. A segment may be
// touched from both sides at different places along it, so it stops only if it overlaps.
static bool find_pinch(LinearCast *cast, double *distance) {
    const ShapePair *shapes = cast->shapes;
    Intervals pinches = {0};
    if (!side_touches_pinch(&cast->touches, cast->path.length, shapes->tolerance, &pinches,
                            shapes->work)) {
        return false;
    }
    double end = cast->first.entry.distance;
    for (uint32_t i = 0; i < pinches.count && pinches.items[i].low < end - shapes->tolerance; i++) {
        *distance = pinches.items[i].low;
        double middle = (*distance + MIN(pinches.items[i].high, end)) / 2;
        if (cast->margins.is_ray || shape_pair_overlaps(shapes, path_point(&cast->path, middle))) {
            return true;
        }
    }
    return false;
}

static void describe_hit(const LinearCast *cast, Impact *impact, Site *site) {
    const DeepHit *hit = &cast->first;
    const ShapePair *shapes = cast->shapes;
    Vec2 offset = path_point(&cast->path, hit->entry.distance);
    impact->fraction = path_fraction(&cast->path, hit->entry.distance);
    impact->normal = surface_normal(cast);
    impact->part = hit->b.member->part;
    impact->corner = hit->entry.corner;
    impact->curved = hit->entry.curved;
    if (site) {
        Touch touch = {.shapes = shapes, .a = hit->a, .b = hit->b};
        *site = touch_site(&touch, offset, impact->normal);
        if (impact->corner) {
            // The normal may be a neighbour's, and says nothing about where this piece is touched.
            site->point = touch_site(&touch, offset, hit->entry.normal).point;
        }
    }
}

static LinearCast linear_cast(const ShapePair *shapes, const Path *path) {
    return (LinearCast){
        .shapes = shapes,
        .path = *path,
        .margins = {shapes->tolerance, shapes->rounding, shape_is_point(shapes->a.shape)},
        .first.entry.distance = INFINITY,
    };
}

RayResult cast_on_piece(const ShapePair *shapes, const Path *path, const Region *piece,
                        Impact *impact, Site *site) {
    LinearCast cast = linear_cast(shapes, path);
    DeepHit *hit = &cast.first;
    hit->a = region_of_shape(shapes->a.shape);
    hit->b = *piece;
    PiecePair pieces = piece_pair_of(shapes, &hit->a, piece);
    RayResult result = ray_classify(&pieces.difference, path, &cast.margins, &hit->entry);
    if (result != RAY_HIT || hit->entry.corner || hit->entry.distance == 0) {
        return result == RAY_CLEAR ? RAY_CLEAR : RAY_NEAR;
    }
    describe_hit(&cast, impact, site);
    return RAY_HIT;
}

// Once every piece along the path has been visited.
static bool conclude(LinearCast *cast, Impact *impact, Site *site) {
    const ShapePair *shapes = cast->shapes;
    impact->grazed = cast->margins.is_ray && cast->touches.count > 0;
    if (cast->shallows.count > 0) {
        test_combined_depths(cast);
        back_up_to_first_touch(cast);
    }
    double distance;
    if (cast->touches.count > 1 && find_pinch(cast, &distance)) {
        impact->fraction = path_fraction(&cast->path, distance);
        impact->normal = vec_negate(cast->path.direction);
        impact->pinched = true;
        Site found = nearest_site(shapes, path_point(&cast->path, distance), impact->normal);
        impact->part = found.feature_b.part;
        if (site) {
            *site = found;
        }
        return true;
    }
    if (isinf(cast->first.entry.distance)) {
        return false;
    }
    describe_hit(cast, impact, site);
    return true;
}

static void follow_path(LinearCast *cast, PiecePairVisitor *visit) {
    walk_along(&(Walk){visit, cast, .limit = INFINITY}, cast->shapes, &cast->path,
               2 * cast->shapes->tolerance);
}

bool cast_along(const ShapePair *shapes, const Path *path, Impact *impact, Site *site) {
    if (path->length == 0) {
        return false;
    }
    LinearCast cast = linear_cast(shapes, path);
    follow_path(&cast, visit_pieces);
    return conclude(&cast, impact, site);
}

// The path's walk meets every piece that holds its start. A shape with an inside that is in none of
// them is free, which saves the walk that would test that.
static void visit_if_outside(Walk *walk, const PiecePair *pieces) {
    LinearCast *cast = walk->context;
    double rounding = cast->margins.rounding;
    if (piece_gap(&pieces->difference, cast->path.start, rounding).distance < -rounding) {
        cast->may_start_inside = true;
        walk_stop(walk);
    } else {
        visit_pieces(walk, pieces);
    }
}

bool cast_by(const ShapePair *shapes, Vec2 delta, Impact *impact, Site *site) {
    Path path = path_along(VEC_ZERO, delta);
    if (path.length > 0 && !shape_pair_is_thin(shapes)) {
        LinearCast cast = linear_cast(shapes, &path);
        follow_path(&cast, visit_if_outside);
        if (!cast.may_start_inside) {
            return conclude(&cast, impact, site);
        }
    }
    return cast_starts_inside(shapes, impact, site) || cast_along(shapes, &path, impact, site);
}
