#include "service/session.h"

#include <stdio.h>
#include <string.h>

#include "service/describe.h"
#include "service/memory_policy.h"
#include "telemetry/clock.h"
#include "telemetry/log.h"

void confinement_init(Confinement *confinement, const char *world) {
    confinement->applies = world != NULL;
    (void)snprintf(confinement->world, sizeof confinement->world, "%s", world ? world : "");
}

Session *session_new(Service *service, const SessionOptions *options, Error *error) {
    Budget *budget = options->budget ? options->budget : service->budget;
    Session *session = memory_new_zeroed(budget, sizeof *session, error);
    if (!session) {
        return NULL;
    }
    session->service = service;
    session->budget = budget;
    session->on_probation = options->on_probation;
    session->client = (ClientHooks){options->wake, options->has_gone, options->context};
    (void)snprintf(session->peer, sizeof session->peer, "%s", options->peer ? options->peer : "");
    confinement_init(&session->confinement, options->only_world);
    session->rights = options->rights ? *options->rights : service_rights(service, (Bytes){0});
    batch_init(&session->exchange.batch, &service->limits.engine, budget);
    service->metrics.sessions++;
    return session;
}

void session_free(Session *session) {
    if (!session) {
        return;
    }
    session_stop_waiting(session);
    session_end_exchange(session);
    session_leave(session);
    session->service->metrics.sessions--;
    memory_free(session);
}

bool session_is_authenticated(const Session *session) {
    return rights_are_proven(&session->rights);
}

bool session_is_revoked(const Session *session) {
    return key_is_revoked(session->rights.key) || key_is_revoked(session->world_key);
}

bool session_is_on_probation(const Session *session) {
    return session->on_probation;
}

bool session_is_turned_away(const Session *session) {
    return session->turned_away;
}

MatchRole session_role(const Session *session, uint64_t *world) {
    const Membership *member = session->member;
    if (!member) {
        return ROLE_ARRIVING;
    }
    *world = member->shared->number;
    if (!shared_world_is_running(member->shared)) {
        return ROLE_BYSTANDER;
    }
    if (member->reads) {
        return ROLE_READER;
    }
    return shared_world_keeps_pace(member->shared) ? ROLE_PACED_WRITER : ROLE_WRITER;
}

bool session_runs_match(const Session *session) {
    const Membership *member = session->member;
    return member && !member->reads && shared_world_is_running(member->shared);
}

static void no_such_world(const char *name, const char *field, Error *error) {
    error_at(error, ERROR_NOT_FOUND, field, "there is no world \"%s\"", name);
}

// Retained. NULL if there is none, or with an error if it may not be copied.
static SharedWorld *find_source(Service *service, const OpenOptions *open, Error *error) {
    SharedWorld *source = directory_find(&service->directory, open->copy_of);
    if (!rights_check_copy(open->rights, open->copy_of, source && source->pinned, error)) {
        shared_world_release(source);
        return NULL;
    }
    return source;
}

// A source that may not be copied is refused even where no copy is needed. But a writer that comes
// back is not turned away because the level that it once copied has been dropped.
static bool check_source(Service *service, const OpenOptions *open, Error *error) {
    if (open->copy_of[0] && open->lease == 0) {
        shared_world_release(find_source(service, open, error));
    }
    return error->code == ERROR_NONE;
}

// One with a lease is a match that was running before a restart, or before a long break.
static bool allow_world(Service *service, const OpenOptions *open, Error *error) {
    bool is_empty_and_private = !open->world[0] && !open->copy_of[0];
    return is_empty_and_private || open->lease != 0 ||
           memory_policy_admit_world(service, !open->read_only, error);
}

// It is not yet in the directory.
static SharedWorld *make_world(const Session *session, const OpenOptions *open, Work *work) {
    Service *service = session->service;
    Error *error = &work->error;
    Directory *directory = &service->directory;
    bool copies = open->copy_of[0] != '\0';
    if (open->world[0] && directory_count(directory) >= service->limits.worlds.most) {
        directory_expire(directory);
    }
    if (!allow_world(service, open, error)) {
        return NULL;
    }
    SharedWorld *source = copies ? find_source(service, open, error) : NULL;
    SharedWorld *shared = NULL;
    if (source || !copies) {
        // A reader's own world never grows, and a server that is short of memory must still admit
        // readers.
        Budget *budget = open->read_only ? session->budget : service->worlds_budget;
        shared = shared_world_new(open->world, source, open->with_history, &service->limits, budget,
                                  error);
    }
    // A source that was dropped meanwhile may have been emptied before it was copied.
    if (copies && (!source || source->dropped)) {
        no_such_world(open->copy_of, "copy_of", error);
        shared_world_release(shared);
        shared = NULL;
    }
    shared_world_release(source);
    if (shared && open->world[0]) {
        shared->number = service->worlds_made++;
        copies_yield_to(&directory->copies, shared);
    } else if (shared && copies && open->read_only && !copy_weigh(shared, open->copy_of, work)) {
        shared_world_release(shared);
        shared = NULL;
    }
    return shared;
}

// A membership, not yet admitted, in the world of that name or in a new one.
static Membership *find_membership(Session *session, const OpenOptions *open, bool *created,
                                   Work *work) {
    Error *error = &work->error;
    Service *service = session->service;
    SharedWorld *shared = open->world[0] ? directory_find(&service->directory, open->world) : NULL;
    *created = !shared;
    bool must_resume = open->lease != 0 && rights_have_expired(open->rights);
    if (!shared && must_resume) {
        deny_expired(error);
    } else if (!shared && open->world[0] && open->read_only) {
        no_such_world(open->world, "world", error);
    } else if (!shared && open->copy_of[0] && open->read_only && !open->with_history) {
        error_at(error, ERROR_INVALID, "copy_of",
                 "a copy starts with no frame, so a reader would find it empty; set with_history");
    } else if (!shared) {
        shared = make_world(session, open, work);
    }
    if (!shared) {
        return NULL;
    }
    Membership *member = membership_new(shared, &session->client, open->read_only,
                                        session->exchange.one_shot.applies, session->budget,
                                        service->trees_budget, error);
    if (member && !member->reads) {
        uint64_t unused = open->world[0] ? service->next_lease++ : 0;
        shared_world_offer(member, (Bid){open->take_over, open->lease, unused,
                                         open->rights->fingerprint, must_resume});
    }
    shared_world_release(shared);
    return member;
}

static void give_up_pending(Session *session) {
    directory_leave(&session->service->directory, session->pending);
    session->pending = NULL;
}

// The Info is written first, since nothing may fail once the session is in; and with no lock held,
// since writing may yield to other sessions. So the world may turn out to have come, gone or
// changed.
static Admission try_to_enter(Session *session, const OpenOptions *open, bool *created,
                              Reply *reply, Work *work) {
    if (!session->pending) {
        session->pending = find_membership(session, open, created, work);
    }
    Membership *member = session->pending;
    if (!member) {
        return ADMISSION_REFUSED;
    }
    if (member->reads) {
        membership_catch_up(member);
    }
    if (reply) {
        reply_open_result(reply, RESULT(INFO));
        Occupancy occupancy = shared_world_occupancy(member->shared, session->member, member);
        Standing standing = {member->grant.lease, *created, member->grant.resumed};
        describe_world(&reply->writer, session->service, member, occupancy, standing);
        describe_limits(&reply->writer, &session->service->limits);
        if (!reply_close_result(reply)) {
            return ADMISSION_REFUSED;
        }
    }
    return directory_admit(&session->service->directory, member, session->member, &work->error);
}

static void log_open(const Session *session, const OpenOptions *open, bool created) {
    if (created && open->world[0]) {
        LOG(LOG_INFO, "world created", LOG_TEXT("world", open->world),
            LOG_TEXT("copy_of", open->copy_of), LOG_TEXT("peer", session->peer));
    } else if (session->member->grant.resumed) {
        LOG(LOG_INFO, "world resumed", LOG_TEXT("world", open->world),
            LOG_TEXT("peer", session->peer));
    } else if (!created && open->take_over && !open->read_only) {
        LOG(LOG_INFO, "world taken over", LOG_TEXT("world", open->world),
            LOG_TEXT("peer", session->peer));
    }
}

static bool returns_to_match(Service *service, const OpenOptions *open) {
    SharedWorld *shared = directory_find(&service->directory, open->world);
    bool is_running = shared && shared_world_is_running(shared);
    shared_world_release(shared);
    return is_running || open->lease != 0;
}

static bool check_probation(Session *session, const OpenOptions *open, Error *error) {
    if (!session->on_probation) {
        return true;
    }
    bool is_probe = open->read_only && !open->world[0] && !open->copy_of[0];
    session->turned_away |= !is_probe && !returns_to_match(session->service, open);
    return !session->turned_away || error_set(error, ERROR_UNAVAILABLE, "the server is full");
}

// A writer that moves on to another world has ended its match; one with a lease goes on with one.
static void take_up_pending(Session *session, const OpenOptions *open) {
    const Membership *last = session->member;
    if (last && last->shared != session->pending->shared) {
        membership_end_match(last);
    }
    session_leave(session);
    session->member = session->pending;
    session->pending = NULL;
    session->rights = *open->rights;
    session->rights.lapsed = false;
    session->world_key = session->rights.key;
    session->on_probation &= open->read_only;
    if (open->lease != 0) {
        shared_world_note_return(session->member->shared);
    }
}

Outcome session_enter(Session *session, const OpenOptions *open, Reply *reply, Work *work) {
    if (!check_probation(session, open, &work->error) ||
        !check_source(session->service, open, &work->error)) {
        give_up_pending(session);
        return OUTCOME_FAILED;
    }
    bool created = false;
    Admission admission;
    do {
        admission = try_to_enter(session, open, &created, reply, work);
        if (admission == ADMISSION_STALE) {
            give_up_pending(session);
        }
    } while (admission == ADMISSION_STALE || admission == ADMISSION_AMENDED);
    if (admission == ADMISSION_GRANTED) {
        take_up_pending(session, open);
        log_open(session, open, created);
        return OUTCOME_DONE;
    }
    if (admission == ADMISSION_QUEUED) {
        // A writer that has been cut off ends its last command within its own deadline.
        double seconds = (double)session->service->limits.request_seconds.most;
        if (exchange_may_wait(&session->exchange,
                              session->pending->took_place ? INFINITY : seconds)) {
            return OUTCOME_WAIT;
        }
        error_at(&work->error, ERROR_UNAVAILABLE, "world",
                 "other requests held the world \"%s\" for all of --max-request-seconds; try again",
                 open->world);
    }
    give_up_pending(session);
    return OUTCOME_FAILED;
}

void session_leave(Session *session) {
    directory_leave(&session->service->directory, session->member);
    session->member = NULL;
    session->world_key = (KeyRef){0};
}

void session_stop_waiting(Session *session) {
    give_up_pending(session);
    if (session->member) {
        membership_stop_waiting(session->member);
    }
    session->exchange.waiting_since = 0;
}

// A longer wait is made of several, so that whoever sets the timer need not fear an overflow.
#define LONGEST_PARK_SECONDS 3600

bool exchange_may_wait(Exchange *exchange, double seconds) {
    int64_t now = clock_now();
    if (exchange->waiting_since == 0) {
        exchange->waiting_since = now;
    }
    double left = seconds - clock_seconds(now - exchange->waiting_since);
    exchange->wait_seconds = MIN(left, LONGEST_PARK_SECONDS);
    return left > 0;
}

void session_end_viewing(Session *session) {
    if (session->member) {
        membership_end_request(session->member);
        if (!memory_policy_keeps_trees(session->service)) {
            view_cache_drop_trees(session->member->cache);
        }
    }
}

void session_end_exchange(Session *session) {
    Exchange *exchange = &session->exchange;
    if (exchange->one_shot.applies) {
        session_leave(session);
        session->rights = service_rights(session->service, (Bytes){0});
    }
    session_end_viewing(session);
    batch_end(&exchange->batch);
    exchange->one_shot.applies = exchange->must_enter = false;
    exchange->worked = 0;
    service_set_urgency(session->service, session->budget, session_runs_match(session));
}
