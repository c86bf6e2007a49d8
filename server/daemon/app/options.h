// What the operator asked for, from the flags and the environment.
#pragma once

#include <stdio.h>

#include "app/machine.h"
#include "app/token_files.h"
#include "net/net.h"
#include "telemetry/log.h"

// Of each flag that may be repeated.
#define MAX_REPEATS 256

typedef struct Preload {
    const char *world;
    const char *path;
} Preload;

typedef struct DaemonOptions {
    Arena memory; // holds the texts
    bool help;
    bool version;

    Endpoint endpoints[MAX_REPEATS + 1];
    size_t endpoint_count;
    const char *origins[MAX_REPEATS];
    size_t origin_count;
    Preload preloads[MAX_REPEATS];
    size_t preload_count;
    const char *record;  // or NULL
    const char *inspect; // likewise

    TokenFiles token_files;
    ServerTokens tokens; // what they held at the start
    bool no_auth;

    uint32_t workers;
    bool simd;
    ServerLimits limits;
    LogLevel log_level;
    LogFormat log_format;
} DaemonOptions;

// `arguments` and `environment` each end with NULL. A flag overrides its variable. Reads the token
// files, but opens no socket. Call options_fini whether or not it fails.
MUST_USE bool options_init(DaemonOptions *options, char *const *arguments, char *const *environment,
                           const Machine *machine, Error *error);
void options_fini(DaemonOptions *options);

// True if the server trusts whoever reaches it, and has not been told that other machines may.
bool options_keep_local(const DaemonOptions *options);

void options_print_help(FILE *out);
