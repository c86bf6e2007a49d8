// What every step of one import carries: its memory, its warnings and its failure.
//
// Failure is sticky, as in a Work: a reader may record a cause and return a default, and loops
// stop at their next look. Nothing is freed before the import ends.
#pragma once

#include "base/list.h"
#include "geom/vec.h"
#include "import/import.h"
#include "message/limits.h"

// The server takes no coordinate or size beyond this.
#define MAX_COORDINATE 1e9

// Over all layers and levels. At four bytes a cell, it bounds what compressed data may grow to.
#define MAX_LEVEL_CELLS (64 * MIB)

typedef struct DocNode DocNode;
typedef struct Document Document;
typedef struct LayerTally LayerTally;
typedef struct LevelTerm LevelTerm;
typedef struct TiledClass TiledClass;

typedef struct Warning {
    const char *cause; // the format, which tells one cause from another
    const char *text;  // about its first occurrence
    uint64_t repeats;
} Warning;

// From `first` up to, and without, `end`.
typedef struct IdSpan {
    uint64_t first;
    uint64_t end;
} IdSpan;

// The first object or entity whose name says that the player starts there.
typedef struct LevelStart {
    const DocNode *place; // NULL if there is none
    const char *name;
    Vec2 position;
    Vec2 middle;
} LevelStart;

typedef struct Importer {
    Work *work;
    Import *result;
    ImportOptions options;
    const char *path;  // of the file that was asked for
    const char *layer; // the one being read, for messages; or NULL
    LIST_OF(Warning) warnings;
    LIST_OF(Document *) documents;
    bool is_level; // not a sheet or an image
    uint64_t cells_left;
    IdSpan shape_ids;
    LevelStart start;

    // choices.c
    LIST_OF(LevelTerm) terms;
    LIST_OF(const char *) solid_layers;

    // summary.c
    LIST_OF(LayerTally *) tallies;
    LIST_OF(const char *) summary;

    // project.c
    const char *map_path; // where the search starts
    bool has_sought_project;
    const char *project_path;
    LIST_OF(TiledClass) classes;
} Importer;

MUST_USE static inline bool importer_ok(const Importer *importer) {
    return work_ok(importer->work);
}

// Refuses the import, and returns false. A NULL place means the whole file.
PRINTF_LIKE(3, 4)
bool importer_fail(Importer *importer, const DocNode *place, const char *format, ...);

// Refuses it for what a part of the server left in the work's error. Returns false.
bool importer_blame(Importer *importer, const char *path);

PRINTF_LIKE(3, 4)
void importer_warn(Importer *importer, const DocNode *place, const char *format, ...);

// Hands the warnings and the summary, or the failure, to the caller.
void importer_report(Importer *importer);

// Zeroed room for `count` items. NULL only on failure.
MUST_USE void *importer_alloc(Importer *importer, size_t count, size_t size);

// Formats UTF-8 text, with '?' for control characters and bad bytes. NULL only on failure.
MUST_USE PRINTF_LIKE(2, 3) char *importer_print(Importer *importer, const char *format, ...);
