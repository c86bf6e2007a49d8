#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define FIRST_DRAW_SECONDS 0.25
#define REDRAW_SECONDS 0.1

static const char FULL[] = "##############################";

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

ProgressBar progress_begin(void) {
    return (ProgressBar){.next_draw =
                             isatty(STDERR_FILENO) ? seconds_now() + FIRST_DRAW_SECONDS : INFINITY};
}

void progress_update(ProgressBar *bar, double share) {
    if (isfinite(bar->next_draw) && seconds_now() >= bar->next_draw) {
        int width = sizeof FULL - 1;
        (void)fprintf(stderr, "\r[%-*.*s] %3d%%", width, (int)(share * width), FULL,
                      (int)(share * 100));
        *bar = (ProgressBar){seconds_now() + REDRAW_SECONDS, true};
    }
}

void progress_hide(ProgressBar *bar) {
    if (bar->is_shown) {
        (void)fprintf(stderr, "\r%*s\r", (int)(sizeof FULL + sizeof "[] 100%" - 2), "");
        bar->is_shown = false;
    }
}
