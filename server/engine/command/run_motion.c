// The queries about something that travels: rays, sweeps and shots.
#include <string.h>

#include "command/read_query.h"
#include "message/write_result.h"

// About how often a shot searches its view.
#define SHOT_SEARCHES 2

static bool sweep_and_answer(Call *call, ViewPair views, const Probe *probe, const Filter *filter,
                             Sweep *sweep) {
    sweep->max_hits = sweep->max_hits > 0 ? sweep->max_hits : sweep->pierce ? UINT32_MAX : 1;
    sweep->max_results = call->limits->results;
    Hits hits = {0};
    if (!query_sweep(views.seen, probe, filter, sweep, &hits, call->work)) {
        return false;
    }
    write_hits(call->writer, &hits, view_time(views.seen));
    if (call->overlays) {
        overlays_add_sweep(call->overlays, views, probe, sweep, &hits);
    }
    return true;
}

bool run_raycast(Call *call, const PbCommand *command) {
    const PbRaycast *message = command->raycast;
    Vec2 start;
    Vec2 end;
    Filter filter;
    ViewPair views;
    Vec2 origin;
    Probe probe = {0};
    if (!read_vec(message->start, "start", &start, call->error) ||
        !read_vec(message->end, "end", &end, call->error) ||
        !read_filter(call, message->filter, &filter) ||
        !read_views(call, message->at, 1, 0, &views) ||
        !read_origin(call, message->from_body, views.present, &origin, &probe.asker)) {
        return false;
    }
    probe.placed = (Placed){shape_point(), transform_at(vec_add(origin, start))};
    Sweep sweep = {
        .delta = vec_sub(end, start),
        .max_hits = message->max_hits,
        .skip_inside = message->skip_inside,
        .pierce = message->pierce,
    };
    return sweep_and_answer(call, views, &probe, &filter, &sweep);
}

bool run_sweep(Call *call, const PbCommand *command) {
    const PbSweep *message = command->sweep;
    Sweep sweep = {.max_hits = message->max_hits, .skip_inside = message->skip_inside};
    Filter filter;
    ViewPair views;
    Probe probe;
    return read_vec(message->delta, "delta", &sweep.delta, call->error) &&
           read_coordinate(message->turn, "turn", &sweep.turn, call->error) &&
           read_filter(call, message->filter, &filter) &&
           read_timeline(call, message->at, message->until, 1, 0, &views, &sweep.timeline) &&
           read_probe(call, message->probe, "probe", views, &probe) &&
           sweep_and_answer(call, views, &probe, &filter, &sweep);
}

static bool read_rays(Call *call, const PbRaycasts *message, Rays *rays) {
    size_t count = message->n_start_x;
    *rays = (Rays){
        .count = (uint32_t)count,
        .start_x = message->start_x,
        .start_y = message->start_y,
        .end_x = message->end_x,
        .end_y = message->end_y,
        .skip_inside = message->skip_inside,
    };
    return check_length(message->n_start_y, "start_y", count, "start_x", call->error) &&
           check_length(message->n_end_x, "end_x", count, "start_x", call->error) &&
           check_length(message->n_end_y, "end_y", count, "start_x", call->error) &&
           limit_check(call->limits->results, count, "rays", "start_x", call->error) &&
           read_coordinates(message->start_x, count, "start_x", call->work) &&
           read_coordinates(message->start_y, count, "start_y", call->work) &&
           read_coordinates(message->end_x, count, "end_x", call->work) &&
           read_coordinates(message->end_y, count, "end_y", call->work) &&
           read_size(message->radius, "radius", &rays->radius, call->error);
}

bool run_raycasts(Call *call, const PbCommand *command) {
    const PbRaycasts *message = command->raycasts;
    Rays rays;
    Filter filter;
    ViewPair views;
    PackedHits hits;
    if (!read_rays(call, message, &rays) || !read_filter(call, message->filter, &filter) ||
        !read_views(call, message->at, MAX(rays.count, 1), 0, &views) ||
        !read_origin(call, message->from_body, views.present, &rays.origin, &rays.asker) ||
        !query_rays(views.seen, &rays, &filter, &hits, call->work)) {
        return false;
    }
    write_packed_hits(call->writer, &hits, rays.count, view_time(views.seen));
    if (call->overlays) {
        overlays_add_rays(call->overlays, views, &rays, &hits);
    }
    return true;
}

static bool read_claim(const PbCheckShot *message, Claim *claim, Error *error) {
    *claim = (Claim){.target = message->target, .reach = -1};
    bool has_reach = message->origin_case == COLLIDE__V1__CHECK_SHOT__ORIGIN_REACH;
    if (message->target != 0 && message->target == message->shooter) {
        return error_at(error, ERROR_INVALID, "target", "the shooter cannot be its own target");
    }
    if (has_reach && message->shooter == 0) {
        return error_at(error, ERROR_INVALID, "reach", "needs a `shooter` to measure from");
    }
    return read_vec(message->start, "start", &claim->start, error) &&
           read_vec(message->end, "end", &claim->end, error) &&
           read_size(message->radius, "radius", &claim->radius, error) &&
           read_size(message->forgiveness, "forgiveness", &claim->forgiveness, error) &&
           (!has_reach || read_size(message->reach, "reach", &claim->reach, error));
}

static void answer_shot(Call *call, const View *seen, const Claim *claim, const Shot *shot) {
    uint32_t target = shot->verdict == VERDICT_HIT ? shot->hit.body : claim->target;
    BodyDetails details;
    bool was_there = target != 0 && shot->verdict != VERDICT_ABSENT &&
                     view_find_details(shot->then, target, &details);
    const Buffer *reply = call->writer->buffer;
    size_t start = reply->size;
    write_shot(call->writer, shot, was_there ? &details.pose : NULL, view_time(seen));
    size_t size = reply->size - start;
    uint8_t *copy = result_alloc(call->work, size, 1);
    call->shot = copy ? (Bytes){memcpy(copy, reply->data + start, size), size} : (Bytes){0};
    call->verdict = shot->verdict;
}

bool run_check_shot(Call *call, const PbCommand *command) {
    const PbCheckShot *message = command->check_shot;
    Claim claim;
    Filter filter;
    ViewPair views;
    Body shooter;
    Vec2 origin;
    if (!read_claim(message, &claim, call->error) || !read_filter(call, message->filter, &filter) ||
        !read_timeline(call, message->at, message->until, SHOT_SEARCHES, claim.reach >= 0, &views,
                       &claim.timeline) ||
        (message->shooter != 0 &&
         !find_body(views.present, message->shooter, "shooter", &shooter, call->error)) ||
        !read_origin(call, message->from_body, views.present, &origin, &claim.from_body)) {
        return false;
    }
    claim.shooter = message->shooter != 0 ? &shooter : NULL;
    claim.start = vec_add(origin, claim.start);
    claim.end = vec_add(origin, claim.end);
    Shot shot = {0};
    if (!query_shot(views.present, views.seen, &claim, &filter, &shot, call->work)) {
        return false;
    }
    answer_shot(call, views.seen, &claim, &shot);
    if (call->overlays) {
        overlays_add_shot(call->overlays, views, &claim, &shot);
    }
    return true;
}
