#include "telemetry/histogram.h"

#include <inttypes.h>

#include "telemetry/clock.h"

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

bool histogram_print(const Histogram *histogram, const char *name, const char *label, Buffer *page,
                     Error *error) {
    const char *comma = label[0] ? "," : "";
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < COUNT_OF(bounds); bucket++) {
        count += atomic_load(&histogram->counts[bucket]);
        if (!buffer_print(page, error, "%s_bucket{%s%sle=\"%g\"} %" PRIu64 "\n", name, label, comma,
                          clock_seconds((int64_t)bounds[bucket]), count)) {
            return false;
        }
    }
    count += atomic_load(&histogram->counts[COUNT_OF(bounds)]);
    double seconds = clock_seconds((int64_t)atomic_load(&histogram->nanoseconds));
    const char *open = label[0] ? "{" : "";
    const char *close = label[0] ? "}" : "";
    return buffer_print(page, error, "%s_bucket{%s%sle=\"+Inf\"} %" PRIu64 "\n", name, label, comma,
                        count) &&
           buffer_print(page, error, "%s_sum%s%s%s %.9f\n", name, open, label, close, seconds) &&
           buffer_print(page, error, "%s_count%s%s%s %" PRIu64 "\n", name, open, label, close,
                        count);
}

bool metric_print_heading(const char *name, const char *type, const char *help, Buffer *page,
                          Error *error) {
    return buffer_print(page, error, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}
