#include "command/command.h"

#include <assert.h>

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

bool call_open(Call *call, const PbCommand *command) {
    const CommandKind *kind = command_find(command->command_case);
    if (!kind) {
        return error_set(call->error, ERROR_INVALID, "the command is empty");
    }
    if (command_is_change(command->command_case) && !call_check_writer(call)) {
        return false;
    }
    reply_open_result(call->reply, kind->result);
    return work_ok(call->work) && (kind->result != RESULT(DONE) || call_seal(call));
}

bool call_trims_history(const Call *call, const PbCommand *command) {
    if (work_ok(call->work)) {
        return command->command_case == COMMAND(STEP);
    }
    return call->world && call->error->code == ERROR_LIMIT && command_revises(command) &&
           !command_is_upload(command->command_case);
}

Outcome command_run(Call *call, const PbCommand *command) {
    bool done = call_open(call, command) && kinds[command->command_case].run(call, command) &&
                call_seal(call);
    assert(done || !work_ok(call->work));
    if (call_trims_history(call, command)) {
        int64_t room = (int64_t)budget_room(world_budget(call->world));
        call->frames_trimmed = world_trim_history(call->world, room, 1);
    }
    return outcome_of(done);
}

void command_blame(const PbCommand *command, Error *error) {
    if (command_find(command->command_case)) {
        error_within(error, "%s", command_name(command->command_case));
    }
}
