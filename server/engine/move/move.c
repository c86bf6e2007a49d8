// A move, from first to last: ride, get out of what it is in, go, and see where it stands.
#include "move/move.h"

#include "move/depenetrate.h"
#include "move/ledge.h"
#include "move/ride.h"
#include "move/slide.h"

static void stop(Mover *mover, Vec2 delta, Moved *moved) {
    Hit hit;
    if (mover_travel(mover, &mover->blockers, delta, &hit)) {
        moved_add_hit(moved, &hit, mover_classify(mover, hit.normal), mover->work);
        moved->velocity = vec_clip(moved->velocity, hit.normal);
    }
}

// `grip` is Coulomb friction: it is in proportion to the blow, so many light ones equal one hard
// one.
static Vec2 reflect(const Move *move, double restitution, Vec2 v, Vec2 normal) {
    double into = -vec_dot(v, normal);
    if (into <= 0) {
        return v;
    }
    Vec2 along = vec_clip(v, normal);
    double speed = vec_length(along);
    double loss = move->grip * into * (1 + restitution);
    double kept = loss < speed ? 1 - move->friction - loss / speed : 0;
    return vec_advance(vec_scale(along, kept), normal, into * restitution);
}

static void bounce(Mover *mover, Vec2 left, Moved *moved) {
    Hit hit;
    for (bool going = true; going && mover_travel(mover, &mover->blockers, left, &hit);) {
        going = moved_add_hit(moved, &hit, mover_classify(mover, hit.normal), mover->work);
        bool rests = fabs(vec_dot(moved->velocity, hit.normal)) < mover->move->rest_speed;
        double restitution = rests ? 0 : mover->move->restitution;
        left = reflect(mover->move, restitution, vec_scale(left, 1 - hit.fraction), hit.normal);
        moved->velocity = reflect(mover->move, restitution, moved->velocity, hit.normal);
    }
}

static void go(Mover *mover, Moved *moved) {
    Vec2 delta = mover->move->delta;
    switch (mover->move->mode) {
    case MOVE_SLIDE:
        slide(mover, moved);
        break;
    case MOVE_STOP:
        stop(mover, delta, moved);
        break;
    case MOVE_BOUNCE:
        bounce(mover, delta, moved);
        break;
    case MOVE_AXES:
        stop(mover, (Vec2){delta.x, 0}, moved);
        stop(mover, (Vec2){0, delta.y}, moved);
        break;
    }
    // Each stretch may end within the tolerance of a surface, and rounding may tip that over.
    mover_shift(mover, depenetrate_solids(mover).push);
}

// This, take_ride and get_out return false if the mover is stuck.
static bool take_push(Mover *mover, Depenetration out, Moved *moved) {
    if (vec_is_zero(out.push)) {
        return true;
    }
    Vec2 size = box_size(placed_tight_box(&mover->placed, mover->work));
    double most = mover->move->max_push > 0 ? mover->move->max_push : MIN(size.x, size.y) / 2;
    moved->push = vec_add(moved->push, out.push);
    moved->approximate |= out.approximate;
    moved->stuck = vec_length(out.push) > most + mover->solids.tolerance;
    mover_shift(mover, moved->stuck ? VEC_ZERO : out.push);
    return !moved->stuck;
}

// A cast passes through a body that it starts in, so it first leaves any that it would be carried
// into. One that is going the same way, such as another plank of a raft, it leaves by being
// carried.
static bool take_ride(Mover *mover, Moved *moved) {
    if (mover->move->ride.id == 0) {
        return true;
    }
    Carry carry = ride_carry(mover);
    Mover rider = ride_mount(mover);
    Depenetration out = depenetrate_solids(&rider);
    if (vec_dot(out.push, carry.delta) < 0 && !take_push(mover, out, moved)) {
        return false;
    }
    ride_take(mover, &carry);
    return true;
}

static bool get_out(Mover *mover, Moved *moved) {
    if (!take_push(mover, depenetrate_solids(mover), moved)) {
        return false;
    }
    Vec2 lift = depenetrate_platforms(mover, mover->move->one_way_margin);
    Hit hit;
    double share = mover_travel(mover, &mover->solids, lift, &hit) ? hit.fraction : 1;
    moved->push = vec_advance(moved->push, lift, share);
    return true;
}

static bool list_sensors(const Mover *mover, const Probe *probe, Moved *moved) {
    Work *work = mover->work;
    Selection sensors = mover->solids;
    sensors.layers = probe->is_body ? view_layers_met(sensors.view, probe->layer) : UINT64_MAX;
    sensors.solids = false;
    sensors.sensors = sensors.one_way = true;
    Ids crossed = {0};
    const Vec2 *corners = moved->corners.items;
    uint32_t last = moved->corners.count - 1;
    for (uint32_t i = 0; i < MAX(last, 1); i++) {
        Trace trace = {&sensors, probe->placed, vec_sub(corners[MIN(i + 1, last)], corners[i]),
                       .brief = true};
        trace.placed.transform.position = corners[i];
        if (!trace_each(&trace, &crossed, work)) {
            return false;
        }
    }
    return ids_sort(&crossed, &moved->sensors, work) &&
           results_fit(moved->sensors.count, mover->move->max_results, work);
}

bool query_move(const View *view, const Probe *probe, const Filter *filter, const Move *move,
                Moved *moved, Work *work) {
    *moved = (Moved){.velocity = move->velocity};
    Mover mover = mover_of(view, probe, filter, move, work);
    if (take_ride(&mover, moved) && get_out(&mover, moved)) {
        go(&mover, moved);
    }
    moved->position = mover_position(&mover);
    moved->corners = mover.corners;
    moved->floor = ledge_floor(&mover);
    return work_ok(work) && list_sensors(&mover, probe, moved);
}
