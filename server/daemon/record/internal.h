// What the recorder's stages share. Only this folder includes it.
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "message/journal.h"
#include "message/read_value.h"
#include "record/folder.h"
#include "record/recorder.h"
#include "recording/fields.h"
#include "recording/format.h"

#define LOSS_KINDS (LOSS(MEMORY) + 1)

// A block on its way. From the writer it has one entry, or the frames of a whole block; from the
// packer, a zstd frame. Its frames and shots are numbered from the start of the epoch.
typedef struct Parcel {
    STAILQ_ENTRY(Parcel) link;
    Recording *recording;
    RecordHead head; // its `size` is that of `data`
    Clip *clip;      // frames that have yet to be written, or NULL
    uint8_t *data;
} Parcel;

typedef STAILQ_HEAD(ParcelQueue, Parcel) ParcelQueue;

// Whoever is the world's writer owns this.
typedef struct WriterStage {
    Journal journal;
    Buffer entry;
    Loss lost;
    uint64_t epoch;   // 0 unless one has begun to be recorded
    bool has_changed; // since the last entry
    bool rolled_back;
    WorldSummary last; // the world at that entry
    uint32_t frames;
    uint32_t shots;
    uint32_t frames_since_whole;
    uint64_t bytes_since_whole;
} WriterStage;

// The file that a recording's blocks go to.
typedef struct Placement {
    StoredFile *file;       // or NULL
    uint32_t frames_before; // where its own numbers begin
    uint32_t shots_before;
    uint32_t earlier_files; // these two as in Head
    double earlier_time;
    bool is_full; // the next START opens another
} Placement;

// The disk's thread owns this.
typedef struct DiskStage {
    Loss lost;
    Placement place;
    uint32_t files; // begun in this epoch
    RecordHead end; // what would follow the last block that was written in this epoch
} DiskStage;

struct Recording {
    Recorder *recorder;
    Budget *budget;
    char world[MAX_WORLD_NAME + 1];
    _Atomic int64_t start_at;    // when the writer is to send a START; 0 if none is wanted
    atomic_bool has_lent_frames; // a clip waits for the packer
    atomic_size_t whole_bytes;   // what a whole frame took when one was last written
    atomic_size_t parcel_bytes;  // of its parcels, in every stage

    WriterStage writer;
    Loss packer_lost;
    DiskStage disk;
    Parcel farewell; // its last END, after which the disk's thread frees it

    // The packer's lock guards the rest.
    ParcelQueue waiting;
    size_t waiting_bytes;
    int64_t due; // when those are to be packed; 0 if there are none
    TAILQ_ENTRY(Recording) link;
};

typedef struct StageThread {
    pthread_t handle;
    pthread_mutex_t lock; // nobody allocates or does I/O while holding it
    pthread_cond_t has_work;
    bool is_running;
    bool must_stop; // once nothing is left
} StageThread;

struct Recorder {
    Budget *own_budget; // for its lists, and what its threads work in
    Budget *budget;     // for what waits
    Limit world_memory; // one world's share of that
    atomic_size_t parcel_bytes;

    StageThread packer;
    TAILQ_HEAD(, Recording) due; // the earliest first
    StageThread disk;
    ParcelQueue blocks;
    RecordFolder folder;

    _Atomic uint64_t gaps[LOSS_KINDS];
    _Atomic uint64_t written_bytes;
};

// parcel.c

// Copies the head, with its tags, and the data.
MUST_USE Parcel *parcel_new(Recording *recording, const RecordHead *head, Bytes data, Error *error);
void parcel_free(Parcel *parcel);

// The Entries of a whole block.
void recording_write_clip(Recording *recording, const Clip *clip, Writer *writer);

// A stage's `*lost` is why it is dropping parcels. False if it must drop this one too. A START or
// an END passes, and is marked with the cause.
bool loss_admits(Loss lost, RecordHead *head);

// Why the recording has found no memory: BACKLOG if parcels have piled up, and else MEMORY.
Loss loss_of_memory(const Recording *recording);

// A log line and a metric.
void loss_report(Recorder *recorder, const char *world, Loss cause, const char *detail);

// Reports a gap unless one is open, and asks for a START in a while.
void loss_begin(Recording *recording, Loss *lost, Loss cause, const char *detail);

// packer.c

void packer_push(Parcel *parcel);
void *packer_main(void *recorder);

// disk.c

void disk_push(Parcel *parcel);
void *disk_main(void *recorder);
