// A world with its name, and the sessions that are in it: a writer and readers.
//
// The lock is held only to change who is in it or waits, never while a command runs, so nobody
// blocks on it for long. Whoever must wait for more than that joins a queue, parks, and is woken.
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "command/command.h"
#include "message/read_value.h"
#include "service/limits.h"

typedef struct Membership Membership;
typedef TAILQ_HEAD(WaitQueue, Membership) WaitQueue;

typedef struct SharedWorld {
    char name[MAX_WORLD_NAME + 1]; // empty if it is private
    Budget *budget;
    World *world;
    atomic_uint references;
    atomic_bool dropped;
    _Atomic double linger_seconds; // negative: for ever

    pthread_mutex_t lock; // guards the rest of this group
    Membership *writer;
    uint32_t readers;
    bool busy; // a writer, perhaps one that has since been taken over from, is in a command
    WaitQueue await_vacancy;  // would-be writers, until a one-shot writer has left
    WaitQueue await_not_busy; // writers, until it is not busy
    WaitQueue await_frame;

    // The directory's lock guards the rest.
    bool listed;
    bool pinned; // preloaded
    uint32_t members;
    int64_t idle_since;
    TAILQ_ENTRY(SharedWorld) idle_link;
} SharedWorld;

// How to reach a member's client; see SessionOptions.
typedef struct ClientHooks {
    void (*wake)(void *context);
    bool (*has_gone)(void *context);
    void *context;
} ClientHooks;

// A session's place in a world, as its writer or a reader. One thread at a time uses it.
struct Membership {
    SharedWorld *shared;
    ViewCache *cache;
    ClientHooks client;
    bool reads;
    bool is_one_shot; // it is there for one request, so others wait for it rather than fail
    bool admitted;    // shared_world_admit has let it in
    bool viewing;     // its cache holds a frame, until the end of the request
    bool made_busy;   // it has set the world's `busy`
    uint64_t awaited; // the serial of the last frame that AwaitFrame gave it
    WaitQueue *queue; // the one that it waits in, if any; the world's lock guards both
    TAILQ_ENTRY(Membership) link;
};

// Empty, or with `source` a copy of that one's newest frame.
MUST_USE SharedWorld *shared_world_new(const char *name, SharedWorld *source,
                                       const ServerLimits *limits, Budget *parent, Error *error);
SharedWorld *shared_world_retain(SharedWorld *shared);
void shared_world_release(SharedWorld *shared);

typedef struct Occupancy {
    uint32_t readers;
    bool has_writer;
} Occupancy;

// Who would be in it once `leaving` has left and `coming` has come. Either may be NULL.
Occupancy shared_world_occupancy(SharedWorld *shared, const Membership *leaving,
                                 const Membership *coming);

typedef enum Admission {
    ADMISSION_GRANTED,
    ADMISSION_REFUSED,
    ADMISSION_QUEUED, // ask again when woken
    ADMISSION_STALE,  // the world is no longer the one of that name; see directory_admit
} Admission;

// Lets a member into its world, or fails with CONFLICT. `leaving` is the membership that its
// session will give up for it, or NULL.
Admission shared_world_admit(Membership *member, const Membership *leaving, bool take_over,
                             Error *error);

void shared_world_announce_frame(SharedWorld *shared);

// Every member's commands fail from now on.
void shared_world_mark_dropped(SharedWorld *shared);

// Retains the world. The trees that the member builds over the past are charged to `budget`.
MUST_USE Membership *membership_new(SharedWorld *shared, const ClientHooks *client, bool reads,
                                    bool is_one_shot, Budget *budget, Error *error);

// Leaves the world, or the queue for it.
void membership_free(Membership *member);

// Fails if the member has lost its world. If it must wait, it will be woken.
MUST_USE Outcome membership_begin_command(Membership *member, Error *error);

// Both are harmless when there is nothing to end.
void membership_end_command(Membership *member);
void membership_end_request(Membership *member);

// Shows a reader the newest frame, until the end of the request.
void membership_catch_up(Membership *member);

// The same within a command. Fails if the world has been dropped.
MUST_USE bool membership_look_again(Membership *member, Error *error);

// Has the client woken once the newest frame is not the one with this serial, or the world is lost.
void membership_await_frame(Membership *member, uint64_t serial);

void membership_stop_waiting(Membership *member);
