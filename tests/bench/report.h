// The rows that a run has measured, as a table and as JSON.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "race.h"

#define MAX_FIGURES 12

typedef enum Unit {
    UNIT_SECONDS,
    UNIT_RATIO,
    UNIT_BYTES,
    UNIT_COUNT,
} Unit;

typedef enum Bound {
    BOUND_NONE,
    BOUND_AT_LEAST,
    BOUND_AT_MOST,
} Bound;

typedef struct Measurement {
    const char *label;
    double value;
    Unit unit;
} Measurement;

static inline Measurement timing(const char *label, double seconds) {
    return (Measurement){label, seconds, UNIT_SECONDS};
}

// Its texts must be literals: a row is made by one process and printed by another.
typedef struct Row {
    const char *name;
    Measurement result;
    Bound bound;
    double target;
    Measurement figures[MAX_FIGURES]; // behind the result; the first with no label ends them
} Row;

// Call it before forking the processes that add rows.
void report_init(void);

void report_add(Row row);

// Races the two, and adds a row whose result is the ratio of their times.
void report_race(const char *name, const char *measure, Rival over, Rival under, Bound bound,
                 double target);

void report_print_table(FILE *out);
void report_print_json(FILE *out);
