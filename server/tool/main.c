// collide: the command line tool.
#include <errno.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "codec/spelling.h"
#include "commands.h"

typedef struct Subcommand {
    const char *name;
    const char *operands;
    const char *summary;
    Status (*run)(const Arguments *arguments);
    Use use;
} Subcommand;

static const Subcommand subcommands[] = {
    {"run", " FILE...", "Play scenes, maps, sheets or images, and print the results", command_play,
     USE_RUN},
    {"import", " FILE", "Turn a Tiled or LDtk level, a sprite sheet or a PNG into a scene",
     command_import, USE_IMPORT},
    {"worlds", "", "List a server's named worlds", command_worlds, USE_WORLDS},
    {"save", " WORLD", "Print a scene that rebuilds a live world", command_save, USE_SAVE},
    {"replay", " FILE...", "Find, draw and verify the shots of a recording", command_replay,
     USE_REPLAY},
    {"health", "", "Check that a server answers", command_health, USE_HEALTH},
    {"token", "", "Print a token for one world", command_token, USE_TOKEN},
    {"bench", "", "Play matches against a server, and time their ticks", command_bench, USE_BENCH},
};

static void print_help(FILE *stream) {
    (void)fputs("Usage: collide COMMAND [FLAG]... [ARGUMENT]...\n"
                "Talk to collided, the 2D collision server.\n\nCommands:\n",
                stream);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        const Subcommand *command = &subcommands[i];
        (void)fprintf(stream, "  %-14s  %s\n",
                      phrase("%s%s", command->name, command->operands).text, command->summary);
    }
    (void)fputs(
        "\nOptions:\n"
        "  --help          print this; after a command, print its flags\n"
        "  --version       print the version\n\n"
        "The exit status is 0 on success, 1 if a command failed or the server could not be\n"
        "reached, and 2 for a wrong call or an unreadable file.\n",
        stream);
}

static int start(const Subcommand *command, int argc, char **argv) {
    Arguments arguments;
    Status status = arguments_parse(&arguments, command->use, argc, argv);
    if (status != STATUS_DONE) {
        return status;
    }
    if (arguments.help) {
        printf("Usage: collide %s [FLAG]...%s\n%s.\n\nOptions:\n", command->name, command->operands,
               command->summary);
        arguments_print_help(command->use);
        return STATUS_DONE;
    }
    if (arguments.operand_count > 0 && !*command->operands) {
        return complain(STATUS_MISUSE,
                        "%s takes only flags, not \"%s\"; an address goes after --server",
                        command->name, arguments.operands[0]);
    }
    if (arguments.binary && isatty(STDOUT_FILENO)) {
        return complain(STATUS_MISUSE, "--binary is not for a terminal: send the output to a file");
    }
    return command->run(&arguments);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return STATUS_MISUSE;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return STATUS_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        puts("collide " COLLIDE_VERSION);
        return STATUS_DONE;
    }
    Spelling spelling = {.given = name};
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        if (strcmp(name, subcommands[i].name) == 0) {
            return start(&subcommands[i], argc - 1, argv + 1);
        }
        spelling_consider(&spelling, subcommands[i].name);
    }
    return complain(STATUS_MISUSE, "there is no command \"%s\"; %s", name,
                    spelling_advice(&spelling));
}

int main(int argc, char **argv) {
    // The protocol's text is UTF-8 whatever the user's locale. Without this one, it is escaped.
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return complain(STATUS_MISUSE, "cannot write the output: %s", strerror(errno));
    }
    return status;
}
