// The commands of one sync, packed, with a record of what each stands for: enough to put back in
// the mirror whatever the server did not take.
#pragma once

#include "mirror.h"
#include "storage.h"

typedef struct BatchCommand {
    Collide__V1__Command__CommandCase kind;
    CollideTicket ticket; // 0 for an upload
    Roster *roster;       // whose entries it uploads; NULL if it is about the world as a whole
    unsigned changes;     // what it uploads
    uint32_t mover;       // the body of a Move with `apply`
    size_t end;           // of its bytes
    size_t first_id;
    size_t id_count;
} BatchCommand;

// Zero is an empty one.
typedef struct Batch {
    Vector bytes;    // any run of whole commands is a Request
    Vector commands; // of BatchCommand
    Vector ids;      // of uint32_t
} Batch;

void batch_fini(Batch *batch);
void batch_empty(Batch *batch);

static inline size_t batch_count(const Batch *batch) {
    return batch->commands.size / sizeof(BatchCommand);
}

static inline const BatchCommand *batch_command(const Batch *batch, size_t index) {
    return (const BatchCommand *)batch->commands.data + index;
}

// `record` gives the ticket, roster, changes, mover and id_count. False if memory ran out.
bool batch_add(Batch *batch, const CollideCommand *command, BatchCommand record,
               const uint32_t *ids);

// Tells the mirror how a command ended. `result` is NULL if it failed or was never answered.
void batch_settle(const Batch *batch, size_t index, const CollideResult *result, Mirror *mirror);

// The body or shape that a path such as "put_bodies.bodies[3].pose.x" leads to, or 0.
uint32_t batch_blame(const Batch *batch, size_t index, const char *field);
