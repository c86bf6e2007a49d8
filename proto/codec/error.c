#include "codec/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "codec/utf8.h"

// Text that was cut short, or that quotes bad input, must still be UTF-8 to be sent in a reply.
static void keep_valid_text(char *text) {
    text[utf8_valid_length((const uint8_t *)text, strlen(text))] = '\0';
}

bool codec_error_set(CodecError *error, Collide__V1__Code code, const char *format, ...) {
    error->code = code;
    error->field[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    keep_valid_text(error->message);
    return false;
}

bool codec_error_within(CodecError *error, const char *format, ...) {
    char path[2 * sizeof error->field] = "";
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
    keep_valid_text(error->field);
    return false;
}
