// What the network side counts, and the /metrics page. Thread-safe; zero is a fresh start.
#pragma once

#include "pool/pool.h"
#include "telemetry/histogram.h"

// Why the server ended a connection. X(constant, label in the metrics and the log)
#define EACH_DISMISSAL(X)                                                                          \
    X(DISMISSAL_FULL, "full")                                                                      \
    X(DISMISSAL_NO_TOKEN, "no_token")                                                              \
    X(DISMISSAL_HALF_SENT, "half_sent")                                                            \
    X(DISMISSAL_UNREAD, "unread")                                                                  \
    X(DISMISSAL_NO_MEMORY, "no_memory")                                                            \
    X(DISMISSAL_BAD_FRAMING, "bad_framing")                                                        \
    X(DISMISSAL_SHUTDOWN, "shutdown")

#define DISMISSAL_CONSTANT(constant, label) constant,
typedef enum Dismissal {
    EACH_DISMISSAL(DISMISSAL_CONSTANT) DISMISSAL_COUNT
} Dismissal;
#undef DISMISSAL_CONSTANT

#define HTTP_STATUS_COUNT 600

typedef struct Traffic {
    _Atomic uint64_t connections;
    _Atomic uint64_t accepted;
    _Atomic uint64_t dismissed[DISMISSAL_COUNT];
    _Atomic uint64_t received_bytes;
    _Atomic uint64_t sent_bytes;
    _Atomic uint64_t http_responses[HTTP_STATUS_COUNT];
    Histogram queue_wait;
} Traffic;

// Counts it, and logs it unless the server is only shutting down.
void traffic_note_dismissal(Traffic *traffic, Dismissal dismissal, const char *peer,
                            const Error *why);

MUST_USE bool traffic_print_metrics(const Traffic *traffic, PoolLoad load, Buffer *page,
                                    Error *error);
