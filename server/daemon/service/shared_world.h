// A world with its name, and the sessions that are in it: a writer and readers.
//
// The lock is held only to change who is in it or waits, never while a command runs, so nobody
// blocks on it for long. Whoever must wait for more than that joins a queue, parks, and is woken.
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "command/command.h"
#include "message/lease.h"
#include "message/read_value.h"
#include "record/recorder.h"
#include "service/limits.h"

typedef struct Membership Membership;
typedef struct Copies Copies;
typedef TAILQ_HEAD(WaitQueue, Membership) WaitQueue;
typedef TAILQ_HEAD(WorldList, SharedWorld) WorldList;

typedef struct SharedWorld {
    char name[MAX_WORLD_NAME + 1]; // empty if it is private
    uint64_t number;               // counts the named worlds that were made before it
    Budget *budget;
    World *world;
    Recording *recording; // or NULL; for whoever has made it `busy`
    atomic_uint references;
    atomic_bool dropped;
    _Atomic uint64_t revision;     // changes only while it is `busy`
    _Atomic double linger_seconds; // negative: for ever
    _Atomic int64_t ticked_at;     // its last Step, or Open with a lease; 0 unless it is a match
    atomic_int pace;     // rises with each tick that comes soon, and falls with each late one
    uint32_t trimmed_to; // the frames that it kept when the log last heard of it; the writer's

    pthread_mutex_t lock; // guards the rest of this group
    Membership *writer;   // perhaps one that has yet to be admitted
    WorldLease lease;
    uint64_t lease_holder; // the fingerprint of the token that it was last given to
    uint32_t readers;
    bool busy; // a writer, perhaps one that has since been taken over from, is in a command
    WaitQueue await_vacancy;  // would-be writers, until a one-shot writer has left
    WaitQueue await_not_busy; // the next writer, until the last one's command has ended
    WaitQueue await_frame;

    // For copies.c, whose lock guards the last two.
    Copies *copies;                  // of a named world: where readers' copies of it are listed
    char source[MAX_WORLD_NAME + 1]; // empty unless it is a reader's copy, as are the rest
    uint64_t kept_bytes;             // what its frames keep alive, in other worlds' budgets
    bool is_counted;
    TAILQ_ENTRY(SharedWorld) copy_link;

    // The directory's lock guards the rest.
    bool listed;
    atomic_bool pinned; // preloaded; may be read without the lock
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

// What a would-be writer asks for.
typedef struct Bid {
    bool take_over;
    uint64_t shown;       // the lease that it has, or 0
    uint64_t unused;      // the one that it gets unless it resumes; 0 for a private world
    uint64_t fingerprint; // of its token
    bool must_resume;     // that token has expired
} Bid;

// A session's place in a world, as its writer or a reader. One thread at a time uses it.
struct Membership {
    SharedWorld *shared;
    ViewCache *cache;
    ClientHooks client;
    Bid bid;
    Grant grant; // what its Open answers; zero for a reader
    bool reads;
    bool is_one_shot; // it is there for one request, so others wait for it rather than fail
    bool took_place;  // it has cut off the last writer, and taken the lease
    bool admitted;    // shared_world_admit has let it in
    bool viewing;     // its cache holds a frame, until the end of the request
    bool made_busy;   // it has set the world's `busy`
    uint64_t awaited; // the serial of the last frame that AwaitFrame gave it
    WaitQueue *queue; // the one that it waits in, if any; the world's lock guards both
    TAILQ_ENTRY(Membership) link;
};

// Empty, or with `source` a copy of that one's newest frame, and perhaps of its history.
MUST_USE SharedWorld *shared_world_new(const char *name, SharedWorld *source, bool with_history,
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
    ADMISSION_QUEUED,  // ask again when woken
    ADMISSION_AMENDED, // the member's grant has changed; say so, and ask again
    ADMISSION_STALE,   // the world is no longer the one of that name; see directory_admit
} Admission;

// Sets a would-be writer's bid, and the grant that it would get now.
void shared_world_offer(Membership *member, Bid bid);

// Lets a member into its world, or fails with CONFLICT. `leaving` is the membership that its
// session will give up for it, or NULL. A writer comes in two steps. It cuts off the last one at
// once, and is admitted when that one's command has ended, so that its grant's revision is final.
Admission shared_world_admit(Membership *member, const Membership *leaving, Error *error);

// The world is as one that has never had a writer.
void shared_world_forget_lease(SharedWorld *shared);

// A world is a match from its first Step, or from its writer's return with a lease.
void shared_world_note_tick(SharedWorld *shared);
void shared_world_note_return(SharedWorld *shared);
bool shared_world_has_begun(const SharedWorld *shared);

// Whether it has ticked lately; and whether it does so often, too.
bool shared_world_is_running(const SharedWorld *shared);
bool shared_world_keeps_pace(const SharedWorld *shared);

void shared_world_announce_frame(SharedWorld *shared);

// Every member's commands fail from now on.
void shared_world_mark_dropped(SharedWorld *shared);

// Retains the world. The trees that the member builds over the past are charged to `for_trees`.
MUST_USE Membership *membership_new(SharedWorld *shared, const ClientHooks *client, bool reads,
                                    bool is_one_shot, Budget *budget, Budget *for_trees,
                                    Error *error);

// Leaves the world, or the queue for it.
void membership_free(Membership *member);

// If the member is the writer, its world is no longer a match.
void membership_end_match(const Membership *member);

// Fails if the member has lost its world.
MUST_USE bool membership_begin_command(Membership *member, Error *error);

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
