// The parameters in a URL's query string.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct Parameter {
    const char *name;
    bool is_given;
    char value[64];
} Parameter;

// Fills in the known ones, and refuses any other: "?readonly=true" must not make a writer.
MUST_USE bool parameters_read(const char *query, Parameter *known, size_t count, Error *error);

// One that is not given reads as false or 0.
MUST_USE bool parameter_flag(const Parameter *parameter, bool *flag, Error *error);
MUST_USE bool parameter_number(const Parameter *parameter, double *number, Error *error);
MUST_USE bool parameter_count(const Parameter *parameter, uint32_t *count, Error *error);
