// What the network side counts, and the /metrics page. Thread-safe; zero is a fresh start.
#pragma once

#include "pool/pool.h"
#include "telemetry/prometheus.h"

// Why the server ended a connection. X(constant, label in the metrics and the log)
#define EACH_DISMISS_REASON(X)                                                                     \
    X(DISMISS_FULL, "full")                                                                        \
    X(DISMISS_NO_TOKEN, "no_token")                                                                \
    X(DISMISS_REVOKED, "token_removed")                                                            \
    X(DISMISS_HALF_SENT, "half_sent")                                                              \
    X(DISMISS_UNREAD, "unread")                                                                    \
    X(DISMISS_NO_MEMORY, "no_memory")                                                              \
    X(DISMISS_BAD_FRAMING, "bad_framing")                                                          \
    X(DISMISS_SHUTDOWN, "shutdown")

#define DISMISS_CONSTANT(constant, label) constant,
typedef enum DismissReason {
    EACH_DISMISS_REASON(DISMISS_CONSTANT) DISMISS_REASON_COUNT
} DismissReason;
#undef DISMISS_CONSTANT

#define HTTP_STATUS_COUNT 600

typedef struct Traffic {
    _Atomic uint64_t connections;
    _Atomic uint64_t accepted;
    _Atomic uint64_t dismissed[DISMISS_REASON_COUNT];
    _Atomic uint64_t received_bytes;
    _Atomic uint64_t sent_bytes;
    _Atomic uint64_t http_responses[HTTP_STATUS_COUNT];
    Histogram queue_wait;
} Traffic;

// Counts it, and logs it unless the server is only shutting down.
void traffic_note_dismissal(Traffic *traffic, DismissReason reason, const char *peer,
                            const Error *why);

MUST_USE bool traffic_print_metrics(const Traffic *traffic, PoolLoad load, Buffer *text,
                                    Error *error);
