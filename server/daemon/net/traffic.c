#include "net/traffic.h"

#include <uv.h>

#include "telemetry/log.h"

#define DISMISS_LABEL(constant, label) [constant] = (label),
static const char *const reason_labels[] = {EACH_DISMISS_REASON(DISMISS_LABEL)};

void traffic_note_dismissal(Traffic *traffic, DismissReason reason, const char *peer,
                            const Error *why) {
    traffic->dismissed[reason]++;
    if (reason != DISMISS_SHUTDOWN) {
        LOG(LOG_WARN, "connection dismissed", LOG_TEXT("peer", peer),
            LOG_TEXT("reason", reason_labels[reason]), LOG_TEXT("cause", why->message));
    }
}

static double seconds_of(uv_timeval_t time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void print_process(MetricsPage *page) {
    size_t resident = 0;
    uv_rusage_t usage = {0};
    uv_resident_set_memory(&resident);
    uv_getrusage(&usage);
    page_add_metric(page, "process_resident_memory_bytes", "gauge", "Resident memory.", resident);
    page_begin_metric(page, "process_cpu_seconds_total", "counter",
                      "User and system processor time.");
    PAGE_PRINT(page, "%s %.15g\n", page->name,
               seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
}

bool traffic_print_metrics(const Traffic *traffic, PoolLoad load, Buffer *text, Error *error) {
    MetricsPage page = {.text = text, .error = error};
    page_add_metric(&page, "collide_connections", "gauge", "Open connections.",
                    traffic->connections);
    page_add_metric(&page, "collide_connections_accepted_total", "counter", "Connections accepted.",
                    traffic->accepted);
    page_add_metric(&page, "collide_received_bytes_total", "counter", "Bytes read from clients.",
                    traffic->received_bytes);
    page_add_metric(&page, "collide_sent_bytes_total", "counter", "Bytes written to clients.",
                    traffic->sent_bytes);
    page_add_metric(&page, "collide_workers", "gauge", "Permits to run.", load.workers);
    page_add_metric(&page, "collide_workers_busy", "gauge",
                    "Permits in use, one of them for this page.", load.busy);
    page_add_metric(&page, "collide_queue_length", "gauge", "Jobs that wait for a permit.",
                    load.waiting);
    page_add_metric(&page, "collide_threads", "gauge", "Worker threads, running or not.",
                    load.threads);
    print_process(&page);
    page_begin_metric(&page, "collide_connections_dismissed_total", "counter",
                      "Connections that the server ended, by reason.");
    for (size_t i = 0; i < DISMISS_REASON_COUNT; i++) {
        page_add_sample(&page, traffic->dismissed[i], "reason=\"%s\"", reason_labels[i]);
    }
    page_begin_metric(&page, "collide_http_responses_total", "counter",
                      "HTTP responses, by status.");
    for (int status = 0; status < HTTP_STATUS_COUNT; status++) {
        if (traffic->http_responses[status] > 0) {
            page_add_sample(&page, traffic->http_responses[status], "status=\"%d\"", status);
        }
    }
    page_begin_metric(&page, "collide_queue_wait_seconds", "histogram",
                      "How long requests waited for a worker.");
    page_add_histogram(&page, &traffic->queue_wait, NULL, NULL);
    return error->code == ERROR_NONE;
}
