#include "geom/border.h"

uint32_t border_count(const Piece *piece) {
    if (piece->count == 1) {
        return 1;
    }
    return piece->radius > 0 ? 2 * piece->count : piece->count;
}

Border border_of(const Piece *piece, uint32_t index) {
    double radius = piece->radius;
    if (piece->count == 1) {
        Vec2 centre = piece->points[0];
        Vec2 start = {centre.x + radius, centre.y};
        return (Border){.ends = {start, start}, .centre = centre, .radius = radius};
    }
    uint32_t edge = radius > 0 ? index / 2 : index;
    uint32_t next = piece_next(piece, edge);
    Vec2 normal = piece->normals[edge];
    Vec2 vertex = piece->points[next];
    Vec2 end = vec_advance(vertex, normal, radius);
    if (radius > 0 && index % 2 == 1) {
        Vec2 turned = piece->normals[next];
        return (Border){
            {end, vec_advance(vertex, turned, radius)}, {normal, turned}, vertex, radius};
    }
    return (Border){.ends = {vec_advance(piece->points[edge], normal, radius), end},
                    .normals = {normal, normal}};
}

Box border_box(const Border *border) {
    if (border->radius > 0) {
        return box_grow(box_of_point(border->centre), border->radius);
    }
    return box_union(box_of_point(border->ends[0]), box_of_point(border->ends[1]));
}

// Whether a point of its line or circle is between its ends. An arc is at most half a turn.
static bool holds(const Border *border, Vec2 point, double rounding) {
    if (border->radius > 0) {
        Vec2 outward = vec_sub(point, border->centre);
        return vec_cross(border->normals[0], outward) >= -rounding &&
               vec_cross(outward, border->normals[1]) >= -rounding &&
               vec_dot(outward, vec_add(border->normals[0], border->normals[1])) >= -rounding;
    }
    Vec2 along = vec_left(border->normals[0]);
    return vec_dot(vec_sub(point, border->ends[0]), along) >= -rounding &&
           vec_dot(vec_sub(point, border->ends[1]), along) <= rounding;
}

Vec2 border_nearest(const Border *border) {
    Vec2 foot = vec_scale(border->normals[0], vec_dot(border->ends[0], border->normals[0]));
    if (border->radius > 0) {
        foot = vec_is_zero(border->centre)
                   ? border->ends[0]
                   : vec_advance(border->centre, vec_unit(border->centre), -border->radius);
    }
    if (holds(border, foot, 0)) {
        return foot;
    }
    return border->ends[vec_length_squared(border->ends[1]) < vec_length_squared(border->ends[0])];
}

double border_furthest(const Border *border) {
    if (border->radius > 0) {
        return vec_length(border->centre) + border->radius;
    }
    double first = vec_length_squared(border->ends[0]);
    double last = vec_length_squared(border->ends[1]);
    return sqrt(MAX(first, last));
}

static uint32_t cross_lines(const Border *a, const Border *b, Vec2 points[2]) {
    Vec2 along = vec_left(a->normals[0]);
    double rate = vec_dot(along, b->normals[0]);
    if (fabs(rate) <= ROUNDING) {
        return 0;
    }
    double height = vec_dot(vec_sub(b->ends[0], a->ends[0]), b->normals[0]);
    points[0] = vec_advance(a->ends[0], along, height / rate);
    return 1;
}

// Where a circle meets the line that lies `height` from its centre along `normal`.
static uint32_t cross_chord(const Border *arc, Vec2 normal, double height, double rounding,
                            Vec2 points[2]) {
    double room = arc->radius - fabs(height);
    if (room < -rounding) {
        return 0;
    }
    // Near a tangent, the square root would magnify rounding error: 1e-16 becomes 1e-8.
    double half = room <= rounding / 2 ? 0 : sqrt(room * (arc->radius + fabs(height)));
    Vec2 middle = vec_advance(arc->centre, normal, height);
    points[0] = vec_advance(middle, vec_left(normal), half);
    points[1] = vec_advance(middle, vec_left(normal), -half);
    return half > 0 ? 2 : 1;
}

// `a` is the smaller, which keeps its chord precise.
static uint32_t cross_circles(const Border *a, const Border *b, double rounding, Vec2 points[2]) {
    Path between = path_along(a->centre, vec_sub(b->centre, a->centre));
    double apart = between.length;
    if (apart <= rounding) {
        return 0;
    }
    double height = ((apart - b->radius) * (apart + b->radius) + a->radius * a->radius) / 2 / apart;
    return cross_chord(a, between.direction, height, rounding, points);
}

uint32_t border_cross(const Border *a, const Border *b, double rounding, Vec2 points[2]) {
    if (a->radius > b->radius) {
        return border_cross(b, a, rounding, points);
    }
    uint32_t count;
    if (b->radius == 0) {
        count = cross_lines(a, b, points);
    } else if (a->radius == 0) {
        double height = vec_dot(vec_sub(a->ends[0], b->centre), a->normals[0]);
        count = cross_chord(b, a->normals[0], height, rounding, points);
    } else {
        count = cross_circles(a, b, rounding, points);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (holds(a, points[i], rounding) && holds(b, points[i], rounding)) {
            points[kept++] = points[i];
        }
    }
    return kept;
}
