#include "world/view_private.h"

View view_of_state(const State *state, const Rules *rules) {
    static const Tree EMPTY_TREE;
    const Tree *static_tree = state->static_tree ? &state->static_tree->tree : &EMPTY_TREE;
    return (View){.state = state, .rules = rules, .static_tree = static_tree};
}

double view_time(const View *view) {
    return view->time;
}

const Rules *view_rules(const View *view) {
    return view->rules;
}

bool view_has_its_own_rules(const View *view) {
    return view->rules_revision == view->rules->revision;
}

double view_tolerance(const View *view) {
    return view->rules->tolerance;
}

uint64_t view_layers_met(const View *view, uint8_t layer) {
    return view->rules->met[layer];
}

static double mix(double from, double to, double share) {
    return from == to ? from : from + (to - from) * share;
}

BlendedPose view_blend(const View *view, Slot slot) {
    const State *state = view->state;
    BlendedPose pose = {*state_position(state, slot), state_oriented(state, slot)->angle,
                        state_props(state, slot)->scale};
    if (!view->later || !state_shares_path(state, view->later, slot)) {
        return pose;
    }
    Vec2 end = *state_position(view->later, slot);
    pose.position.x = mix(pose.position.x, end.x, view->blend);
    pose.position.y = mix(pose.position.y, end.y, view->blend);
    pose.scale = mix(pose.scale, state_props(view->later, slot)->scale, view->blend);
    double end_angle = state_oriented(view->later, slot)->angle;
    if (end_angle != pose.angle) {
        pose.angle += trig_shorter_arc(pose.angle, end_angle) * view->blend;
    }
    return pose;
}

void view_place_blended(const View *view, Slot slot, Placed *placed) {
    const OrientedShape *oriented = state_oriented(view->state, slot);
    BlendedPose pose = view_blend(view, slot);
    *placed = placed_of(state_shape(view->state, slot), pose.position, oriented, pose.scale);
    if (pose.angle != oriented->angle) {
        placed->transform.rotation = trig_rotation(pose.angle);
    }
}

bool view_find(const View *view, uint32_t id, Body *body) {
    Slot slot = state_find(view->state, id);
    if (slot == NO_SLOT) {
        return false;
    }
    view_read(view, slot, body);
    return true;
}

bool view_find_details(const View *view, uint32_t id, BodyDetails *details) {
    Slot slot = state_find(view->state, id);
    if (slot == NO_SLOT) {
        return false;
    }
    const OrientedShape *oriented = state_oriented(view->state, slot);
    const char *label = state_extras(view->state, slot)->label;
    BlendedPose pose = view_blend(view, slot);
    view_read(view, slot, &details->body);
    details->pose = (Pose){pose.position, pose.angle, pose.scale, oriented->flips & FLIP_X,
                           oriented->flips & FLIP_Y};
    details->shape_id = oriented->shape_id;
    details->edited = !oriented->shape;
    details->layer = view->rules->names[details->body.layer];
    details->label = label ? label : "";
    details->birth = state_props(view->state, slot)->birth;
    details->jumps = oriented->jumps;
    return true;
}

const Shape *view_find_shape(const View *view, uint32_t id) {
    return state_find_shape(view->state, id);
}
