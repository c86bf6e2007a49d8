// Durations, counted as Prometheus wants them. Thread-safe; zero is an empty histogram.
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"

#define HISTOGRAM_BUCKETS 12

typedef struct Histogram {
    atomic_uint_fast64_t counts[HISTOGRAM_BUCKETS]; // of each bucket alone; the last has no bound
    atomic_uint_fast64_t nanoseconds;
} Histogram;

void histogram_add(Histogram *histogram, uint64_t nanoseconds);

// Appends the _bucket, _sum and _count lines of the metric `name`, in seconds. `label` is empty,
// or such as `command="step"`.
MUST_USE bool histogram_print(const Histogram *histogram, const char *name, const char *label,
                              Buffer *page, Error *error);

// Appends the HELP and TYPE lines that come before a metric's samples.
MUST_USE bool metric_print_heading(const char *name, const char *type, const char *help,
                                   Buffer *page, Error *error);
