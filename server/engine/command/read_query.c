#include "command/read_query.h"

#include "base/sort.h"
#include "message/read_shape.h"

#define LAYER_COST 16

static bool read_moment(const PbMoment *message, Moment *moment, Error *error) {
    *moment = (Moment){.clamp = message->clamp, .has_between = message->between != NULL};
    return read_time(message->time, "time", &moment->time, error) &&
           (!message->between ||
            (read_time(message->between->first, "between.first", &moment->first, error) &&
             read_time(message->between->last, "between.last", &moment->last, error)));
}

bool read_views(Call *call, const PbMoment *at, uint32_t searches, uint32_t present_searches,
                ViewPair *views) {
    ViewCache *cache = call->cache;
    if (!at) {
        views->present = views->seen = view_cache_open(cache, NULL, searches, call->work);
        return views->seen != NULL;
    }
    Moment moment;
    views->seen = NULL;
    if (read_moment(at, &moment, call->error)) {
        views->seen = view_cache_open(cache, &moment, searches, call->work);
    }
    if (!views->seen) {
        return error_within(call->error, "at");
    }
    views->present = view_cache_open(cache, NULL, present_searches, call->work);
    return views->present != NULL;
}

static bool read_timeline_end(const PbMoment *message, const char *field, Moment *moment,
                              Error *error) {
    if (message->between) {
        error_at(error, ERROR_INVALID, "between",
                 "cannot go with `until`, which passes through every frame");
    }
    return (!message->between && read_moment(message, moment, error)) ||
           error_within(error, "%s", field);
}

bool read_timeline(Call *call, const PbMoment *at, const PbMoment *until, uint32_t searches,
                   uint32_t present_searches, ViewPair *views, const Timeline **timeline) {
    *timeline = NULL;
    if (!until) {
        return read_views(call, at, searches, present_searches, views);
    }
    if (!at) {
        return error_at(call->error, ERROR_INVALID, "until", "needs `at`, the time of the start");
    }
    Moment start = {0};
    Moment end = {0};
    if (!read_timeline_end(at, "at", &start, call->error) ||
        !read_timeline_end(until, "until", &end, call->error)) {
        return false;
    }
    if (end.time < start.time) {
        return error_at(call->error, ERROR_INVALID, "until.time",
                        "%.17g is earlier than `at`, which is %.17g", end.time, start.time);
    }
    *timeline = view_cache_open_timeline(call->cache, &start, &end, call->work);
    if (!*timeline) {
        return false;
    }
    views->seen = timeline_view(*timeline);
    views->present = view_cache_open(call->cache, NULL, present_searches, call->work);
    return views->present != NULL;
}

bool read_layers(Call *call, char *const *names, size_t count, uint64_t *layers) {
    const Rules *rules = view_cache_rules(call->cache);
    for (size_t i = 0; i < count && work_poll(call->work, LAYER_COST); i++) {
        const char *name = names[i];
        uint8_t layer;
        if (!check_name(name, "", call->limits, call->error) ||
            !rules_find_layer(rules, name, &layer)) {
            error_set(call->error, ERROR_NOT_FOUND,
                      "there is no layer \"%s\"; SetLayers can name one that has no body yet",
                      name);
            return within_entry(call->error, "layers", i);
        }
        *layers |= UINT64_C(1) << layer;
    }
    return work_ok(call->work);
}

bool read_named_filter(Call *call, const PbFilter *message, const char *field, Filter *filter) {
    if (!message) {
        *filter = (Filter){0};
        return true;
    }
    *filter = (Filter){
        .ignore = message->ignore,
        .ignore_count = (uint32_t)message->n_ignore,
        .ignore_group = message->ignore_group,
        .sensors = message->sensors,
        .skip_removed = message->skip_removed,
        .one_way = message->one_way,
    };
    return (read_layers(call, message->layers, message->n_layers, &filter->layers) &&
            sort_ids(message->ignore, message->n_ignore, call->work)) ||
           error_within(call->error, "%s", field);
}

bool find_body(const View *view, uint32_t id, const char *field, Body *body, Error *error) {
    return view_find(view, id, body) ||
           error_at(error, ERROR_NOT_FOUND, field, "there is no body %u", id);
}

bool read_origin(Call *call, uint32_t id, const View *view, Vec2 *origin, Asker *asker) {
    Body body = {0};
    if (id != 0 && !find_body(view, id, "from_body", &body, call->error)) {
        return false;
    }
    *origin = body.placed.transform.position;
    *asker = (Asker){body.id, body.group};
    return true;
}

static bool read_body_probe(Call *call, const PbProbe *message, const View *view, const Pose *pose,
                            Probe *probe) {
    if (message->shape != 0 || message->n_parts > 0) {
        return error_at(call->error, ERROR_INVALID, message->shape ? "shape" : "parts",
                        "a probe with `body` has that body's shape; use from_body to try another");
    }
    if (message->from_body != 0) {
        return error_at(call->error, ERROR_INVALID, "from_body",
                        "a probe takes `body` or `from_body`, not both");
    }
    Body body;
    if (!find_body(view, message->body, "body", &body, call->error)) {
        return false;
    }
    *probe = probe_of_body(&body);
    if (message->pose) {
        probe->placed.transform = transform_of_pose(pose);
    }
    return true;
}

static const Shape *read_loose_shape(Call *call, const PbProbe *message, const View *present) {
    if (!check_one_shape(message->shape, message->n_parts, call->error)) {
        return NULL;
    }
    if (message->n_parts > 0) {
        return read_probe_shape(message->parts, message->n_parts, call->limits, call->work);
    }
    const Shape *shape = message->shape ? view_find_shape(present, message->shape) : shape_point();
    if (!shape) {
        error_at(call->error, ERROR_NOT_FOUND, "shape", "there is no shape %u", message->shape);
    }
    return shape;
}

static bool read_probe_fields(Call *call, const PbProbe *message, ViewPair views, Probe *probe) {
    const View *view = message->rewound ? views.seen : views.present;
    Pose pose;
    if (!read_pose(message->pose, &pose, call->error)) {
        return false;
    }
    if (message->body != 0) {
        return read_body_probe(call, message, view, &pose, probe);
    }
    *probe = (Probe){.placed.shape = read_loose_shape(call, message, views.present)};
    Vec2 origin;
    if (!probe->placed.shape ||
        !read_origin(call, message->from_body, view, &origin, &probe->asker)) {
        return false;
    }
    pose.position = vec_add(origin, pose.position);
    probe->placed.transform = transform_of_pose(&pose);
    return true;
}

bool read_probe(Call *call, const PbProbe *message, const char *field, ViewPair views,
                Probe *probe) {
    static const PbProbe point = PB(PROBE);
    if (!read_probe_fields(call, message ? message : &point, views, probe)) {
        return error_within(call->error, "%s", field);
    }
    probe->rewound = message && message->rewound;
    return true;
}

bool read_contact_options(Call *call, const PbContactOptions *message, const char *field,
                          ContactOptions *options) {
    *options = (ContactOptions){WITHIN_OVERLAP, DETAIL_FULL, call->limits->results};
    if (!message) {
        return true;
    }
    if (message->pairs_only || message->packed) {
        options->detail = message->pairs_only ? DETAIL_PAIRS : DETAIL_PUSH;
    }
    return message->reach_case != COLLIDE__V1__CONTACT_OPTIONS__REACH_WITHIN ||
           read_size(message->within, "within", &options->within, call->error) ||
           error_within(call->error, "%s", field);
}
