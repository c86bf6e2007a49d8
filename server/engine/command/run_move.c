// Move, and Moves: the only queries that can change the world.
#include "command/read_query.h"
#include "message/write_result.h"

// About how often a move searches its view.
#define MOVE_SEARCHES 4

static MoveMode mode_of(Collide__V1__MoveMode mode) {
    switch (mode) {
    case COLLIDE__V1__MOVE_MODE__MOVE_MODE_STOP:
        return MOVE_STOP;
    case COLLIDE__V1__MOVE_MODE__MOVE_MODE_BOUNCE:
        return MOVE_BOUNCE;
    case COLLIDE__V1__MOVE_MODE__MOVE_MODE_AXES:
        return MOVE_AXES;
    default:
        return MOVE_SLIDE;
    }
}

static bool read_move(Call *call, const PbMove *message, Move *move) {
    Error *error = call->error;
    *move = (Move){
        .mode = mode_of(message->mode),
        .drop_through = message->drop_through,
        .max_results = call->limits->results,
    };
    bool has_restitution = message->bounce_case == COLLIDE__V1__MOVE__BOUNCE_RESTITUTION;
    return read_vec(message->delta, "delta", &move->delta, error) &&
           read_vec(message->velocity, "velocity", &move->velocity, error) &&
           read_between(has_restitution ? message->restitution : 1, 0, 1, "restitution",
                        &move->restitution, error) &&
           read_vec(message->up, "up", &move->up, error) &&
           read_between(message->max_slope, 0, PI / 2, "max_slope", &move->max_slope, error) &&
           read_size(message->snap, "snap", &move->snap, error) &&
           read_size(message->step_height, "step_height", &move->step_height, error) &&
           read_size(message->step_width, "step_width", &move->step_width, error) &&
           read_size(message->max_push, "max_push", &move->max_push, error) &&
           read_between(message->friction, 0, 1, "friction", &move->friction, error) &&
           read_size(message->grip, "grip", &move->grip, error) &&
           (move->grip == 0 || move->friction == 0 ||
            error_at(error, ERROR_INVALID, "grip", "give `grip` or `friction`, not both")) &&
           read_size(message->rest_speed, "rest_speed", &move->rest_speed, error) &&
           read_size(message->one_way_margin, "one_way_margin", &move->one_way_margin, error);
}

static bool check_present(const PbMove *message, const char *field, Error *error) {
    return !message->at ||
           error_at(error, ERROR_INVALID, field, "it concerns the present; leave out `at`");
}

static bool check_apply(Call *call, const PbMove *message, bool has_body) {
    if (!message->apply) {
        return true;
    }
    if (!has_body) {
        return error_at(call->error, ERROR_INVALID, "apply", "needs a probe with a `body` to move");
    }
    if (message->at) {
        return error_at(call->error, ERROR_INVALID, "apply",
                        "the past cannot be changed; leave out `at`");
    }
    return call_check_writer(call) || error_within(call->error, "apply");
}

// A body never stands where a client could not have put it, so Save can always rebuild it.
static bool check_reached(Vec2 reached, const char *field, Error *error) {
    return MAX(fabs(reached.x), fabs(reached.y)) <= MAX_COORDINATE ||
           error_at(error, ERROR_INVALID, field, "it would take the body beyond %g",
                    MAX_COORDINATE);
}

static bool apply(Call *call, uint32_t id, Vec2 reached) {
    return world_set_position(call->world, id, (Vec2){reached.x + 0.0, reached.y + 0.0},
                              call->work);
}

static bool find_ride(Call *call, const View *present, uint32_t id, Ride *ride) {
    WorldSummary world = view_cache_summary(call->cache);
    if (world.frames == 0) {
        return true;
    }
    const View *frame =
        view_cache_open(call->cache, &(Moment){.time = world.newest_time}, 0, call->work);
    *ride = frame ? ride_between(frame, present, id) : (Ride){0};
    return frame != NULL;
}

static bool move_probe(Call *call, ViewPair views, const Probe *probe, const Filter *filter,
                       Move move, uint32_t ride, Moved *moved) {
    if ((ride != 0 && ride != probe->asker.id &&
         !find_ride(call, views.present, ride, &move.ride)) ||
        !query_move(views.seen, probe, filter, &move, moved, call->work)) {
        return false;
    }
    if (call->overlays) {
        overlays_add_move(call->overlays, views, probe, &move, moved);
    }
    return true;
}

bool run_move(Call *call, const PbCommand *command) {
    const PbMove *message = command->move;
    Move move;
    Filter filter;
    ViewPair views;
    Probe probe;
    Moved moved = {0};
    if (!check_apply(call, message, message->probe && message->probe->body != 0) ||
        (message->ride != 0 && !check_present(message, "ride", call->error)) ||
        !read_move(call, message, &move) || !read_filter(call, message->filter, &filter) ||
        !read_views(call, message->at, MOVE_SEARCHES, 0, &views) ||
        !read_probe(call, message->probe, "probe", views, &probe) ||
        !move_probe(call, views, &probe, &filter, move, message->ride, &moved)) {
        return false;
    }
    write_moved(call->writer, &moved, view_time(views.seen));
    view_cache_close(call->cache);
    return !message->apply || (check_reached(moved.position, "delta", call->error) &&
                               call_seal(call) && apply(call, probe.asker.id, moved.position));
}

// A Moves that is under way.
typedef struct MoveBatch {
    const PbMoves *message;
    const PbMove *rules;
    Move move;
    Filter filter;
    PackedMoved packed;
    Vec2 *starts; // to undo the moves with
} MoveBatch;

static bool check_rules(const PbMove *rules, Error *error) {
    const struct {
        bool is_set;
        const char *field;
        const char *instead;
    } own[] = {
        {rules->probe != NULL, "probe", "`ids`"},
        {rules->delta != NULL, "delta", "`delta_x` and `delta_y`"},
        {rules->velocity != NULL, "velocity", "`velocity_x` and `velocity_y`"},
        {rules->snap != 0, "snap", "the array `snap`"},
        {rules->ride != 0, "ride", "the array `ride`"},
    };
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        if (own[i].is_set) {
            return error_at(error, ERROR_INVALID, own[i].field, "each move has its own: use %s",
                            own[i].instead);
        }
    }
    return true;
}

static bool check_column(size_t count, const char *field, const PbMoves *message, Error *error) {
    return count == 0 || check_length(count, field, message->n_ids, "ids", error);
}

static bool read_column(Call *call, const PbMoves *message, double *values, size_t count,
                        const char *field) {
    return check_column(count, field, message, call->error) &&
           read_coordinates(values, count, field, call->work);
}

static bool read_columns(Call *call, const PbMoves *message, const PbMove *rules) {
    Error *error = call->error;
    if (!limit_check(call->limits->results, message->n_ids, "moves", "ids", error) ||
        !read_column(call, message, message->delta_x, message->n_delta_x, "delta_x") ||
        !read_column(call, message, message->delta_y, message->n_delta_y, "delta_y") ||
        !read_column(call, message, message->velocity_x, message->n_velocity_x, "velocity_x") ||
        !read_column(call, message, message->velocity_y, message->n_velocity_y, "velocity_y") ||
        !check_column(message->n_snap, "snap", message, error) ||
        !check_column(message->n_ride, "ride", message, error)) {
        return false;
    }
    for (size_t i = 0; i < message->n_snap && work_poll(call->work, 1); i++) {
        if (!read_size(message->snap[i], "", &message->snap[i], error)) {
            return within_entry(error, "snap", i);
        }
    }
    for (size_t i = 0; i < message->n_ride && work_poll(call->work, 1); i++) {
        if (message->ride[i] != 0 && !check_present(rules, "", error)) {
            return within_entry(error, "ride", i);
        }
    }
    return work_ok(call->work);
}

#define ENTRY(message, column, i) ((message)->n_##column > 0 ? (message)->column[i] : 0)

static bool move_entry(Call *call, MoveBatch *batch, uint32_t i) {
    const PbMoves *message = batch->message;
    ViewPair views;
    Body body;
    if (!read_views(call, batch->rules->at, MOVE_SEARCHES, 0, &views)) {
        return error_within(call->error, "rules");
    }
    if (!view_find(views.present, message->ids[i], &body)) {
        return packed_moved_add(&batch->packed, 0, NULL, call->work);
    }
    Probe probe = probe_of_body(&body);
    Move move = batch->move;
    move.delta = (Vec2){ENTRY(message, delta_x, i), ENTRY(message, delta_y, i)};
    move.velocity = (Vec2){ENTRY(message, velocity_x, i), ENTRY(message, velocity_y, i)};
    move.snap = ENTRY(message, snap, i);
    batch->starts[i] = body.placed.transform.position;
    Moved moved;
    if (!move_probe(call, views, &probe, &batch->filter, move, ENTRY(message, ride, i), &moved) ||
        !packed_moved_add(&batch->packed, body.id, &moved, call->work) ||
        !results_fit(batch->packed.sensors.count, call->limits->results, call->work)) {
        return false;
    }
    view_cache_close(call->cache);
    if (batch->rules->apply && !check_reached(moved.position, "", call->error)) {
        return within_entry(call->error, "ids", i);
    }
    return !batch->rules->apply || apply(call, body.id, moved.position);
}

static void undo_moves(Call *call, const MoveBatch *batch) {
    for (uint32_t i = batch->packed.count; i-- > 0;) {
        if (!(batch->packed.flags[i] & MOVED_NO_BODY)) {
            world_restore_position(call->world, batch->message->ids[i], batch->starts[i]);
        }
    }
}

bool run_moves(Call *call, const PbCommand *command) {
    static const PbMove NO_RULES = PB(MOVE);
    Work *work = call->work;
    const PbMoves *message = command->moves;
    const PbMove *rules = message->rules ? message->rules : &NO_RULES;
    MoveBatch batch = {.message = message, .rules = rules};
    ViewPair views;
    if (!check_rules(rules, call->error) || !check_apply(call, rules, true) ||
        !read_move(call, rules, &batch.move) || !read_filter(call, rules->filter, &batch.filter) ||
        !read_views(call, rules->at, 0, 0, &views)) {
        return error_within(call->error, "rules");
    }
    double time = view_time(views.seen);
    view_cache_close(call->cache);
    if (!read_columns(call, message, rules)) {
        return false;
    }
    batch.starts = scratch_alloc(work, message->n_ids, sizeof *batch.starts);
    bool going = packed_moved_init(&batch.packed, (uint32_t)message->n_ids, work);
    for (uint32_t i = 0; going && i < message->n_ids; i++) {
        ArenaMark mark = arena_mark(&work->results);
        going = work_poll(work, 10) && move_entry(call, &batch, i);
        view_cache_close(call->cache);
        arena_rewind(&work->results, mark);
    }
    if (going) {
        write_packed_moved(call->writer, &batch.packed, time);
        going = work_ok(work) && call_seal(call);
    }
    if (!going && rules->apply) {
        undo_moves(call, &batch);
    }
    return going;
}
