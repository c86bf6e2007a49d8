// health, worlds and save: each asks one question, as a reader, so the read token is enough.
#include "commands.h"
#include "report.h"
#include "target.h"

// Below the three seconds that the container's health check allows.
#define HEALTH_TIMEOUT_SECONDS 2

typedef struct Question {
    CollideCommand command;
    Collide__V1__Result__ResultCase answer;
    const char *world;
    void (*print)(const CollideResult *result, const Arguments *arguments);
    bool refusal_will_do; // without a token, being asked for one is an answer
} Question;

static Status ask(Question *question, const Arguments *arguments) {
    Target target;
    Status status = target_init(&target, arguments, FALLBACK_USUAL);
    if (status != STATUS_DONE) {
        return target_fini(&target, status);
    }
    target.options.world = question->world;
    target.options.read_only = true;
    CollideError error;
    CollideClient *client = collide_connect(&target.options, &error);
    CollideRequest request = {.n_commands = 1,
                              .commands = (CollideCommand *[]){&question->command}};
    const CollideResponse *response = client ? collide_call(client, &request, &error) : NULL;
    const CollideResult *result =
        response && response->n_results == 1 ? response->results[0] : NULL;
    if (result && result->result_case == question->answer) {
        question->print(result, arguments);
    } else if (response && (!result || collide_check(result, &error))) {
        status = complain(STATUS_FAILED, "the server did not answer the command");
    } else if (question->refusal_will_do && error.code == COLLIDE_DENIED && !target.options.token) {
        puts(arguments->json ? "{}" : "ok: the server answers, and wants a token");
    } else {
        status = complain_of(&error);
    }
    collide_disconnect(client);
    return target_fini(&target, status);
}

static void print_health(const CollideResult *result, const Arguments *arguments) {
    const CollideInfo *info = result->info;
    if (arguments->json) {
        print_json(&info->base, false);
    } else {
        puts(phrase("ok: collided %s, boot %s", info->server_version, info->boot_id).text);
    }
}

Status command_health(const Arguments *arguments) {
    Arguments impatient = *arguments;
    impatient.timeout = arguments->timeout > 0 ? arguments->timeout : HEALTH_TIMEOUT_SECONDS;
    Question question = {.command = {.command_case = COLLIDE__V1__COMMAND__COMMAND_DESCRIBE},
                         .answer = COLLIDE__V1__RESULT__RESULT_INFO,
                         .print = print_health,
                         .refusal_will_do = true};
    return ask(&question, &impatient);
}

static void print_worlds(const CollideResult *result, const Arguments *arguments) {
    if (arguments->json) {
        print_json(&result->worlds->base, false);
    } else if (result->worlds->n_worlds == 0) {
        puts("no named worlds");
    } else {
        report_worlds(result->worlds->worlds, result->worlds->n_worlds);
    }
}

Status command_worlds(const Arguments *arguments) {
    Question question = {.command = {.command_case = COLLIDE__V1__COMMAND__COMMAND_LIST_WORLDS},
                         .answer = COLLIDE__V1__RESULT__RESULT_WORLDS,
                         .print = print_worlds};
    return ask(&question, arguments);
}

static void print_saved(const CollideResult *result, const Arguments *arguments) {
    print_scene(result->scene, arguments->binary);
}

Status command_save(const Arguments *arguments) {
    if (arguments->operand_count + (arguments->world != NULL) != 1) {
        return complain(STATUS_MISUSE,
                        "save needs the name of one world; `collide worlds` lists them");
    }
    CollideSave save = {.history = arguments->history};
    Question question = {
        .command = {.command_case = COLLIDE__V1__COMMAND__COMMAND_SAVE, .save = &save},
        .answer = COLLIDE__V1__RESULT__RESULT_SCENE,
        .world = arguments->world ? arguments->world : arguments->operands[0],
        .print = print_saved};
    return ask(&question, arguments);
}
