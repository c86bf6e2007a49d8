#include "move/ledge.h"

#include "move/footing.h"

// A riser of more faces than this is no step.
#define MOST_STEP_FACES 256

// Just enough to be past an edge, or before it.
static double probe_offset(const Mover *mover) {
    double size = MAX(mover->move->step_height, mover->move->snap);
    return MAX(size * LEDGE_PROBE, LEDGE_PROBE_TOLERANCES * mover_slack(mover));
}

static Placed point_at(Vec2 position) {
    return (Placed){shape_point(), transform_at(position)};
}

static double height_above_base(const Mover *mover, Vec2 point) {
    Vec2 up = mover->up;
    Placed upright = mover->placed; // turned until `up` is +x
    upright.transform.position = VEC_ZERO;
    upright.transform.rotation = vec_rotate(upright.transform.rotation, (Vec2){up.x, -up.y});
    double base = placed_tight_box(&upright, mover->work).min.x;
    return vec_dot(vec_sub(point, mover_position(mover)), up) - base;
}

// Whether it rests on the edge of a floor, less than `height` above its own lowest point.
static bool rests_on_edge(const Mover *mover, const Hit *wall, double height) {
    if (height <= 0 || vec_dot(wall->normal, mover->up) <= PARALLEL ||
        height_above_base(mover, wall->point) >= height) {
        return false;
    }
    double offset = probe_offset(mover);
    double reach = offset * (1 + mover_gradient(mover));
    Vec2 past = vec_advance(wall->point, surface_forward(wall->normal, mover->up), offset);
    Trace feeler = {&mover->blockers, point_at(vec_advance(past, mover->up, reach)),
                    vec_scale(mover->up, -2 * reach), .brief = true};
    Hit top;
    return trace_first(&feeler, &top, mover->work) &&
           mover_classify(mover, top.normal) == SURFACE_FLOOR;
}

// Climbs a wall, face by face, until it stands on a floor. `top` is where it touches that.
static bool climb_to_floor(Mover *mover, Hit wall, Hit *top) {
    Vec2 up = mover->up;
    Vec2 forward = surface_forward(wall.normal, up);
    Vec2 flattest = vec_unit(
        vec_advance(vec_scale(up, mover->max_slope.x + FLOOR_INSET), forward, -mover->max_slope.y));
    double highest = mover_height(mover) + mover->move->step_height + mover_slack(mover);
    double offset = probe_offset(mover);
    *top = wall;
    for (int face = 0; face < MOST_STEP_FACES; face++) {
        Vec2 normal = top->normal;
        if (mover_classify(mover, normal) == SURFACE_FLOOR) {
            return true;
        }
        if (vec_dot(normal, up) < -PARALLEL || vec_dot(normal, forward) >= 0) {
            return false;
        }
        Ascent ascent = footing_ascent(mover, normal, flattest, INFINITY);
        Vec2 uphill = surface_uphill(normal, up);
        double room = (highest - mover_height(mover)) / vec_dot(uphill, up);
        double length = MIN(ascent.length, room);
        Vec2 level = vec_scale(forward, ascent.run - length * vec_dot(uphill, forward) + offset);
        if (mover_climb(mover, normal, length, top)) {
            continue;
        }
        // Out of room on an arc, it may yet meet the next surface by going level.
        if (ascent.length > room) {
            return mover_travel(mover, &mover->blockers, level, top) &&
                   mover_classify(mover, top->normal) == SURFACE_FLOOR;
        }
        if (!mover_travel(mover, &mover->blockers, level, top)) {
            return mover_drop(mover, offset * (1 + mover_gradient(mover)), top) &&
                   mover_classify(mover, top->normal) == SURFACE_FLOOR;
        }
    }
    return false;
}

// A round shape needs little lift to get onto a high edge, so the edge itself is measured too: from
// the shape's lowest point or, on a slope, from the ground just before the edge.
static bool is_low_enough(const Mover *foot, Vec2 edge, Vec2 forward) {
    double most = foot->move->step_height;
    Mover feeler = *foot;
    feeler.placed = point_at(vec_advance(edge, forward, -2 * probe_offset(foot)));
    return height_above_base(foot, edge) <= most + mover_slack(foot) ||
           mover_descend(&feeler, most);
}

static bool is_wide_enough(const Mover *mover, Vec2 edge, Vec2 forward) {
    double width = mover->move->step_width;
    double offset = probe_offset(mover);
    Vec2 above = vec_advance(edge, mover->up, width * mover_gradient(mover) + offset);
    Trace ray = {&mover->solids, point_at(above), vec_scale(forward, width - offset),
                 .brief = true};
    Hit hit;
    return width <= offset || !trace_first(&ray, &hit, mover->work);
}

static bool is_step(const Mover *mover, const Hit *wall) {
    const Move *move = mover->move;
    Vec2 up = mover->up;
    bool leans = vec_dot(wall->normal, up) > PARALLEL;
    bool presses = vec_presses(vec_across(move->delta, up), wall->normal);
    Mover summit = *mover;
    Hit top;
    // One that is neither walking nor pressing on is falling, and slides off.
    if (move->step_height <= 0 || !(presses || (leans && mover_snap(mover) > 0)) ||
        !climb_to_floor(&summit, *wall, &top)) {
        return false;
    }
    double spare = move->step_height - (mover_height(&summit) - mover_height(mover));
    bool grounded = mover->climbed || mover_snap(mover) > 0 || (leans && !mover_jumps(mover));
    Vec2 forward = surface_forward(wall->normal, up);
    Mover foot = *mover;
    // On an edge it is half way up already, and needs no floor at the foot.
    bool is_in_reach =
        (!mover_jumps(mover) && rests_on_edge(mover, wall, INFINITY) &&
         is_low_enough(mover, top.point, forward)) ||
        (mover_descend(&foot, grounded ? spare : 0) && is_low_enough(&foot, top.point, forward));
    return is_in_reach && is_wide_enough(mover, top.point, forward);
}

SurfaceKind ledge_classify(const Mover *mover, const Hit *hit) {
    SurfaceKind kind = mover_classify(mover, hit->normal);
    if (kind != SURFACE_WALL || !mover->walks) {
        return kind;
    }
    if (is_step(mover, hit)) {
        return SURFACE_STEP;
    }
    return rests_on_edge(mover, hit, mover_snap(mover)) ? SURFACE_EDGE : SURFACE_WALL;
}

// It tries to fall by its own size, since a shorter fall may go deep into no side of a narrow gap.
static bool is_wedged(const Mover *mover) {
    Mover trial = *mover;
    double slack = mover_slack(mover);
    double depth = vec_length(box_size(placed_box(&mover->placed))) + CLIMB_TOLERANCES * slack;
    return mover_descend(&trial, depth) && mover_height(mover) - mover_height(&trial) <= 2 * slack;
}

uint32_t ledge_floor(const Mover *mover) {
    Footing footing = footing_of(mover);
    if (footing.floor.body != 0 || !mover->walks) {
        return footing.floor.body;
    }
    if (footing.slope.body != 0 && surface_holds(ledge_classify(mover, &footing.slope))) {
        return footing.slope.body;
    }
    return footing.leans_on != 0 && is_wedged(mover) ? footing.leans_on : 0;
}
