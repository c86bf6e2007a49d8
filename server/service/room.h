// A world with its name, and the seats of the sessions that are in it: a writer and readers.
//
// The lock is held only to change who sits or waits, never while a command runs, so nobody blocks
// on it for long. Whoever must wait for more than that joins a queue, parks, and is woken.
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "service/limits.h"
#include "world/viewer.h"

#define MAX_WORLD_NAME 128

typedef struct Seat Seat;
typedef TAILQ_HEAD(SeatQueue, Seat) SeatQueue;

typedef struct Room {
    char name[MAX_WORLD_NAME + 1]; // empty if it is private
    Budget *budget;
    World *world;
    atomic_uint references;
    atomic_bool dropped;
    _Atomic double linger_seconds; // negative: for ever

    pthread_mutex_t lock; // guards the next six
    Seat *writer;
    uint32_t readers;
    bool busy;           // a writer, perhaps one that has since been cut off, is in a command
    SeatQueue for_turn;  // would-be writers, behind a visit
    SeatQueue for_quiet; // writers, until it is not busy
    SeatQueue for_frame;

    // The directory's lock guards the rest.
    bool listed;
    bool pinned; // preloaded
    uint32_t seats;
    int64_t idle_since;
    TAILQ_ENTRY(Room) idle_link;
} Room;

// How to reach the one who sits; see SessionOptions.
typedef struct Client {
    void (*wake)(void *context);
    bool (*has_gone)(void *context);
    void *context;
} Client;

// One thread at a time uses a seat, as it does the session.
struct Seat {
    Room *room;
    Viewer *viewer;
    Client client;
    bool reads;
    bool visits; // it is there for one request, so others wait for it rather than fail
    bool taken;  // room_admit has let it in
    bool viewing;
    bool made_busy;
    uint64_t awaited; // the serial of the last frame that AwaitFrame gave it
    SeatQueue *queue; // the one that it waits in, if any; the room's lock guards both
    TAILQ_ENTRY(Seat) link;
};

// Empty, or with `source` a copy of that one's newest frame.
MUST_USE Room *room_new(const char *name, Room *source, const Limits *limits, Budget *parent,
                        Error *error);
Room *room_retain(Room *room);
void room_release(Room *room);

typedef struct Occupancy {
    uint32_t readers;
    bool has_writer;
} Occupancy;

// Who would be in it once `leaving` has left and `coming` has come. Either may be NULL.
Occupancy room_occupancy(Room *room, const Seat *leaving, const Seat *coming);

typedef enum Admission {
    ADMISSION_GRANTED,
    ADMISSION_REFUSED,
    ADMISSION_QUEUED, // ask again when woken
    ADMISSION_STALE,  // the room is no longer the one of that name; see directory_admit
} Admission;

// Lets a seat into its room, or fails with CONFLICT. `leaving` is the one that its session will
// give up for it, or NULL.
Admission room_admit(Seat *seat, const Seat *leaving, bool take_over, Error *error);

void room_announce_frame(Room *room);

// Every seat's commands fail from now on.
void room_mark_dropped(Room *room);

// Retains the room. The trees that the seat builds over the past are charged to `budget`.
MUST_USE Seat *seat_new(Room *room, const Client *client, bool reads, bool visits, Budget *budget,
                        Error *error);

// Leaves the room, or the queue for it.
void seat_free(Seat *seat);

// False with an error if the seat has lost its world, and with none if it must wait to be woken.
MUST_USE bool seat_begin_command(Seat *seat, Error *error);

// Both are harmless when there is nothing to end.
void seat_end_command(Seat *seat);
void seat_end_request(Seat *seat);

// Shows a reader the newest frame, until the end of the request.
void seat_catch_up(Seat *seat);

// The same within a command. Fails if the world has been dropped.
MUST_USE bool seat_look_again(Seat *seat, Error *error);

// Has the client woken once the newest frame is not the one with this serial, or the world is lost.
void seat_await_frame(Seat *seat, uint64_t serial);

void seat_stop_waiting(Seat *seat);
