#include "service/session.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "service/write_info.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

void confinement_init(Confinement *confinement, const char *world) {
    confinement->applies = world != NULL;
    (void)snprintf(confinement->world, sizeof confinement->world, "%s", world ? world : "");
}

Session *session_new(Service *service, const SessionOptions *options, Error *error) {
    Session *session = memory_new_zeroed(service->budget, sizeof *session, error);
    if (!session) {
        return NULL;
    }
    session->service = service;
    session->client = (Client){options->wake, options->has_gone, options->context};
    (void)snprintf(session->peer, sizeof session->peer, "%s", options->peer ? options->peer : "");
    confinement_init(&session->confinement, options->only_world);
    Access anyones = service_access(service, (Bytes){0});
    session->access = MAX(options->access, anyones);
    session->exchange.request.budget = service->budget;
    session->exchange.held_reply.budget = service->budget;
    service->metrics.sessions++;
    return session;
}

void session_free(Session *session) {
    if (!session) {
        return;
    }
    session_stop_waiting(session);
    exchange_end(session);
    session_leave(session);
    session->service->metrics.sessions--;
    memory_free(session);
}

bool session_is_admitted(const Session *session) {
    return session->access != ACCESS_NONE;
}

bool session_runs_match(const Session *session) {
    return session->has_stepped;
}

bool check_access(Access access, bool read_only, Error *error) {
    if (access == ACCESS_NONE) {
        return error_at(error, ERROR_DENIED, "token", "the token is missing or wrong");
    }
    return access == ACCESS_WRITE || read_only ||
           error_at(error, ERROR_DENIED, "read_only", "this session may only read; set read_only");
}

bool check_world_name(const char *name, const char *field, Error *error) {
    size_t length = strspn(name, NAME_CHARACTERS);
    return (length > 0 && length <= MAX_WORLD_NAME && name[length] == '\0') ||
           error_at(error, ERROR_INVALID, field,
                    "a world's name is 1 to %d of A-Z, a-z, 0-9, '_', '.' and '-'", MAX_WORLD_NAME);
}

static void no_such_world(const char *name, const char *field, Error *error) {
    error_at(error, ERROR_NOT_FOUND, field, "there is no world \"%s\"", name);
}

// It is not yet in the directory.
static Room *make_room(Service *service, const Entry *entry, Error *error) {
    Directory *directory = &service->directory;
    bool copies = entry->copy_of[0] != '\0';
    if (entry->world[0] && directory_count(directory) >= service->limits.worlds) {
        directory_expire(directory);
    }
    if ((entry->world[0] || copies) && !service_allow_growth(service, error)) {
        return NULL;
    }
    Room *source = copies ? directory_find(directory, entry->copy_of) : NULL;
    Room *room = NULL;
    if (source || !copies) {
        // A reader's own world stays empty, and a full server must still be open to a look.
        Budget *budget = entry->read_only ? service->budget : service->worlds_budget;
        room = room_new(entry->world, source, &service->limits, budget, error);
    }
    // A source that was dropped meanwhile may have been emptied before it was copied.
    if (copies && (!source || source->dropped)) {
        no_such_world(entry->copy_of, "copy_of", error);
        room_release(room);
        room = NULL;
    }
    room_release(source);
    return room;
}

// A seat, not yet taken, in the world of that name or in a new one.
static Seat *find_seat(Session *session, const Entry *entry, bool *created, Error *error) {
    Service *service = session->service;
    Room *room = entry->world[0] ? directory_find(&service->directory, entry->world) : NULL;
    *created = !room;
    if (!room && entry->world[0] && entry->read_only) {
        no_such_world(entry->world, "world", error);
    } else if (!room && entry->copy_of[0] && entry->read_only) {
        error_at(error, ERROR_INVALID, "copy_of",
                 "a copy starts with no frame, so a reader would find it empty; read the source");
    } else if (!room) {
        room = make_room(service, entry, error);
    }
    if (!room) {
        return NULL;
    }
    Seat *seat = seat_new(room, &session->client, entry->read_only, session->exchange.visit.applies,
                          service->seats_budget, error);
    room_release(room);
    return seat;
}

static void give_up_wanted(Session *session) {
    directory_leave(&session->service->directory, session->wanted);
    session->wanted = NULL;
}

// The Info is written first, since nothing may fail once the session is in; and with no lock held,
// since writing may give way to other sessions. So the world may turn out to have come or gone.
static Admission try_to_enter(Session *session, const Entry *entry, bool *created, Reply *reply,
                              Work *work) {
    if (!session->wanted) {
        session->wanted = find_seat(session, entry, created, &work->error);
    }
    Seat *seat = session->wanted;
    if (!seat) {
        return ADMISSION_REFUSED;
    }
    if (seat->reads) {
        seat_catch_up(seat);
    }
    if (reply) {
        reply_open_result(reply, RESULT(INFO));
        Occupancy occupancy = room_occupancy(seat->room, session->seat, seat);
        write_info(&reply->writer, session->service, seat, occupancy, *created);
        write_limits(&reply->writer, &session->service->limits);
        if (!reply_close_result(reply)) {
            return ADMISSION_REFUSED;
        }
    }
    return directory_admit(&session->service->directory, seat, session->seat, entry->take_over,
                           &work->error);
}

static void log_entry(const Session *session, const Entry *entry, bool created) {
    if (created && entry->world[0]) {
        LOG(LOG_INFO, "world created", LOG_TEXT("world", entry->world),
            LOG_TEXT("copy_of", entry->copy_of), LOG_TEXT("peer", session->peer));
    } else if (!created && entry->take_over && !entry->read_only) {
        LOG(LOG_INFO, "world taken over", LOG_TEXT("world", entry->world),
            LOG_TEXT("peer", session->peer));
    }
}

bool session_enter(Session *session, const Entry *entry, Reply *reply, Work *work) {
    bool created = false;
    Admission admission;
    while ((admission = try_to_enter(session, entry, &created, reply, work)) == ADMISSION_STALE) {
        give_up_wanted(session);
    }
    if (admission == ADMISSION_GRANTED) {
        session_leave(session);
        session->seat = session->wanted;
        session->wanted = NULL;
        log_entry(session, entry, created);
        return true;
    }
    if (admission == ADMISSION_QUEUED) {
        if (exchange_may_wait(&session->exchange,
                              (double)session->service->limits.request_seconds)) {
            return false;
        }
        error_at(&work->error, ERROR_UNAVAILABLE, "world",
                 "other requests held the world \"%s\" for all of --max-request-seconds; try again",
                 entry->world);
    }
    give_up_wanted(session);
    return false;
}

void session_leave(Session *session) {
    directory_leave(&session->service->directory, session->seat);
    session->seat = NULL;
}

void session_stop_waiting(Session *session) {
    give_up_wanted(session);
    if (session->seat) {
        seat_stop_waiting(session->seat);
    }
    session->exchange.waiting_since = 0;
}
