// The forms of collide replay.
#pragma once

#include "arguments.h"
#include "progress.h"
#include "recording/reader.h"

// One open recording. A form that fails may leave the cause in the work, for its caller to tell.
typedef struct Replay {
    const Arguments *arguments;
    const char *path;
    RecordReader reader;
    Work work;
    ProgressBar bar; // hide it before printing
    size_t *listed;  // how many shots the files so far have shown
} Replay;

typedef Status ReplayForm(Replay *replay);

// replay_report.c
ReplayForm replay_summarise;
ReplayForm replay_list_shots;
ReplayForm replay_verify;

// Says on standard error what the recording is known to lack.
void replay_warn_of_gaps(Replay *replay);

// replay_moment.c
ReplayForm replay_show_shot;
ReplayForm replay_print_scene;

// replay_inspect.c
ReplayForm replay_inspect;
