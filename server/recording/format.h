// A recording on disk, as its writer and its reader must both know it. See docs/recordings.md.
//
// A file is a run of blocks, and a block is two zstd frames:
//
//     a skippable one:   magic (4)  length (4)  "collide\0" (8)  CRC-32 of the Head (4)  Head
//     an ordinary one:   Entries
//
// So a reader can hop from head to head, and after damage can search for the next.
#pragma once

#include <zstd.h>

#include "base/buffer.h"
#include "collide/v1/recording.pb-c.h"

#define RECORDING_VERSION 1

typedef Collide__V1__Recording__Head RecordHead;
typedef Collide__V1__Recording__Entry RecordEntry;
typedef Collide__V1__Recording__Kind BlockKind;
typedef Collide__V1__Recording__Loss Loss;

// An empty message, such as RECORDING_PB(HEAD).
#define RECORDING_PB(NAME) COLLIDE__V1__RECORDING__##NAME##__INIT
#define BLOCK(NAME) COLLIDE__V1__RECORDING__KIND__KIND_##NAME
#define LOSS(NAME) COLLIDE__V1__RECORDING__LOSS__LOSS_##NAME

// What comes before a Head.
#define HEAD_PREFIX_BYTES 20

// A longer Head is taken for damage. The tags of a full block take far less.
#define MAX_HEAD_BYTES (MIB / 4)

// Of one block's Entries, decompressed.
#define MAX_ENTRIES_BYTES GIB

// Whether its block needs none of those before it.
static inline bool head_builds_world(const RecordHead *head) {
    return head->kind == BLOCK(START) || head->kind == BLOCK(KEY);
}

// Appends the Head, with its prefix.
MUST_USE bool format_append_head(Buffer *out, const RecordHead *head, Error *error);

// Appends the zstd frame of some Entries.
MUST_USE bool format_append_entries(Buffer *out, Bytes entries, ZSTD_CCtx *zstd, Error *error);

// If a prefix lies there, the size of its Head; else 0.
size_t format_head_size(const uint8_t prefix[HEAD_PREFIX_BYTES]);

// Whether the Head that follows such a prefix has its checksum.
bool format_head_is_whole(const uint8_t *prefix);

// The first whole prefix in the bytes, or NULL.
const uint8_t *format_find_prefix(Bytes bytes);

// As Head.tags lists it.
uint32_t format_hash_tag(Bytes tag);

// For example "the disk was full".
const char *loss_cause(Loss loss);
