// Times several runners in turns, so that whatever disturbs the machine disturbs them all.
#pragma once

#include <stddef.h>
#include <sys/types.h>

// Does one unit of work, and returns the seconds that count: preparing its input does not.
typedef double Lap(void *context);

typedef struct Rival {
    Lap *lap;
    void *context;
    const char *label;
    double units;   // what a reported time is divided by, such as the number of bodies
    double seconds; // the result
} Rival;

// A runner's result is the median of its turns. A turn is the mean of several laps, so that work
// which is done only now and then, such as rebuilding a tree, is paid for.
void race(Rival *runners, size_t count);

// Sorts `values`. `share` is 0.5 for the median.
double percentile(double *values, size_t count, double share);

double wall_clock(void);
double cpu_clock(pid_t process);

// The clock for a lap: the wall's, or with --cpu-time this process's plus that of `partner`, if
// any.
double lap_clock(pid_t partner);
