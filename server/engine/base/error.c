#include "base/error.h"

#include <stdio.h>
#include <string.h>

// A message that was cut short must still be UTF-8, or the client could not decode the reply.
static void drop_last_character(char *text) {
    size_t end = strlen(text);
    while (end > 0 && ((unsigned char)text[end - 1] & 0xc0) == 0x80) {
        end--;
    }
    text[end > 0 ? end - 1 : 0] = '\0';
}

PRINTF_LIKE(5, 0)
static void record(Error *error, ErrorCode code, ErrorReason reason, const char *field,
                   const char *format, va_list arguments) {
    if (error->code != ERROR_NONE) {
        return;
    }
    error->code = code;
    error->reason = reason;
    (void)snprintf(error->field, sizeof error->field, "%s", field);
    int length = vsnprintf(error->message, sizeof error->message, format, arguments);
    if (length >= (int)sizeof error->message) {
        drop_last_character(error->message);
    }
}

bool error_set(Error *error, ErrorCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(error, code, REASON_NONE, "", format, arguments);
    va_end(arguments);
    return false;
}

bool error_at(Error *error, ErrorCode code, const char *field, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(error, code, REASON_NONE, field, format, arguments);
    va_end(arguments);
    return false;
}

bool error_because(Error *error, ErrorReason reason, const char *field, const char *format, ...) {
    static const ErrorCode codes[] = {
        [REASON_REPLACED] = ERROR_CONFLICT,
        [REASON_DROPPED] = ERROR_NOT_FOUND,
    };
    va_list arguments;
    va_start(arguments, format);
    record(error, codes[reason], reason, field, format, arguments);
    va_end(arguments);
    return false;
}

bool error_within(Error *error, const char *format, ...) {
    char path[2 * sizeof error->field];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path, sizeof error->field, format, arguments);
    va_end(arguments);
    if (error->field[0] != '\0') {
        size_t length = strlen(path);
        (void)snprintf(path + length, sizeof path - length, ".%s", error->field);
    }
    memcpy(error->field, path, sizeof error->field - 1);
    error->field[sizeof error->field - 1] = '\0';
    return false;
}
