// Every flag, in the one table that drives the arguments, the environment and --help.
#pragma once

#include "app/options.h"

typedef struct Flag Flag;

// `value` lasts as long as the options. A switch is given "true", or its variable's value.
typedef bool FlagSetter(DaemonOptions *options, const Flag *flag, const char *value, Error *error);

struct Flag {
    const char *name;
    const char *value_name; // NULL for a switch
    const char *meaning;
    const char *fallback; // the value when none is given, or NULL
    FlagSetter *set;
    bool repeats;  // and its variable holds a list, with commas
    size_t offset; // of the field in DaemonOptions, for a setter that several flags share
};

extern const Flag flags[];
extern const size_t flag_count;

// True for the flags of service/limits.h, whose fields are uint64_t.
bool flag_is_limit(const Flag *flag);
