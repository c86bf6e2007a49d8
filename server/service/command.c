#include "service/command.h"

#include "service/session.h"

static const CommandKind kinds[COMMAND_NUMBERS] = {
#define COMMAND_ROW(name, NUMBER, RESULT_NUMBER)                                                   \
    [COMMAND(NUMBER)] = {#name, run_##name, RESULT(RESULT_NUMBER)},
    EACH_COMMAND(COMMAND_ROW)
#undef COMMAND_ROW
};

const CommandKind *command_find(uint32_t number) {
    return number < COUNT_OF(kinds) && kinds[number].run ? &kinds[number] : NULL;
}

const char *command_name(uint32_t number) {
    return command_find(number) ? kinds[number].name : "unknown";
}

bool call_seal(Call *call) {
    call->sealed = true;
    return reply_close_result(call->reply);
}

bool call_check_writer(const Call *call) {
    return !call->seat->reads ||
           error_set(call->error, ERROR_DENIED, "a read_only session cannot change the world");
}

static bool take_seat(Call *call) {
    Session *session = call->session;
    if (session->access == ACCESS_NONE) {
        return error_set(call->error, ERROR_DENIED,
                         "this server needs a token: begin with an Open that carries it");
    }
    Entry private = {.world = "", .copy_of = "", .read_only = session->access == ACCESS_READ};
    if (!session->seat && !session_enter(session, &private, NULL, call->work)) {
        return false;
    }
    call->seat = session->seat;
    if (seat_begin_command(call->seat, call->error)) {
        return true;
    }
    // The writer that was cut off ends its last command within its own deadline.
    if (work_ok(call->work)) {
        (void)exchange_may_wait(&session->exchange, INFINITY);
    }
    return false;
}

static bool run_seated(Call *call, const CommandKind *kind, const PbCommand *command) {
    if (!take_seat(call) ||
        (command_is_change(command->command_case) && !call_check_writer(call))) {
        return false;
    }
    reply_open_result(call->reply, kind->result);
    if (!work_ok(call->work) || (kind->result == RESULT(DONE) && !call_seal(call))) {
        return false;
    }
    return kind->run(call, command) && (call->sealed || call_seal(call));
}

bool command_run(Call *call, const PbCommand *command) {
    const CommandKind *kind = command_find(command->command_case);
    if (!kind) {
        return error_set(call->error, ERROR_INVALID, "the command is empty");
    }
    bool done = command->command_case == COMMAND(OPEN) ? kind->run(call, command)
                                                       : run_seated(call, kind, command);
    if (call->session->seat) {
        seat_end_command(call->session->seat);
    }
    if (!done && !work_ok(call->work)) {
        error_within(call->error, "%s", kind->name);
    }
    return done;
}
