#include "service/metrics.h"

#include <string.h>

#include "service/state.h"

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

static void print_commands(const Metrics *metrics, MetricsPage *page) {
    page_begin_metric(page, "collide_commands_total", "counter", "Commands, by how they ended.");
    for (uint32_t number = 0; number < COMMAND_NUMBERS; number++) {
        for (ErrorCode code = ERROR_NONE; code < ERROR_CODES; code++) {
            uint64_t count = metrics->outcomes[number][code];
            // Of the failures, only those that have happened: most never do.
            if (count > 0 || (code == ERROR_NONE && command_find(number))) {
                page_add_sample(page, count, "command=\"%s\",code=\"%s\"", command_name(number),
                                code_name(code));
            }
        }
    }
    page_begin_metric(page, "collide_command_duration_seconds", "histogram",
                      "Time to decode, run and encode a command.");
    for (uint32_t number = 0; number < COMMAND_NUMBERS; number++) {
        if (command_find(number)) {
            page_add_histogram(page, &metrics->commands[number], "command", command_name(number));
        }
    }
}

bool service_print_metrics(Service *service, Buffer *text, Error *error) {
    const Metrics *metrics = &service->metrics;
    MetricsPage page = {.text = text, .error = error};
    page_add_metric(&page, "collide_sessions", "gauge", "Sessions.", metrics->sessions);
    page_add_metric(&page, "collide_worlds", "gauge", "Named worlds.",
                    directory_count(&service->directory));
    page_add_metric(&page, "collide_memory_bytes", "gauge", "Memory of all worlds and buffers.",
                    budget_used(service->budget) + recorder_memory_used(service->recorder));
    page_add_metric(&page, "collide_memory_worlds_bytes", "gauge",
                    "Memory of all worlds, private ones too.", budget_used(service->worlds_budget));
    page_add_metric(&page, "collide_memory_limit_bytes", "gauge",
                    "The value of --max-memory-bytes.", service->limits.memory_bytes.most);
    page_add_metric(&page, "collide_frames_trimmed_total", "counter",
                    "Frames that left a history early, for lack of memory.",
                    metrics->frames_trimmed);
    page_begin_metric(&page, "collide_refusals_total", "counter", "Requests refused as a whole.");
    for (ErrorCode code = ERROR_INVALID; code < ERROR_CODES; code++) {
        page_add_sample(&page, metrics->refusals[code], "code=\"%s\"", code_name(code));
    }
    if (service->recorder) {
        recorder_print_metrics(service->recorder, &page);
    }
    print_commands(metrics, &page);
    page_begin_metric(&page, "collide_shot_duration_seconds", "histogram",
                      "Shots judged, by verdict.");
    for (Verdict verdict = VERDICT_HIT; verdict <= VERDICT_BAD_ORIGIN; verdict++) {
        page_add_histogram(&page, &metrics->verdicts[verdict], "verdict",
                           without_prefix(&collide__v1__verdict__descriptor, (int)verdict));
    }
    return error->code == ERROR_NONE;
}
