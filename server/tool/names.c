#include "names.h"

#include <inttypes.h>
#include <search.h>

#include "codec/field.h"

#define KIND(NAME) COLLIDE__V1__COMMAND__COMMAND_##NAME

static int compare_ids(const void *a, const void *b) {
    return COMPARE(((const Collide__V1__Body *)a)->id, ((const Collide__V1__Body *)b)->id);
}

static void keep_body(void *body) {
    (void)body;
}

void names_fini(Names *names) {
    tdestroy(names->bodies, keep_body);
    names->bodies = NULL;
}

void names_learn(Names *names, const CollideCommand *command) {
    size_t count = command->command_case == KIND(PUT_BODIES) ? command->put_bodies->n_bodies : 0;
    for (size_t i = 0; i < count; i++) {
        Collide__V1__Body *body = command->put_bodies->bodies[i];
        *(Collide__V1__Body **)require(tsearch(body, &names->bodies, compare_ids)) = body;
    }
}

Phrase names_body(const Names *names, uint32_t id, const CollideFeature *feature) {
    Collide__V1__Body *const *body =
        tfind(&(Collide__V1__Body){.id = id}, &names->bodies, compare_ids);
    const char *label = body && (*body)->label ? (*body)->label : "";
    Phrase name = id == 0 ? phrase("probe") : phrase("%s%s#%" PRIu32, label, *label ? " " : "", id);
    return feature && *feature->name ? phrase("%s (%s)", name.text, feature->name) : name;
}

static Phrase pair_of(double x, double y) {
    return phrase("(%s, %s)", phrase_number(x).text, phrase_number(y).text);
}

Phrase names_point(const CollideVec2 *point) {
    return point ? pair_of(point->x, point->y) : pair_of(0, 0);
}

static Phrase origin_of(const Names *names, uint32_t from_body) {
    return phrase("%s%s", from_body ? " relative to " : "",
                  from_body ? names_body(names, from_body, NULL).text : "");
}

static Phrase probe_of(const Names *names, const CollideProbe *probe) {
    probe = probe ? probe : &(CollideProbe){0};
    Phrase what = probe->body    ? names_body(names, probe->body, NULL)
                  : probe->shape ? phrase("shape %" PRIu32, probe->shape)
                                 : phrase(probe->n_parts > 0 ? "a shape" : "a point");
    if (!probe->pose) {
        return phrase("%s%s", what.text, origin_of(names, probe->from_body).text);
    }
    return phrase("%s at %s%s", what.text, pair_of(probe->pose->x, probe->pose->y).text,
                  origin_of(names, probe->from_body).text);
}

static Phrase path_of(const Names *names, const CollideRaycast *ray) {
    return phrase("%sfrom %s to %s%s", ray->pierce ? "piercing " : "", names_point(ray->start).text,
                  names_point(ray->end).text, origin_of(names, ray->from_body).text);
}

static Phrase motion_of(const Names *names, const CollideProbe *probe, const CollideVec2 *delta) {
    return phrase("%s by %s", probe_of(names, probe).text, names_point(delta).text);
}

static Phrase move_of(const Names *names, const CollideMove *move) {
    Phrase motion = motion_of(names, move->probe, move->delta);
    return move->ride
               ? phrase("%s, riding %s", motion.text, names_body(names, move->ride, NULL).text)
               : motion;
}

static Phrase claim_of(const Names *names, const CollideCheckShot *shot) {
    return phrase("%s at %s",
                  shot->shooter ? names_body(names, shot->shooter, NULL).text : "a shot",
                  shot->target ? names_body(names, shot->target, NULL).text : "anything");
}

static Phrase eyes_of(const Names *names, const CollideLook *look) {
    size_t count = MAX(MAX(look->n_bodies, look->n_facing), MAX(look->n_x, look->n_y));
    Phrase eyes = count == 1 && look->n_bodies == 1 ? names_body(names, look->bodies[0], NULL)
                                                    : phrase_count(count, "eye", "eyes");
    return phrase("from %s", eyes.text);
}

static Phrase stroke_on(const Names *names, const CollideEditMask *edit) {
    Phrase body = names_body(names, edit->body, NULL);
    if (edit->with_case != COLLIDE__V1__EDIT_MASK__WITH_BRUSH) {
        return phrase("patch %s", body.text);
    }
    return phrase("%s %s with %s", edit->fill ? "fill" : "carve", body.text,
                  probe_of(names, edit->brush).text);
}

static Phrase subject_of(const Names *names, const CollideCommand *command) {
    switch (command->command_case) {
    case KIND(PUT_SHAPES):
        return phrase_count(command->put_shapes->n_shapes, "shape", "shapes");
    case KIND(REMOVE_SHAPES):
        return phrase_count(command->remove_shapes->n_ids, "shape", "shapes");
    case KIND(PUT_BODIES):
        return phrase_count(command->put_bodies->n_bodies, "body", "bodies");
    case KIND(REMOVE_BODIES):
        return phrase_count(command->remove_bodies->n_ids, "body", "bodies");
    case KIND(SET_POSES):
        return phrase_count(command->set_poses->n_ids, "body", "bodies");
    case KIND(EDIT_MASK):
        return stroke_on(names, command->edit_mask);
    case KIND(TEST_PAIR):
        return phrase("%s against %s", probe_of(names, command->test_pair->a).text,
                      probe_of(names, command->test_pair->b).text);
    case KIND(OVERLAP):
        return probe_of(names, command->overlap->probe);
    case KIND(NEAREST):
        return phrase("to %s", probe_of(names, command->nearest->probe).text);
    case KIND(RAYCAST):
        return path_of(names, command->raycast);
    case KIND(RAYCASTS):
        return phrase_count(command->raycasts->n_start_x, "ray", "rays");
    case KIND(SWEEP):
        return motion_of(names, command->sweep->probe, command->sweep->delta);
    case KIND(MOVE):
        return move_of(names, command->move);
    case KIND(MOVES):
        return phrase_count(command->moves->n_ids, "body", "bodies");
    case KIND(CHECK_SHOT):
        return claim_of(names, command->check_shot);
    case KIND(LOOK):
        return eyes_of(names, command->look);
    case KIND(VISIBLE_AREA):
        return phrase("from %s%s", names_point(command->visible_area->eye).text,
                      origin_of(names, command->visible_area->from_body).text);
    default:
        return (Phrase){0};
    }
}

static Phrase with_moment(Phrase question, const ProtobufCMessage *query, const char *name,
                          const char *words) {
    const ProtobufCFieldDescriptor *field =
        query ? protobuf_c_message_descriptor_get_field_by_name(query->descriptor, name) : NULL;
    const CollideMoment *moment = field ? *(void **)field_slot(query, field) : NULL;
    return moment ? phrase("%s%s%s %s", question.text, *question.text ? ", " : "", words,
                           phrase_time(moment->time).text)
                  : question;
}

// The message that holds a command's moments, or NULL.
static const ProtobufCMessage *timed_part_of(const CollideCommand *command) {
    switch (command->command_case) {
    case KIND(DRAW):
        return NULL; // its line is about its picture
    case KIND(MOVES):
        return (void *)command->moves->rules;
    default:
        return (void *)command->draw; // every member of the oneof is one pointer
    }
}

Phrase names_question(const Names *names, const CollideCommand *command) {
    const ProtobufCMessage *query = timed_part_of(command);
    Phrase question = with_moment(subject_of(names, command), query, "at", "rewound to time");
    return with_moment(question, query, "until", "flying until");
}
