// The last stage: puts each block in its file, and decides when a file ends. Only this thread ever
// waits for the disk.
#include <errno.h>
#include <string.h>
#include <time.h>

#include "record/internal.h"
#include "telemetry/clock.h"
#include "telemetry/log.h"

// A file's frames and shots are numbered in 32 bits.
#define MOST_IN_A_FILE INT32_MAX

void disk_push(Parcel *parcel) {
    Recorder *recorder = parcel->recording->recorder;
    pthread_mutex_lock(&recorder->disk.lock);
    STAILQ_INSERT_TAIL(&recorder->blocks, parcel, link);
    pthread_cond_signal(&recorder->disk.has_work);
    pthread_mutex_unlock(&recorder->disk.lock);
}

// NULL when it is time to stop.
static Parcel *take_block(Recorder *recorder) {
    StageThread *thread = &recorder->disk;
    pthread_mutex_lock(&thread->lock);
    while (STAILQ_EMPTY(&recorder->blocks) && !thread->must_stop) {
        pthread_cond_wait(&thread->has_work, &thread->lock);
    }
    Parcel *parcel = STAILQ_FIRST(&recorder->blocks);
    if (parcel) {
        STAILQ_REMOVE_HEAD(&recorder->blocks, link);
    }
    pthread_mutex_unlock(&thread->lock);
    return parcel;
}

static int64_t unix_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec) / 1000000;
}

// An END that follows that block.
static RecordHead end_after(const RecordHead *head) {
    RecordHead end = RECORDING_PB(HEAD);
    end.kind = BLOCK(END);
    end.frames_before = head->frames_before + head->frames;
    end.shots_before = head->shots_before + head->shots;
    end.first_time = end.last_time = head->last_time;
    end.epoch = head->epoch;
    return end;
}

// Returns 0, or as folder_append.
static int append(Recording *recording, const Placement *place, RecordHead head, uint8_t *data) {
    Recorder *recorder = recording->recorder;
    head.version = RECORDING_VERSION;
    head.frames_before -= place->frames_before;
    head.shots_before -= place->shots_before;
    if (head.kind == BLOCK(START) || head.kind == BLOCK(END)) {
        head.world = recording->world;
        head.server_version = protocol_text(COLLIDE_VERSION);
        head.unix_milliseconds = unix_milliseconds();
        head.earlier_files = place->earlier_files;
        head.earlier_time = place->earlier_time;
    } else {
        head.epoch = 0;
    }
    Buffer front = {0};
    Error error = {0};
    int cause = format_append_head(&front, &head, &error)
                    ? folder_append(&recorder->folder, place->file, (Bytes){front.data, front.size},
                                    (Bytes){data, head.size})
                    : ENOMEM;
    recorder->written_bytes += cause == 0 ? front.size + head.size : 0;
    buffer_fini(&front);
    return cause;
}

static void finish_file(Recording *recording) {
    Placement *place = &recording->disk.place;
    if (place->file) {
        folder_finish(&recording->recorder->folder, place->file);
    }
    *place = (Placement){0};
}

// What was lost since the last file ended is numbered in the new one, so that it shows as a gap.
static int append_to_new_file(Recording *recording, const Parcel *parcel) {
    RecordFolder *folder = &recording->recorder->folder;
    DiskStage *stage = &recording->disk;
    const RecordHead *head = &parcel->head;
    uint32_t written = stage->end.frames_before;
    bool repeats = written - head->frames_before <= head->frames;
    Placement place = {
        .file = folder_add(folder, recording->world, unix_milliseconds()),
        .frames_before = repeats ? head->frames_before : written,
        .shots_before = stage->end.shots_before,
        .earlier_files = stage->files,
        .earlier_time = stage->end.last_time,
    };
    int cause = place.file ? append(recording, &place, *head, parcel->data) : ENOMEM;
    if (cause == 0) {
        finish_file(recording);
        stage->place = place;
        stage->files++;
        LOG(LOG_INFO, "recording begun", LOG_TEXT("world", recording->world),
            LOG_TEXT("file", place.file->name));
    } else if (place.file) {
        folder_finish(folder, place.file);
    }
    return cause;
}

// A file is begun by a START, or by an END that has a loss to tell of.
static int place_block(Recording *recording, const Parcel *parcel) {
    Placement *place = &recording->disk.place;
    const RecordHead *head = &parcel->head;
    if (head->kind == BLOCK(START) && place->is_full) {
        RecordHead end = recording->disk.end;
        end.goes_on = true;
        (void)append(recording, place, end, NULL);
        finish_file(recording);
    }
    int cause = place->file ? append(recording, place, *head, parcel->data) : ENOENT;
    if (cause != ENOENT || head->kind == BLOCK(CHANGES) || head->kind == BLOCK(KEY)) {
        return cause;
    }
    return head->kind == BLOCK(START) || head->loss != LOSS(NONE)
               ? append_to_new_file(recording, parcel)
               : 0;
}

// So that a world which lives for ever can lose its oldest hours, rather than its newest.
static void check_fullness(Recording *recording) {
    DiskStage *stage = &recording->disk;
    Placement *place = &stage->place;
    if (!place->is_full && place->file &&
        (folder_has_filled(&recording->recorder->folder, place->file) ||
         stage->end.frames_before - place->frames_before > MOST_IN_A_FILE ||
         stage->end.shots_before - place->shots_before > MOST_IN_A_FILE)) {
        place->is_full = true;
        recording->start_at = clock_now();
    }
}

static Loss loss_of(int cause) {
    switch (cause) {
    case FOLDER_HAS_NO_ROOM:
        return LOSS(LIMIT);
    case ENOMEM:
        return LOSS(MEMORY);
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return LOSS(DISK_FULL);
    default:
        return LOSS(DISK_ERROR);
    }
}

static void end_epoch(Recording *recording) {
    finish_file(recording);
    recording->disk = (DiskStage){0};
}

static void store(Parcel *parcel) {
    Recording *recording = parcel->recording;
    DiskStage *stage = &recording->disk;
    if (parcel->head.epoch != stage->end.epoch) {
        end_epoch(recording);
        stage->end.epoch = parcel->head.epoch;
    }
    if (!loss_admits(stage->lost, &parcel->head)) {
        return;
    }
    int cause = place_block(recording, parcel);
    if (cause != 0) {
        // If open files alone fill the folder, only finishing one makes it fit to be deleted.
        stage->place.is_full |= cause == FOLDER_HAS_NO_ROOM && stage->place.file;
        char text[128];
        loss_begin(recording, &stage->lost, loss_of(cause),
                   cause > 0 ? strerror_r(cause, text, sizeof text) : NULL);
    } else {
        stage->lost = LOSS(NONE);
        stage->end = end_after(&parcel->head);
    }
    if (parcel->head.kind == BLOCK(END)) {
        end_epoch(recording);
    } else if (cause == 0) {
        check_fullness(recording);
    }
}

void *disk_main(void *recorder) {
    for (Parcel *parcel; (parcel = take_block(recorder));) {
        store(parcel);
        parcel_free(parcel);
    }
    return NULL;
}
