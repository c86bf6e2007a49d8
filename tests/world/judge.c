#include "judge.h"

#include <check.h>
#include <string.h>

#include "query/contacts.h"

// check's own assertions write to a pipe even when they hold, which is too slow for these loops.
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            ck_abort_msg("%s", #condition);                                                        \
        }                                                                                          \
    } while (0)

static bool has_path(const ModelBody *from, const ModelBody *to) {
    return from->spec.id && from->life == to->life && from->jumps == to->jumps;
}

ModelState model_blend(const ModelState *earlier, const ModelState *later, double time) {
    if (time == earlier->time || time == later->time) {
        return time == earlier->time ? *earlier : *later;
    }
    ModelState state = *earlier;
    double share = (time - earlier->time) / (later->time - earlier->time);
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        if (has_path(&earlier->bodies[i], &later->bodies[i])) {
            Pose *pose = &state.bodies[i].spec.pose;
            const Pose *end = &later->bodies[i].spec.pose;
            pose->position =
                vec_advance(pose->position, vec_sub(end->position, pose->position), share);
            pose->angle += trig_shorter_arc(pose->angle, end->angle) * share;
            pose->scale += (end->scale - pose->scale) * share;
        }
    }
    return state;
}

static Placed place(const ModelState *state, uint32_t index) {
    const BodySpec *spec = &state->bodies[index].spec;
    const Shape *shape = spec->own_shape ? spec->own_shape : state->shapes[spec->shape_id];
    return (Placed){shape, transform_of_pose(&spec->pose)};
}

static Box box_of(const ModelState *state, uint32_t index) {
    Placed placed = place(state, index);
    return state->bodies[index].spec.id ? placed_tight_box(&placed, &(Work){0}) : BOX_EMPTY;
}

static bool is_removed(const ModelState *state, const WorldModel *model, uint32_t index) {
    return state->bodies[index].life != model->now.bodies[index].life;
}

static void judge_body(const BodyDetails *got, const BodySpec *spec, Placed placed) {
    const Transform *transform = &got->body.placed.transform;
    REQUIRE(got->body.id == spec->id && got->shape_id == spec->shape_id);
    REQUIRE(got->body.placed.shape == placed.shape);
    REQUIRE(vec_equal(transform->position, placed.transform.position));
    REQUIRE(vec_equal(transform->rotation, placed.transform.rotation));
    REQUIRE(vec_equal(transform->stretch, placed.transform.stretch));
    REQUIRE(vec_equal(got->pose.position, spec->pose.position));
    REQUIRE(got->pose.angle == spec->pose.angle && got->pose.scale == spec->pose.scale);
    REQUIRE(got->pose.flip_x == spec->pose.flip_x && got->pose.flip_y == spec->pose.flip_y);
    REQUIRE(vec_equal(got->body.one_way, spec->one_way) && got->body.group == spec->group);
    REQUIRE(got->body.fixed == spec->fixed && got->body.sensor == spec->sensor);
    REQUIRE(got->body.continuous == spec->continuous);
    REQUIRE(strcmp(got->layer, spec->layer) == 0 && strcmp(got->label, spec->label) == 0);
}

void judge_bodies(const View *view, const ModelState *state, const WorldModel *model, Work *work) {
    IdList list;
    REQUIRE(view_list_bodies(view, NULL, &list, work));
    uint32_t count = 0;
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        BodyDetails details;
        bool found = view_find_details(view, model_id(i), &details);
        REQUIRE(found == (state->bodies[i].spec.id != 0));
        if (found) {
            REQUIRE(count < list.count && list.ids[count++] == model_id(i));
            REQUIRE(details.body.removed == is_removed(state, model, i));
            judge_body(&details, &state->bodies[i].spec, place(state, i));
        }
    }
    REQUIRE(count == list.count);
    REQUIRE(view_list_shapes(view, NULL, &list, work));
    count = 0;
    for (uint32_t id = 1; id <= MODEL_SHAPES; id++) {
        REQUIRE(view_find_shape(view, id) == state->shapes[id]);
        REQUIRE(!state->shapes[id] || (count < list.count && list.ids[count++] == id));
    }
    REQUIRE(count == list.count);
}

typedef struct Visits {
    uint8_t counts[MODEL_BODIES];
    double limit;
} Visits;

static double count_visit(void *context, const Body *body) {
    Visits *visits = context;
    visits->counts[model_index(body->id)]++;
    return visits->limit;
}

// Whether the origin, moving by `delta`, enters the box.
static bool is_crossed(Box box, Vec2 delta) {
    double enter = 0;
    double leave = 1;
    const double sides[2][3] = {{box.min.x, box.max.x, delta.x}, {box.min.y, box.max.y, delta.y}};
    for (int axis = 0; axis < 2; axis++) {
        const double *side = sides[axis];
        if (side[2] != 0) {
            enter = fmax(enter, fmin(side[0] / side[2], side[1] / side[2]));
            leave = fmin(leave, fmax(side[0] / side[2], side[1] / side[2]));
        } else if (side[0] > 0 || side[1] < 0) {
            return false;
        }
    }
    return enter <= leave;
}

void judge_searches(const View *view, const ModelState *state, const WorldModel *model,
                    Random *random, Work *work) {
    Box probe = box_of_point(model_random_point(model, random));
    probe = box_grow(probe, random_chance(random, 0.5) ? 0 : 20);
    Vec2 delta = vec_sub(model_random_point(model, random), probe.min);
    delta.x = random_chance(random, 0.2) ? 0 : delta.x;
    Visits near = {.limit = random_chance(random, 0.2) ? INFINITY : random_int(random, 0, 60)};
    Visits along = {.limit = 1};
    view_search(view, ALL_KINDS, probe, near.limit, count_visit, &near, work);
    view_trace(view, ALL_KINDS, probe, delta, along.limit, count_visit, &along, work);
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        Box box = box_of(state, i);
        REQUIRE(near.counts[i] <= !box_is_empty(box) && along.counts[i] <= !box_is_empty(box));
        if (!box_is_empty(box)) {
            Box offsets = box_difference(box, probe);
            REQUIRE(near.counts[i] || box_distance(offsets, (Vec2){0, 0}) > near.limit);
            REQUIRE(along.counts[i] || !is_crossed(offsets, delta));
        }
    }
}

static bool names_pair(LayerPair pair, const char *a, const char *b) {
    return (pair.a == a && pair.b == b) || (pair.a == b && pair.b == a);
}

// Whether they may be reported, and in this order.
static bool is_eligible(const WorldModel *model, const BodySpec *a, const BodySpec *b) {
    return a->id && b->id && !a->fixed && (b->fixed || a->id < b->id) &&
           (a->group == 0 || a->group != b->group) && !names_pair(model->never, a->layer, b->layer);
}

static Vec2 start_of(const ModelState *state, const ModelState *last, uint32_t index) {
    bool travels = has_path(&last->bodies[index], &state->bodies[index]);
    return (travels ? last : state)->bodies[index].spec.pose.position;
}

static bool is_swept(const ModelState *state, const ModelState *last, uint32_t i, uint32_t j,
                     Work *work) {
    Placed a = place(state, i);
    Placed b = place(state, j);
    Vec2 closing = vec_sub(vec_sub(a.transform.position, start_of(state, last, i)),
                           vec_sub(b.transform.position, start_of(state, last, j)));
    a.transform.position = start_of(state, last, i);
    b.transform.position = start_of(state, last, j);
    Impact impact;
    return pair_cast(&a, closing, &b, DEFAULT_TOLERANCE, &impact, NULL, work) && !impact.inside;
}

// `last` is where paths start, or NULL.
static void judge_pairs(const Contacts *got, const ContactOptions *options, const ModelState *state,
                        const ModelState *last, const WorldModel *model, Work *work) {
    Box boxes[MODEL_BODIES];
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        boxes[i] = box_grow(box_of(state, i), 3);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        for (uint32_t j = 0; j < MODEL_BODIES; j++) {
            const BodySpec *a = &state->bodies[i].spec;
            const BodySpec *b = &state->bodies[j].spec;
            if (!is_eligible(model, a, b)) {
                continue;
            }
            bool swept =
                last && (a->continuous || b->continuous) && is_swept(state, last, i, j, work);
            Separation separation = {0};
            if (!swept) {
                if (!box_meets(boxes[i], boxes[j])) {
                    continue;
                }
                Placed placed[] = {place(state, i), place(state, j)};
                if (!pair_separation(&placed[0], &placed[1], options->within, DEFAULT_TOLERANCE,
                                     &separation, NULL, work)) {
                    continue;
                }
            }
            REQUIRE(count < got->count && got->a[count] == a->id && got->b[count] == b->id);
            uint8_t flags = got->flags[count];
            REQUIRE(!!(flags & CONTACT_SENSOR) == (a->sensor || b->sensor));
            REQUIRE(!!(flags & CONTACT_REMOVED) ==
                    (is_removed(state, model, i) || is_removed(state, model, j)));
            if (options->detail != DETAIL_PAIRS) {
                Vec2 error = vec_sub((Vec2){got->push_x[count], got->push_y[count]},
                                     vec_scale(separation.normal, separation.depth));
                REQUIRE(!!(flags & CONTACT_SWEPT) == swept);
                REQUIRE(swept || vec_length(error) < 1e-9);
            }
            count++;
        }
    }
    REQUIRE(count == got->count);
}

void judge_contacts(const View *view, const ModelState *state, const WorldModel *model,
                    Work *work) {
    ContactOptions options = {WITHIN_OVERLAP, DETAIL_PUSH, NO_LIMIT};
    Contacts contacts;
    REQUIRE(query_contacts(view, &(Filter){0}, &options, &contacts, work));
    judge_pairs(&contacts, &options, state, NULL, model, work);
}

// Whether (i, j) was reported, of the bodies that have those ids now.
static bool was_reported(const WorldModel *model, uint32_t i, uint32_t j) {
    return model->reported[i][j][0] == model->now.bodies[i].life &&
           model->reported[i][j][1] == model->now.bodies[j].life;
}

void judge_step(const ModelChange *change, const WorldModel *model, Work *work) {
    const ModelState *last = model->frame_count ? &model->frames[model->frame_count - 1] : NULL;
    const Stepped *stepped = &change->stepped;
    REQUIRE(stepped->time == (last ? last->time + 1 : 0));
    if (!change->step.contacts) {
        REQUIRE(stepped->contacts.count == 0 && stepped->ended_count == 0);
        return;
    }
    judge_pairs(&stepped->contacts, &change->options, &model->now, last, model, work);

    bool goes_on[MODEL_BODIES][MODEL_BODIES] = {0};
    for (uint32_t n = 0; n < stepped->contacts.count; n++) {
        uint32_t i = model_index(stepped->contacts.a[n]);
        uint32_t j = model_index(stepped->contacts.b[n]);
        goes_on[i][j] = was_reported(model, i, j);
        goes_on[j][i] = was_reported(model, j, i);
        REQUIRE(!(stepped->contacts.flags[n] & CONTACT_BEGAN) == (goes_on[i][j] || goes_on[j][i]));
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < MODEL_BODIES; i++) {
        for (uint32_t j = 0; j < MODEL_BODIES; j++) {
            if (model->reported[i][j][0] && !goes_on[i][j]) {
                REQUIRE(count < stepped->ended_count);
                BodyPair ended = stepped->ended[count++];
                REQUIRE(ended.a == model_id(i) && ended.b == model_id(j));
            }
        }
    }
    REQUIRE(count == stepped->ended_count);
}
