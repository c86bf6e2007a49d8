// The first stage, on the thread of a world's writer: turns its Steps and shots into entries.
#include <stdio.h>

#include "message/write_error.h"
#include "record/internal.h"
#include "telemetry/clock.h"

// A KEY is due after this many frames, once they have taken this many times its own bytes. So
// little must be played to reach any moment, and keys are a small part of the file.
#define KEY_FRAMES 256
#define KEY_RATIO 8

// A larger buffer is not kept for the next entry, nor is one of over an eighth of a world's share.
#define KEPT_ENTRY_BYTES (64 * KIB)

// What is to be recorded: a Step or a CheckShot that has just run.
typedef struct Occasion {
    Recording *recording;
    World *world;
    WorldSummary now;
    const PbCheckShot *shot; // NULL for a Step
    Bytes answer;
    const Error *refusal; // or NULL
    Writer writer;
} Occasion;

static Recording *recording_new(Recorder *recorder, const char *world, Error *error) {
    Recording *recording = memory_new_zeroed(recorder->own_budget, sizeof *recording, error);
    Budget *budget = recording ? budget_new(recorder->budget, recorder->world_memory, error) : NULL;
    if (!budget) {
        memory_free(recording);
        return NULL;
    }
    // However many large worlds there are, they leave a share for the small ones.
    budget_set_headroom(budget, (size_t)MIN(recorder->world_memory.most, TOO_MANY_BYTES));
    recording->recorder = recorder;
    recording->budget = recording->writer.entry.budget = budget;
    (void)snprintf(recording->world, sizeof recording->world, "%s", world);
    STAILQ_INIT(&recording->waiting);
    return recording;
}

// Of a block that has no entry yet.
static RecordHead head_of(const WriterStage *stage, BlockKind kind, const WorldSummary *world) {
    RecordHead head = RECORDING_PB(HEAD);
    head.kind = kind;
    head.frames_before = stage->frames;
    head.shots_before = stage->shots;
    head.first_time = head.last_time = world->newest_time;
    head.oldest_time = world->oldest_time;
    head.bodies = world->bodies;
    head.epoch = stage->epoch;
    head.loss = stage->lost;
    return head;
}

static bool send_entries(Occasion *occasion, const RecordHead *head) {
    Recording *recording = occasion->recording;
    const Buffer *entries = &recording->writer.entry;
    Work *work = occasion->writer.work;
    Parcel *parcel = work_ok(work) ? parcel_new(recording, head,
                                                (Bytes){entries->data, entries->size}, &work->error)
                                   : NULL;
    if (parcel) {
        packer_push(parcel);
    }
    return parcel != NULL;
}

// The packer writes the frames, since a large world would hold up its tick. But a world that sends
// whole blocks faster than that pays for them itself.
static bool send_clip(Occasion *occasion, const RecordHead *head, Clip *clip) {
    Recording *recording = occasion->recording;
    if (recording->has_lent_frames) {
        recording->writer.entry.size = 0;
        recording_write_clip(recording, clip, &occasion->writer);
        clip_free(clip);
        return send_entries(occasion, head);
    }
    Parcel *parcel = parcel_new(recording, head, (Bytes){0}, &occasion->writer.work->error);
    if (!parcel) {
        clip_free(clip);
        return false;
    }
    recording->has_lent_frames = true;
    parcel->clip = clip;
    packer_push(parcel);
    return true;
}

static bool send_whole(Occasion *occasion, BlockKind kind) {
    Recording *recording = occasion->recording;
    WriterStage *stage = &recording->writer;
    Clip *clip = clip_new(occasion->world, kind == BLOCK(KEY) ? 1 : occasion->now.frames,
                          recording->budget, &occasion->writer.work->error);
    if (!clip) {
        return false;
    }
    RecordHead head = head_of(stage, kind, &occasion->now);
    head.frames = clip->count;
    head.frames_before -= clip->count;
    head.first_time = clip->count > 0 ? clip->frames[0]->time : 0;
    journal_start(&stage->journal, clip);
    stage->frames_since_whole = 0;
    stage->bytes_since_whole = 0;
    return send_clip(occasion, &head, clip);
}

static bool send_start(Occasion *occasion) {
    WriterStage *stage = &occasion->recording->writer;
    occasion->recording->start_at = 0;
    stage->has_changed = true;
    stage->rolled_back = false;
    stage->last = occasion->now;
    if (!send_whole(occasion, BLOCK(START))) {
        return false;
    }
    stage->lost = LOSS(NONE);
    return true;
}

// A replica's history follows from its Steps, unless the world's has been resized or trimmed.
static void note_history(const Occasion *occasion, RecordEntry *entry) {
    const WorldSummary *last = &occasion->recording->writer.last;
    const WorldSummary *now = &occasion->now;
    uint32_t expected = MIN(last->frames + !occasion->shot, now->history_frames);
    if (now->history_frames != last->history_frames || now->frames < expected) {
        entry->history_frames = now->history_frames;
        entry->kept_frames = now->frames < expected ? now->frames : 0;
    }
}

static void write_shot_and_answer(Occasion *occasion) {
    Writer *writer = &occasion->writer;
    writer_put(writer, ENTRY_CHECK_SHOT, &occasion->shot->base);
    if (occasion->refusal) {
        PbError error = error_message(occasion->refusal);
        writer_put(writer, ENTRY_ERROR, &error.base);
    } else {
        Nest nest = writer_open(writer, ENTRY_SHOT);
        writer_append(writer, occasion->answer.data, occasion->answer.size);
        writer_close(writer, nest);
    }
}

static void write_entry(Occasion *occasion) {
    WriterStage *stage = &occasion->recording->writer;
    Writer *writer = &occasion->writer;
    RecordEntry entry = RECORDING_PB(ENTRY);
    entry.rolled_back = stage->rolled_back;
    note_history(occasion, &entry);
    stage->entry.size = 0;
    Nest nest = writer_open(writer, ENTRIES_ENTRIES);
    if (stage->has_changed) {
        Nest scene = writer_open(writer, ENTRY_SCENE);
        (occasion->shot ? journal_write_present : journal_write_frame)(&stage->journal,
                                                                       occasion->world, writer);
        writer_close(writer, scene);
    }
    if (occasion->shot) {
        write_shot_and_answer(occasion);
    } else {
        entry.event_case = COLLIDE__V1__RECORDING__ENTRY__EVENT_FRAME;
        entry.frame = occasion->now.newest_time;
    }
    writer_merge(writer, &entry.base);
    writer_close(writer, nest);
    stage->has_changed = stage->rolled_back = false;
}

static bool send_changes(Occasion *occasion) {
    WriterStage *stage = &occasion->recording->writer;
    RecordHead head = head_of(stage, BLOCK(CHANGES), &occasion->now);
    head.shots = occasion->shot != NULL;
    head.frames = occasion->shot == NULL;
    head.frames_before -= head.frames;
    write_entry(occasion);
    stage->frames_since_whole += head.frames;
    stage->bytes_since_whole += stage->entry.size;
    return send_entries(occasion, &head);
}

static bool is_key_due(const Recording *recording) {
    const WriterStage *stage = &recording->writer;
    return stage->frames_since_whole >= KEY_FRAMES &&
           stage->bytes_since_whole / KEY_RATIO >= recording->whole_bytes;
}

static bool send_occasion(Occasion *occasion) {
    Recording *recording = occasion->recording;
    WriterStage *stage = &recording->writer;
    int64_t start_at = recording->start_at;
    bool must_start = stage->epoch == 0 || (start_at != 0 && clock_now() >= start_at);
    stage->frames = stage->epoch == 0 ? occasion->now.frames : stage->frames + !occasion->shot;
    stage->epoch = occasion->now.epoch;
    if (must_start) {
        return send_start(occasion) && (!occasion->shot || send_changes(occasion));
    }
    return stage->lost != LOSS(NONE) ||
           (send_changes(occasion) &&
            (occasion->shot || !is_key_due(recording) || send_whole(occasion, BLOCK(KEY))));
}

// Gives way to other sessions, but heeds no deadline: what has been done must go on record. The
// world's share of the recorder's memory bounds how long that takes.
typedef struct PatientScheduler {
    Scheduler base;
    const Scheduler *inner;
} PatientScheduler;

// work_refuel polls only while the work has no error, so this clears none but the scheduler's own.
static void poll_patiently(Work *work) {
    const Scheduler *inner = ((const PatientScheduler *)work->scheduler)->inner;
    if (inner) {
        inner->poll(work);
        error_clear(&work->error);
    }
}

static void record(Recording *recording, const Call *call, const PbCommand *command) {
    WriterStage *stage = &recording->writer;
    Work *work = call->work;
    Error refusal;
    Occasion occasion = {
        .recording = recording,
        .world = call->world,
        .now = world_summary(call->world),
        .shot = command->command_case == COMMAND(CHECK_SHOT) ? command->check_shot : NULL,
        .answer = call->shot,
        .writer = {&stage->entry, work, .limit = {MAX_ENTRIES_BYTES, "a block"}},
    };
    if (!work_ok(work)) {
        refusal = work->error;
        occasion.refusal = &refusal;
        error_clear(&work->error);
    }
    PatientScheduler patient = {{.poll = poll_patiently}, work->scheduler};
    work->scheduler = &patient.base;
    if (!send_occasion(&occasion)) {
        loss_begin(recording, &stage->lost, loss_of_memory(recording), work->error.message);
        journal_fini(&stage->journal);
        error_clear(&work->error);
    }
    work->scheduler = patient.inner;
    if (occasion.refusal) {
        work->error = refusal;
    }
    stage->shots += occasion.shot != NULL;
    stage->last = occasion.now;
    if (stage->entry.capacity > MIN(KEPT_ENTRY_BYTES, recording->recorder->world_memory.most / 8)) {
        buffer_fini(&stage->entry);
    }
}

// Forgets the epoch, and returns its END.
static RecordHead end_epoch(WriterStage *stage) {
    RecordHead head = head_of(stage, BLOCK(END), &stage->last);
    journal_fini(&stage->journal);
    buffer_fini(&stage->entry);
    *stage = (WriterStage){.entry = stage->entry};
    return head;
}

static void note_change(Recording *recording, World *world, uint32_t number) {
    WriterStage *stage = &recording->writer;
    stage->has_changed = true;
    if (stage->epoch == 0 || (number != COMMAND(CLEAR) && number != COMMAND(ROLLBACK))) {
        return;
    }
    if (world_summary(world).epoch == stage->epoch) {
        stage->rolled_back |= journal_roll_back(&stage->journal);
        return;
    }
    RecordHead head = end_epoch(stage);
    Error ignored = {0}; // the next START ends the file too
    Parcel *parcel = parcel_new(recording, &head, (Bytes){0}, &ignored);
    if (parcel) {
        packer_push(parcel);
    }
}

void recorder_note(Recorder *recorder, Recording **recording, const char *name, const Call *call,
                   const PbCommand *command) {
    uint32_t number = command->command_case;
    bool is_done = work_ok(call->work);
    if (*recording && is_done && command_revises(command)) {
        note_change(*recording, call->world, number);
    }
    if (number != COMMAND(CHECK_SHOT) && !(number == COMMAND(STEP) && is_done)) {
        return;
    }
    if (!*recording) {
        Error error = {0};
        *recording = recording_new(recorder, name, &error);
        if (!*recording) {
            loss_report(recorder, name, LOSS(MEMORY), error.message);
            return;
        }
    }
    record(*recording, call, command);
}

void recording_end(Recording **recording) {
    Recording *ended = *recording;
    *recording = NULL;
    if (ended) {
        ended->farewell = (Parcel){.recording = ended, .head = end_epoch(&ended->writer)};
        packer_push(&ended->farewell);
    }
}
