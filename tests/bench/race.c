#include "race.h"

#include <stdlib.h>
#include <time.h>

#include "bench.h"

enum {
    TURNS = 11,
    LEAST_LAPS = 4,
    WARM_UP_LAPS = 80, // a history of 64 frames is full by then, and takes no new memory
};

static const double TURN_SECONDS = 0.04;
static const double WARM_UP_SECONDS = 1.5;

static double read_clock(clockid_t clock) {
    struct timespec now;
    if (clock_gettime(clock, &now) != 0) {
        die("a process that is being timed has gone");
    }
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double wall_clock(void) {
    return read_clock(CLOCK_MONOTONIC);
}

double cpu_clock(pid_t process) {
    clockid_t clock;
    if (clock_getcpuclockid(process, &clock) != 0) {
        die("a process that is being timed has gone");
    }
    return read_clock(clock);
}

double lap_clock(pid_t partner) {
    if (!settings.cpu_time) {
        return wall_clock();
    }
    return read_clock(CLOCK_PROCESS_CPUTIME_ID) + (partner ? cpu_clock(partner) : 0);
}

static int compare_doubles(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

double percentile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[MIN((size_t)(share * (double)count), count - 1)];
}

static void warm_up(const Rival *runner) {
    double end = wall_clock() + WARM_UP_SECONDS;
    for (int lap = 0; lap < WARM_UP_LAPS && wall_clock() < end; lap++) {
        runner->lap(runner->context);
    }
}

static double take_turn(const Rival *runner) {
    runner->lap(runner->context); // the last runner has had the caches
    double end = wall_clock() + TURN_SECONDS;
    double seconds = 0;
    int laps = 0;
    for (; laps < LEAST_LAPS || wall_clock() < end; laps++) {
        seconds += runner->lap(runner->context);
    }
    return seconds / laps;
}

void race(Rival *runners, size_t count) {
    if (settings.quick) {
        for (size_t i = 0; i < count; i++) {
            runners[i].seconds = runners[i].lap(runners[i].context);
        }
        return;
    }
    double(*turns)[TURNS] = allocate(count, sizeof *turns);
    for (size_t i = 0; i < count; i++) {
        warm_up(&runners[i]);
    }
    for (size_t turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < count; i++) {
            turns[i][turn] = take_turn(&runners[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        runners[i].seconds = percentile(turns[i], TURNS, 0.5);
    }
    free(turns);
}
