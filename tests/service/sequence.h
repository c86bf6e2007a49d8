// Plays the commands that some bytes stand for, from two sessions, and asserts the service's laws:
//
//   - every command gets a result, and no number in it is NaN or infinite;
//   - a command that fails, even by running out of time half way, changes nothing;
//   - a saved scene rebuilds a world that saves the same, and answers every query the same.
#pragma once

#include "base/buffer.h"

// So that a test can tell that the laws were put to work.
typedef struct SequenceCounts {
    uint32_t succeeded;
    uint32_t failed;
    uint32_t timed_out;
    uint32_t replayed; // queries that succeeded in both a world and its copy
} SequenceCounts;

// With COLLIDE_TRACE in the environment, it prints each command and its result.
void sequence_play(Bytes tape, SequenceCounts *counts);
