#include "import/disk.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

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
