// What every stage does: makes and frees parcels, and accounts for those that it loses.
#include <string.h>

#include "record/internal.h"
#include "telemetry/clock.h"
#include "telemetry/log.h"

// A START is dear, and a disk seldom mends at once.
#define RETRY_NANOSECONDS (NANOSECONDS_PER_SECOND / 2)

Parcel *parcel_new(Recording *recording, const RecordHead *head, Bytes data, Error *error) {
    size_t tag_bytes = head->n_tags * sizeof *head->tags;
    // An END must not be lost. There is one for each START, and those are charged.
    Budget *budget = head->kind == BLOCK(END) ? NULL : recording->budget;
    Parcel *parcel = memory_new(budget, sizeof *parcel + tag_bytes + data.size, error);
    if (!parcel) {
        return NULL;
    }
    *parcel = (Parcel){.recording = recording, .head = *head};
    recording->parcel_bytes += memory_size(parcel);
    recording->recorder->parcel_bytes += memory_size(parcel);
    parcel->head.size = (uint32_t)data.size;
    parcel->head.tags = (uint32_t *)(parcel + 1);
    parcel->data = (uint8_t *)(parcel + 1) + tag_bytes;
    if (tag_bytes > 0) {
        memcpy(parcel->head.tags, head->tags, tag_bytes);
    }
    if (data.size > 0) {
        memcpy(parcel->data, data.data, data.size);
    }
    return parcel;
}

void parcel_free(Parcel *parcel) {
    Recording *recording = parcel->recording;
    if (parcel == &recording->farewell) {
        budget_release(recording->budget);
        memory_free(recording);
        return;
    }
    if (parcel->clip) {
        clip_free(parcel->clip);
        recording->has_lent_frames = false;
    }
    recording->parcel_bytes -= memory_size(parcel);
    recording->recorder->parcel_bytes -= memory_size(parcel);
    memory_free(parcel);
}

void recording_write_clip(Recording *recording, const Clip *clip, Writer *writer) {
    size_t start = writer->buffer->size;
    for (uint32_t i = 0; i < MAX(clip->count, 1) && work_ok(writer->work); i++) {
        RecordEntry entry = RECORDING_PB(ENTRY);
        entry.history_frames = i == 0 ? clip->history_frames : 0;
        if (i < clip->count) {
            entry.event_case = COLLIDE__V1__RECORDING__ENTRY__EVENT_FRAME;
            entry.frame = clip->frames[i]->time;
        }
        Nest nest = writer_open(writer, ENTRIES_ENTRIES);
        Nest scene = writer_open(writer, ENTRY_SCENE);
        clip_write(clip, i, writer);
        writer_close(writer, scene);
        writer_merge(writer, &entry.base);
        writer_close(writer, nest);
        if (i == 0) {
            recording->whole_bytes = writer->buffer->size - start;
        }
    }
}

bool loss_admits(Loss lost, RecordHead *head) {
    if (head->kind != BLOCK(START) && head->kind != BLOCK(END)) {
        return lost == LOSS(NONE);
    }
    head->loss = lost != LOSS(NONE) ? lost : head->loss;
    return true;
}

Loss loss_of_memory(const Recording *recording) {
    const Recorder *recorder = recording->recorder;
    uint64_t share = recorder->world_memory.most;
    return recording->parcel_bytes > share / 2 || recorder->parcel_bytes > 2 * share ? LOSS(BACKLOG)
                                                                                     : LOSS(MEMORY);
}

void loss_report(Recorder *recorder, const char *world, Loss cause, const char *detail) {
    recorder->gaps[cause]++;
    LOG(LOG_ERROR, "recording has a gap", LOG_TEXT("world", world),
        LOG_TEXT("cause", loss_cause(cause)), LOG_TEXT("detail", detail));
}

void loss_begin(Recording *recording, Loss *lost, Loss cause, const char *detail) {
    if (*lost == LOSS(NONE)) {
        *lost = cause;
        loss_report(recording->recorder, recording->world, cause, detail);
    }
    recording->start_at = clock_now() + RETRY_NANOSECONDS;
}
