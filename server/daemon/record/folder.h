// The folder of recordings, and its bound. For one thread, but for the atomic fields.
//
// A file is opened by its path for each block. So any number of worlds need one descriptor, and a
// file or folder that has been taken away is noticed at once.
#pragma once

#include <stdatomic.h>
#include <sys/queue.h>

#include "base/buffer.h"

typedef struct WorldFiles WorldFiles;

typedef struct StoredFile {
    TAILQ_ENTRY(StoredFile) in_folder; // only once it is finished
    TAILQ_ENTRY(StoredFile) in_world;
    WorldFiles *world;
    uint64_t size;
    bool is_finished;
    char name[];
} StoredFile;

typedef TAILQ_HEAD(StoredFiles, StoredFile) StoredFiles;

typedef struct RecordFolder {
    const char *path;
    uint64_t most_bytes;
    Budget *budget;       // for its lists
    StoredFiles finished; // the oldest first
    void *worlds;         // a tsearch tree of WorldFiles
    int64_t last_stamp;
    int64_t next_scan;
    _Atomic uint64_t bytes;
    _Atomic uint64_t deleted;
} RecordFolder;

// Makes the folder if it is missing, and counts the recordings in it. Call folder_fini either way.
MUST_USE bool folder_init(RecordFolder *folder, const char *path, uint64_t most_bytes,
                          Budget *budget, Error *error);

// Every file must have been finished.
void folder_fini(RecordFolder *folder);

// Names a new file, which its first block will create. NULL if there is no memory.
MUST_USE StoredFile *folder_add(RecordFolder *folder, const char *world, int64_t unix_milliseconds);

#define FOLDER_HAS_NO_ROOM (-1)

// Writes both parts or neither, having deleted what it must to make room. Returns 0, an errno, or
// FOLDER_HAS_NO_ROOM. ENOENT also means that the file is no longer as it was left. A block with no
// entries must be the last.
MUST_USE int folder_append(RecordFolder *folder, StoredFile *file, Bytes head, Bytes entries);

// Whether the file is so large that its world should go on in another.
bool folder_has_filled(const RecordFolder *folder, const StoredFile *file);

// From now on it may be deleted, and is no longer the caller's.
void folder_finish(RecordFolder *folder, StoredFile *file);
