// Scenes from files, with the files that they name.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/scene.h"
#include "failure.h"
#include "message.h"

#define READ_BYTES ((size_t)64 << 10)

// Far past what a server takes in one request. It ends the reading of an endless device.
#define MAX_FILE_BYTES ((size_t)1 << 30)

// Returns errno, or 0. Works for pipes too.
static int read_file(const char *path, Vector *contents) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return errno;
    }
    int cause = 0;
    do {
        void *room = vector_reserve(contents, READ_BYTES);
        contents->size += room ? fread(room, 1, READ_BYTES, file) : 0;
        cause = !room ? ENOMEM : ferror(file) ? errno : contents->size > MAX_FILE_BYTES ? EFBIG : 0;
    } while (cause == 0 && !feof(file));
    (void)fclose(file);
    return cause;
}

static bool read_beside(void *scene_path, const char *name, ProtobufCBinaryData *bytes,
                        CodecError *error) {
    const char *scene = scene_path;
    // A scene that was piped in has no folder, so its names are relative to the working one.
    bool piped = strcmp(scene, "/dev/stdin") == 0 || strncmp(scene, "/dev/fd/", 8) == 0;
    const char *slash = piped ? NULL : strrchr(scene, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - scene) : 0;
    char *path;
    if (asprintf(&path, "%.*s%s", folder_length, scene, name) < 0) {
        return codec_error_set(error, COLLIDE__V1__CODE__CODE_LIMIT, "%s", strerror(ENOMEM));
    }
    // A scene written on Windows.
    for (char *at = path + folder_length; (at = strchr(at, '\\'));) {
        *at = '/';
    }
    Vector contents = {0};
    int cause = read_file(path, &contents);
    if (cause == 0) {
        *bytes = (ProtobufCBinaryData){contents.size, contents.data};
    } else {
        codec_error_set(error, COLLIDE__V1__CODE__CODE_NOT_FOUND, "cannot read %s: %s", path,
                        strerror(cause));
        vector_fini(&contents);
    }
    free(path);
    return cause == 0;
}

CollideRequest *collide_read_scene(const char *path, bool read_files, CollideError *error) {
    Vector contents = {0};
    int cause = read_file(path, &contents);
    JsonOptions options = {.load = read_files ? read_beside : NULL, .context = (void *)path};
    CodecError fault;
    CollideRequest *scene = NULL;
    if (cause != 0) {
        failure_set(error, COLLIDE_NOT_FOUND, "cannot be read: %s", strerror(cause));
    } else if (!(scene = scene_decode(contents.data, contents.size, &options, &fault))) {
        failure_set(error, (CollideCode)fault.code, "%s", fault.message);
        failure_at(error, fault.field);
    }
    vector_fini(&contents);
    return scene;
}

void collide_free_scene(CollideRequest *scene) {
    message_free(scene);
}
