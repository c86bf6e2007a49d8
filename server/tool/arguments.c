#include "arguments.h"

#include <getopt.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>

#include "codec/spelling.h"

// Every number that a flag takes is far below this, but for a token's seconds.
#define MAX_NUMBER 1e6
#define MAX_LIFETIME 1e9

// getopt returns this plus a flag's index, which no letter can be mistaken for.
#define FIRST_FLAG_CODE 256

typedef enum FlagKind {
    FLAG_SWITCH,
    FLAG_TEXT,
    FLAG_TEXTS,
    FLAG_COUNT,
    FLAG_LIFETIME,
    FLAG_ID,
    FLAG_AMOUNT,
    FLAG_TIME,
} FlagKind;

typedef struct ToolFlag {
    const char *name;
    const char *value;
    FlagKind kind;
    unsigned uses;
    size_t offset;
    const char *help;
} ToolFlag;

#define AT(field) offsetof(Arguments, field)
#define USE_ADMIN (USE_HEALTH | USE_WORLDS | USE_SAVE)
#define USE_LEVELS (USE_RUN | USE_IMPORT)
#define USE_ALL (USE_RUN | USE_ADMIN | USE_BENCH)

static const ToolFlag flags[] = {
    {"server", "ADDRESS", FLAG_TEXT, USE_RUN, AT(server),
     "HOST:PORT or unix:PATH (default: play in this process)"},
    {"server", "ADDRESS", FLAG_TEXT, USE_BENCH, AT(server),
     "HOST:PORT or unix:PATH (default: start a private server)"},
    {"server", "ADDRESS", FLAG_TEXT, USE_ADMIN, AT(server),
     "HOST:PORT or unix:PATH (default: $COLLIDE_SERVER, or 127.0.0.1:7420)"},
    {"token-file", "FILE", FLAG_TEXT, USE_ALL, AT(token_file),
     "holds the server's token (default: $COLLIDE_TOKEN_FILE)"},
    {"token-file", "FILE", FLAG_TEXT, USE_TOKEN, AT(token_file),
     "sign with the first token in it (default: $COLLIDE_TOKEN_FILE)"},
    {"world", "NAME", FLAG_TEXT, USE_TOKEN, AT(world), "the only world that it opens"},
    {"read-only", "", FLAG_SWITCH, USE_TOKEN, AT(read_only), "for readers only"},
    {"seconds", "N", FLAG_LIFETIME, USE_TOKEN, AT(lifetime), "until it expires (default: 86400)"},
    {"world", "NAME", FLAG_TEXT, USE_RUN, AT(world), "use this named world, not a private one"},
    {"world", "NAME", FLAG_TEXT, USE_SAVE, AT(world), "another way to give WORLD"},
    {"read-only", "", FLAG_SWITCH, USE_RUN, AT(read_only), "join the world as a reader"},
    {"take-over", "", FLAG_SWITCH, USE_RUN, AT(take_over), "cut off the world's present writer"},
    {"draw", "FILE", FLAG_TEXT, USE_RUN, AT(draw),
     "draw the world and the last file's queries, as .png or .svg"},
    {"shots", "", FLAG_SWITCH, USE_REPLAY, AT(shots),
     "list the shots; the next five narrow the list"},
    {"shooter", "ID", FLAG_ID, USE_REPLAY, AT(shooter), "those of this body"},
    {"target", "ID", FLAG_ID, USE_REPLAY, AT(target), "those at this body"},
    {"tag", "TEXT", FLAG_TEXT, USE_REPLAY, AT(tag), "those that the game gave this tag"},
    {"from", "TIME", FLAG_TIME, USE_REPLAY, AT(from), "those asked at this time or later"},
    {"to", "TIME", FLAG_TIME, USE_REPLAY, AT(to), "those asked at this time or earlier"},
    {"shot", "N", FLAG_ID, USE_REPLAY, AT(shot), "show the shot of this number, judged again"},
    {"at", "TIME", FLAG_TIME, USE_REPLAY, AT(at),
     "print the scene of that moment, with its history"},
    {"verify", "", FLAG_SWITCH, USE_REPLAY, AT(verify),
     "judge every shot again; status 1 if any differs"},
    {"inspect", "", FLAG_SWITCH, USE_REPLAY, AT(inspect),
     "open it in the inspector, at --shot or --at if given"},
    {"http", "ADDRESS", FLAG_TEXT, USE_REPLAY, AT(http),
     "where --inspect serves (default: a free port of 127.0.0.1)"},
    {"draw", "FILE", FLAG_TEXT, USE_REPLAY, AT(draw), "draw the --shot, as .png or .svg"},
    {"zoom", "TIMES", FLAG_AMOUNT, USE_REPLAY, AT(zoom),
     "enlarge the picture, about where the shot hit or came nearest"},
    {"width", "PIXELS", FLAG_COUNT, USE_RUN | USE_REPLAY, AT(width),
     "of the picture (default: 1024)"},
    {"solid", "NAME", FLAG_TEXTS, USE_LEVELS, AT(choices[CHOICE_SOLID]),
     "fill the cells of a layer, a class or LAYER=CLASS,...; may be repeated"},
    {"sensor", "NAME", FLAG_TEXTS, USE_LEVELS, AT(choices[CHOICE_SENSOR]),
     "likewise, make sensors of them"},
    {"one-way", "NAME", FLAG_TEXTS, USE_LEVELS, AT(choices[CHOICE_ONE_WAY]),
     "likewise, make them solid from above only"},
    {"skip", "NAME", FLAG_TEXTS, USE_LEVELS, AT(choices[CHOICE_SKIP]), "likewise, leave them out"},
    {"solid-property", "NAME", FLAG_TEXTS, USE_LEVELS, AT(choices[CHOICE_SOLID_PROPERTY]),
     "what has this property, or NAME=VALUE,..., is solid; may be repeated"},
    {"sensor-property", "NAME", FLAG_TEXTS, USE_LEVELS, AT(choices[CHOICE_SENSOR_PROPERTY]),
     "likewise, is a sensor"},
    {"one-way-property", "NAME", FLAG_TEXTS, USE_LEVELS, AT(choices[CHOICE_ONE_WAY_PROPERTY]),
     "likewise, is solid from above only"},
    {"keep-shapes", "", FLAG_SWITCH, USE_LEVELS, AT(keep_shapes),
     "solid tiles that have collision shapes, such as slopes, keep them"},
    {"level", "NAME", FLAG_TEXTS, USE_LEVELS, AT(choices[CHOICE_LEVEL]),
     "only this level of an LDtk project or a Tiled world; may be repeated"},
    {"project", "FILE", FLAG_TEXT, USE_LEVELS, AT(project),
     "has Tiled's classes (default: the nearest .tiled-project above the map)"},
    {"first-id", "ID", FLAG_ID, USE_LEVELS, AT(first_id), "number shapes and bodies from here"},
    {"smooth", "", FLAG_SWITCH, USE_LEVELS, AT(smooth),
     "an image's pixels stand for a smooth outline, not for stairs"},
    {"summary", "", FLAG_SWITCH, USE_LEVELS, AT(summary),
     "say what each layer became (default: if no flag names one)"},
    {"history", "", FLAG_SWITCH, USE_SAVE, AT(history), "every frame, not only the newest"},
    {"binary", "", FLAG_SWITCH, USE_SAVE | USE_REPLAY, AT(binary), "write protobuf, not JSON"},
    {"matches", "N", FLAG_COUNT, USE_BENCH, AT(matches), "played at once (default: 10)"},
    {"players", "N", FLAG_COUNT, USE_BENCH, AT(players), "in each match (default: 64)"},
    {"rate", "HERTZ", FLAG_AMOUNT, USE_BENCH, AT(rate), "ticks a second (default: 60)"},
    {"seconds", "N", FLAG_AMOUNT, USE_BENCH, AT(seconds), "how long to play (default: 10)"},
    {"timeout", "SECONDS", FLAG_AMOUNT, USE_ALL & ~USE_HEALTH, AT(timeout),
     "give up on a silent server (default: 10)"},
    {"timeout", "SECONDS", FLAG_AMOUNT, USE_HEALTH, AT(timeout),
     "give up on a silent server (default: 2)"},
    {"json", "", FLAG_SWITCH, USE_RUN, AT(json), "print a Response a line, not a table"},
    {"json", "", FLAG_SWITCH, USE_HEALTH | USE_WORLDS | USE_BENCH | USE_REPLAY, AT(json),
     "print JSON"},
    {"help", "", FLAG_SWITCH, USE_ALL | USE_IMPORT | USE_TOKEN | USE_REPLAY, AT(help),
     "print this"},
};

static Status store(const ToolFlag *flag, const char *text, Arguments *arguments) {
    void *slot = (char *)arguments + flag->offset;
    if (flag->kind == FLAG_SWITCH) {
        *(bool *)slot = true;
        return STATUS_DONE;
    }
    if (flag->kind == FLAG_TEXT) {
        *(const char **)slot = text;
        return *text ? STATUS_DONE : complain(STATUS_MISUSE, "--%s is empty", flag->name);
    }
    if (flag->kind == FLAG_TEXTS) {
        Texts *texts = slot;
        if (texts->count == COUNT_OF(texts->items)) {
            return complain(STATUS_MISUSE, "--%s is given too many times", flag->name);
        }
        texts->items[texts->count++] = text;
        return STATUS_DONE;
    }
    char *end;
    // Ids are printed as #7.
    double number = strtod(text + (flag->kind == FLAG_ID && *text == '#'), &end);
    if (flag->kind == FLAG_TIME) {
        *(GivenTime *)slot = (GivenTime){true, number};
        return end != text && *end == '\0' && isfinite(number)
                   ? STATUS_DONE
                   : complain(STATUS_MISUSE, "--%s needs a number, as a Step's time is, not \"%s\"",
                              flag->name, text);
    }
    bool whole = flag->kind != FLAG_AMOUNT;
    double most = flag->kind == FLAG_LIFETIME ? MAX_LIFETIME
                  : flag->kind == FLAG_ID     ? UINT32_MAX
                                              : MAX_NUMBER;
    if (*end != '\0' || !(number > 0 && number <= most) || (whole && number != floor(number))) {
        return complain(STATUS_MISUSE, "--%s needs a %snumber above 0 and at most %.0f, not \"%s\"",
                        flag->name, whole ? "whole " : "", most, text);
    }
    if (whole) {
        *(unsigned *)slot = (unsigned)number;
    } else {
        *(double *)slot = number;
    }
    return STATUS_DONE;
}

static Status refuse_flag(const struct option *options, const char *command, const char *given) {
    if (optopt >= FIRST_FLAG_CODE) {
        const ToolFlag *flag = &flags[optopt - FIRST_FLAG_CODE];
        return complain(STATUS_MISUSE, "--%s %s%s", flag->name,
                        *flag->value ? "needs its " : "takes no value", flag->value);
    }
    Spelling spelling = {.given = optopt == 0 ? given + 2 : ""};
    for (; options->name; options++) {
        spelling_consider(&spelling, options->name);
    }
    return complain(STATUS_MISUSE, "%s has no flag %s; %s", command,
                    optopt == 0 ? given : phrase("-%c", optopt).text, spelling_advice(&spelling));
}

Status arguments_parse(Arguments *arguments, Use use, int argc, char **argv) {
    struct option options[COUNT_OF(flags) + 1] = {0};
    size_t count = 0;
    for (int i = 0; i < (int)COUNT_OF(flags); i++) {
        if (flags[i].uses & use) {
            int needs = flags[i].kind == FLAG_SWITCH ? no_argument : required_argument;
            options[count++] = (struct option){flags[i].name, needs, NULL, FIRST_FLAG_CODE + i};
        }
    }
    *arguments = (Arguments){0};
    opterr = 0;
    Status status = STATUS_DONE;
    for (int code; !status && (code = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (code == 'h') {
            arguments->help = true;
        } else if (code == '?') {
            status = refuse_flag(options, argv[0], argv[optind - 1]);
        } else {
            status = store(&flags[code - FIRST_FLAG_CODE], optarg, arguments);
        }
    }
    arguments->operands = argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    return status;
}

void arguments_print_help(Use use) {
    for (const ToolFlag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (flag->uses & use) {
            printf("  %-23s  %s\n", phrase("--%s %s", flag->name, flag->value).text, flag->help);
        }
    }
}
