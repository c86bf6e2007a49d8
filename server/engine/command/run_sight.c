// The queries about what an eye sees.
#include "command/read_query.h"
#include "message/write_result.h"

// Unless the client says otherwise, chords stray from their arcs by this share of the range.
#define USUAL_ERROR_SHARE 0.001

// An eye's search of its view visits about as many bodies as this many rays do.
#define SEARCHES_PER_EYE 4

static bool read_cone(double range, double half_angle, Gaze *gaze, Error *error) {
    if (range == 0) {
        return error_at(error, ERROR_INVALID, "range", "is required: how far an eye sees");
    }
    return read_size(range, "range", &gaze->range, error) &&
           read_between(half_angle, 0, PI, "half_angle", &gaze->half_angle, error);
}

// There are as many eyes as the longest array has entries.
static bool count_eyes(Call *call, const PbLook *message, uint32_t *count) {
    const struct {
        const char *name;
        size_t length;
    } arrays[] = {{"bodies", message->n_bodies},
                  {"x", message->n_x},
                  {"y", message->n_y},
                  {"facing", message->n_facing}};
    size_t longest = 0;
    for (size_t i = 1; i < COUNT_OF(arrays); i++) {
        longest = arrays[i].length > arrays[longest].length ? i : longest;
    }
    const char *model = arrays[longest].name;
    size_t length = arrays[longest].length;
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        if (arrays[i].length > 0 &&
            !check_length(arrays[i].length, arrays[i].name, length, model, call->error)) {
            return false;
        }
    }
    *count = (uint32_t)length;
    return limit_check(call->limits->results, length, "eyes", model, call->error);
}

static bool read_eyes(Call *call, const PbLook *message, Eyes *eyes) {
    Gaze gaze = {0};
    if (!read_cone(message->range, message->half_angle, &gaze, call->error)) {
        return false;
    }
    *eyes = (Eyes){
        .bodies = message->n_bodies > 0 ? message->bodies : NULL,
        .x = message->n_x > 0 ? message->x : NULL,
        .y = message->n_y > 0 ? message->y : NULL,
        .facing = message->n_facing > 0 ? message->facing : NULL,
        .half_angle = gaze.half_angle,
        .range = gaze.range,
        .exposure = message->exposure,
        .max_results = call->limits->results,
    };
    return count_eyes(call, message, &eyes->count) &&
           check_ids(message->bodies, message->n_bodies, "bodies", call->work) &&
           read_coordinates(message->x, message->n_x, "x", call->work) &&
           read_coordinates(message->y, message->n_y, "y", call->work) &&
           read_coordinates(message->facing, message->n_facing, "facing", call->work) &&
           read_size(message->margin, "margin", &eyes->margin, call->error) &&
           read_named_filter(call, message->targets, "targets", &eyes->targets) &&
           read_named_filter(call, message->blockers, "blockers", &eyes->blockers);
}

bool run_look(Call *call, const PbCommand *command) {
    const PbLook *message = command->look;
    Eyes eyes;
    ViewPair views;
    Sightings sightings;
    if (!read_eyes(call, message, &eyes) ||
        !read_views(call, message->at, SEARCHES_PER_EYE * MAX(eyes.count, 1), 0, &views) ||
        !query_look(views, &eyes, &sightings, call->work)) {
        return false;
    }
    write_seen(call->writer, &sightings, view_time(views.seen));
    if (call->overlays) {
        overlays_add_look(call->overlays, views, &eyes, &sightings);
    }
    return true;
}

bool run_visible_area(Call *call, const PbCommand *command) {
    const PbVisibleArea *message = command->visible_area;
    Error *error = call->error;
    Gaze gaze = {0};
    double max_error;
    Filter blockers;
    ViewPair views;
    Vec2 origin;
    Asker asker;
    if (!read_cone(message->range, message->half_angle, &gaze, error) ||
        !read_vec(message->eye, "eye", &gaze.position, error) ||
        !read_coordinate(message->facing, "facing", &gaze.facing, error) ||
        !read_size_or(message->max_error, gaze.range * USUAL_ERROR_SHARE, "max_error", &max_error,
                      error) ||
        !read_named_filter(call, message->blockers, "blockers", &blockers) ||
        !read_views(call, message->at, SEARCHES_PER_EYE, 0, &views) ||
        !read_origin(call, message->from_body, views.present, &origin, &asker)) {
        return false;
    }
    gaze.position = vec_add(origin, gaze.position);
    gaze.body = asker.id;
    AreaPoints points;
    if (!query_area(views.seen, &gaze, &blockers, max_error, call->limits->results, &points,
                    call->work)) {
        return false;
    }
    write_area(call->writer, &points, view_time(views.seen));
    if (call->overlays) {
        overlays_add_area(call->overlays, &gaze, &points);
    }
    return true;
}
