// The commands that choose a session's world.
#include <string.h>

#include "base/log.h"
#include "service/command.h"
#include "service/session.h"

static bool check_confinement(const Session *session, const char *world, Error *error) {
    const Confinement *only =
        session->exchange.visit.applies ? &session->exchange.visit : &session->confinement;
    if (!only->applies || strcmp(world, only->world) == 0) {
        return true;
    }
    return only->world[0]
               ? error_at(error, ERROR_INVALID, "world",
                          "this URL leads only to the world that it names")
               : error_at(error, ERROR_INVALID, "world", "this URL leads only to a private world");
}

bool run_open(Call *call, const PbCommand *command) {
    const PbOpen *message = command->open;
    Session *session = call->session;
    Bytes token = {(const uint8_t *)message->token, strlen(message->token)};
    Access access = token.size > 0 ? service_access(session->service, token) : session->access;
    if (!check_access(access, message->read_only, call->error)) {
        return false;
    }
    // The token has been shown, even if the world turns out to be missing or taken.
    session->access = access;
    Entry entry = {message->world, message->copy_of, message->read_only, message->take_over};
    return (!entry.world[0] || check_world_name(entry.world, "world", call->error)) &&
           (!entry.copy_of[0] || check_world_name(entry.copy_of, "copy_of", call->error)) &&
           check_confinement(session, entry.world, call->error) &&
           session_enter(session, &entry, call->reply, call->work);
}

bool run_drop(Call *call, const PbCommand *command) {
    (void)command;
    Session *session = call->session;
    Room *room = call->seat->room;
    if (room->name[0]) {
        directory_drop(&session->service->directory, room);
        LOG(LOG_INFO, "world dropped", LOG_TEXT("world", room->name),
            LOG_TEXT("peer", session->peer));
        // Idle readers would keep its memory. If it cannot be emptied now, it goes when they do.
        if (!world_clear(room->world, call->work)) {
            error_clear(call->error);
        }
    }
    session_leave(session);
    return true;
}
