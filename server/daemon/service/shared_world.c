#include "service/shared_world.h"

#include <stdio.h>

#include "telemetry/clock.h"

#include "service/rights.h"

#define DEFAULT_LINGER_SECONDS 300

// A match is running until it has had no tick for this long. That is also the time that its writer
// has to come back, before its world may be dropped for memory.
#define RUNNING_SECONDS 10

// It keeps pace while its ticks are closer than this. It may miss that a few times.
#define PACE_SECONDS 1
#define MAX_PACE 3

SharedWorld *shared_world_new(const char *name, SharedWorld *source, bool with_history,
                              const ServerLimits *limits, Budget *parent, Error *error) {
    SharedWorld *shared = memory_new(parent, sizeof *shared, error);
    if (!shared) {
        return NULL;
    }
    *shared = (SharedWorld){
        .budget = budget_new(parent, limits->engine.world_bytes, error),
        .references = 1,
        .linger_seconds = DEFAULT_LINGER_SECONDS,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    (void)snprintf(shared->name, sizeof shared->name, "%s", name);
    TAILQ_INIT(&shared->await_vacancy);
    TAILQ_INIT(&shared->await_not_busy);
    TAILQ_INIT(&shared->await_frame);
    WorldLimits world_limits = {limits->engine.bodies, limits->engine.history_frames};
    if (shared->budget) {
        shared->world = source ? world_new_copy(source->world, with_history, shared->budget, error)
                               : world_new(&world_limits, shared->budget, error);
    }
    if (!shared->world) {
        shared_world_release(shared);
        return NULL;
    }
    return shared;
}

SharedWorld *shared_world_retain(SharedWorld *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void shared_world_release(SharedWorld *shared) {
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1) {
        return;
    }
    recording_end(&shared->recording);
    if (shared->world) {
        world_free(shared->world);
    }
    budget_release(shared->budget);
    pthread_mutex_destroy(&shared->lock);
    memory_free(shared);
}

static bool check_not_dropped(const SharedWorld *shared, Error *error) {
    if (!shared->dropped) {
        return true;
    }
    return shared->source[0]
               ? error_because(error, REASON_DROPPED, "",
                               "this copy of \"%s\" was dropped to free memory", shared->source)
               : error_because(error, REASON_DROPPED, "", "the world \"%s\" was dropped",
                               shared->name);
}

// The static functions from here on need the world's lock.

static void dequeue(Membership *member) {
    if (member->queue) {
        TAILQ_REMOVE(member->queue, member, link);
        member->queue = NULL;
    }
}

static void enqueue(WaitQueue *queue, Membership *member) {
    if (member->queue != queue) {
        dequeue(member);
        TAILQ_INSERT_TAIL(queue, member, link);
        member->queue = queue;
    }
}

static void wake(const Membership *member) {
    if (member->client.wake) {
        member->client.wake(member->client.context);
    }
}

static void wake_all(WaitQueue *queue) {
    for (Membership *member; (member = TAILQ_FIRST(queue));) {
        dequeue(member);
        wake(member);
    }
}

// The head of the queue stays there until it is admitted or gives up, and then wakes the next.
static void wake_next_writer(const SharedWorld *shared) {
    const Membership *next = TAILQ_FIRST(&shared->await_vacancy);
    if (next && !(shared->writer && shared->writer->is_one_shot)) {
        wake(next);
    }
}

static bool has_gone(const Membership *member) {
    return member->client.has_gone && member->client.has_gone(member->client.context);
}

static bool check_member(const Membership *member, Error *error) {
    const SharedWorld *shared = member->shared;
    return check_not_dropped(shared, error) &&
           (member->reads || shared->writer == member ||
            error_because(error, REASON_REPLACED, "", "another session took over the world \"%s\"",
                          shared->name));
}

static Grant offer(const Membership *member) {
    const SharedWorld *shared = member->shared;
    return lease_offer(shared->lease, member->bid.shown, shared->revision, member->bid.unused);
}

// Leases can be guessed, so an expired token must also be the one that this lease was given to.
static bool holds_lease(const SharedWorld *shared, Bid bid) {
    return shared->lease.id != 0 && shared->lease_holder == bid.fingerprint &&
           lease_check(shared->lease, bid.shown, shared->revision, shared->name, &(Error){0});
}

// GRANTED if the member may take the writer's place now.
static Admission judge_bid(Membership *member, const Membership *leaving, Error *error) {
    SharedWorld *shared = member->shared;
    const Membership *writer = shared->writer;
    Bid bid = member->bid;
    if (bid.must_resume && !holds_lease(shared, bid)) {
        deny_expired(error);
        return ADMISSION_REFUSED;
    }
    if (!lease_check(shared->lease, bid.shown, shared->revision, shared->name, error)) {
        return ADMISSION_REFUSED;
    }
    if (bid.take_over || bid.shown != 0 || (writer && writer == leaving)) {
        return ADMISSION_GRANTED;
    }
    bool vacant = !writer || has_gone(writer);
    if (!vacant && !writer->is_one_shot) {
        error_at(error, ERROR_CONFLICT, "world",
                 "the world \"%s\" has a writer; open it with read_only, or with take_over",
                 shared->name);
        return ADMISSION_REFUSED;
    }
    const Membership *next = TAILQ_FIRST(&shared->await_vacancy);
    if (!vacant || (next && next != member)) {
        enqueue(&shared->await_vacancy, member);
        return ADMISSION_QUEUED;
    }
    return ADMISSION_GRANTED;
}

// From here on the last writer can begin no command.
static void take_place(Membership *member) {
    SharedWorld *shared = member->shared;
    const Membership *last = shared->writer;
    dequeue(member);
    shared->writer = member;
    shared->lease = lease_granted(offer(member), member->bid.shown);
    shared->lease_holder = member->bid.fingerprint;
    member->took_place = true;
    if (last && last->queue) {
        wake(last);
    }
    wake_next_writer(shared);
}

static Admission admit_writer(Membership *member, const Membership *leaving, Error *error) {
    SharedWorld *shared = member->shared;
    if (!member->took_place) {
        Admission admission = judge_bid(member, leaving, error);
        if (admission != ADMISSION_GRANTED) {
            return admission;
        }
        take_place(member);
    }
    if (!check_member(member, error)) {
        return ADMISSION_REFUSED;
    }
    if (shared->busy) {
        enqueue(&shared->await_not_busy, member);
        return ADMISSION_QUEUED;
    }
    // Whether it resumes goes with the lease, so these two say if the grant still holds.
    Grant said = member->grant;
    member->grant = offer(member);
    return member->grant.lease == said.lease && member->grant.revision == said.revision
               ? ADMISSION_GRANTED
               : ADMISSION_AMENDED;
}

Occupancy shared_world_occupancy(SharedWorld *shared, const Membership *leaving,
                                 const Membership *coming) {
    pthread_mutex_lock(&shared->lock);
    Occupancy occupancy = {shared->readers, shared->writer && shared->writer != leaving};
    pthread_mutex_unlock(&shared->lock);
    occupancy.readers -= leaving && leaving->shared == shared && leaving->reads;
    occupancy.readers += coming && coming->reads;
    occupancy.has_writer |= coming && !coming->reads;
    return occupancy;
}

void shared_world_offer(Membership *member, Bid bid) {
    member->bid = bid;
    pthread_mutex_lock(&member->shared->lock);
    member->grant = offer(member);
    pthread_mutex_unlock(&member->shared->lock);
}

void shared_world_forget_lease(SharedWorld *shared) {
    pthread_mutex_lock(&shared->lock);
    shared->lease = (WorldLease){0};
    shared->ticked_at = 0;
    pthread_mutex_unlock(&shared->lock);
}

Admission shared_world_admit(Membership *member, const Membership *leaving, Error *error) {
    SharedWorld *shared = member->shared;
    pthread_mutex_lock(&shared->lock);
    shared->readers += member->reads;
    Admission admission = member->reads ? ADMISSION_GRANTED : admit_writer(member, leaving, error);
    pthread_mutex_unlock(&shared->lock);
    member->admitted = admission == ADMISSION_GRANTED;
    return admission;
}

static bool has_ticked_within(const SharedWorld *shared, double seconds) {
    int64_t ticked_at = shared->ticked_at;
    return ticked_at != 0 && clock_seconds(clock_now() - ticked_at) < seconds;
}

void shared_world_note_tick(SharedWorld *shared) {
    int pace = shared->pace + (has_ticked_within(shared, PACE_SECONDS) ? 1 : -1);
    shared->pace = MAX(0, MIN(pace, MAX_PACE));
    shared->ticked_at = clock_now();
}

void shared_world_note_return(SharedWorld *shared) {
    shared->pace = MAX_PACE;
    shared->ticked_at = clock_now();
}

bool shared_world_has_begun(const SharedWorld *shared) {
    return shared->ticked_at != 0;
}

bool shared_world_is_running(const SharedWorld *shared) {
    return has_ticked_within(shared, RUNNING_SECONDS);
}

bool shared_world_keeps_pace(const SharedWorld *shared) {
    return shared->pace > 0 && has_ticked_within(shared, PACE_SECONDS);
}

void shared_world_announce_frame(SharedWorld *shared) {
    pthread_mutex_lock(&shared->lock);
    wake_all(&shared->await_frame);
    pthread_mutex_unlock(&shared->lock);
}

void shared_world_mark_dropped(SharedWorld *shared) {
    pthread_mutex_lock(&shared->lock);
    shared->dropped = true;
    wake_all(&shared->await_vacancy);
    wake_all(&shared->await_frame);
    pthread_mutex_unlock(&shared->lock);
}

Membership *membership_new(SharedWorld *shared, const ClientHooks *client, bool reads,
                           bool is_one_shot, Budget *budget, Budget *for_trees, Error *error) {
    Membership *member = memory_new(budget, sizeof *member, error);
    ViewCache *cache = member ? view_cache_new(shared->world, reads, for_trees, error) : NULL;
    if (!cache) {
        memory_free(member);
        return NULL;
    }
    *member = (Membership){
        .shared = shared_world_retain(shared),
        .cache = cache,
        .client = *client,
        .reads = reads,
        .is_one_shot = is_one_shot,
    };
    return member;
}

void membership_free(Membership *member) {
    membership_end_command(member);
    membership_end_request(member);
    view_cache_free(member->cache);
    SharedWorld *shared = member->shared;
    pthread_mutex_lock(&shared->lock);
    dequeue(member);
    shared->readers -= member->admitted && member->reads;
    if (shared->writer == member) {
        shared->writer = NULL;
    }
    wake_next_writer(shared);
    pthread_mutex_unlock(&shared->lock);
    shared_world_release(shared);
    memory_free(member);
}

void membership_end_match(const Membership *member) {
    SharedWorld *shared = member->shared;
    pthread_mutex_lock(&shared->lock);
    if (shared->writer == member) {
        shared->ticked_at = 0;
    }
    pthread_mutex_unlock(&shared->lock);
}

bool membership_begin_command(Membership *member, Error *error) {
    SharedWorld *shared = member->shared;
    if (!member->reads) {
        pthread_mutex_lock(&shared->lock);
        member->made_busy = check_member(member, error);
        shared->busy |= member->made_busy;
        pthread_mutex_unlock(&shared->lock);
        if (!member->made_busy) {
            return false;
        }
    }
    return member->viewing ? check_not_dropped(shared, error)
                           : membership_look_again(member, error);
}

void membership_end_command(Membership *member) {
    if (member->viewing) {
        view_cache_close(member->cache);
    }
    if (member->made_busy) {
        member->made_busy = false;
        pthread_mutex_lock(&member->shared->lock);
        member->shared->busy = false;
        wake_all(&member->shared->await_not_busy);
        pthread_mutex_unlock(&member->shared->lock);
    }
}

void membership_end_request(Membership *member) {
    if (member->viewing) {
        member->viewing = false;
        view_cache_end(member->cache);
    }
}

void membership_catch_up(Membership *member) {
    member->viewing = true;
    view_cache_begin(member->cache);
}

// Drop sets `dropped` and then empties the world. Checking the flag after taking the view therefore
// ensures that the emptied world is never shown.
bool membership_look_again(Membership *member, Error *error) {
    membership_catch_up(member);
    return check_not_dropped(member->shared, error);
}

void membership_await_frame(Membership *member, uint64_t serial) {
    SharedWorld *shared = member->shared;
    Error lost = {0};
    pthread_mutex_lock(&shared->lock);
    enqueue(&shared->await_frame, member);
    if (world_summary(shared->world).newest_serial != serial || !check_member(member, &lost)) {
        wake(member); // it happened before the member was in the queue
    }
    pthread_mutex_unlock(&shared->lock);
}

void membership_stop_waiting(Membership *member) {
    pthread_mutex_lock(&member->shared->lock);
    dequeue(member);
    pthread_mutex_unlock(&member->shared->lock);
}
