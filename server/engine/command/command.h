// Every command of the protocol, in the one table that drives dispatch, errors and metrics.
//
// A command's function checks its values, asks the world, and writes the fields of its result. It
// returns false with the cause in the work, at a field that is relative to the command; whatever
// it has written is then taken back.
#pragma once

#include "command/sole_world.h"
#include "generated/commands.h"
#include "image/overlay.h"
#include "message/limits.h"
#include "message/reply.h"
#include "world/view_cache.h"

// What a running command has to hand. The host, whoever owns the world, sets the first three.
typedef struct Call {
    World *world; // NULL if it may only be read
    ViewCache *cache;
    SoleWorld *sole; // NULL if the host answers the commands about sessions itself

    const Limits *limits;
    Reply *reply;
    Writer *writer; // the reply's
    Work *work;
    Error *error;       // the work's
    Overlays *overlays; // NULL unless a Draw comes later in the request
    bool sealed;
    Verdict verdict;         // of a CheckShot, for hosts that count them
    uint32_t frames_trimmed; // for lack of memory; likewise
    Bytes shot;              // its Shot, in the work's results, for hosts that record them
} Call;

// How a command ends. Only one that concerns other clients, and so a host's own, can wait.
typedef enum Outcome {
    OUTCOME_DONE,
    OUTCOME_FAILED, // the cause is in the work
    OUTCOME_WAIT,   // nothing has happened; run it again later
} Outcome;

static inline Outcome outcome_of(bool done) {
    return done ? OUTCOME_DONE : OUTCOME_FAILED;
}

// EACH_COMMAND is generated from the .proto. Changes are numbered below FIRST_QUERY.
#define FIRST_QUERY 20
#define COMMAND_NUMBERS 64

typedef bool CommandFunction(Call *call, const PbCommand *command);

#define DECLARE_COMMAND(name, NUMBER, RESULT_NUMBER) MUST_USE CommandFunction run_##name;
EACH_COMMAND(DECLARE_COMMAND)
#undef DECLARE_COMMAND

typedef struct CommandKind {
    const char *name;
    CommandFunction *run;
    uint32_t result;
} CommandKind;

// NULL, and "unknown", for a number that this version does not know.
const CommandKind *command_find(uint32_t number);
const char *command_name(uint32_t number);

// Holds for a newer protocol's commands too.
static inline bool command_is_change(uint32_t number) {
    return number > 0 && number < FIRST_QUERY;
}

// A query that changes the world all the same.
static inline bool command_applies_moves(const PbCommand *command) {
    return (command->command_case == COMMAND(MOVE) && command->move->apply) ||
           (command->command_case == COMMAND(MOVES) && command->moves->rules &&
            command->moves->rules->apply);
}

// Whether it adds one to its world's revision if it succeeds.
static inline bool command_revises(const PbCommand *command) {
    uint32_t number = command->command_case;
    return (command_is_change(number) && number != COMMAND(OPEN) && number != COMMAND(DROP)) ||
           command_applies_moves(command);
}

static inline bool command_is_upload(uint32_t number) {
    return number == COMMAND(PUT_SHAPES) || number == COMMAND(PUT_BODIES) ||
           number == COMMAND(EDIT_MASK);
}

// Whether a command that has just run is an occasion to drop frames for memory. A Step is one. So
// is a tick that found no room, since its Step is then skipped, and so would every later one be.
bool call_trims_history(const Call *call, const PbCommand *command);

// Runs a command, and leaves its result in the reply.
MUST_USE Outcome command_run(Call *call, const PbCommand *command);

// After a failure, begins the error's field with the command's name.
void command_blame(const PbCommand *command, Error *error);

// What command_run does before a command's function, for a host that has a function of its own.
MUST_USE bool call_open(Call *call, const PbCommand *command);

// Ends the result. A command that changes the world does so first, since a change must not be made
// and then fail to be reported. A Done is ended by call_open. Harmless if it has ended.
MUST_USE static inline bool call_seal(Call *call) {
    bool was_sealed = call->sealed;
    call->sealed = true;
    return was_sealed || reply_close_result(call->reply);
}

// Fails with DENIED for a reader.
MUST_USE static inline bool call_check_writer(const Call *call) {
    return call->world ||
           error_set(call->error, ERROR_DENIED, "a read_only session cannot change the world");
}
