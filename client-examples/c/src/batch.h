// The commands of one sync, packed, with a record of what each stands for: enough to put back in
// the mirror whatever the server did not take.
#pragma once

#include "mirror.h"
#include "storage.h"

typedef enum StepTiming {
    TIMING_NONE, // no Step, or one in a copy, whose times only the server knows
    TIMING_GIVEN,
    TIMING_COUNTED,
} StepTiming;

typedef struct BatchCommand {
    Collide__V1__Command__CommandCase kind;
    CollideTicket ticket; // 0 for an upload
    EntryTable *table;    // whose entries it uploads; NULL if it is about the world as a whole
    unsigned changes;     // what it uploads
    uint64_t upload;      // its number in the sequence of uploads
    uint64_t done_at; // of a removal that was cut off: it ran if the world reached this revision
    bool applies;     // it is a Move or Moves with `apply`
    bool is_blind;    // it moves or edits a body in a way that the mirror cannot take back
    PendingEdit edit; // of an EditMask that has a ticket
    StepTiming timing;
    double time;         // of a Step, as the game knows it
    double wait_seconds; // for which the server may hold it
    size_t end;          // of its bytes
    size_t first_id;     // of the entries that it uploads, or the bodies that its `apply` moves
    size_t id_count;
} BatchCommand;

// Whether it uploads bodies or shapes of the mirror's.
static inline bool command_is_put(const BatchCommand *command) {
    return command->table && (command->kind == COLLIDE__V1__COMMAND__COMMAND_PUT_BODIES ||
                              command->kind == COLLIDE__V1__COMMAND__COMMAND_PUT_SHAPES);
}

// Zero is an empty one.
typedef struct SyncBatch {
    Vector bytes;    // any run of whole commands is a Request
    Vector commands; // of BatchCommand
    Vector ids;      // of uint32_t
    // A connection's first batch begins with two uploads, and the answer to the Open picks one: the
    // changes, for a world that is resumed, and the whole world.
    size_t changes_end;
    size_t whole_end;
} SyncBatch;

void batch_fini(SyncBatch *batch);
void batch_empty(SyncBatch *batch);

static inline size_t batch_count(const SyncBatch *batch) {
    return batch->commands.size / sizeof(BatchCommand);
}

static inline BatchCommand *batch_command(const SyncBatch *batch, size_t index) {
    return (BatchCommand *)batch->commands.data + index;
}

// Where a command's bytes begin; past the last, where they all end.
static inline size_t batch_offset(const SyncBatch *batch, size_t index) {
    return index > 0 ? batch_command(batch, index - 1)->end : 0;
}

static inline uint32_t *batch_ids(const SyncBatch *batch, const BatchCommand *command) {
    return (uint32_t *)batch->ids.data + command->first_id;
}

// `message` is the command's member of that kind. It fills in the record's kind, end and first_id.
// False if memory ran out.
bool batch_add(SyncBatch *batch, Collide__V1__Command__CommandCase kind, const void *message,
               const BatchCommand *record, const uint32_t *ids);

// A Request of that one command, for message_free. NULL if memory ran out.
CollideRequest *batch_unpack(const SyncBatch *batch, size_t index);

// Keeps one of the two uploads. Afterwards `whole_end` is where the whole world ends, or 0.
void batch_pick_upload(SyncBatch *batch, bool whole);

// For a Step that was added with a time.
void batch_set_step_time(SyncBatch *batch, size_t index, double time);
