#include "move/solver.h"

// A wall never lifts a shape by more than its own rise. Nor does a run into it slow a fall, which
// then goes as it would alone.
static Vec2 along_wall(Vec2 motion, Vec2 normal, Vec2 up) {
    double rise = vec_dot(motion, up);
    if (rise <= 0 && vec_dot(normal, up) > 0 && vec_presses(vec_across(motion, up), normal)) {
        return vec_clip(vec_scale(up, rise), normal);
    }
    Vec2 slid = vec_clip(motion, normal);
    double lift = vec_dot(slid, up);
    return lift > MAX(rise, 0) ? vec_scale(slid, MAX(rise, 0) / lift) : slid;
}

static Slide slide_along(Vec2 motion, Vec2 up, const Surface *surface) {
    if (surface->kind >= SURFACE_STEP) {
        bool is_level = fabs(vec_cross(surface->normal, up)) <= PARALLEL;
        return (Slide){motion, surface,
                       .climbs = !is_level && vec_presses(motion, surface->normal)};
    }
    return (Slide){along_wall(motion, surface->normal, up), .guide = surface};
}

static bool is_open(const Slide *slide, Vec2 up, const Surface *surfaces, uint32_t count) {
    Vec2 way = slide->climbs ? surface_uphill(slide->guide->normal, up) : slide->motion;
    for (const Surface *other = surfaces; other < surfaces + count; other++) {
        if (other != slide->guide && vec_presses(way, other->normal)) {
            return false;
        }
    }
    return true;
}

Slide slide_solve(Vec2 motion, Vec2 up, const Surface *surfaces, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (surface_holds(surfaces[i].kind)) {
            motion = vec_clip(motion, up);
        }
    }
    Slide best = {count == 0 ? motion : VEC_ZERO, .blocked = count > 0};
    for (uint32_t i = 0; i < count; i++) {
        Slide slide = slide_along(motion, up, &surfaces[i]);
        // Standing still is always open, so of several ways it takes the one that keeps the most.
        if (is_open(&slide, up, surfaces, count) &&
            (best.blocked || vec_length_squared(slide.motion) > vec_length_squared(best.motion))) {
            best = slide;
        }
    }
    return best;
}

Ascent ascent_of(const Piece *obstacle, Vec2 normal, Vec2 up, Vec2 flattest, double most_run,
                 double tolerance) {
    Vec2 forward = surface_forward(normal, up);
    Vec2 uphill = surface_uphill(normal, up);
    double radius = obstacle->radius;
    // Both ends of a face are as far along its normal. The lean picks the upper one.
    Vec2 corner = piece_furthest_point(obstacle, vec_advance(normal, uphill, FACE_END_LEAN));
    double pace = MAX(vec_dot(uphill, forward), 0);
    Ascent ascent = {MAX(vec_dot(corner, uphill), 0), 0};
    if (radius > 0 && ascent.length <= tolerance) {
        ascent.run = MIN(vec_dot(vec_advance(corner, flattest, radius), forward), most_run);
        double aside = vec_dot(corner, forward) - ascent.run;
        double rise = vec_dot(corner, up) + sqrt(MAX(radius * radius - aside * aside, 0));
        ascent.length = MAX(rise / vec_dot(uphill, up), ascent.length);
    }
    // At the very end of a face, it must get far enough onto the next for casts to tell them apart.
    ascent.length = ascent.length > tolerance || radius > 0 ? ascent.length : 2 * tolerance;
    if (ascent.length * pace > most_run) {
        ascent.length = most_run / pace;
    }
    ascent.run = MAX(ascent.run, ascent.length * pace);
    return ascent;
}
