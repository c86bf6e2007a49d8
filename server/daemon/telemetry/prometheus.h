// Histograms of durations, and the page that Prometheus reads.
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"

#define HISTOGRAM_BUCKETS 12

// Thread-safe; zero is an empty one.
typedef struct Histogram {
    atomic_uint_fast64_t counts[HISTOGRAM_BUCKETS]; // of each bucket alone; the last has no bound
    atomic_uint_fast64_t nanoseconds;
} Histogram;

void histogram_add(Histogram *histogram, uint64_t nanoseconds);

// A /metrics page in Prometheus's text format. The first failure stays in `error`, and nothing is
// added after it.
typedef struct MetricsPage {
    Buffer *text;
    Error *error;
    const char *name; // of the metric that is being written
} MetricsPage;

// Writes the HELP and TYPE lines. The samples that follow are this metric's.
void page_begin_metric(MetricsPage *page, const char *name, const char *type, const char *help);

// A whole metric with one sample and no labels.
void page_add_metric(MetricsPage *page, const char *name, const char *type, const char *help,
                     uint64_t value);

// `labels` formats a text such as `command="step"`, which is written in lower case, as is the
// custom.
PRINTF_LIKE(3, 4) void page_add_sample(MetricsPage *page, uint64_t value, const char *labels, ...);

// The _bucket, _sum and _count lines, in seconds. With a NULL `key` they have no label.
void page_add_histogram(MetricsPage *page, const Histogram *histogram, const char *key,
                        const char *value);

#define PAGE_PRINT(page, ...)                                                                      \
    (void)((page)->error->code == ERROR_NONE &&                                                    \
           buffer_print((page)->text, (page)->error, __VA_ARGS__))
