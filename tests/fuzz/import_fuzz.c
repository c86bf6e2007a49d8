// A level, a sheet or an image. It is refused with a cause, or gives a scene that the server
// accepts.
//
// The input is the whole disk: a line "=== NAME" starts another file, which the first may name.
#include <string.h>

#include "caller.h"
#include "fuzz.h"
#include "import/disk.h"
#include "import/import.h"

#define SEPARATOR "\n=== "

static Bytes disk;

static bool find_file(const char *path, Bytes *content) {
    path += path[0] == '/';
    const uint8_t *end = disk.data + disk.size;
    const uint8_t *start = disk.data;
    bool wanted = strcmp(path, "input") == 0;
    for (;;) {
        const uint8_t *next = memmem(start, (size_t)(end - start), SEPARATOR, strlen(SEPARATOR));
        if (wanted) {
            *content = (Bytes){start, (size_t)((next ? next : end) - start)};
            return true;
        }
        const uint8_t *name = next ? next + strlen(SEPARATOR) : end;
        const uint8_t *line_end = memchr(name, '\n', (size_t)(end - name));
        if (!line_end) {
            return false;
        }
        wanted = (size_t)(line_end - name) == strlen(path) && !memcmp(name, path, strlen(path));
        start = line_end + 1;
    }
}

const char *disk_read(const char *path, Bytes *content, Work *work) {
    (void)work;
    return find_file(path, content) ? NULL : "there is no such file";
}

bool disk_has(const char *path) {
    return find_file(path, &(Bytes){0});
}

// There is one folder.
const char *disk_list(const char *folder, FileNames *names, Work *work) {
    (void)folder;
    const uint8_t *end = disk.data + disk.size;
    const uint8_t *at = disk.data;
    while ((at = memmem(at, (size_t)(end - at), SEPARATOR, strlen(SEPARATOR)))) {
        const uint8_t *start = at + strlen(SEPARATOR);
        at = memchr(start, '\n', (size_t)(end - start));
        char *name = at ? result_alloc(work, (size_t)(at - start) + 1, 1) : NULL;
        if (!name || !LIST_ADD(names, work, name)) {
            break;
        }
        memcpy(name, start, (size_t)(at - start));
        name[at - start] = '\0';
    }
    return NULL;
}

char *disk_absolute(const char *path, Work *work) {
    (void)path;
    char *absolute = result_alloc(work, sizeof "/input", 1);
    return absolute ? memcpy(absolute, "/input", sizeof "/input") : NULL;
}

static void load(const PbRequest *scene) {
    Service *service = test_service_new(&(ServiceOptions){.limits = small_limits()});
    Caller caller;
    caller_init(&caller, service);
    work_limit_fuel(&caller.work, FUZZ_FUEL);
    Buffer request = message_bytes(&scene->base);
    ErrorCode code = code_of(caller_send(&caller, bytes_of(&request)));
    assert(code == ERROR_NONE || code == ERROR_LIMIT || code == ERROR_TIMEOUT);
    buffer_fini(&request);
    caller_fini(&caller);
    service_free(service);
}

static void try_import(const ImportOptions *options) {
    Import import;
    bool is_done = import_file(&import, "input", options) == IMPORT_DONE;
    assert(is_done == (import.scene != NULL));
    if (is_done) {
        load(import.scene);
    }
    for (size_t i = 0; i < import.summary.count; i++) {
        assert(!strchr(import.summary.items[i], '\n'));
    }
    if (!is_done || !import_check_choices(&import)) {
        assert(import.error[0] != '\0' && !strchr(import.error, '\n'));
    }
    import_fini(&import);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    disk = (Bytes){size > 0 ? data : (const uint8_t *)"", size};
    try_import(&(ImportOptions){0});
    try_import(&(ImportOptions){
        .choices[CHOICE_SOLID] = {(const char *[]){"ground", "grid=rock,4"}, 2},
        .choices[CHOICE_SENSOR] = {(const char *[]){"things", "water"}, 2},
        .choices[CHOICE_ONE_WAY] = {(const char *[]){"shelf"}, 1},
        .choices[CHOICE_SKIP] = {(const char *[]){"spawn"}, 1},
        .choices[CHOICE_SOLID_PROPERTY] = {(const char *[]){"collides"}, 1},
        .first_id = 500,
        .keep_shapes = true,
        .summary = true,
    });
    return 0;
}
