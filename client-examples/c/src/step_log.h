// The times of a world's steps, and their events, as the game is told them. The server's differ
// only after it has recorded a step whose answer was lost.
#pragma once

#include "collide/client.h"
#include "storage.h"

// Zero is one with no step.
typedef struct StepLog {
    // The greatest time of any step that the game has made, answered or not.
    bool has_counted;
    double counted;

    // The newest frame that is known to have been recorded. It keeps `time` through a reset.
    bool has_time;
    double time;
    bool has_frame;
    double frame_time; // the server's, which is a little later if the step was a repeat
    bool may_repeat;   // its answer was lost, so the game may give its time again

    // The pairs of the last step that was answered with contacts, as uint32_t.
    bool keeps_pairs; // only a world that can be resumed needs them
    Vector a;
    Vector b;
    Vector removed;      // the ids of the bodies that have been removed since, as uint32_t
    bool has_lost_track; // of those, so any pair may have been broken
    bool missed_events;  // the server compares with a later step than that
    ScratchSlab events;  // holds the `ended` that was last made up for that
} StepLog;

void step_log_fini(StepLog *steps);

// Counts a step. Sets its `time` unless that `is_given`, and returns the time for the server.
double step_log_count(StepLog *steps, bool is_given, double *time);

// The server's world has no frame any more.
void step_log_forget_frames(StepLog *steps);

// Counts on from the newest frame, as no step since has been recorded.
void step_log_rewind(StepLog *steps);

// Counts on from a resumed world's newest frame.
void step_log_resume(StepLog *steps, bool has_frame, double newest_time);

// The server has removed these bodies. If they come back, their pairs are new ones.
void step_log_note_removals(StepLog *steps, const uint32_t *ids, size_t count);

// Makes the answer to the step of that `time` what the game is to see. False if memory ran out.
bool step_log_take_answer(StepLog *steps, double time, CollideStepped *stepped);
