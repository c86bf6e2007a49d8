// Finds the blocks of a recording, and reads their entries. The file may hold any bytes.
//
// Damage is no failure: a block that is not whole is passed over. A failure, such as one of the
// disk or of memory, is sticky in the work, whose results hold the index.
#pragma once

#include "base/list.h"
#include "recording/fields.h"
#include "recording/format.h"

typedef struct IndexedBlock {
    RecordHead *head;
    uint64_t start; // offsets in the file
    uint64_t end;
    bool is_damaged; // known once it has been opened
} IndexedBlock;

typedef struct RecordReader {
    Work *work;
    int file;
    uint64_t size;     // when it was opened; what a server has added since is not read
    uint64_t position; // how far it has read, for a progress bar
    LIST_OF(IndexedBlock) blocks;
    Buffer packed;
    Buffer entries;
    ZSTD_DCtx *zstd;
} RecordReader;

// Fails unless the file has a block, of a version that is known. Call reader_fini either way.
MUST_USE bool reader_init(RecordReader *reader, const char *path, Work *work);
void reader_fini(RecordReader *reader);

// An Entry, with its messages still encoded. They last until the reader's next block.
typedef struct EntryView {
    bool rolled_back;
    bool is_frame;
    uint32_t history_frames;
    uint32_t kept_frames;
    uint32_t number; // of its shot, or 0
    double time;     // of the newest frame, or `before_first_frame` of the first
    bool before_first_frame;
    Bytes scene;
    Bytes check_shot;
    Bytes answer; // a Shot, or if `was_refused` an Error
    bool was_refused;
} EntryView;

typedef struct EntryCursor {
    Wire rest;
    uint32_t shots; // so far, in the file
    double time;
    bool has_frame;
} EntryCursor;

// False if that block is damaged, or the work has failed.
MUST_USE bool reader_open_block(RecordReader *reader, uint32_t index, EntryCursor *cursor);

// False after the last.
MUST_USE bool cursor_next(EntryCursor *cursor, EntryView *entry);

// The time of that block's frame which is nearest to `time`; NAN if it has none.
double reader_nearest_frame(RecordReader *reader, uint32_t index, double time);

// In the work's results. NULL if the bytes are no such message, or the work has failed.
void *message_decode(const ProtobufCMessageDescriptor *kind, Bytes bytes, Work *work);
