#include "move/ride.h"

#include "move/depenetrate.h"
#include "move/slide.h"

Ride ride_between(const View *before, const View *now, uint32_t id) {
    BodyDetails was;
    BodyDetails is;
    if (!view_find_details(before, id, &was) || !view_find_details(now, id, &is) ||
        was.birth != is.birth || was.jumps != is.jumps) {
        return (Ride){0};
    }
    const Transform *from = &was.body.placed.transform;
    const Transform *to = &is.body.placed.transform;
    bool has_moved = !vec_equal(from->position, to->position) ||
                     !vec_equal(from->rotation, to->rotation) || was.pose.scale != is.pose.scale;
    return has_moved && transform_is_invertible(from) ? (Ride){id, was.body.placed, is.body.placed}
                                                      : (Ride){0};
}

// The turn and the growth of the body, as a complex number. A flip carries nothing.
static Vec2 spin_of(const Ride *ride) {
    const Transform *from = &ride->before.transform;
    const Transform *to = &ride->now.transform;
    Vec2 turn = vec_equal(from->rotation, to->rotation)
                    ? (Vec2){1, 0}
                    : vec_rotate(to->rotation, (Vec2){from->rotation.x, -from->rotation.y});
    return vec_scale(turn, transform_scale(to) / transform_scale(from));
}

// With no `up`, the world is seen from above, and the point under a shape is its own position.
Carry ride_carry(const Mover *mover) {
    const Ride *ride = &mover->move->ride;
    Separation separation;
    Site site;
    bool seated = !vec_is_zero(mover->up) &&
                  pair_separation(&mover->placed, &ride->before, 2 * mover_slack(mover),
                                  mover->solids.tolerance, &separation, &site, mover->work) &&
                  separation.depth <= 0;
    Vec2 pivot = ride->before.transform.position;
    Vec2 arm = vec_sub(seated ? site.point : mover_position(mover), pivot);
    Vec2 swing = vec_sub(vec_rotate(arm, spin_of(ride)), arm);
    return (Carry){vec_add(vec_sub(ride->now.transform.position, pivot), swing), seated};
}

Mover ride_mount(const Mover *mover) {
    Mover rider = *mover;
    rider.solids.never = rider.blockers.never = mover->move->ride.id;
    return rider;
}

// The way up or down, of at most `reach`, that puts the mover back on the body.
static Vec2 way_to_seat(const Mover *mover, double reach) {
    const Placed *body = &mover->move->ride.now;
    Vec2 down = vec_scale(mover->up, -reach);
    Impact impact;
    if (!pair_cast(&mover->placed, down, body, mover->solids.tolerance, &impact, NULL,
                   mover->work)) {
        return VEC_ZERO;
    }
    return impact.inside ? depenetrate_along(mover, body, vec_negate(down))
                         : vec_scale(down, impact.fraction);
}

void ride_take(Mover *mover, const Carry *carry) {
    Mover rider = ride_mount(mover);
    rider.move = &(Move){.delta = carry->delta};
    slide(&rider, &(Moved){0});
    // The shape does not turn with the body, and a wall may have held it back on a slope.
    Vec2 lost = vec_sub(vec_add(mover_position(mover), carry->delta), mover_position(&rider));
    double tilt = vec_length(vec_sub(spin_of(&mover->move->ride), (Vec2){1, 0}));
    double slip = vec_length(lost) + tilt * vec_length(box_size(placed_box(&mover->placed)));
    rider.move = mover->move;
    if (carry->seated && slip > 0) {
        double reach = slip * (1 + mover_gradient(mover)) + DROP_TOLERANCES * mover_slack(mover);
        Hit hit;
        mover_travel(&rider, &rider.blockers, way_to_seat(&rider, reach), &hit);
    }
    mover->placed = rider.placed;
    mover->corners = rider.corners;
}
