// --record: a file for each life of a named world. No caller here ever waits for the disk.
//
//     a world's writer  ->  the packer's thread  ->  the disk's thread
//     recording.c           packer.c                 disk.c, folder.c
//     differences           whole frames, zstd       files, and their bound
//
// A stage that cannot go on drops all until the next START, and asks the writer for one. The
// recorder has memory of its own: no world or request can take it, and a slow disk, which fills it,
// ends in a gap and nothing worse.
#pragma once

#include "command/command.h"
#include "telemetry/prometheus.h"

typedef struct Recorder Recorder;
typedef struct Recording Recording;

typedef struct RecorderOptions {
    const char *folder; // made if it is missing; must outlive the recorder
    uint64_t folder_bytes;
    uint64_t memory_bytes; // for all that it takes
} RecorderOptions;

MUST_USE Recorder *recorder_new(const RecorderOptions *options, Error *error);

// Every recording must have been ended. Waits for the disk for at most `seconds`. NULL is ignored.
void recorder_free(Recorder *recorder, uint64_t seconds);

// How much of its memory is in use. NULL has none.
size_t recorder_memory_used(const Recorder *recorder);

void recorder_print_metrics(const Recorder *recorder, MetricsPage *page);

// For the writer of the world `name`, after each of its commands, with the work's error still set
// if that failed. `*recording` starts as NULL. Nothing that goes wrong here fails the command.
void recorder_note(Recorder *recorder, Recording **recording, const char *name, const Call *call,
                   const PbCommand *command);

// The world has come to its end. Leaves `*recording` NULL, and is harmless if it is.
void recording_end(Recording **recording);
