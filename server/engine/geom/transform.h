// Where a shape stands: world point = position + rotate(scale * flip(local point)).
#pragma once

#include "geom/box.h"
#include "geom/tolerances.h"
#include "geom/trig.h"

// As the client gives it.
typedef struct Pose {
    Vec2 position;
    double angle;
    double scale; // positive
    bool flip_x;
    bool flip_y;
} Pose;

// A pose that is ready to apply.
typedef struct Transform {
    Vec2 position;
    Vec2 rotation; // (cosine, sine)
    Vec2 stretch;  // the scale along each local axis, negative where it is flipped
} Transform;

static inline Transform transform_at(Vec2 position) {
    return (Transform){position, {1, 0}, {1, 1}};
}

static inline Transform transform_of_pose(const Pose *pose) {
    Vec2 stretch = {pose->flip_x ? -pose->scale : pose->scale,
                    pose->flip_y ? -pose->scale : pose->scale};
    return (Transform){pose->position, trig_rotation(pose->angle), stretch};
}

static inline double transform_scale(const Transform *transform) {
    return fabs(transform->stretch.x);
}

static inline void transform_move(Transform *transform, Vec2 delta, double turn) {
    transform->position = vec_add(transform->position, delta);
    if (turn != 0) {
        transform->rotation = vec_rotate(transform->rotation, trig_rotation(turn));
    }
}

// Keeps the flips.
static inline void transform_resize(Transform *transform, double scale) {
    transform->stretch =
        (Vec2){copysign(scale, transform->stretch.x), copysign(scale, transform->stretch.y)};
}

// Whether it reverses the order of a polygon's points.
static inline bool transform_mirrors(const Transform *transform) {
    return (transform->stretch.x < 0) != (transform->stretch.y < 0);
}

// Without the position.
static inline Vec2 transform_offset(const Transform *transform, Vec2 local) {
    Vec2 stretched = {local.x * transform->stretch.x, local.y * transform->stretch.y};
    return vec_rotate(stretched, transform->rotation);
}

static inline Vec2 transform_point(const Transform *transform, Vec2 local) {
    return vec_add(transform->position, transform_offset(transform, local));
}

// Keeps the length.
static inline Vec2 transform_direction(const Transform *transform, Vec2 local) {
    Vec2 flipped = {local.x * copysign(1, transform->stretch.x),
                    local.y * copysign(1, transform->stretch.y)};
    return vec_rotate(flipped, transform->rotation);
}

// Whether local coordinates of far points can be squared without overflow.
static inline bool transform_is_invertible(const Transform *transform) {
    return transform_scale(transform) > LEAST_LENGTH;
}

// The inverse of transform_offset.
static inline Vec2 transform_local_offset(const Transform *transform, Vec2 offset) {
    Vec2 turned = vec_rotate(offset, (Vec2){transform->rotation.x, -transform->rotation.y});
    return (Vec2){turned.x / transform->stretch.x, turned.y / transform->stretch.y};
}

static inline Vec2 transform_local_point(const Transform *transform, Vec2 point) {
    return transform_local_offset(transform, vec_sub(point, transform->position));
}

// The box around a transformed box, which must not be empty. Exact but for rounding.
static inline Box transform_box(const Transform *transform, Box local) {
    Vec2 centre = transform_point(transform, box_centre(local));
    Vec2 half = vec_scale(box_size(local), transform_scale(transform) / 2);
    double cosine = fabs(transform->rotation.x);
    double sine = fabs(transform->rotation.y);
    Vec2 reach = {cosine * half.x + sine * half.y, sine * half.x + cosine * half.y};
    return (Box){vec_sub(centre, reach), vec_add(centre, reach)};
}
