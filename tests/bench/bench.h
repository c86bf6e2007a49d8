// What every part of the benchmark shares: its settings, and its one way to fail.
//
// Each benchmark runs in a process of its own, so a failure ends that one and no other.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct Settings {
    bool quick;           // small scenes and few runs: the answers are checked, the times are noise
    bool cpu_time;        // count the time on a CPU rather than on the wall
    const char *folder;   // for sockets and files; removed after each benchmark
    const char *baseline; // the path of an older collided, or NULL
} Settings;

extern Settings settings;

PRINTF_LIKE(1, 2) __attribute__((noreturn)) void die(const char *format, ...);

// Dies of `error` unless `ok`.
void require(bool ok, const Error *error);

// Zeroed, and never NULL. Freed by `free`.
void *allocate(size_t count, size_t size);

// `count`, or in a quick run a part of it.
uint32_t scaled(uint32_t count);
