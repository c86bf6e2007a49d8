// The commands of one sync, packed, with a record of what each stands for: enough to put back in
// the mirror whatever the server did not take.
#pragma once

#include "mirror.h"
#include "storage.h"

typedef struct BatchCommand {
    Collide__V1__Command__CommandCase kind;
    CollideTicket ticket; // 0 for an upload
    EntryTable *table;    // whose entries it uploads; NULL if it is about the world as a whole
    unsigned changes;     // what it uploads
    uint32_t edited_body; // of an EditMask that has a ticket,
    uint32_t edited_part;
    uint64_t geometry;   // and what mirror_begin_edit gave for it
    uint64_t upload;     // its number in the sequence of uploads
    double time;         // of a Step
    double wait_seconds; // for which the server may hold it
    size_t end;          // of its bytes
    size_t first_id;     // of the entries that it uploads, or the bodies that its `apply` moves
    size_t id_count;
} BatchCommand;

// Zero is an empty one.
typedef struct SyncBatch {
    Vector bytes;    // any run of whole commands is a Request
    Vector commands; // of BatchCommand
    Vector ids;      // of uint32_t
} SyncBatch;

void batch_fini(SyncBatch *batch);
void batch_empty(SyncBatch *batch);

static inline size_t batch_count(const SyncBatch *batch) {
    return batch->commands.size / sizeof(BatchCommand);
}

static inline const BatchCommand *batch_command(const SyncBatch *batch, size_t index) {
    return (const BatchCommand *)batch->commands.data + index;
}

// Where a command's bytes begin; past the last, where they all end.
static inline size_t batch_offset(const SyncBatch *batch, size_t index) {
    return index > 0 ? batch_command(batch, index - 1)->end : 0;
}

// It fills in the record's kind, end and first_id. False if memory ran out.
bool batch_add(SyncBatch *batch, const CollideCommand *command, BatchCommand record,
               const uint32_t *ids);

// Tells the mirror how a command ended. `result` is NULL if it failed or was never answered.
void batch_conclude(const SyncBatch *batch, size_t index, const CollideResult *result,
                    Mirror *mirror);

// For an upload that failed, before batch_conclude. If sending it again would only repeat the
// error, takes back what is at fault. Sets the error's id.
void batch_refuse(SyncBatch *batch, size_t index, Mirror *mirror, CollideError *error);
