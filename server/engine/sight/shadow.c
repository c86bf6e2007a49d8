#include "sight/shadow.h"

static void add_between_ends(Horizon *horizon, const Face *face) {
    horizon_add(horizon, face, fan_between(bearing_of(face->ends[0]), bearing_of(face->ends[1])));
}

// How far the eye is outside the line of a piece's side.
static double height_over(const Piece *piece, uint32_t edge) {
    return -vec_dot(piece->points[edge], piece->normals[edge]) - piece->radius;
}

static Vec2 side_point(const Piece *piece, uint32_t vertex, uint32_t edge) {
    return vec_advance(piece->points[vertex], piece->normals[edge], piece->radius);
}

// Seen from outside, a piece's points run by falling bearing.
static void add_edge(Horizon *horizon, const Piece *piece, uint32_t edge, double height) {
    Vec2 first = side_point(piece, piece_next(piece, edge), edge);
    Vec2 last = side_point(piece, edge, edge);
    Face face = {
        .kind = FACE_EDGE,
        .near = height,
        .far = sqrt(MAX(vec_length_squared(first), vec_length_squared(last))),
        .normal = vec_negate(piece->normals[edge]),
        .height = height,
        .ends = {first, last},
    };
    add_between_ends(horizon, &face);
}

// The arc at a vertex ends at a side that faces the eye, or else where a ray is tangent to it.
static void add_arc(Horizon *horizon, const Piece *piece, uint32_t vertex) {
    Vec2 centre = piece->points[vertex];
    uint32_t before = piece_previous(piece, vertex);
    bool has_sides = piece->count > 1;
    bool sees_before = has_sides && height_over(piece, before) > 0;
    bool sees_after = has_sides && height_over(piece, vertex) > 0;
    if (has_sides && !sees_before && !sees_after &&
        (vec_cross(piece->normals[before], centre) > 0 ||
         vec_cross(piece->normals[vertex], centre) < 0)) {
        return;
    }
    double radius = piece->radius;
    double distance = vec_length(centre);
    double tangent = sqrt(MAX((distance - radius) * (distance + radius), 0));
    Vec2 turn = vec_scale((Vec2){tangent, radius}, tangent / (distance * distance));
    Face face = {
        .kind = FACE_ARC,
        .near = distance - radius,
        .far = tangent,
        .centre = centre,
        .radius = radius,
        .ends = {sees_after ? side_point(piece, vertex, vertex)
                            : vec_rotate(centre, (Vec2){turn.x, -turn.y}),
                 sees_before ? side_point(piece, vertex, before) : vec_rotate(centre, turn)},
    };
    if (tangent > 0) {
        add_between_ends(horizon, &face);
    }
}

// The directions that lead into a piece from an eye on its boundary: those behind each side that
// the eye is on. There are none if the piece is too thin to be in.
static Fan fan_into(const Piece *piece, Gap gap, double tolerance) {
    Vec2 first = gap.normal;
    Vec2 last = gap.normal;
    uint32_t runs = 0;
    for (uint32_t i = 0; piece->radius == 0 && i < piece->count; i++) {
        if (height_over(piece, i) < -tolerance) {
            continue;
        }
        if (height_over(piece, piece_previous(piece, i)) < -tolerance) {
            first = piece->normals[i];
            runs++;
        }
        if (height_over(piece, piece_next(piece, i)) < -tolerance) {
            last = piece->normals[i];
        }
    }
    bool is_solid =
        piece->radius > 0 || (runs == 1 && (vec_equal(first, last) || vec_cross(first, last) > 0));
    return is_solid ? fan_between(bearing_of(vec_left(last)), bearing_of(vec_right(first)))
                    : (Fan){0};
}

// For an eye that may touch the piece or be in it. False if it sees the piece from outside.
static bool add_contact(Horizon *horizon, const Eye *eye, const Piece *piece) {
    Gap gap = piece_gap(piece, VEC_ZERO, eye->rounding);
    if (gap.distance > eye->tolerance) {
        return false;
    }
    Fan fan = gap.distance < -eye->tolerance ? FAN_ALL_ROUND : fan_into(piece, gap, eye->tolerance);
    Face contact = face_ring(0);
    horizon_add(horizon, &contact, fan);
    return fan.count > 0 || gap.distance <= MAX(on_line_margin(eye->tolerance), eye->rounding);
}

static void add_piece(Horizon *horizon, const Eye *eye, const Piece *piece, double distance) {
    if (distance <= eye->tolerance && add_contact(horizon, eye, piece)) {
        return;
    }
    for (uint32_t i = 0; i < piece->count && work_poll(eye->work, 2); i++) {
        double height = piece->count > 1 ? height_over(piece, i) : 0;
        if (height > 0) {
            add_edge(horizon, piece, i, height);
        }
        if (piece->radius > 0) {
            add_arc(horizon, piece, i);
        }
    }
}

static bool is_hidden(const Horizon *horizon, const Eye *eye, Box box, double distance) {
    return distance > eye->tolerance &&
           (distance > eye->range + eye->tolerance || horizon_hides(horizon, box, distance));
}

// A body that is being put on a horizon.
typedef struct ShadowCaster {
    Horizon *horizon;
    const Eye *eye;
    const NearBody *body;
    Occluders *occluders; // may be NULL
} ShadowCaster;

static void add_region(const ShadowCaster *caster, const NearRegion *near) {
    Horizon *horizon = caster->horizon;
    const Eye *eye = caster->eye;
    if (near->region->is_piece) {
        Piece piece = near_body_piece(caster->body, near->region, eye->rooms[0]);
        add_piece(horizon, eye, &piece, near->distance);
        Occluders *occluders = caster->occluders;
        if (occluders && occluders->count < MOST_OCCLUDERS) {
            occluders->items[occluders->count++] =
                (Occluder){caster->body, *near->region, near->box};
        }
        return;
    }
    Region regions[MOST_MERGED];
    NearRegion children[MOST_MERGED];
    uint32_t count = near_body_open(caster->body, near->region, regions, children);
    for (uint32_t i = 0; i < count && work_poll(eye->work, 4); i++) {
        if (!is_hidden(horizon, eye, children[i].box, children[i].distance)) {
            add_region(caster, &children[i]);
        }
    }
}

static void add_solid(const ShadowCaster *caster) {
    const NearBody *body = caster->body;
    Region root = region_of_shape(body->placed.shape);
    add_region(caster, &(NearRegion){&root, body->box, body->distance});
}

// Adds the part of a face whose outward normal has a share of `side`.
static void add_if_facing(Horizon *horizon, const Face *face, Range bearings, Vec2 side) {
    if (face->kind == FACE_EDGE && vec_dot(face->normal, side) < -PARALLEL) {
        horizon_add(horizon, face, (Fan){{bearings}, 1});
    }
    // An arc faces that way on one side of a diameter, and so on one side of each of its ends.
    while (face->kind == FACE_ARC && bearings.low < bearings.high) {
        Range part = bearings;
        for (int sign = -1; sign <= 1; sign += 2) {
            double end = bearing_of(vec_advance(face->centre, vec_left(side), sign * face->radius));
            part.high = end > part.low ? MIN(end, part.high) : part.high;
        }
        Vec2 middle = vec_unit(bearing_direction(bearing_middle(part)));
        Vec2 point = vec_scale(middle, face_depth(face, middle));
        if (vec_dot(vec_sub(point, face->centre), side) > 0) {
            horizon_add(horizon, face, (Fan){{part}, 1});
        }
        bearings.low = part.high;
    }
}

// A one-way body stops only the rays that first meet it on its solid side.
static void add_one_way(Horizon *horizon, const Eye *eye, const NearBody *body) {
    Horizon alone;
    if (!horizon_init(&alone, INFINITY, horizon->interest, eye->rounding, eye->work)) {
        return;
    }
    add_solid(&(ShadowCaster){&alone, eye, body, NULL});
    Vec2 side = vec_unit(body->one_way);
    // An eye that touches it is on the solid side if a short step that way leaves it.
    NearBody stepped = *body;
    Vec2 *position = &stepped.placed.transform.position;
    *position = vec_advance(*position, side, -ONE_WAY_STEP * eye->tolerance);
    bool rests = body->distance <= eye->tolerance && eye_distance(eye, &stepped) > 0;
    for (uint32_t i = 0; i + 1 < alone.sectors.count && work_poll(eye->work, 2); i++) {
        const Sector *sector = &alone.sectors.items[i];
        Range bearings = {sector[0].start, sector[1].start};
        if (sector->face->far == 0 && rests) {
            horizon_add(horizon, sector->face, (Fan){{bearings}, 1});
        }
        add_if_facing(horizon, sector->face, bearings, side);
    }
}

bool shadow_of_body(Horizon *horizon, const Eye *eye, const NearBody *body) {
    if (!horizon_init(horizon, eye->range, NULL, eye->rounding, eye->work)) {
        return false;
    }
    if (vec_is_zero(body->one_way) || eye_distance(eye, body) == 0) {
        add_solid(&(ShadowCaster){horizon, eye, body, NULL});
    } else {
        add_one_way(horizon, eye, body);
    }
    return work_ok(eye->work);
}

bool shadow_add_blockers(Horizon *horizon, const Eye *eye) {
    for (uint32_t i = 0; i < eye->blockers.count && work_poll(eye->work, 4); i++) {
        const NearBody *body = eye->blockers.items[i];
        if (is_hidden(horizon, eye, body->box, body->distance)) {
            continue;
        }
        if (vec_is_zero(body->one_way)) {
            add_solid(&(ShadowCaster){horizon, eye, body, eye->occluders});
        } else {
            add_one_way(horizon, eye, body);
        }
    }
    horizon_seal(horizon, eye->tolerance);
    return work_ok(eye->work);
}
