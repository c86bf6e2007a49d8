#include "telemetry/prometheus.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "telemetry/clock.h"

#define LABELS_SIZE 96

// In nanoseconds: from one small query to the default deadline, closest around a 60 Hz tick.
static const uint64_t bounds[HISTOGRAM_BUCKETS - 1] = {
    10000,    50000,    250000,    1000000,    2000000,    4000000,
    16000000, 64000000, 250000000, 1000000000, 5000000000,
};

void histogram_add(Histogram *histogram, uint64_t nanoseconds) {
    size_t bucket = 0;
    while (bucket < COUNT_OF(bounds) && nanoseconds > bounds[bucket]) {
        bucket++;
    }
    atomic_fetch_add_explicit(&histogram->counts[bucket], 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&histogram->nanoseconds, nanoseconds, memory_order_relaxed);
}

void page_begin_metric(MetricsPage *page, const char *name, const char *type, const char *help) {
    page->name = name;
    PAGE_PRINT(page, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void page_add_metric(MetricsPage *page, const char *name, const char *type, const char *help,
                     uint64_t value) {
    page_begin_metric(page, name, type, help);
    PAGE_PRINT(page, "%s %" PRIu64 "\n", name, value);
}

static const char *lower_case(char *text) {
    for (char *letter = text; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    return text;
}

void page_add_sample(MetricsPage *page, uint64_t value, const char *labels, ...) {
    char text[LABELS_SIZE];
    va_list arguments;
    va_start(arguments, labels);
    (void)vsnprintf(text, sizeof text, labels, arguments);
    va_end(arguments);
    PAGE_PRINT(page, "%s{%s} %" PRIu64 "\n", page->name, lower_case(text), value);
}

void page_add_histogram(MetricsPage *page, const Histogram *histogram, const char *key,
                        const char *value) {
    char leading[LABELS_SIZE] = "";
    char alone[LABELS_SIZE] = "";
    if (key) {
        (void)snprintf(leading, sizeof leading, "%s=\"%s\",", key, value);
        (void)snprintf(alone, sizeof alone, "{%s=\"%s\"}", key, value);
    }
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        char bound[16] = "+Inf";
        if (bucket < COUNT_OF(bounds)) {
            (void)snprintf(bound, sizeof bound, "%g", clock_seconds((int64_t)bounds[bucket]));
        }
        count += histogram->counts[bucket];
        PAGE_PRINT(page, "%s_bucket{%sle=\"%s\"} %" PRIu64 "\n", page->name, lower_case(leading),
                   bound, count);
    }
    PAGE_PRINT(page, "%s_sum%s %.9f\n", page->name, lower_case(alone),
               clock_seconds((int64_t)histogram->nanoseconds));
    PAGE_PRINT(page, "%s_count%s %" PRIu64 "\n", page->name, alone, count);
}
