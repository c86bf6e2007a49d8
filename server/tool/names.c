#include "names.h"

#include <inttypes.h>
#include <search.h>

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

Phrase names_body(const Names *names, uint32_t id, const Collide__V1__Feature *feature) {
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

static Phrase path_of(const Names *names, const CollideVec2 *start, const CollideVec2 *end,
                      uint32_t from_body) {
    return phrase("from %s to %s%s", names_point(start).text, names_point(end).text,
                  origin_of(names, from_body).text);
}

static Phrase motion_of(const Names *names, const CollideProbe *probe, const CollideVec2 *delta) {
    return phrase("%s by %s", probe_of(names, probe).text, names_point(delta).text);
}

static Phrase claim_of(const Names *names, const CollideCheckShot *shot) {
    return phrase("%s at %s",
                  shot->shooter ? names_body(names, shot->shooter, NULL).text : "a shot",
                  shot->target ? names_body(names, shot->target, NULL).text : "anything");
}

static Phrase at_moment(Phrase question, const CollideMoment *moment) {
    if (!moment) {
        return question;
    }
    return phrase("%s%srewound to time %s", question.text, *question.text ? ", " : "",
                  phrase_number(moment->time).text);
}

Phrase names_question(const Names *names, const CollideCommand *command) {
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
    case KIND(FIND_CONTACTS):
        return at_moment((Phrase){0}, command->find_contacts->at);
    case KIND(GET_BODIES):
        return at_moment((Phrase){0}, command->get_bodies->at);
    case KIND(TEST_PAIR):
        return phrase("%s against %s", probe_of(names, command->test_pair->a).text,
                      probe_of(names, command->test_pair->b).text);
    case KIND(OVERLAP):
        return at_moment(probe_of(names, command->overlap->probe), command->overlap->at);
    case KIND(NEAREST):
        return at_moment(phrase("to %s", probe_of(names, command->nearest->probe).text),
                         command->nearest->at);
    case KIND(RAYCAST): {
        const CollideRaycast *ray = command->raycast;
        return at_moment(path_of(names, ray->start, ray->end, ray->from_body), ray->at);
    }
    case KIND(RAYCASTS):
        return at_moment(phrase_count(command->raycasts->n_start_x, "ray", "rays"),
                         command->raycasts->at);
    case KIND(SWEEP):
        return at_moment(motion_of(names, command->sweep->probe, command->sweep->delta),
                         command->sweep->at);
    case KIND(MOVE):
        return at_moment(motion_of(names, command->move->probe, command->move->delta),
                         command->move->at);
    case KIND(CHECK_SHOT):
        return at_moment(claim_of(names, command->check_shot), command->check_shot->at);
    default:
        return (Phrase){0};
    }
}
