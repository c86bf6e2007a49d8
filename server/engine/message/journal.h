// The scenes that keep a replica in step with one epoch of a world, for a host that records it.
//
// A replica starts from a Clip. From then on a Journal writes the differences that Save.since
// would, but also to moments between two Steps, so that a query can be asked again in the present
// that it was first asked in.
#pragma once

#include "message/writer.h"
#include "world/snapshot.h"

// The newest frames of a world, set aside so that another thread can write them.
typedef struct Clip {
    const Rules *rules;
    uint32_t history_frames; // how many the world may keep
    uint32_t count;
    Frame *frames[];
} Clip;

// For the world's writer.
MUST_USE Clip *clip_new(World *world, uint32_t most, Budget *budget, Error *error);

// NULL is ignored.
void clip_free(Clip *clip);

// The commands that add a frame to those before it. Index 0 has the rules too, and is valid even
// if the clip is empty.
void clip_write(const Clip *clip, uint32_t index, Writer *writer);

// What the replica holds. For the world's writer; zero is a valid one until journal_start.
typedef struct Journal {
    const Rules *rules;
    Frame *frame;   // the newest, or NULL
    Frame *present; // or NULL, if that is the frame
} Journal;

// The replica has been made from `clip`.
void journal_start(Journal *journal, const Clip *clip);
void journal_fini(Journal *journal);

// A Rollback may bring back a body that the replica has removed, which no difference can. So this
// takes the journal back to its frame, and returns true if the replica must go back too.
bool journal_roll_back(Journal *journal);

// The commands that take the replica to the present, or to the frame that has just been recorded.
// If the work fails, the journal must be started again.
void journal_write_present(Journal *journal, World *world, Writer *writer);
void journal_write_frame(Journal *journal, World *world, Writer *writer);
