// What the program asks of the service outside any client's request.
#include "codec/scene.h"
#include "command/run_inspect.h"
#include "message/read_value.h"
#include "service/describe.h"
#include "service/session.h"

static Served conclude(Service *service, size_t start, Buffer *reply, Work *work) {
    if (!work_ok(work)) {
        reply->size = start;
        return service_refuse_request(service, NULL, 0, ENCODING_JSON, reply, work);
    }
    service_reset_work(service, work);
    return (Served){0};
}

static Writer writer_on(const Service *service, Buffer *reply, Work *work) {
    return (Writer){reply, work, .start = reply->size,
                    .limit = service->limits.engine.response_bytes};
}

Served service_list_worlds(Service *service, const Rights *rights, Buffer *reply, Work *work) {
    service_reset_work(service, work);
    Writer writer = writer_on(service, reply, work);
    describe_worlds(&writer, &service->directory, rights);
    writer_turn_to_json(&writer, writer.start, &collide__v1__worlds__descriptor);
    return conclude(service, writer.start, reply, work);
}

// A session of the service's own in the named world, or NULL.
static Session *enter(Service *service, const char *peer, const char *world, bool read_only,
                      Work *work) {
    Session *session = session_new(service, &(SessionOptions){.peer = peer}, &work->error);
    OpenOptions open = {.world = world,
                        .copy_of = "",
                        .read_only = read_only,
                        .rights = &(Rights){.access = ACCESS_WRITE}};
    if (!session || !check_world_name(world, "world", &work->error) ||
        session_enter(session, &open, NULL, work) != OUTCOME_DONE) {
        session_free(session);
        return NULL;
    }
    return session;
}

Served service_draw(Service *service, const PictureOptions *options, Buffer *reply, Work *work) {
    service_reset_work(service, work);
    Writer writer = writer_on(service, reply, work);
    PbMoment moment = PB(MOMENT);
    moment.time = options->time;
    PbDraw draw = PB_WITH(draw, .width = options->width, .svg = options->svg,
                          .at = options->has_time ? &moment : NULL);
    Session *session = enter(service, NULL, options->world, true, work);
    if (session) {
        Call call = {.cache = session->member->cache,
                     .limits = &service->limits.engine,
                     .work = work,
                     .error = &work->error};
        Picture picture;
        if (membership_begin_command(session->member, call.error) &&
            draw_world(&call, &draw, &picture)) {
            writer_append(&writer, picture.data.data, picture.data.size);
        }
        session_free(session);
    }
    return conclude(service, writer.start, reply, work);
}

static bool run_command(Session *session, const PbCommand *command, Buffer *unread, Work *work) {
    const Limits *limits = &session->service->limits.engine;
    Reply reply;
    unread->size = 0;
    Call call = {.limits = limits,
                 .reply = &reply,
                 .writer = &reply.writer,
                 .work = work,
                 .error = &work->error};
    return reply_init(&reply, 0, 1, ENCODING_BINARY, limits->response_bytes, unread, work) &&
           session_run(session, &call, command) == OUTCOME_DONE;
}

// Only what changes the world: nobody would read the other answers.
static bool run_scene(Session *session, const PbRequest *scene, Buffer *unread, Work *work) {
    for (size_t i = 0; i < scene->n_commands; i++) {
        const PbCommand *command = scene->commands[i];
        uint32_t number = command->command_case;
        if (number == COMMAND(OPEN) || number == COMMAND(DROP)) {
            error_at(&work->error, ERROR_INVALID, command_name(number),
                     "a preloaded scene cannot choose or drop its world");
            return within_entry(&work->error, "commands", i);
        }
        bool matters = number < FIRST_QUERY || command_applies_moves(command);
        ArenaMark results = arena_mark(&work->results);
        ArenaMark scratch = arena_mark(&work->scratch);
        if (matters && !run_command(session, command, unread, work)) {
            return within_entry(&work->error, "commands", i);
        }
        arena_rewind(&work->results, results);
        arena_rewind(&work->scratch, scratch);
    }
    PbStep step = PB(STEP);
    PbCommand record = PB_WITH(command, .command_case = COMMAND(STEP), .step = &step);
    return world_summary(session->member->shared->world).frames > 0 ||
           run_command(session, &record, unread, work);
}

bool service_preload(Service *service, const char *name, Bytes scene, Work *work) {
    service_reset_work(service, work);
    SharedWorld *other = directory_find(&service->directory, name);
    if (other) {
        shared_world_release(other);
        return error_set(&work->error, ERROR_CONFLICT, "there is already a world \"%s\"", name);
    }
    ProtobufCAllocator allocator = protocol_allocator(work);
    CodecError error;
    const PbRequest *request =
        scene_decode(scene.data, scene.size, &(JsonOptions){.allocator = &allocator}, &error);
    if (!request) {
        return protocol_fail(&error, work);
    }
    Session *session = enter(service, "--preload", name, false, work);
    if (!session) {
        return false;
    }
    Buffer unread = {.budget = service->budget};
    bool done = run_scene(session, request, &unread, work);
    if (done) {
        directory_pin(&service->directory, session->member->shared);
        shared_world_forget_lease(session->member->shared);
    } else {
        directory_drop(&service->directory, session->member->shared);
    }
    buffer_fini(&unread);
    session_free(session);
    return done;
}
