#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Settings settings;

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void require(bool ok, const Error *error) {
    if (!ok) {
        die("%s %s", error->field, error->message);
    }
}

void *allocate(size_t count, size_t size) {
    void *block = calloc(MAX(count, 1), size);
    if (!block) {
        die("out of memory");
    }
    return block;
}

uint32_t scaled(uint32_t count) {
    return settings.quick ? MIN(count / 10, 2000) : count;
}
