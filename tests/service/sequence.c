#include "sequence.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "caller.h"
#include "codec/json.h"
#include "command/command.h"
#include "invent.h"

#define MOST_COMMANDS 96

// Far more than any of these small commands should need: about a second's worth.
#define AMPLE_FUEL 100000000

// A sweep may take time in proportion to its turn, so one of a million revolutions times out.
static bool may_be_endless(const PbCommand *command) {
    return command->command_case == COMMAND(SWEEP) && fabs(command->sweep->turn) > 100;
}

static void trace(const ProtobufCMessage *message) {
    if (getenv("COLLIDE_TRACE")) {
        (void)!json_write_message(message, JSON_STYLE_SCENE, json_sink_file, stderr);
        (void)fputc('\n', stderr);
    }
}

static bool append_text(void *text, const char *piece, size_t size) {
    Error error = {0};
    return buffer_append(text, piece, size, &error);
}

static bool is_finite(const PbResponse *response) {
    Buffer text = {0};
    bool finite = json_write_message(&response->base, JSON_STYLE_FULL, append_text, &text) &&
                  !memmem(text.data, text.size, "NaN\"", 4) &&
                  !memmem(text.data, text.size, "Infinity\"", 9);
    buffer_fini(&text);
    return finite;
}

static const PbResponse *send_command(Caller *caller, const PbCommand *command, int64_t fuel) {
    trace(&command->base);
    work_limit_fuel(&caller->work, fuel);
    if (!caller_send_and_free(caller, request_of_command(command))) {
        caller_take(caller, session_interrupt(caller->session, &caller->reply, &caller->work));
    }
    work_limit_fuel(&caller->work, 0);
    const PbResponse *response = caller->response;
    trace(&response->base);
    assert(response->n_results == 1);
    assert(code_of(response) != ERROR_NONE || is_finite(response));
    return response;
}

// Whether it succeeded.
static bool play_command(Caller *caller, const PbCommand *command, int64_t fuel,
                         SequenceCounts *counts) {
    Buffer before = caller_fingerprint(caller);
    ErrorCode code = code_of(send_command(caller, command, fuel));
    assert(code != ERROR_TIMEOUT || fuel < AMPLE_FUEL ||
           command->command_case == COMMAND(AWAIT_FRAME));
    counts->succeeded += code == ERROR_NONE;
    counts->failed += code != ERROR_NONE;
    counts->timed_out += code == ERROR_TIMEOUT;
    if (code == ERROR_NONE) {
        buffer_fini(&before);
    } else {
        expect_same_bytes(before, caller_fingerprint(caller));
    }
    return code == ERROR_NONE;
}

// Whether one has the rules in it depends on when they were set, which a replay does not keep.
static bool is_difference(const PbSave *save) {
    return save->start_case == COLLIDE__V1__SAVE__START_SINCE;
}

static bool is_pure_query(const PbCommand *command) {
    uint32_t number = command->command_case;
    return (number >= COMMAND(FIND_CONTACTS) && number < COMMAND(DESCRIBE) &&
            !command_applies_moves(command)) ||
           number == COMMAND(GET_BODIES) || number == COMMAND(GET_SHAPES) ||
           (number == COMMAND(SAVE) && !is_difference(command->save));
}

static void compare_with_replay(Service *service, Caller *original, PbCommand *const *commands,
                                size_t count, SequenceCounts *counts) {
    Buffer saved = caller_fingerprint(original);
    if (code_of(original->response) != ERROR_NONE) {
        buffer_fini(&saved); // its world was dropped or taken over
        return;
    }
    Caller copy;
    caller_init(&copy, service);
    trace(&original->response->base);
    Buffer scene = message_bytes(&original->response->results[0]->scene->base);
    const PbResponse *loaded = caller_send_and_free(&copy, scene);
    assert(code_of(loaded) == ERROR_NONE);
    expect_same_bytes(saved, caller_fingerprint(&copy));
    for (size_t i = 0; i < count; i++) {
        if (is_pure_query(commands[i]) && !may_be_endless(commands[i])) {
            expect_same_bytes(message_bytes(&send_command(original, commands[i], 0)->base),
                              message_bytes(&send_command(&copy, commands[i], 0)->base));
            counts->replayed += code_of(copy.response) == ERROR_NONE;
        }
    }
    caller_fini(&copy);
}

static Buffer newest_frame(Caller *caller) {
    PbSave save = PB_WITH(save, .frame = true);
    PbCommand command = PB_WITH(command, .command_case = COMMAND(SAVE), .save = &save);
    return message_bytes(&send_command(caller, &command, 0)->base);
}

// Brings the copy up to date, and checks that it is. `after` is the last update's savepoint.
static void follow(Caller *original, Caller *copy, PbSavepoint *after) {
    PbShare share = PB_WITH(share, .after = after);
    PbCommand command = PB_WITH(command, .command_case = COMMAND(SHARE), .share = &share);
    const PbResponse *response = send_command(original, &command, 0);
    if (code_of(response) != ERROR_NONE) {
        return;
    }
    const PbUpdate *update = response->results[0]->update;
    *after = *update->savepoint;
    Buffer scene = {0};
    bool appended = append_text(&scene, (const char *)update->scene.data, update->scene.len);
    assert(appended);
    response = caller_send_and_free(copy, scene);
    assert(response->results[response->n_results - 1]->result_case == RESULT(STEPPED));
    expect_same_bytes(newest_frame(original), newest_frame(copy));
}

void sequence_play(Bytes tape, SequenceCounts *counts) {
    Service *service = test_service_new(&(ServiceOptions){.limits = small_limits()});
    Caller callers[2];
    caller_init(&callers[0], service);
    caller_init(&callers[1], service);
    Caller follower;
    caller_init(&follower, service);
    PbSavepoint followed = PB(SAVEPOINT);
    Arena arena = {0};
    PbCommand *commands[MOST_COMMANDS];
    size_t count = 0;
    while (tape.size > 0 && count < MOST_COMMANDS) {
        uint8_t choice = invent_byte(&tape);
        int64_t fuel = choice % 16 == 15 ? 64 + 2 * invent_byte(&tape) : AMPLE_FUEL;
        commands[count] = invent_command(&tape, &arena);
        fuel = may_be_endless(commands[count]) ? MIN(fuel, AMPLE_FUEL / 1000) : fuel;
        Caller *caller = &callers[choice >= 224];
        const PbCommand *command = commands[count++];
        if (play_command(caller, command, fuel, counts) && command->command_case == COMMAND(STEP) &&
            caller == &callers[0] && choice % 4 != 0) {
            follow(&callers[0], &follower, &followed);
        }
    }
    caller_fini(&follower);
    compare_with_replay(service, &callers[0], commands, count, counts);
    compare_with_replay(service, &callers[1], commands, count, counts);
    arena_fini(&arena);
    caller_fini(&callers[0]);
    caller_fini(&callers[1]);
    service_free(service);
}
