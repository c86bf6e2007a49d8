#include "sight/face.h"

double face_depth(const Face *face, Vec2 direction) {
    if (face->near == face->far) {
        return face->near;
    }
    double length = vec_length(direction);
    double depth;
    if (face->kind == FACE_EDGE) {
        double rate = vec_dot(face->normal, direction);
        depth = rate > 0 ? face->height * length / rate : INFINITY;
    } else {
        double aside = vec_cross(direction, face->centre) / length;
        double squared = (face->radius - aside) * (face->radius + aside);
        depth = vec_dot(direction, face->centre) / length - sqrt(MAX(squared, 0));
    }
    return clamp(depth, face->near, face->far);
}

// Ends the range at the bearing of `point`, if that lies well within it.
static void cut_at(Range *bearings, Vec2 point) {
    double bearing = vec_is_zero(point) ? INFINITY : bearing_of(point);
    if (bearing > bearings->low + ROUNDING && bearing < bearings->high - ROUNDING) {
        bearings->high = bearing;
    }
}

// Two lines cross once, so the ends of the range tell all. Depths are compared cross-multiplied.
static Lead contest_edges(const Face *a, const Face *b, Range bearings, double flush) {
    Vec2 advantage = vec_sub(vec_scale(a->normal, b->height), vec_scale(b->normal, a->height));
    bool keeps_up = true;
    bool gets_ahead = false;
    for (int end = 0; end < 2; end++) {
        Vec2 direction = bearing_direction(end ? bearings.high : bearings.low);
        double ahead = vec_dot(advantage, direction);
        double slack = flush * fabs(vec_dot(a->normal, direction) * vec_dot(b->normal, direction));
        keeps_up &= ahead >= -slack;
        gets_ahead |= ahead > 0;
    }
    if (keeps_up || !gets_ahead) {
        return (Lead){keeps_up, bearings.high};
    }
    Vec2 crossing = vec_left(advantage);
    cut_at(&bearings, vec_dot(crossing, a->normal) > 0 ? crossing : vec_negate(crossing));
    Vec2 middle = bearing_direction(bearing_middle(bearings));
    return (Lead){vec_dot(advantage, middle) >= 0, bearings.high};
}

// Cuts where a circle meets the line that is `offset` from its centre along `normal`. If they only
// touch or miss, it cuts where they come nearest, so that the two are never compared just there.
static void cut_at_chord(Range *bearings, const Face *circle, Vec2 normal, double offset,
                         double flush) {
    double radius = circle->radius;
    Vec2 foot = vec_advance(circle->centre, normal, clamp(offset, -radius, radius));
    double half = radius - fabs(offset) > flush ? sqrt((radius - offset) * (radius + offset)) : 0;
    cut_at(bearings, vec_advance(foot, vec_left(normal), half));
    cut_at(bearings, vec_advance(foot, vec_left(normal), -half));
}

Lead face_contest(const Face *first, const Face *second, Range bearings, double flush) {
    if (first->kind == FACE_EDGE && second->kind == FACE_EDGE) {
        return contest_edges(first, second, bearings, flush);
    }
    // Of two circles, the smaller gives the more exact crossings.
    bool first_is_circle =
        second->kind == FACE_EDGE || (first->kind != FACE_EDGE && first->radius < second->radius);
    const Face *circle = first_is_circle ? first : second;
    const Face *other = first_is_circle ? second : first;
    if (other->kind == FACE_EDGE) {
        double offset = other->height - vec_dot(other->normal, circle->centre);
        cut_at_chord(&bearings, circle, other->normal, offset, flush);
    } else {
        Path between = path_along(circle->centre, vec_sub(other->centre, circle->centre));
        double larger_by = other->radius - circle->radius;
        if (between.length + larger_by <= flush) {
            return (Lead){true, bearings.high};
        }
        if (between.length > 0) {
            // Two circles cross on their radical axis.
            double excess = larger_by * (other->radius + circle->radius) / between.length;
            cut_at_chord(&bearings, circle, between.direction, (between.length - excess) / 2,
                         flush);
        }
    }
    Vec2 middle = bearing_direction(bearing_middle(bearings));
    return (Lead){face_depth(first, middle) <= face_depth(second, middle), bearings.high};
}
