#include "move/slide.h"

#include "move/footing.h"
#include "move/ledge.h"

// Floors never end a move, however many it passes, so they leave room in the list for walls.
#define MOST_FLOOR_HITS 12

// One place on the way. Every surface that is met there is solved for anew with the motion that the
// shape brought along, so the order in which the casts find them does not matter.
typedef struct SlideState {
    Vec2 position;
    Vec2 motion;
    Vec2 velocity;
    Vec2 came_along; // the normal of the surface that led here, or zero
    // The cast that led here, and each from here, may add a wall and the floor at its foot.
    Surface surfaces[2 * (1 + MOST_HITS)];
    uint32_t count;
    uint32_t casts;
} SlideState;

static bool same_normal(Vec2 a, Vec2 b) {
    return vec_dot(a, b) > 1 - PARALLEL;
}

// False if it was known already.
static bool add_surface(SlideState *state, Vec2 normal, SurfaceKind kind) {
    for (uint32_t i = 0; i < state->count; i++) {
        if (vec_equal(state->surfaces[i].normal, normal)) {
            return false;
        }
    }
    state->surfaces[state->count++] = (Surface){normal, kind};
    return true;
}

// Takes note of a hit. False if the move ends with it.
static bool gather(const Mover *mover, SlideState *state, const Hit *hit, Moved *moved) {
    SurfaceKind kind = ledge_classify(mover, hit);
    if (!add_surface(state, hit->normal, kind)) {
        return false;
    }
    // No cast would find a floor at the foot of a slope until the shape had slid a little.
    if (kind == SURFACE_WALL && vec_dot(hit->normal, mover->up) > PARALLEL) {
        Hit floor = footing_of(mover).floor;
        if (floor.body != 0) {
            add_surface(state, floor.normal, SURFACE_FLOOR);
        }
    }
    if (kind == SURFACE_EDGE && vec_presses(vec_across(state->motion, mover->up), hit->normal)) {
        kind = SURFACE_WALL;
    }
    bool is_listed = kind != SURFACE_STEP && !same_normal(hit->normal, state->came_along) &&
                     (!surface_holds(kind) || moved->hits.count < MOST_FLOOR_HITS);
    return !is_listed || moved_add_hit(moved, hit, kind, mover->work);
}

// Only a fall may take it against its delta. Otherwise it would rock to and fro in a hollow.
static bool turns_back(const Mover *mover, Vec2 motion) {
    Vec2 delta = mover->move->delta;
    bool falls = vec_presses(motion, mover->up) && vec_dot(delta, mover->up) < 0;
    return !falls && vec_presses(motion, vec_unit(delta)) &&
           vec_length(motion) > mover->blockers.tolerance;
}

// One straight stretch of the way.
typedef struct Stride {
    Vec2 way;
    double share; // of the motion, that it uses up
} Stride;

// A climb goes only as far as the floor does, so that a crest is no ramp.
static Stride stride_of(const Mover *mover, const Slide *slide) {
    if (!slide->climbs) {
        return (Stride){slide->motion, 1};
    }
    Vec2 up = mover->up;
    Vec2 normal = slide->guide->normal;
    Vec2 forward = surface_forward(normal, up);
    double run = vec_dot(slide->motion, forward);
    Vec2 way = vec_scale(surface_uphill(normal, up), footing_ascent(mover, normal, up, run).length);
    double share = vec_dot(way, forward) / run;
    return (Stride){way, share < 1 - ROUNDING ? share : 1};
}

// What is left after some of a stride. A jump is not made higher by a step.
static Vec2 motion_left(const Slide *slide, Vec2 up, Stride gone) {
    Vec2 left = vec_scale(slide->motion, 1 - gone.share);
    if (!slide->climbs || slide->guide->kind != SURFACE_STEP) {
        return left;
    }
    double rise = vec_dot(vec_sub(slide->motion, gone.way), up);
    return vec_advance(vec_across(left, up), up, MAX(rise, 0));
}

static void collide_and_slide(Mover *mover, Moved *moved) {
    Vec2 up = mover->up;
    SlideState here = {mover_position(mover), mover->move->delta, .velocity = moved->velocity};
    for (bool going = true; work_ok(mover->work);) {
        Slide slide = slide_solve(here.motion, up, here.surfaces, here.count);
        moved->velocity = slide_solve(here.velocity, up, here.surfaces, here.count).motion;
        if ((slide.blocked && !mover->walks) || turns_back(mover, slide.motion)) {
            moved->velocity = VEC_ZERO;
            return;
        }
        if (!going || here.casts++ == MOST_HITS) {
            return;
        }
        Stride stride = stride_of(mover, &slide);
        if (slide.climbs) {
            mover->climbed = true;
            mover->foothold = mover_position(mover);
        }
        Hit hit;
        bool met = slide.climbs
                       ? mover_climb(mover, slide.guide->normal, vec_length(stride.way), &hit)
                       : mover_travel(mover, &mover->blockers, stride.way, &hit);
        if (!met && stride.share == 1 && !(slide.climbs && mover_jumps(mover))) {
            return;
        }
        double fraction = met ? hit.fraction : 1;
        Stride gone = {vec_scale(stride.way, fraction), MIN(stride.share * fraction, 1)};
        bool has_left =
            vec_length(vec_sub(mover_position(mover), here.position)) > mover_slack(mover);
        if (has_left || !met) {
            here.motion = motion_left(&slide, up, gone);
            here.velocity = moved->velocity;
            here.came_along = slide.guide ? slide.guide->normal : VEC_ZERO;
            here.count = 0;
        } else {
            here.motion = vec_scale(here.motion, 1 - gone.share);
        }
        if (has_left) {
            here.position = mover_position(mover);
            here.casts = 0;
        }
        if (met) {
            hit.fraction = gone.share;
            going = gather(mover, &here, &hit, moved);
        }
    }
}

// Whether the floor that it has landed on is the one that it climbed: it could walk back up there.
static bool can_walk_back(Mover mover) {
    Vec2 foothold = mover.foothold;
    Move back = *mover.move;
    back.delta = vec_across(vec_sub(foothold, mover_position(&mover)), mover.up);
    mover.move = &back;
    Moved moved = {0};
    collide_and_slide(&mover, &moved);
    return !moved.hit_wall && !moved.hit_ceiling &&
           mover_height(&mover) >= vec_dot(foothold, mover.up) - mover_slack(&mover);
}

// Puts it on a floor that is at most `depth` below, if need be at the foot of a wall.
static bool land(Mover *mover, double depth) {
    double bottom = mover_height(mover) - depth;
    Hit hit;
    return mover_drop(mover, depth, &hit) && (surface_holds(ledge_classify(mover, &hit)) ||
                                              mover_descend(mover, mover_height(mover) - bottom));
}

static void keep_to_the_ground(Mover *mover) {
    Mover trial = *mover;
    if (mover_snap(mover) > 0 && land(&trial, mover_snap(mover))) {
        *mover = trial;
        return;
    }
    if (mover->climbed && !mover_jumps(mover)) {
        // It has gone level since the crest, and the floor may have fallen away beneath it.
        Vec2 since = vec_sub(mover_position(mover), mover->foothold);
        double depth = MAX(vec_dot(since, mover->up), 0) + mover->move->step_height +
                       vec_length(vec_across(since, mover->up)) * mover_gradient(mover);
        trial = *mover;
        if (land(&trial, depth) &&
            mover_height(mover) - mover_height(&trial) > mover_slack(mover) &&
            can_walk_back(trial)) {
            *mover = trial;
        }
    }
}

void slide(Mover *mover, Moved *moved) {
    collide_and_slide(mover, moved);
    if (mover->walks) {
        keep_to_the_ground(mover);
    }
}
