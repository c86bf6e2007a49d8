#include "net/traffic.h"

#include <inttypes.h>
#include <uv.h>

#include "telemetry/log.h"

#define DISMISSAL_LABEL(constant, label) [constant] = (label),
static const char *const dismissal_labels[] = {EACH_DISMISSAL(DISMISSAL_LABEL)};

void traffic_note_dismissal(Traffic *traffic, Dismissal dismissal, const char *peer,
                            const Error *why) {
    traffic->dismissed[dismissal]++;
    if (dismissal != DISMISSAL_SHUTDOWN) {
        LOG(LOG_WARN, "connection dismissed", LOG_TEXT("peer", peer),
            LOG_TEXT("reason", dismissal_labels[dismissal]), LOG_TEXT("cause", why->message));
    }
}

static double seconds_of(uv_timeval_t time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static bool print_plain(const Traffic *traffic, PoolLoad load, Buffer *page, Error *error) {
    size_t resident = 0;
    uv_rusage_t usage = {0};
    uv_resident_set_memory(&resident);
    uv_getrusage(&usage);
    const struct {
        const char *name;
        const char *type;
        const char *help;
        double value;
    } rows[] = {
        {"collide_connections", "gauge", "Open connections.", (double)traffic->connections},
        {"collide_connections_accepted_total", "counter", "Connections accepted.",
         (double)traffic->accepted},
        {"collide_received_bytes_total", "counter", "Bytes read from clients.",
         (double)traffic->received_bytes},
        {"collide_sent_bytes_total", "counter", "Bytes written to clients.",
         (double)traffic->sent_bytes},
        {"collide_workers", "gauge", "Permits to run.", load.workers},
        {"collide_workers_busy", "gauge", "Permits in use, one of them for this page.", load.busy},
        {"collide_queue_length", "gauge", "Jobs that wait for a permit.", load.waiting},
        {"collide_threads", "gauge", "Worker threads, running or not.", load.threads},
        {"process_resident_memory_bytes", "gauge", "Resident memory.", (double)resident},
        {"process_cpu_seconds_total", "counter", "User and system processor time.",
         seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime)},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!metric_print_heading(rows[i].name, rows[i].type, rows[i].help, page, error) ||
            !buffer_print(page, error, "%s %.15g\n", rows[i].name, rows[i].value)) {
            return false;
        }
    }
    return true;
}

static bool print_dismissals(const Traffic *traffic, Buffer *page, Error *error) {
    const char *name = "collide_connections_dismissed_total";
    bool ok = metric_print_heading(name, "counter", "Connections that the server ended, by reason.",
                                   page, error);
    for (size_t i = 0; ok && i < DISMISSAL_COUNT; i++) {
        ok = buffer_print(page, error, "%s{reason=\"%s\"} %" PRIu64 "\n", name, dismissal_labels[i],
                          atomic_load(&traffic->dismissed[i]));
    }
    return ok;
}

static bool print_statuses(const Traffic *traffic, Buffer *page, Error *error) {
    const char *name = "collide_http_responses_total";
    bool ok = metric_print_heading(name, "counter", "HTTP responses, by status.", page, error);
    for (int status = 0; ok && status < HTTP_STATUS_COUNT; status++) {
        uint64_t count = traffic->http_responses[status];
        ok = count == 0 ||
             buffer_print(page, error, "%s{status=\"%d\"} %" PRIu64 "\n", name, status, count);
    }
    return ok;
}

bool traffic_print_metrics(const Traffic *traffic, PoolLoad load, Buffer *page, Error *error) {
    const char *wait = "collide_queue_wait_seconds";
    return print_plain(traffic, load, page, error) && print_dismissals(traffic, page, error) &&
           print_statuses(traffic, page, error) &&
           metric_print_heading(wait, "histogram", "How long requests waited for a worker.", page,
                                error) &&
           histogram_print(&traffic->queue_wait, wait, "", page, error);
}
