// Time for deadlines and durations. It never runs backwards, and no answer depends on it.
#pragma once

#include <stdint.h>
#include <time.h>

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)

// In nanoseconds.
static inline int64_t clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

static inline double clock_seconds(int64_t nanoseconds) {
    return (double)nanoseconds / (double)NANOSECONDS_PER_SECOND;
}
