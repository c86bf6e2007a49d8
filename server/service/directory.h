// The named worlds, and how long those that nobody is in may stay. Thread-safe.
//
// Its lock comes before a room's. No world is made or freed under it, and none
// allocates, since that may call directory_evict.
#pragma once

#include "base/buffer.h"
#include "service/room.h"

typedef TAILQ_HEAD(RoomList, Room) RoomList;

typedef struct Directory {
    pthread_mutex_t lock;
    Buffer rooms;  // retained pointers, by name
    RoomList idle; // those with no seat taken, but the pinned; the longest idle first
    const Limits *limits;
} Directory;

void directory_init(Directory *directory, const Limits *limits, Budget *budget);
void directory_fini(Directory *directory);

size_t directory_count(Directory *directory);

// Retained, or NULL.
Room *directory_find(Directory *directory, const char *name);

// Every room, by name and retained, in the work's results. NULL on failure.
MUST_USE Room **directory_list(Directory *directory, size_t *count, Work *work);

// As room_admit. A named room that is new is listed too, or refused with LIMIT. STALE if the name
// has been given to another room, or this one dropped, since the caller looked.
Admission directory_admit(Directory *directory, Seat *seat, const Seat *leaving, bool take_over,
                          Error *error);

// Frees a seat, taken or not. NULL is ignored.
void directory_leave(Directory *directory, Seat *seat);

// The room has a seat taken, and will never be dropped for idleness.
void directory_pin(Directory *directory, Room *room);

// The caller has retained the room.
void directory_drop(Directory *directory, Room *room);

// Drops the rooms that have been idle for longer than they may linger.
void directory_expire(Directory *directory);

// Drops the room that has been idle for longest. False if there is none.
bool directory_evict(Directory *directory);
