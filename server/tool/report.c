// Each command gets a line that says what was asked and what came of it, and under that a table.
#include "report.h"

#include <inttypes.h>
#include <string.h>

#include "collide/world.h"

#define RESULT(NAME) COLLIDE__V1__RESULT__RESULT_##NAME
#define VERDICT(NAME) COLLIDE__V1__VERDICT__VERDICT_##NAME

#define TABLE_INDENT 6

// The bits of the packed results' flags.
enum {
    PACKED_SENSOR = 1,
    PACKED_INSIDE = 1,
    PACKED_BY_MARGIN = 1,
    PACKED_BEGAN = 2,
    PACKED_SWEPT = 4,
    PACKED_APPROXIMATE = 8,
    PACKED_REMOVED = 16,
};

static void note(Phrase *notes, bool applies, const char *text) {
    if (applies) {
        *notes = phrase("%s%s%s", notes->text, *notes->text ? ", " : "", text);
    }
}

static Phrase point_if_any(const CollideVec2 *point) {
    return point ? names_point(point) : (Phrase){0};
}

static Phrase number_if_any(double number) {
    return number != 0 ? phrase_number(number) : (Phrase){0};
}

static void add_contact(TextGrid *grid, const Names *names, const CollideContact *contact) {
    if (!grid->stream) {
        grid_add(grid, "a\tb\tpush a by\tdepth\tgap\tpoint on b\tnotes");
    }
    Phrase notes = {0};
    note(&notes, contact->began, "began");
    note(&notes, contact->sensor, "sensor");
    note(&notes, contact->swept, "met during the tick");
    note(&notes, contact->approximate, "approximate");
    note(&notes, contact->removed, "removed since");
    grid_add(grid, "%s\t%s\t%s\t%s\t%s\t%s\t%s",
             names_body(names, contact->a, contact->feature_a).text,
             names_body(names, contact->b, contact->feature_b).text,
             contact->distance > 0 ? "" : point_if_any(contact->push).text,
             number_if_any(contact->depth).text, number_if_any(contact->distance).text,
             point_if_any(contact->point).text, notes.text);
}

static void add_packed_contacts(TextGrid *grid, const Names *names,
                                const CollidePackedContacts *packed) {
    for (size_t i = 0; i < MIN(packed->n_a, packed->n_b); i++) {
        uint8_t flags = i < packed->flags.len ? packed->flags.data[i] : 0;
        CollideContact contact = {.a = packed->a[i],
                                  .b = packed->b[i],
                                  .sensor = flags & PACKED_SENSOR,
                                  .began = flags & PACKED_BEGAN,
                                  .swept = flags & PACKED_SWEPT,
                                  .approximate = flags & PACKED_APPROXIMATE,
                                  .removed = flags & PACKED_REMOVED};
        CollideVec2 push;
        if (i < MIN(packed->n_push_x, packed->n_push_y)) {
            push = (CollideVec2){.x = packed->push_x[i], .y = packed->push_y[i]};
            contact.push = &push;
        }
        add_contact(grid, names, &contact);
    }
}

static Phrase tell_contacts(TextGrid *grid, const Names *names, const CollideContacts *contacts) {
    for (size_t i = 0; i < contacts->n_contacts; i++) {
        add_contact(grid, names, contacts->contacts[i]);
    }
    if (contacts->packed) {
        add_packed_contacts(grid, names, contacts->packed);
    }
    return phrase_count(contacts->packed ? contacts->packed->n_a : contacts->n_contacts, "pair",
                        "pairs");
}

static Phrase tell_step(TextGrid *grid, const Names *names, const CollideStepped *stepped) {
    Phrase outcome = phrase("time %s", phrase_time(stepped->time).text);
    if (stepped->contacts) {
        note(&outcome, true, tell_contacts(grid, names, stepped->contacts).text);
    }
    note(&outcome, stepped->n_ended > 0, phrase("%zu ended", stepped->n_ended).text);
    if (!grid->stream) {
        grid_add(grid, "a\tb\t\t\t\t\tnotes");
    }
    for (size_t i = 0; i < stepped->n_ended; i++) {
        grid_add(grid, "%s\t%s\t\t\t\t\tended", names_body(names, stepped->ended[i]->a, NULL).text,
                 names_body(names, stepped->ended[i]->b, NULL).text);
    }
    return outcome;
}

static Phrase tell_pair(TextGrid *grid, const Names *names, const CollidePairResult *pair) {
    Phrase outcome = phrase(pair->overlap ? "they overlap" : "no overlap");
    note(&outcome, pair->area > 0, phrase("area %s", phrase_number(pair->area).text).text);
    if (pair->contact) {
        add_contact(grid, names, pair->contact);
    }
    return outcome;
}

// `ray` is its number among several, or empty.
static void add_hit(TextGrid *grid, const Names *names, const char *ray, const CollideHit *hit) {
    if (!grid->stream) {
        grid_add(grid, "ray\thits\tof the way\tat\tnormal\tnotes");
    }
    Phrase notes = {0};
    note(&notes, hit->inside, hit->fraction > 0 ? "appeared on it" : "started inside");
    note(&notes, hit->exit_fraction > 0,
         phrase("through to %.4g%%", 100 * hit->exit_fraction).text);
    note(&notes, hit->time != 0, phrase("time %s", phrase_time(hit->time).text).text);
    note(&notes, hit->removed, "removed since");
    grid_add(grid, "%s\t%s\t%s\t%s\t%s\t%s", ray, names_body(names, hit->body, hit->feature).text,
             phrase("%.4g%%", 100 * hit->fraction).text, point_if_any(hit->point).text,
             hit->inside ? "" : point_if_any(hit->normal).text, notes.text);
}

static Phrase tell_hits(TextGrid *grid, const Names *names, CollideHit *const *hits, size_t count) {
    for (size_t i = 0; i < count; i++) {
        add_hit(grid, names, "", hits[i]);
    }
    return phrase_count(count, "hit", "hits");
}

static Phrase tell_packed_hits(TextGrid *grid, const Names *names, const CollidePackedHits *hits) {
    size_t rays = MIN(MIN(hits->n_body, hits->n_fraction), MIN(hits->n_normal_x, hits->n_normal_y));
    size_t count = 0;
    for (size_t i = 0; i < rays; i++) {
        uint8_t flags = i < hits->flags.len ? hits->flags.data[i] : 0;
        CollideHit hit = {.body = hits->body[i],
                          .fraction = hits->fraction[i],
                          .normal = &(CollideVec2){.x = hits->normal_x[i], .y = hits->normal_y[i]},
                          .inside = flags & PACKED_INSIDE,
                          .removed = flags & PACKED_REMOVED};
        if (hit.body != 0) {
            add_hit(grid, names, phrase("%zu", i).text, &hit);
            count++;
        }
    }
    return phrase_count(count, "hit", "hits");
}

static bool is_nonzero(const CollideVec2 *vector) {
    return vector && (vector->x != 0 || vector->y != 0);
}

static Phrase tell_move(TextGrid *grid, const Names *names, const CollideMoved *moved) {
    Phrase outcome =
        phrase("%s at %s", moved->stuck ? "stuck" : "ends", names_point(moved->position).text);
    note(&outcome, is_nonzero(moved->push),
         phrase("the way out is %s", names_point(moved->push).text).text);
    note(&outcome, moved->approximate, "approximate");
    note(&outcome, is_nonzero(moved->velocity),
         phrase("velocity %s", names_point(moved->velocity).text).text);
    note(&outcome, moved->floor != 0,
         phrase("on %s", names_body(names, moved->floor, NULL).text).text);
    note(&outcome, moved->hit_wall, "hit a wall");
    note(&outcome, moved->hit_ceiling, "hit a ceiling");
    for (size_t i = 0; i < moved->n_sensors; i++) {
        note(&outcome, true,
             phrase("crossed %s", names_body(names, moved->sensors[i], NULL).text).text);
    }
    tell_hits(grid, names, moved->hits, moved->n_hits);
    return outcome;
}

static Phrase tell_packed_moved(TextGrid *grid, const Names *names, const CollideMoves *moves,
                                const CollidePackedMoved *moved) {
    size_t count = MIN(MIN(moved->n_x, moved->n_y), MIN(moved->n_velocity_x, moved->n_velocity_y));
    count = MIN(MIN(count, moves->n_ids), MIN(moved->n_floor, moved->flags.len));
    grid_add(grid, "body\tends at\tvelocity\ton\tnotes");
    size_t made = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t flags = moved->flags.data[i];
        bool exists = !(flags & COLLIDE_MOVED_NO_BODY);
        CollideVec2 position = {.x = moved->x[i], .y = moved->y[i]};
        CollideVec2 velocity = {.x = moved->velocity_x[i], .y = moved->velocity_y[i]};
        Phrase notes = {0};
        note(&notes, !exists, "no such body");
        note(&notes, flags & COLLIDE_MOVED_STUCK, "stuck");
        note(&notes, flags & COLLIDE_MOVED_APPROXIMATE, "approximate");
        note(&notes, flags & COLLIDE_MOVED_HIT_WALL, "hit a wall");
        note(&notes, flags & COLLIDE_MOVED_HIT_CEILING, "hit a ceiling");
        grid_add(grid, "%s\t%s\t%s\t%s\t%s",
                 moves->ids[i] ? names_body(names, moves->ids[i], NULL).text : "#0",
                 exists ? names_point(&position).text : "",
                 is_nonzero(&velocity) ? names_point(&velocity).text : "",
                 moved->floor[i] ? names_body(names, moved->floor[i], NULL).text : "", notes.text);
        made += exists;
    }
    for (size_t i = 0; i < moved->n_sensors; i++) {
        grid_add(grid, "%s\t\t\t\tcrossed %s", names_body(names, moved->sensors[i]->a, NULL).text,
                 names_body(names, moved->sensors[i]->b, NULL).text);
    }
    return phrase_count(made, "move", "moves");
}

static Phrase tell_shot(TextGrid *grid, const Names *names, const CollideShot *shot) {
    if (shot->hit) {
        add_hit(grid, names, "", shot->hit);
    }
    static const char *const words[] = {
        [VERDICT(HIT)] = "HIT",
        [VERDICT(MISS)] = "MISS",
        [VERDICT(BLOCKED)] = "BLOCKED by another body",
        [VERDICT(ABSENT)] = "ABSENT, the target did not exist then",
        [VERDICT(BAD_ORIGIN)] = "BAD_ORIGIN, the shooter could not have fired from there",
    };
    if (shot->verdict == VERDICT(MISS) && shot->miss_distance > 0) {
        return phrase("MISS by %s", phrase_number(shot->miss_distance).text);
    }
    bool known = shot->verdict > 0 && (size_t)shot->verdict < COUNT_OF(words);
    return known ? phrase("%s", words[shot->verdict]) : phrase("verdict %d", (int)shot->verdict);
}

static Phrase tell_seen(TextGrid *grid, const Names *names, const CollideSeen *seen) {
    size_t count = MIN(MIN(seen->n_eye, seen->n_target), MIN(seen->n_distance, seen->flags.len));
    grid_add(grid, "eye\tsees\tdistance\texposure\tnotes");
    for (size_t i = 0; i < count; i++) {
        Phrase notes = {0};
        note(&notes, seen->flags.data[i] & PACKED_BY_MARGIN, "only by the margin");
        note(&notes, seen->flags.data[i] & PACKED_REMOVED, "removed since");
        grid_add(
            grid, "%" PRIu32 "\t%s\t%s\t%s\t%s", seen->eye[i],
            names_body(names, seen->target[i], NULL).text, phrase_number(seen->distance[i]).text,
            i < seen->n_exposure ? phrase("%.4g%%", 100 * seen->exposure[i]).text : "", notes.text);
    }
    return phrase_count(count, "sighting", "sightings");
}

static Phrase tell_area(const CollideArea *area) {
    size_t count = area->n_points / 2;
    const double *p = area->points;
    double twice = 0;
    for (size_t i = 2; i + 2 < 2 * count; i += 2) {
        twice += (p[i] - p[0]) * (p[i + 3] - p[1]) - (p[i + 1] - p[1]) * (p[i + 2] - p[0]);
    }
    return phrase("an area of %s with %s", phrase_number(twice / 2).text,
                  phrase_count(count, "corner", "corners").text);
}

static Phrase tell_bodies(TextGrid *grid, const CollideBodies *bodies) {
    grid_add(grid, "id\tlabel\tposition\tangle\tshape\tlayer\tnotes");
    for (size_t i = 0; i < bodies->n_bodies; i++) {
        const Collide__V1__Body *body = bodies->bodies[i];
        CollidePose pose = body->pose ? *body->pose : (CollidePose){0};
        Phrase notes = {0};
        note(&notes, body->fixed, "fixed");
        note(&notes, body->sensor, "sensor");
        note(&notes, body->continuous, "continuous");
        note(&notes, body->one_way != NULL, "one-way");
        note(&notes, body->group != 0, phrase("group %" PRIu32, body->group).text);
        grid_add(grid, "%" PRIu32 "\t%s\t%s\t%s\t%s\t%s\t%s", body->id,
                 phrase("%s", body->label).text,
                 names_point(&(CollideVec2){.x = pose.x, .y = pose.y}).text,
                 number_if_any(pose.angle).text,
                 body->shape ? phrase_number(body->shape).text : "its own",
                 phrase("%s", body->layer).text, notes.text);
    }
    return phrase_count(bodies->n_bodies, "body", "bodies");
}

static Phrase tell_shapes(TextGrid *grid, const CollideShapes *shapes) {
    grid_add(grid, "id\tparts");
    for (size_t i = 0; i < shapes->n_shapes; i++) {
        const CollideShape *shape = shapes->shapes[i];
        Phrase parts = {0};
        for (size_t k = 0; k < shape->n_parts; k++) {
            const Collide__V1__Part *part = shape->parts[k];
            const ProtobufCFieldDescriptor *kind =
                protobuf_c_message_descriptor_get_field(part->base.descriptor, part->geometry_case);
            note(&parts, true, *part->name ? part->name : kind ? kind->name : "unknown");
        }
        grid_add(grid, "%" PRIu32 "\t%s", shape->id, parts.text);
    }
    return phrase_count(shapes->n_shapes, "shape", "shapes");
}

static Phrase tell_edit(const CollideEdited *edited) {
    const CollidePatch *patch = edited->patch;
    Phrase outcome = phrase("%s changed", phrase_count(edited->cells, "cell", "cells").text);
    if (!patch || !patch->bits) {
        return outcome;
    }
    return phrase("%s, within %" PRIu32 " by %" PRIu32 " from cell (%" PRIu32 ", %" PRIu32 ")",
                  outcome.text, patch->bits->width, patch->bits->height, patch->x, patch->y);
}

static Phrase tell_worlds(TextGrid *grid, CollideWorldInfo *const *worlds, size_t count) {
    grid_add(grid, "world\tbodies\tshapes\tframes\ttimes\twriter\treaders\tKiB");
    for (size_t i = 0; i < count; i++) {
        const CollideWorldInfo *world = worlds[i];
        Phrase times = phrase("%s to %s", phrase_time(world->oldest_time).text,
                              phrase_time(world->newest_time).text);
        grid_add(grid, "%s\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32 "\t%s\t%s\t%" PRIu32 "\t%" PRIu64,
                 phrase("%s", *world->name ? world->name : "(private)").text, world->bodies,
                 world->shapes, world->frames, world->frames > 0 ? times.text : "",
                 world->has_writer ? "yes" : "no", world->readers, (world->bytes + 1023) / 1024);
    }
    return phrase_count(count, "world", "worlds");
}

// Fills the table, and returns the rest of the command's line.
static Phrase tell(TextGrid *grid, const Names *names, const CollideCommand *command,
                   const CollideResult *result) {
    CollideError error;
    if (!collide_check(result, &error)) {
        return error.code == COLLIDE_SKIPPED ? phrase("SKIPPED") : phrase_error(&error);
    }
    switch (result->result_case) {
    case RESULT(STEPPED):
        return tell_step(grid, names, result->stepped);
    case RESULT(CONTACTS):
        return tell_contacts(grid, names, result->contacts);
    case RESULT(PAIR):
        return tell_pair(grid, names, result->pair);
    case RESULT(HITS):
        return tell_hits(grid, names, result->hits->hits, result->hits->n_hits);
    case RESULT(PACKED_HITS):
        return tell_packed_hits(grid, names, result->packed_hits);
    case RESULT(MOVED):
        return tell_move(grid, names, result->moved);
    case RESULT(PACKED_MOVED):
        return command->command_case == COLLIDE__V1__COMMAND__COMMAND_MOVES
                   ? tell_packed_moved(grid, names, command->moves, result->packed_moved)
                   : grid_add_message(grid, &result->packed_moved->base);
    case RESULT(SHOT):
        return tell_shot(grid, names, result->shot);
    case RESULT(SEEN):
        return tell_seen(grid, names, result->seen);
    case RESULT(AREA):
        return tell_area(result->area);
    case RESULT(BODIES):
        return tell_bodies(grid, result->bodies);
    case RESULT(SHAPES):
        return tell_shapes(grid, result->shapes);
    case RESULT(EDITED):
        return tell_edit(result->edited);
    case RESULT(WORLDS):
        return tell_worlds(grid, result->worlds->worlds, result->worlds->n_worlds);
    case RESULT(INFO):
        tell_worlds(grid, &result->info->world, result->info->world != NULL);
        return phrase("collided %s%s", result->info->server_version,
                      result->info->created ? ", a new world" : "");
    case RESULT(PICTURE):
        return phrase("%s, %zu bytes", result->picture->media_type, result->picture->data.len);
    case RESULT(SCENE):
        return phrase("a scene of %s, which --json shows",
                      phrase_count(result->scene->n_commands, "command", "commands").text);
    case RESULT(DONE):
        return (Phrase){0};
    default:
        return grid_add_message(grid,
                                &result->done->base); // every member of the oneof is one pointer
    }
}

static void report_command(Printer *report, const CollideCommand *command,
                           const CollideResult *result) {
    if (result->result_case == RESULT(DONE)) {
        names_learn(&report->names, command);
    }
    const ProtobufCFieldDescriptor *kind = protobuf_c_message_descriptor_get_field(
        &collide__v1__command__descriptor, command->command_case);
    Phrase question = names_question(&report->names, command);
    TextGrid grid = {0};
    Phrase outcome = tell(&grid, &report->names, command, result);
    const char *name = kind ? kind->name : "(empty)";
    int gap = *question.text || *outcome.text ? 15 - (int)strlen(name) : 0;
    printf("  %s%*s%s%s%s\n", name, gap, "", question.text,
           *question.text && *outcome.text ? ": " : "", outcome.text);
    if (grid.stream) {
        grid_print(&grid, TABLE_INDENT);
    }
}

void report_response(Printer *report, const char *title, const CollideRequest *request,
                     const CollideResponse *response) {
    printf("%s%s\n", report->responses++ > 0 ? "\n" : "", phrase("%s", title).text);
    for (size_t i = 0; i < response->n_results; i++) {
        report_command(report, request->commands[i], response->results[i]);
    }
}

void report_worlds(CollideWorldInfo *const *worlds, size_t count) {
    TextGrid grid = {0};
    tell_worlds(&grid, worlds, count);
    grid_print(&grid, 0);
}
