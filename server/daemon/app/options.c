#include "app/options.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "app/flags.h"

// What is not charged to --max-memory-bytes needs the rest: stacks, malloc's waste, socket buffers.
#define MEMORY_SHARE 0.75

typedef struct Name {
    char text[64];
} Name;

static Name variable_of(const Flag *flag) {
    Name name;
    snprintf(name.text, sizeof name.text, "COLLIDE_%s", flag->name);
    for (char *next = name.text; *next; next++) {
        *next = *next == '-' ? '_' : (char)toupper((uint8_t)*next);
    }
    return name;
}

// An empty variable counts as unset, as in a Compose file that leaves it blank.
static const char *find_variable(char *const *environment, const char *name) {
    size_t length = strlen(name);
    for (; *environment; environment++) {
        const char *entry = *environment;
        if (strncmp(entry, name, length) == 0 && entry[length] == '=' && entry[length + 1]) {
            return entry + length + 1;
        }
    }
    return NULL;
}

typedef struct Argument {
    const Flag *flag;
    const char *value;
} Argument;

// Reads "--name value", "--name=value" or "--switch", and moves past it.
static bool read_argument(char *const **arguments, Argument *argument, Error *error) {
    const char *text = *(*arguments)++;
    int length = (int)strcspn(text, "=");
    const Flag *flag = NULL;
    for (size_t i = 0; i < flag_count && strncmp(text, "--", 2) == 0; i++) {
        if (strncmp(text + 2, flags[i].name, length - 2) == 0 && !flags[i].name[length - 2]) {
            flag = &flags[i];
        }
    }
    if (!flag) {
        // Without its value, which might be a token.
        error_set(error, ERROR_INVALID, "unknown %s '%.*s' (see --help)",
                  text[0] == '-' ? "flag" : "argument", length, text);
        return false;
    }
    *argument = (Argument){flag, "true"};
    if (text[length]) {
        argument->value = text + length + 1;
    } else if (flag->value_name) {
        if (!**arguments || strncmp(**arguments, "--", 2) == 0) {
            return error_set(error, ERROR_INVALID, "--%s needs a value: %s", flag->name,
                             flag->value_name);
        }
        argument->value = *(*arguments)++;
    }
    return true;
}

typedef struct Values {
    const char *items[MAX_REPEATS];
    size_t count;
} Values;

// Of a flag that does not repeat, the last value stands.
static bool add_value(Values *values, const Flag *flag, const char *value, Error *error) {
    if (!flag->repeats) {
        values->count = 0;
    }
    if (values->count == MAX_REPEATS) {
        return error_set(error, ERROR_INVALID, "--%s is given more than %d times", flag->name,
                         MAX_REPEATS);
    }
    values->items[values->count++] = value;
    return true;
}

static bool values_from_arguments(Values *values, const Flag *flag, char *const *arguments,
                                  Error *error) {
    while (*arguments) {
        Argument argument;
        if (!read_argument(&arguments, &argument, error) ||
            (argument.flag == flag && !add_value(values, flag, argument.value, error))) {
            return false;
        }
    }
    return true;
}

static bool values_from_text(Values *values, const Flag *flag, const char *text, Arena *memory,
                             Error *error) {
    size_t size = strlen(text) + 1;
    char *rest = arena_alloc(memory, size, error);
    if (!rest) {
        return false;
    }
    memcpy(rest, text, size);
    while (rest) {
        const char *item = strsep(&rest, flag->repeats ? "," : "");
        if (!add_value(values, flag, item + strspn(item, " "), error)) {
            return false;
        }
    }
    return true;
}

static bool apply_flag(DaemonOptions *options, const Flag *flag, char *const *arguments,
                       char *const *environment, Error *error) {
    Values values = {0};
    if (!values_from_arguments(&values, flag, arguments, error)) {
        return false;
    }
    Name variable = variable_of(flag);
    const char *inherited = values.count == 0 ? find_variable(environment, variable.text) : NULL;
    const char *text = inherited ? inherited : flag->fallback;
    if (values.count == 0 && text &&
        !values_from_text(&values, flag, text, &options->memory, error)) {
        return false;
    }
    for (size_t i = 0; i < values.count; i++) {
        if (!flag->set(options, flag, values.items[i], error)) {
            return inherited ? error_within(error, "%s", variable.text)
                             : error_within(error, "--%s", flag->name);
        }
    }
    return true;
}

bool options_keep_local(const DaemonOptions *options) {
    return !options->token_files.write && !options->token_files.read && !options->no_auth;
}

static bool check_access(const DaemonOptions *options, Error *error) {
    for (size_t i = 0; i < options->endpoint_count && options_keep_local(options); i++) {
        const Address *address = &options->endpoints[i].address;
        if (!address_is_loopback(address)) {
            return error_set(error, ERROR_INVALID,
                             "other machines could reach %s: give a --token-file, or --no-auth if "
                             "all of them may be trusted",
                             address_print(address).text);
        }
    }
    return true;
}

// Of the descriptors, for the probes and the returning writers that a full server still lets in.
#define RESERVED_DESCRIPTORS_SHARE 8

static void fit_machine(DaemonOptions *options, const Machine *machine) {
    uint64_t spare = NET_SPARE_DESCRIPTORS + options->endpoint_count;
    uint64_t usable = MAX(machine->descriptors, spare + 1) - spare;
    usable -= usable / RESERVED_DESCRIPTORS_SHARE;
    options->limits.connections.most = MIN(options->limits.connections.most, usable);
    options->simd = options->simd && machine->has_avx2;
}

bool options_init(DaemonOptions *options, char *const *arguments, char *const *environment,
                  const Machine *machine, Error *error) {
    *options = (DaemonOptions){.workers = machine->cpus, .limits = DEFAULT_SERVER_LIMITS};
    options->limits.memory_bytes.most = (uint64_t)(MEMORY_SHARE * (double)machine->memory_bytes);
    for (char *const *next = arguments; *next; next++) {
        options->help |= strcmp(*next, "--help") == 0 || strcmp(*next, "-h") == 0;
        options->version |= strcmp(*next, "--version") == 0;
    }
    if (options->help || options->version) {
        return true;
    }
    for (size_t i = 0; i < flag_count; i++) {
        if (!apply_flag(options, &flags[i], arguments, environment, error)) {
            return false;
        }
    }
    fit_machine(options, machine);
    return server_tokens_init(&options->tokens, options->token_files, error) &&
           check_access(options, error);
}

void options_fini(DaemonOptions *options) {
    server_tokens_fini(&options->tokens);
    arena_fini(&options->memory);
}

static void print_limit_default(FILE *out, const Flag *flag) {
    const ServerLimits defaults = DEFAULT_SERVER_LIMITS;
    size_t offset = flag->offset - offsetof(DaemonOptions, limits);
    uint64_t value = *(const uint64_t *)((const char *)&defaults + offset);
    if (offset == offsetof(ServerLimits, memory_bytes.most)) {
        fprintf(out, " (default: %g%% of the cgroup's or machine's)", 100 * MEMORY_SHARE);
    } else if (strstr(flag->name, "-bytes") && value % MIB == 0) {
        fprintf(out, " (default: %" PRIu64 "MiB)", value / MIB);
    } else {
        fprintf(out, " (default: %" PRIu64 ")", value);
    }
}

void options_print_help(FILE *out) {
    fputs("Usage: collided [OPTION]...\n"
          "Answer 2D collision queries over TCP, Unix sockets, HTTP and WebSocket.\n"
          "\n"
          "Options:\n"
          "  --help                   print this and exit\n"
          "  --version                print the version and exit\n",
          out);
    for (const Flag *flag = flags; flag < flags + flag_count; flag++) {
        if (flag_is_limit(flag) && !flag_is_limit(flag - 1)) {
            fputs("\nLimits:\n", out);
        }
        Name usage;
        snprintf(usage.text, sizeof usage.text, "--%s %s", flag->name,
                 flag->value_name ? flag->value_name : "");
        fprintf(out, "  %-23s  %s%s", usage.text, flag->meaning,
                flag->repeats ? "; repeatable" : "");
        if (flag_is_limit(flag)) {
            print_limit_default(out, flag);
        } else if (flag->fallback) {
            fprintf(out, " (default: %s)", flag->fallback);
        }
        fputc('\n', out);
    }
    fputs("\n"
          "A size may have a unit: KiB, MiB, GiB or TiB. Each option may be given in the\n"
          "environment instead, as COLLIDE_MAX_BODIES for --max-bodies; a repeatable one as a\n"
          "list with commas.\n",
          out);
}
