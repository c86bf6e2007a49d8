// Gives each command its world, and answers those that concern sessions rather than a world.
#include <string.h>

#include "message/frame_wait.h"
#include "message/read_open.h"
#include "service/describe.h"
#include "service/memory_policy.h"
#include "service/session.h"
#include "telemetry/log.h"

// A world's URL also leads to private copies of that world.
static bool check_confinement(const Session *session, const OpenOptions *open, Error *error) {
    const Confinement *only =
        session->exchange.one_shot.applies ? &session->exchange.one_shot : &session->confinement;
    if (!only->applies || strcmp(open->world, only->world) == 0 ||
        (!open->world[0] && strcmp(open->copy_of, only->world) == 0)) {
        return true;
    }
    return only->world[0]
               ? error_at(error, ERROR_INVALID, "world",
                          "this URL leads only to the world that it names")
               : error_at(error, ERROR_INVALID, "world", "this URL leads only to a private world");
}

static Outcome open_world(Session *session, Call *call, const PbOpen *message) {
    Bytes token = {(const uint8_t *)message->token, strlen(message->token)};
    Rights rights = token.size > 0 ? service_rights(session->service, token) : session->rights;
    if (!rights_check_open(&rights, message->world, message->read_only, message->lease,
                           call->error)) {
        return OUTCOME_FAILED;
    }
    // The token has been shown, even if the world turns out to be missing or taken.
    if (rights_are_proven(&rights)) {
        session->rights = rights;
    }
    OpenOptions open = {.world = message->world,
                        .copy_of = message->copy_of,
                        .read_only = message->read_only,
                        .take_over = message->take_over,
                        .lease = message->lease,
                        .with_history = message->with_history,
                        .rights = &rights};
    if (!check_open(message, call->error) || !check_confinement(session, &open, call->error)) {
        return OUTCOME_FAILED;
    }
    return session_enter(session, &open, call->reply, call->work);
}

static Outcome drop_world(Session *session, Call *call, const PbCommand *command) {
    (void)command;
    SharedWorld *shared = session->member->shared;
    if (shared->name[0]) {
        directory_drop(&session->service->directory, shared);
        LOG(LOG_INFO, "world dropped", LOG_TEXT("world", shared->name),
            LOG_TEXT("peer", session->peer));
        recording_end(&shared->recording);
        // Idle readers would keep its memory. If it cannot be emptied now, it goes when they do.
        if (!world_clear(shared->world, call->work)) {
            error_clear(call->error);
        }
    }
    session_leave(session);
    return OUTCOME_DONE;
}

static void describe_own_world(const Session *session, Writer *writer) {
    Occupancy occupancy = shared_world_occupancy(session->member->shared, NULL, NULL);
    Standing standing = {.lease = session->member->grant.lease};
    describe_world(writer, session->service, session->member, occupancy, standing);
}

static Outcome describe(Session *session, Call *call, const PbCommand *command) {
    describe_own_world(session, call->writer);
    describe_limits(call->writer, &session->service->limits);
    write_frame_times(call->writer, call->cache, command->describe->frame_times);
    return outcome_of(call_seal(call));
}

static Outcome list_worlds(Session *session, Call *call, const PbCommand *command) {
    (void)command;
    describe_worlds(call->writer, &session->service->directory, &session->rights);
    return outcome_of(call_seal(call));
}

static Outcome await_frame(Session *session, Call *call, const PbCommand *command) {
    Membership *member = session->member;
    FrameWait wait;
    if (!read_frame_wait(command->await_frame, &wait, call->error) ||
        !membership_look_again(member, call->error)) {
        return OUTCOME_FAILED;
    }
    WorldSummary world = view_cache_summary(member->cache);
    if (frame_wait_is_over(&wait, world, member->awaited)) {
        describe_own_world(session, call->writer);
        if (!call_seal(call)) {
            return OUTCOME_FAILED;
        }
        member->awaited = world.newest_serial;
        return OUTCOME_DONE;
    }
    if (!exchange_may_wait(&session->exchange, wait.seconds)) {
        error_at(call->error, ERROR_TIMEOUT, "timeout_seconds",
                 "no such frame came within %g seconds", wait.seconds);
        return OUTCOME_FAILED;
    }
    membership_await_frame(member, world.newest_serial);
    return OUTCOME_WAIT;
}

typedef Outcome SessionCommand(Session *session, Call *call, const PbCommand *command);

static SessionCommand *const session_commands[COMMAND_NUMBERS] = {
    [COMMAND(DROP)] = drop_world,
    [COMMAND(DESCRIBE)] = describe,
    [COMMAND(LIST_WORLDS)] = list_worlds,
    [COMMAND(AWAIT_FRAME)] = await_frame,
};

// Gives the call the session's world, which is a new private one if it has opened none.
static bool lend_world(Session *session, Call *call, uint32_t command) {
    OpenOptions private = {.world = "",
                           .copy_of = "",
                           .read_only = session->rights.access == ACCESS_READ,
                           .rights = &session->rights};
    if (!session->member && session_enter(session, &private, NULL, call->work) != OUTCOME_DONE) {
        return false;
    }
    Membership *member = session->member;
    call->world = member->reads ? NULL : member->shared->world;
    call->cache = member->cache;
    if (!membership_begin_command(member, call->error)) {
        return false;
    }
    if (call->world) {
        memory_policy_limit_world(session->service, member->shared, command,
                                  batch_command_size(&session->exchange.batch));
    }
    return true;
}

// A private world is made even when memory is short, for the sake of commands such as Describe.
// It must not become a match then, or anyone could have the memory that is kept for those.
static bool may_begin(Service *service, const SharedWorld *shared) {
    return shared_world_has_begun(shared) || shared->name[0] ||
           memory_policy_admit_world(service, true, &(Error){0});
}

// What the world's other sessions, and its directory, must learn of a command that has succeeded.
static void publish(Session *session, const PbCommand *command) {
    SharedWorld *shared = session->member->shared;
    if (command_revises(command)) {
        shared->revision++;
    }
    if (command->command_case == COMMAND(STEP)) {
        if (may_begin(session->service, shared)) {
            shared_world_note_tick(shared);
        }
        shared_world_announce_frame(shared);
    } else if (command->command_case == COMMAND(CONFIGURE) &&
               command->configure->linger_seconds != 0) {
        shared->linger_seconds = command->configure->linger_seconds;
    }
}

static bool check_allowed(const Session *session, uint32_t number, Error *error) {
    return rights_check_command(&session->rights, number, error) &&
           (!key_is_revoked(session->world_key) || deny_revoked(error));
}

static Outcome run_in_world(Session *session, Call *call, const PbCommand *command) {
    uint32_t number = command->command_case;
    if (command_find(number) &&
        !(check_allowed(session, number, call->error) && lend_world(session, call, number))) {
        return OUTCOME_FAILED;
    }
    SessionCommand *own = session_commands[number];
    if (own) {
        return call_open(call, command) ? own(session, call, command) : OUTCOME_FAILED;
    }
    Outcome outcome = command_run(call, command);
    if (call_trims_history(call, command)) {
        memory_policy_trim_history(session->service, session->member->shared, call->frames_trimmed);
    }
    if (outcome == OUTCOME_DONE) {
        publish(session, command);
    }
    return outcome;
}

// It must be done while the world is still busy, so that no other writer begins meanwhile.
static void record(Session *session, const Call *call, const PbCommand *command) {
    Recorder *recorder = session->service->recorder;
    SharedWorld *shared = session->member->shared;
    if (recorder && session->member->made_busy && shared->name[0]) {
        recorder_note(recorder, &shared->recording, shared->name, call, command);
    }
}

Outcome session_run(Session *session, Call *call, const PbCommand *command) {
    Outcome outcome = command->command_case == COMMAND(OPEN)
                          ? open_world(session, call, command->open)
                          : run_in_world(session, call, command);
    if (outcome == OUTCOME_FAILED) {
        command_blame(command, call->error);
    }
    if (session->member) {
        record(session, call, command);
        membership_end_command(session->member);
    }
    return outcome;
}
