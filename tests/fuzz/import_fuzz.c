// A map, a sheet or an image. It is refused with a cause, or gives a scene that the server accepts.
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    disk = (Bytes){size > 0 ? data : (const uint8_t *)"", size};
    Import import;
    if (import_file(&import, "input", &(ImportOptions){0}) == IMPORT_DONE) {
        load(import.scene);
    } else {
        assert(!import.scene && import.error[0] != '\0' && !strchr(import.error, '\n'));
    }
    import_fini(&import);
    return 0;
}
