// The subcommands' flags. One table drives their parsing and their --help.
#pragma once

#include "import/import.h"
#include "output.h"

// Which subcommands take a flag.
typedef enum Use {
    USE_RUN = 1 << 0,
    USE_HEALTH = 1 << 1,
    USE_WORLDS = 1 << 2,
    USE_SAVE = 1 << 3,
    USE_BENCH = 1 << 4,
    USE_IMPORT = 1 << 5,
    USE_TOKEN = 1 << 6,
    USE_REPLAY = 1 << 7,
} Use;

// The values of a flag that may be given many times.
typedef struct Texts {
    const char *items[256];
    size_t count;
} Texts;

// A time may be 0, or less.
typedef struct GivenTime {
    bool is_given;
    double value;
} GivenTime;

// Zero where a flag was not given.
typedef struct Arguments {
    const char *server;
    const char *token_file;
    const char *world;
    const char *draw;
    const char *tag;
    const char *http;
    const char *project;
    Texts choices[CHOICE_KINDS];
    bool keep_shapes;
    bool smooth;
    bool summary;
    bool read_only;
    bool take_over;
    bool json;
    bool history;
    bool binary;
    bool shots;
    bool verify;
    bool inspect;
    bool help;
    double timeout;
    double rate;
    double seconds;
    double zoom;
    unsigned lifetime;
    unsigned first_id;
    unsigned width;
    unsigned matches;
    unsigned players;
    unsigned shot;
    unsigned shooter;
    unsigned target;
    GivenTime at;
    GivenTime from;
    GivenTime to;

    char **operands;
    size_t operand_count;
} Arguments;

// `argv[0]` is the subcommand. Says what is wrong, if anything.
Status arguments_parse(Arguments *arguments, Use use, int argc, char **argv);

void arguments_print_help(Use use);
