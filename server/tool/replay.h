// The forms of collide replay.
#pragma once

#include "arguments.h"
#include "progress.h"
#include "recording/reader.h"

// A file, as one of those that an epoch of a world has filled in turn.
typedef struct MatchPart {
    const char *path;
    uint64_t epoch;
    uint32_t earlier_files;
    double earlier_time;
    double last_time;
    bool goes_on;
} MatchPart;

// One open recording. A form that fails may leave the cause in the work, for its caller to tell.
typedef struct Replay {
    const Arguments *arguments;
    const char *path;
    RecordReader reader;
    Work work;
    ProgressBar bar; // hide it before printing
    size_t *listed;  // how many shots the files so far have shown
    MatchPart *part; // filled in by replay_warn_of_gaps
} Replay;

typedef Status ReplayForm(Replay *replay);

// replay_report.c
ReplayForm replay_summarise;
ReplayForm replay_list_shots;
ReplayForm replay_verify;

// Says on standard error what the recording is known to lack.
void replay_warn_of_gaps(Replay *replay);

// Likewise, which of these files have a neighbour that is not among them.
void replay_warn_of_missing_files(const MatchPart *parts, size_t count);

// replay_moment.c
ReplayForm replay_show_shot;
ReplayForm replay_print_scene;

// replay_inspect.c
ReplayForm replay_inspect;
