// What the service counts. Thread-safe; zero is a fresh set.
#pragma once

#include "command/command.h"
#include "telemetry/prometheus.h"

#define ERROR_CODES (ERROR_UNAVAILABLE + 1)

// Commands are counted by their numbers, and those that this server does not know as 0.
typedef struct Metrics {
    atomic_uint_fast64_t sessions;
    atomic_uint_fast64_t frames_trimmed;
    atomic_uint_fast64_t refusals[ERROR_CODES];
    atomic_uint_fast64_t outcomes[COMMAND_NUMBERS][ERROR_CODES];
    Histogram commands[COMMAND_NUMBERS];
    Histogram verdicts[VERDICT_BAD_ORIGIN + 1];
} Metrics;

// `verdict` is 0 unless a shot was judged.
void metrics_count_command(Metrics *metrics, uint32_t number, ErrorCode code, Verdict verdict,
                           int64_t nanoseconds);

// As the protocol spells it, without "CODE_".
const char *code_name(ErrorCode code);
