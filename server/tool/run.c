// collide run: each file is one request, and all go through one session.
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "commands.h"
#include "importing.h"
#include "picture_file.h"
#include "report.h"
#include "target.h"

typedef struct Input {
    const char *name;
    CollideRequest *scene;
    Import import; // holds the scene, if it was imported
} Input;

static Status input_init(Input *input, const char *name, const ImportOptions *options) {
    const char *path = strcmp(name, "-") == 0 ? "/dev/stdin" : name;
    input->name = path == name ? name : "standard input";
    // A pipe can be read only once, so it must hold a scene.
    struct stat file;
    bool is_regular = stat(path, &file) == 0 && S_ISREG(file.st_mode);
    switch (is_regular ? import_file(&input->import, path, options) : IMPORT_OTHER) {
    case IMPORT_DONE:
        input->scene = input->import.scene;
        return STATUS_DONE;
    case IMPORT_REFUSED:
        return complain(STATUS_MISUSE, "%s", input->import.error);
    case IMPORT_OTHER:
        break;
    }
    CollideError error;
    input->scene = collide_read_scene(path, true, &error);
    return input->scene ? STATUS_DONE
                        : complain(STATUS_MISUSE, "%s: %s%s%s", input->name, error.field,
                                   *error.field ? ": " : "", error.message);
}

static void input_fini(Input *input) {
    if (input->scene != input->import.scene) {
        collide_free_scene(input->scene);
    }
    import_fini(&input->import);
}

// Imported files keep clear of each other's ids, and a flag need fit only one of them.
static Status read_inputs(Input *inputs, const Arguments *arguments) {
    ImportOptions options = importing_options(arguments);
    // Bodies that are only for the picture must reach no world that lasts or holds anything else.
    options.gallery = arguments->draw && arguments->operand_count == 1 && !arguments->world;
    Import *last = NULL;
    Status status = STATUS_DONE;
    for (size_t i = 0; i < arguments->operand_count; i++) {
        options.previous = last;
        Status read = input_init(&inputs[i], arguments->operands[i], &options);
        status = MAX(status, read);
        last = inputs[i].import.scene ? &inputs[i].import : last;
    }
    if (status == STATUS_DONE && last && !import_check_choices(last)) {
        return complain(STATUS_MISUSE, "%s", last->error);
    }
    for (size_t i = 0; i < arguments->operand_count; i++) {
        importing_report(&inputs[i].import);
    }
    return status;
}

// A Draw shows the queries of its own request, so it goes at the end of the scene's. If the scene
// ends with one, that says what to show.
static const CollideResponse *call_and_draw(CollideClient *client, const Input *input,
                                            const Arguments *arguments, CollideError *error) {
    const CollideRequest *scene = input->scene;
    size_t count = scene->n_commands;
    CollideDraw draw = {0};
    if (count > 0 &&
        scene->commands[count - 1]->command_case == COLLIDE__V1__COMMAND__COMMAND_DRAW) {
        draw = *scene->commands[--count]->draw;
    }
    draw.svg = picture_is_svg(arguments->draw);
    draw.width = arguments->width > 0 ? arguments->width : draw.width;

    CollideCommand last = {.command_case = COLLIDE__V1__COMMAND__COMMAND_DRAW, .draw = &draw};
    CollideRequest request = {.id = scene->id,
                              .n_commands = count,
                              .commands = require(calloc(count + 2, sizeof(CollideCommand *)))};
    for (size_t i = 0; i < count; i++) {
        request.commands[i] = scene->commands[i];
    }
    if (input->import.gallery) {
        request.commands[request.n_commands++] = input->import.gallery;
    }
    request.commands[request.n_commands++] = &last;
    const CollideResponse *response = collide_call(client, &request, error);
    free(request.commands);
    return response;
}

static void print_refusal(const CollideRequest *scene, CollideError *cause) {
    Collide__V1__Error error = COLLIDE__V1__ERROR__INIT;
    error.code = (Collide__V1__Code)cause->code;
    error.message = cause->message;
    error.field = cause->field;
    CollideResponse response = COLLIDE__V1__RESPONSE__INIT;
    response.id = scene->id;
    response.error = &error;
    print_json(&response.base, false);
}

static Status play(CollideClient *client, const Input *input, bool draws, Printer *report,
                   const Arguments *arguments) {
    const CollideRequest *scene = input->scene;
    CollideError error;
    const CollideResponse *response = draws ? call_and_draw(client, input, arguments, &error)
                                            : collide_call(client, scene, &error);
    if (!response) {
        if (arguments->json && error.code < COLLIDE_UNREACHABLE) {
            print_refusal(scene, &error);
        }
        return complain(STATUS_FAILED, "%s: %s", input->name, phrase_error(&error).text);
    }
    if (response->n_results < MAX(scene->n_commands, draws)) {
        return complain(STATUS_FAILED, "%s: the server left commands unanswered", input->name);
    }

    CollideResponse shown = *response;
    shown.n_results = scene->n_commands;
    if (arguments->json) {
        print_json(&shown.base, false);
    } else {
        report_response(report, input->name, scene, &shown);
    }
    Status status = STATUS_DONE;
    for (size_t i = 0; i < shown.n_results; i++) {
        status = collide_check(shown.results[i], &error) ? status : STATUS_FAILED;
    }
    Status drawn = draws
                       ? picture_write(response->results[response->n_results - 1], arguments->draw)
                       : STATUS_DONE;
    return MAX(status, drawn);
}

static const CollideResult *run_one(CollideClient *client, CollideCommand command,
                                    CollideError *error) {
    CollideRequest request = {.n_commands = 1, .commands = (CollideCommand *[]){&command}};
    const CollideResponse *response = collide_call(client, &request, error);
    return response && response->n_results == 1 && collide_check(response->results[0], error)
               ? response->results[0]
               : NULL;
}

// Readers and copies see only frames, and a map, unlike a scene, cannot hold a Step. The frame is
// at time -1, so that the first Step of whoever comes next can still be at 0.
static Status show_to_readers(CollideClient *client) {
    CollideError error = {.message = "the server left commands unanswered"};
    CollideDescribe describe = {0};
    const CollideResult *result =
        run_one(client,
                (CollideCommand){.command_case = COLLIDE__V1__COMMAND__COMMAND_DESCRIBE,
                                 .describe = &describe},
                &error);
    const CollideWorldInfo *world =
        result && result->result_case == COLLIDE__V1__RESULT__RESULT_INFO ? result->info->world
                                                                          : NULL;
    if (world && world->frames == 0 && world->bodies > 0) {
        CollideStep step = {.when_case = COLLIDE__V1__STEP__WHEN_TIME, .time = -1};
        result = run_one(
            client,
            (CollideCommand){.command_case = COLLIDE__V1__COMMAND__COMMAND_STEP, .step = &step},
            &error);
    }
    return result ? STATUS_DONE
                  : complain(STATUS_FAILED, "no frame was recorded for readers: %s",
                             phrase_error(&error).text);
}

static Status play_all(Target *target, const Input *inputs, const Arguments *arguments) {
    target->options.world = arguments->world;
    target->options.read_only = arguments->read_only;
    target->options.take_over = arguments->take_over;
    CollideError error;
    CollideClient *client = collide_connect(&target->options, &error);
    if (!client) {
        return complain_of(&error);
    }
    target_seal(target);
    Printer report = {0};
    Status worst = STATUS_DONE;
    bool imports = false;
    for (size_t i = 0; i < arguments->operand_count; i++) {
        bool draws = arguments->draw && i + 1 == arguments->operand_count;
        Status status = play(client, &inputs[i], draws, &report, arguments);
        worst = MAX(worst, status);
        imports |= inputs[i].scene == inputs[i].import.scene;
    }
    if (worst == STATUS_DONE && imports && arguments->server && arguments->world &&
        !arguments->read_only) {
        worst = show_to_readers(client);
    }
    names_fini(&report.names);
    collide_disconnect(client);
    return worst;
}

// An engine has one world and no readers, so a scene that opens worlds itself needs a server.
static bool opens_worlds(const Input *inputs, size_t count) {
    for (const Input *input = inputs; input < inputs + count; input++) {
        for (size_t i = 0; i < input->scene->n_commands; i++) {
            if (input->scene->commands[i]->command_case == COLLIDE__V1__COMMAND__COMMAND_OPEN) {
                return true;
            }
        }
    }
    return false;
}

static Status check_call(const Arguments *arguments) {
    if (arguments->operand_count == 0) {
        return complain(STATUS_MISUSE, "run needs a file: a scene, a map, a sheet or a PNG");
    }
    if ((arguments->read_only || arguments->take_over) &&
        !(arguments->server && arguments->world)) {
        return complain(STATUS_MISUSE, "--read-only and --take-over need --server and --world");
    }
    return picture_check_name(arguments->draw);
}

Status command_play(const Arguments *arguments) {
    Status status = check_call(arguments);
    if (status != STATUS_DONE) {
        return status;
    }
    // Every file is read before any is sent, so that a typo leaves a live world alone.
    Input *inputs = require(calloc(arguments->operand_count, sizeof *inputs));
    status = read_inputs(inputs, arguments);
    if (status == STATUS_DONE) {
        Target target;
        bool needs_server = opens_worlds(inputs, arguments->operand_count);
        status = target_init(&target, arguments, needs_server ? FALLBACK_PRIVATE : FALLBACK_LOCAL);
        status = target_fini(&target, status ? status : play_all(&target, inputs, arguments));
    }
    for (size_t i = 0; i < arguments->operand_count; i++) {
        input_fini(&inputs[i]);
    }
    free(inputs);
    return status;
}
