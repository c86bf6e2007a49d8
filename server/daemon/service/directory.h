// The named worlds, and how long those that nobody is in may stay. Thread-safe.
//
// Its lock comes before a world's. While it is held no world is made or freed, and none allocates,
// since an allocation may call directory_evict.
#pragma once

#include "base/buffer.h"
#include "service/copies.h"

typedef struct Directory {
    pthread_mutex_t lock;
    Buffer worlds;  // retained pointers, by name
    WorldList idle; // those with no member and no pin; the longest idle first
    const ServerLimits *limits;
    Copies copies; // readers' copies of them
} Directory;

void directory_init(Directory *directory, const ServerLimits *limits, Budget *budget);
void directory_fini(Directory *directory);

size_t directory_count(Directory *directory);

// Retained, or NULL.
SharedWorld *directory_find(Directory *directory, const char *name);

// Every world, by name and retained, in the work's results. NULL on failure.
MUST_USE SharedWorld **directory_list(Directory *directory, size_t *count, Work *work);

// As shared_world_admit. A new named world, or a reader's copy, is listed too, or refused with
// LIMIT. STALE if the name has been given to another world, or this one dropped, since the caller
// looked.
Admission directory_admit(Directory *directory, Membership *member, const Membership *leaving,
                          Error *error);

// Frees a membership, admitted or not. NULL is ignored.
void directory_leave(Directory *directory, Membership *member);

// The world has a member, and will never be dropped for idleness.
void directory_pin(Directory *directory, SharedWorld *shared);

// The caller has retained the world.
void directory_drop(Directory *directory, SharedWorld *shared);

// Drops the worlds that have been idle for longer than they may linger.
void directory_expire(Directory *directory);

// Drops a reader's copy, or else the world that has been idle for longest, but no match that waits
// for its writer. False if there is neither.
bool directory_evict(Directory *directory);
