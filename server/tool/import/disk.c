#include "import/disk.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/sort.h"

#define MAX_FILE_BYTES (256 << 20)

const char *disk_read(const char *path, Bytes *content, Work *work) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return strerror(errno);
    }
    // A map can name any path, and a pipe or a device might never end.
    if (!S_ISREG(status.st_mode)) {
        return S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file";
    }
    if (status.st_size > MAX_FILE_BYTES) {
        return "it is larger than 256 MiB";
    }
    uint8_t *data = result_alloc(work, (size_t)status.st_size, 1);
    FILE *file = data ? fopen(path, "rbe") : NULL;
    if (!file) {
        return strerror(data ? errno : ENOMEM);
    }
    *content = (Bytes){data, fread(data, 1, (size_t)status.st_size, file)};
    const char *failure = ferror(file) ? strerror(errno) : NULL;
    (void)fclose(file);
    return failure;
}

bool disk_has(const char *path) {
    struct stat status;
    return stat(path, &status) == 0;
}

static char *copy_name(const char *name, Work *work) {
    size_t size = strlen(name) + 1;
    char *copy = result_alloc(work, size, 1);
    return copy ? memcpy(copy, name, size) : NULL;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *disk_list(const char *folder, FileNames *names, Work *work) {
    DIR *listing = opendir(folder);
    if (!listing) {
        return strerror(errno);
    }
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(listing));) {
        const char *name = copy_name(entry->d_name, work);
        ok = name && LIST_ADD(names, work, name);
    }
    (void)closedir(listing);
    ok = ok && sort(names->items, names->count, sizeof *names->items, compare_names, work);
    return ok ? NULL : strerror(ENOMEM);
}

char *disk_absolute(const char *path, Work *work) {
    char *found = realpath(path, NULL);
    char *copy = found ? copy_name(found, work) : NULL;
    free(found);
    return copy;
}
