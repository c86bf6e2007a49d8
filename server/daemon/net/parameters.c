#include "net/parameters.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "net/http_request.h"

static bool refuse_unknown(const Parameter *known, size_t count, Error *error) {
    char names[128] = "none";
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", i > 0 ? ", " : "",
                                   known[i].name);
    }
    return error_set(error, ERROR_INVALID, "the URL has an unknown parameter; this route takes %s",
                     names);
}

bool parameters_read(const char *query, Parameter *known, size_t count, Error *error) {
    const char *next = query;
    while (*next) {
        size_t length = strcspn(next, "&");
        size_t name_length = strcspn(next, "=&");
        size_t i = 0;
        while (i < count && (strlen(known[i].name) != name_length ||
                             strncmp(known[i].name, next, name_length) != 0)) {
            i++;
        }
        if (i == count) {
            return refuse_unknown(known, count, error);
        }
        size_t skipped = MIN(name_length + 1, length);
        if (known[i].is_given ||
            !http_unescape(next + skipped, length - skipped, known[i].value, sizeof known->value)) {
            return error_at(error, ERROR_INVALID, known[i].name,
                            "is given twice, too long, or wrongly escaped");
        }
        known[i].is_given = true;
        next += length + (next[length] == '&');
    }
    return true;
}

bool parameter_flag(const Parameter *parameter, bool *flag, Error *error) {
    *flag = strcmp(parameter->value, "true") == 0;
    return !parameter->is_given || *flag || strcmp(parameter->value, "false") == 0 ||
           error_at(error, ERROR_INVALID, parameter->name, "must be true or false");
}

bool parameter_number(const Parameter *parameter, double *number, Error *error) {
    char *end = NULL;
    *number = strtod(parameter->value, &end);
    return !parameter->is_given || (end != parameter->value && !*end && isfinite(*number)) ||
           error_at(error, ERROR_INVALID, parameter->name, "must be a finite number");
}

bool parameter_count(const Parameter *parameter, uint32_t *count, Error *error) {
    double number = 0;
    if (!parameter_number(parameter, &number, error)) {
        return false;
    }
    *count = (uint32_t)MIN(MAX(number, 0), UINT32_MAX);
    return *count == number ||
           error_at(error, ERROR_INVALID, parameter->name, "must be a whole number, not negative");
}
