#include "record/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "message/read_value.h"
#include "recording/format.h"
#include "telemetry/clock.h"
#include "telemetry/log.h"

// One world's files may take this part of the folder, and one file a half of that.
#define WORLD_SHARES 8

// A file counts as at least a disk block, and as so much that the folder holds at most this many.
#define LEAST_FILE_BYTES (4 * KIB)
#define MOST_FILES 100000

// It also counts as having its END already, so that there is always room for that.
#define END_BYTES 512

// Scans take at most one part in this many of the thread's time.
#define SCAN_PACE 100

// A name is a time, a world and this ending. So names sort by age, and even ".." makes a plain one.
#define STAMP_EXAMPLE "20261225T142016.123Z-"
#define STAMP_LENGTH (sizeof STAMP_EXAMPLE - 1)
#define NAME_ENDING ".rec"
#define NAME_PATTERN "[0-9]???????T??????.???Z-?*" NAME_ENDING

struct WorldFiles {
    char name[MAX_WORLD_NAME + 1]; // first, so that a name is a key
    uint64_t bytes;
    StoredFiles files; // the oldest first
};

typedef struct FullPath {
    char text[PATH_MAX];
} FullPath;

// Empty, and so no file's, if it is too long.
static FullPath path_of(const RecordFolder *folder, const char *name) {
    FullPath path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder->path, name) >= PATH_MAX) {
        path.text[0] = '\0';
    }
    return path;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

static uint64_t weight_of(const RecordFolder *folder, uint64_t size) {
    uint64_t least = MAX(LEAST_FILE_BYTES, folder->most_bytes / MOST_FILES);
    return size > 0 ? MAX(size + END_BYTES, least) : 0;
}

static void set_size(RecordFolder *folder, StoredFile *file, uint64_t size) {
    uint64_t growth = weight_of(folder, size) - weight_of(folder, file->size);
    file->world->bytes += growth;
    folder->bytes += growth;
    file->size = size;
}

static WorldFiles *find_world(const RecordFolder *folder, const char *name) {
    WorldFiles *const *found = tfind(name, &folder->worlds, compare_names);
    return found ? *found : NULL;
}

static WorldFiles *add_world(RecordFolder *folder, const char *name, Error *error) {
    WorldFiles *world = memory_new_zeroed(folder->budget, sizeof *world, error);
    if (world) {
        (void)snprintf(world->name, sizeof world->name, "%s", name);
        TAILQ_INIT(&world->files);
    }
    if (world && !tsearch(world, &folder->worlds, compare_names)) {
        memory_free(world);
        return NULL;
    }
    return world;
}

static StoredFile *list_file(RecordFolder *folder, const char *world_name, const char *name) {
    Error ignored = {0};
    StoredFile *file = memory_new_zeroed(folder->budget, sizeof *file + strlen(name) + 1, &ignored);
    WorldFiles *world = find_world(folder, world_name);
    world = world || !file ? world : add_world(folder, world_name, &ignored);
    if (!file || !world) {
        memory_free(file);
        return NULL;
    }
    memcpy(file->name, name, strlen(name));
    file->world = world;
    TAILQ_INSERT_TAIL(&world->files, file, in_world);
    return file;
}

static void forget_file(RecordFolder *folder, StoredFile *file) {
    WorldFiles *world = file->world;
    set_size(folder, file, 0);
    if (file->is_finished) {
        TAILQ_REMOVE(&folder->finished, file, in_folder);
    }
    TAILQ_REMOVE(&world->files, file, in_world);
    memory_free(file);
    if (TAILQ_EMPTY(&world->files)) {
        tdelete(world, &folder->worlds, compare_names);
        memory_free(world);
    }
}

void folder_finish(RecordFolder *folder, StoredFile *file) {
    if (file->size == 0) {
        forget_file(folder, file);
    } else {
        file->is_finished = true;
        TAILQ_INSERT_TAIL(&folder->finished, file, in_folder);
    }
}

void folder_fini(RecordFolder *folder) {
    for (StoredFile *file = TAILQ_FIRST(&folder->finished), *next; file; file = next) {
        next = TAILQ_NEXT(file, in_folder);
        forget_file(folder, file);
    }
}

// 0 unless a plain file of that name begins as a recording does.
static uint64_t size_of_recording(const RecordFolder *folder, const char *name) {
    int file = open(path_of(folder, name).text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        return 0;
    }
    struct stat status;
    uint8_t prefix[HEAD_PREFIX_BYTES];
    bool is_recording = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                        read(file, prefix, sizeof prefix) == sizeof prefix &&
                        format_head_size(prefix) > 0;
    close(file);
    return is_recording ? (uint64_t)status.st_size : 0;
}

static void count_file(RecordFolder *folder, const char *name) {
    char world_name[MAX_WORLD_NAME + 1];
    (void)snprintf(world_name, sizeof world_name, "%.*s",
                   (int)(strlen(name) - STAMP_LENGTH - strlen(NAME_ENDING)), name + STAMP_LENGTH);
    // Those that are being written were listed before the scan, and so come first.
    const WorldFiles *world = find_world(folder, world_name);
    for (const StoredFile *open = world ? TAILQ_FIRST(&world->files) : NULL;
         open && !open->is_finished; open = TAILQ_NEXT(open, in_world)) {
        if (strcmp(open->name, name) == 0) {
            return;
        }
    }
    uint64_t size = size_of_recording(folder, name);
    StoredFile *file = size > 0 ? list_file(folder, world_name, name) : NULL;
    if (file) {
        set_size(folder, file, size);
        folder_finish(folder, file);
    }
}

static int has_recordings_name(const struct dirent *entry) {
    return fnmatch(NAME_PATTERN, entry->d_name, 0) == 0;
}

// Lists the finished files anew, since an operator may have taken some away, or put them back.
static bool scan(RecordFolder *folder) {
    int64_t start = clock_now();
    struct dirent **entries;
    int count = scandir(folder->path, &entries, has_recordings_name, alphasort);
    if (count < 0) {
        return false;
    }
    folder_fini(folder);
    for (int i = 0; i < count; i++) {
        count_file(folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    folder->next_scan = start + (clock_now() - start) * SCAN_PACE;
    return true;
}

bool folder_init(RecordFolder *folder, const char *path, uint64_t most_bytes, Budget *budget,
                 Error *error) {
    *folder = (RecordFolder){path, most_bytes, .budget = budget};
    TAILQ_INIT(&folder->finished);
    return ((mkdir(path, S_IRWXU | S_IRGRP | S_IXGRP) == 0 || errno == EEXIST) && scan(folder) &&
            access(path, W_OK | X_OK) == 0) ||
           error_set(error, ERROR_UNAVAILABLE, "cannot record in %s: %s", path, strerror(errno));
}

static void refresh(RecordFolder *folder) {
    if (clock_now() >= folder->next_scan) {
        scan(folder);
    }
}

StoredFile *folder_add(RecordFolder *folder, const char *world, int64_t unix_milliseconds) {
    refresh(folder);
    int64_t stamp = folder->last_stamp = MAX(unix_milliseconds, folder->last_stamp + 1);
    time_t seconds = (time_t)(stamp / 1000);
    struct tm date;
    char name[NAME_MAX + 1];
    size_t length = strftime(name, sizeof name, "%Y%m%dT%H%M%S", gmtime_r(&seconds, &date));
    (void)snprintf(name + length, sizeof name - length, ".%03dZ-%s" NAME_ENDING,
                   (int)(stamp % 1000), world);
    return list_file(folder, world, name);
}

bool folder_has_filled(const RecordFolder *folder, const StoredFile *file) {
    return file->size >= folder->most_bytes / WORLD_SHARES / 2;
}

static StoredFile *oldest_finished(const WorldFiles *world) {
    StoredFile *file = TAILQ_FIRST(&world->files);
    while (file && !file->is_finished) {
        file = TAILQ_NEXT(file, in_world);
    }
    return file;
}

static bool delete_file(RecordFolder *folder, StoredFile *file) {
    // One that has been replaced by something else is not ours to delete.
    if (size_of_recording(folder, file->name) > 0) {
        if (unlink(path_of(folder, file->name).text) != 0) {
            return false;
        }
        folder->deleted++;
        LOG(LOG_INFO, "recording deleted", LOG_TEXT("file", file->name));
    }
    forget_file(folder, file);
    return true;
}

// A world that is past its share gives up its own files, and nobody else's.
static bool make_room(RecordFolder *folder, const StoredFile *file, uint64_t size) {
    uint64_t share = folder->most_bytes / WORLD_SHARES;
    uint64_t growth = weight_of(folder, size) - weight_of(folder, file->size);
    if (weight_of(folder, size) > share) {
        return false;
    }
    for (bool is_fresh = false;; is_fresh = true) {
        bool is_past_share = file->world->bytes + growth > share;
        if (!is_past_share && folder->bytes + growth <= folder->most_bytes) {
            return true;
        }
        StoredFile *oldest =
            is_past_share ? oldest_finished(file->world) : TAILQ_FIRST(&folder->finished);
        if (!is_fresh) {
            refresh(folder);
        } else if (!oldest || !delete_file(folder, oldest)) {
            return false;
        }
    }
}

static int write_at(int descriptor, Bytes bytes, uint64_t offset) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t wrote =
            pwrite(descriptor, bytes.data + done, bytes.size - done, (off_t)(offset + done));
        if (wrote < 0) {
            return errno;
        }
        done += (size_t)wrote;
    }
    return 0;
}

static int write_block(int descriptor, uint64_t offset, Bytes head, Bytes entries) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        (uint64_t)status.st_size != offset) {
        return ENOENT;
    }
    int cause = write_at(descriptor, head, offset);
    cause = cause != 0 ? cause : write_at(descriptor, entries, offset + head.size);
    // If the part that was written cannot be taken back, the next block finds the wrong size.
    return cause == 0 || ftruncate(descriptor, (off_t)offset) == 0 ? cause : errno;
}

int folder_append(RecordFolder *folder, StoredFile *file, Bytes head, Bytes entries) {
    bool is_end = file->size > 0 && entries.size == 0;
    uint64_t size = file->size + (is_end ? 0 : head.size + entries.size);
    if (!is_end && !make_room(folder, file, size)) {
        return FOLDER_HAS_NO_ROOM;
    }
    FullPath path = path_of(folder, file->name);
    int flags = O_WRONLY | O_NOFOLLOW | O_CLOEXEC | (file->size == 0 ? O_CREAT | O_EXCL : 0);
    int descriptor = open(path.text, flags, DEFFILEMODE);
    if (descriptor < 0) {
        return errno == ELOOP || errno == EISDIR ? ENOENT : errno;
    }
    int cause = write_block(descriptor, file->size, head, entries);
    if (close(descriptor) != 0 && cause == 0) {
        cause = errno;
    }
    if (cause == 0) {
        set_size(folder, file, size);
    } else if (file->size == 0) {
        unlink(path.text);
    }
    return cause;
}
