// Every command of the protocol, in the one table that drives dispatch, errors and metrics.
//
// A command's function checks its values, asks the engine, and writes the fields of its result. It
// returns false with the cause in the work, at a field that is relative to the command; whatever
// it has written is then taken back.
#pragma once

#include "service/state.h"

// What a running command has to hand.
typedef struct Call {
    Session *session;
    Seat *seat; // NULL for Open
    const Limits *limits;
    Reply *reply;
    Writer *writer; // the reply's
    Work *work;
    Error *error;       // the work's
    Overlays *overlays; // NULL unless a Draw comes later in the request
    bool sealed;
    Verdict verdict; // for the metrics
} Call;

// X(name, its number, its result's number). Changes are numbered below FIRST_QUERY.
#define EACH_COMMAND(X)                                                                            \
    X(put_shapes, PUT_SHAPES, DONE)                                                                \
    X(remove_shapes, REMOVE_SHAPES, DONE)                                                          \
    X(put_bodies, PUT_BODIES, DONE)                                                                \
    X(remove_bodies, REMOVE_BODIES, DONE)                                                          \
    X(set_poses, SET_POSES, DONE)                                                                  \
    X(set_layers, SET_LAYERS, DONE)                                                                \
    X(step, STEP, STEPPED)                                                                         \
    X(configure, CONFIGURE, DONE)                                                                  \
    X(clear, CLEAR, DONE)                                                                          \
    X(open, OPEN, INFO)                                                                            \
    X(drop, DROP, DONE)                                                                            \
    X(find_contacts, FIND_CONTACTS, CONTACTS)                                                      \
    X(test_pair, TEST_PAIR, PAIR)                                                                  \
    X(overlap, OVERLAP, CONTACTS)                                                                  \
    X(nearest, NEAREST, CONTACTS)                                                                  \
    X(raycast, RAYCAST, HITS)                                                                      \
    X(raycasts, RAYCASTS, PACKED_HITS)                                                             \
    X(sweep, SWEEP, HITS)                                                                          \
    X(move, MOVE, MOVED)                                                                           \
    X(check_shot, CHECK_SHOT, SHOT)                                                                \
    X(describe, DESCRIBE, INFO)                                                                    \
    X(list_worlds, LIST_WORLDS, WORLDS)                                                            \
    X(get_bodies, GET_BODIES, BODIES)                                                              \
    X(await_frame, AWAIT_FRAME, INFO)                                                              \
    X(draw, DRAW, PICTURE)                                                                         \
    X(save, SAVE, SCENE)

#define FIRST_QUERY 20

typedef bool CommandFunction(Call *call, const PbCommand *command);

#define DECLARE_COMMAND(name, NUMBER, RESULT_NUMBER) MUST_USE CommandFunction run_##name;
EACH_COMMAND(DECLARE_COMMAND)
#undef DECLARE_COMMAND

typedef struct CommandKind {
    const char *name;
    CommandFunction *run;
    uint32_t result;
} CommandKind;

// NULL, and "unknown", for a number that this server does not know.
const CommandKind *command_find(uint32_t number);
const char *command_name(uint32_t number);

// Holds for a newer protocol's commands too.
static inline bool command_is_change(uint32_t number) {
    return number > 0 && number < FIRST_QUERY;
}

// Runs a command in the session's world, and leaves its result in the reply. False with no error
// means that it must wait, and then be run again.
MUST_USE bool command_run(Call *call, const PbCommand *command);

// Ends the result. A command that changes the world does so first, since a change must not be made
// and then fail to be reported. A Done has been ended before its command runs.
MUST_USE bool call_seal(Call *call);

// Fails with DENIED for a reader.
MUST_USE bool call_check_writer(const Call *call);
