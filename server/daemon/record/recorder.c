// The recorder's life: its budgets, its two threads and its metrics.
#include <signal.h>
#include <string.h>

#include "record/internal.h"
#include "telemetry/log.h"

// Half of the memory is for what waits, of which one world may have one part in this many. The
// other half then has room to pack the largest block, which takes three and a half times its size.
#define WORLD_SHARES 4

static void thread_init(StageThread *thread) {
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&thread->has_work, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&thread->lock, NULL);
}

// It takes no signals, so none interrupts a write.
static bool thread_start(StageThread *thread, void *(*run)(void *), Recorder *recorder,
                         Error *error) {
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    thread->is_running = pthread_create(&thread->handle, NULL, run, recorder) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return thread->is_running || error_set(error, ERROR_UNAVAILABLE, "cannot start a thread");
}

// False if it has not ended by the deadline.
static bool thread_fini(StageThread *thread, const struct timespec *deadline) {
    pthread_mutex_lock(&thread->lock);
    thread->must_stop = true;
    pthread_cond_signal(&thread->has_work);
    pthread_mutex_unlock(&thread->lock);
    if (thread->is_running && pthread_timedjoin_np(thread->handle, NULL, deadline) != 0) {
        pthread_detach(thread->handle);
        return false;
    }
    pthread_cond_destroy(&thread->has_work);
    pthread_mutex_destroy(&thread->lock);
    return true;
}

Recorder *recorder_new(const RecorderOptions *options, Error *error) {
    Recorder *recorder = memory_new_zeroed(NULL, sizeof *recorder, error);
    if (!recorder) {
        return NULL;
    }
    Limit half = {options->memory_bytes / 2, "the recordings' share of --max-memory-bytes"};
    recorder->own_budget = budget_new(NULL, half, error);
    recorder->budget = budget_new(NULL, half, error);
    recorder->world_memory =
        (Limit){half.most / WORLD_SHARES, "one recording's share of --max-memory-bytes"};
    TAILQ_INIT(&recorder->due);
    STAILQ_INIT(&recorder->blocks);
    thread_init(&recorder->packer);
    thread_init(&recorder->disk);
    if (!folder_init(&recorder->folder, options->folder, options->folder_bytes,
                     recorder->own_budget, error) ||
        !recorder->own_budget || !recorder->budget ||
        !thread_start(&recorder->packer, packer_main, recorder, error) ||
        !thread_start(&recorder->disk, disk_main, recorder, error)) {
        recorder_free(recorder, 1);
        return NULL;
    }
    return recorder;
}

void recorder_free(Recorder *recorder, uint64_t seconds) {
    if (!recorder) {
        return;
    }
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (time_t)seconds;
    if (!thread_fini(&recorder->packer, &deadline) || !thread_fini(&recorder->disk, &deadline)) {
        // The thread keeps the recorder until the process ends.
        LOG(LOG_ERROR, "recordings left unfinished",
            LOG_NUMBER("bytes", budget_used(recorder->budget)));
        return;
    }
    folder_fini(&recorder->folder);
    budget_release(recorder->budget);
    budget_release(recorder->own_budget);
    memory_free(recorder);
}

size_t recorder_memory_used(const Recorder *recorder) {
    return recorder ? budget_used(recorder->own_budget) + budget_used(recorder->budget) : 0;
}

void recorder_print_metrics(const Recorder *recorder, MetricsPage *page) {
    page_add_metric(page, "collide_record_written_bytes_total", "counter",
                    "Bytes of recordings that were written.", recorder->written_bytes);
    page_add_metric(page, "collide_record_folder_bytes", "gauge",
                    "What counts towards --max-record-bytes.", recorder->folder.bytes);
    page_add_metric(page, "collide_record_deleted_total", "counter",
                    "Recordings that were deleted to make room.", recorder->folder.deleted);
    page_add_metric(page, "collide_record_memory_bytes", "gauge",
                    "Memory of what waits to be written.", budget_used(recorder->budget));
    page_begin_metric(page, "collide_record_gaps_total", "counter", "Gaps in recordings.");
    for (int loss = LOSS(BACKLOG); loss < LOSS_KINDS; loss++) {
        const ProtobufCEnumValue *value =
            protobuf_c_enum_descriptor_get_value(&collide__v1__recording__loss__descriptor, loss);
        page_add_sample(page, recorder->gaps[loss], "cause=\"%s\"", value->name + strlen("LOSS_"));
    }
}
