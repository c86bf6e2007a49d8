// A progress bar on standard error. It shows only on a terminal, and only for work that takes long.
#pragma once

#include <stdbool.h>

typedef struct ProgressBar {
    double next_draw; // in seconds; infinite if it never shows
    bool is_shown;
} ProgressBar;

ProgressBar progress_begin(void);

// `share` is from 0 to 1. Cheap enough to call every few microseconds.
void progress_update(ProgressBar *bar, double share);

// Wipes it, so that the line is free for other text. It may show again.
void progress_hide(ProgressBar *bar);
