#include "service/metrics.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "service/state.h"

#define LABEL_SIZE 96

void metrics_count_command(Metrics *metrics, uint32_t number, ErrorCode code, Verdict verdict,
                           int64_t nanoseconds) {
    number = command_find(number) ? number : 0;
    atomic_fetch_add_explicit(&metrics->outcomes[number][code], 1, memory_order_relaxed);
    if (code != ERROR_SKIPPED) {
        histogram_add(&metrics->commands[number], (uint64_t)nanoseconds);
    }
    if (code == ERROR_NONE && verdict != 0) {
        histogram_add(&metrics->verdicts[verdict], (uint64_t)nanoseconds);
    }
}

static const char *without_prefix(const ProtobufCEnumDescriptor *kind, int value) {
    return strchr(protobuf_c_enum_descriptor_get_value(kind, value)->name, '_') + 1;
}

const char *code_name(ErrorCode code) {
    return code == ERROR_NONE ? "OK" : without_prefix(&collide__v1__code__descriptor, (int)code);
}

// Prometheus's labels are in lower case by custom.
PRINTF_LIKE(2, 3) static const char *format_label(char label[LABEL_SIZE], const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(label, LABEL_SIZE, format, arguments);
    va_end(arguments);
    for (char *letter = label; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    return label;
}

static bool print_gauge(const char *name, const char *help, uint64_t value, Buffer *page,
                        Error *error) {
    return metric_print_heading(name, "gauge", help, page, error) &&
           buffer_print(page, error, "%s %" PRIu64 "\n", name, value);
}

static bool print_refusals(const Metrics *metrics, Buffer *page, Error *error) {
    const char *name = "collide_refusals_total";
    bool ok = metric_print_heading(name, "counter", "Requests refused as a whole.", page, error);
    for (ErrorCode code = ERROR_INVALID; ok && code < ERROR_CODES; code++) {
        char label[LABEL_SIZE];
        ok = buffer_print(page, error, "%s{%s} %" PRIu64 "\n", name,
                          format_label(label, "code=\"%s\"", code_name(code)),
                          atomic_load(&metrics->refusals[code]));
    }
    return ok;
}

// Of the failures, only those that have happened: most never do.
static bool print_outcomes(const Metrics *metrics, Buffer *page, Error *error) {
    const char *name = "collide_commands_total";
    bool ok = metric_print_heading(name, "counter", "Commands, by how they ended.", page, error);
    for (uint32_t number = 0; number < COMMAND_NUMBERS; number++) {
        for (ErrorCode code = ERROR_NONE; ok && code < ERROR_CODES; code++) {
            uint64_t count = atomic_load(&metrics->outcomes[number][code]);
            char label[LABEL_SIZE];
            if (count > 0 || (code == ERROR_NONE && command_find(number))) {
                format_label(label, "command=\"%s\",code=\"%s\"", command_name(number),
                             code_name(code));
                ok = buffer_print(page, error, "%s{%s} %" PRIu64 "\n", name, label, count);
            }
        }
    }
    return ok;
}

static bool print_commands(const Metrics *metrics, Buffer *page, Error *error) {
    const char *name = "collide_command_duration_seconds";
    bool ok = metric_print_heading(name, "histogram", "Time to decode, run and encode a command.",
                                   page, error);
    for (uint32_t number = 0; ok && number < COMMAND_NUMBERS; number++) {
        char label[LABEL_SIZE];
        if (command_find(number)) {
            format_label(label, "command=\"%s\"", command_name(number));
            ok = histogram_print(&metrics->commands[number], name, label, page, error);
        }
    }
    return ok;
}

static bool print_verdicts(const Metrics *metrics, Buffer *page, Error *error) {
    const char *name = "collide_shot_duration_seconds";
    bool ok = metric_print_heading(name, "histogram", "Shots judged, by verdict.", page, error);
    for (Verdict verdict = VERDICT_HIT; ok && verdict <= VERDICT_BAD_ORIGIN; verdict++) {
        char label[LABEL_SIZE];
        format_label(label, "verdict=\"%s\"",
                     without_prefix(&collide__v1__verdict__descriptor, (int)verdict));
        ok = histogram_print(&metrics->verdicts[verdict], name, label, page, error);
    }
    return ok;
}

bool service_print_metrics(Service *service, Buffer *page, Error *error) {
    const Metrics *metrics = &service->metrics;
    return print_gauge("collide_sessions", "Sessions.", metrics->sessions, page, error) &&
           print_gauge("collide_worlds", "Named worlds.", directory_count(&service->directory),
                       page, error) &&
           print_gauge("collide_memory_bytes", "Memory of all worlds and buffers.",
                       budget_used(service->budget), page, error) &&
           print_gauge("collide_memory_worlds_bytes", "Memory of all worlds, private ones too.",
                       budget_used(service->worlds_budget), page, error) &&
           print_gauge("collide_memory_limit_bytes", "The value of --max-memory-bytes.",
                       service->limits.memory_bytes.most, page, error) &&
           print_refusals(metrics, page, error) && print_outcomes(metrics, page, error) &&
           print_commands(metrics, page, error) && print_verdicts(metrics, page, error);
}
