// Why bytes or text are not a message, in the words that their author will read.
#pragma once

#include <stdbool.h>

#include "collide/v1/collide.pb-c.h"

#define CODEC_MUST_USE __attribute__((warn_unused_result))
#if defined(__MINGW32__) && !defined(__clang__)
#define CODEC_PRINTF_LIKE(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define CODEC_PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#endif

// Both texts are UTF-8. It needs no initialising, and means nothing unless a call has failed.
typedef struct CodecError {
    Collide__V1__Code code; // INVALID, UNSUPPORTED, or LIMIT if the allocator refused
    char field[160];        // the path, or empty
    char message[480];
} CodecError;

// Records a cause, with no field yet. Returns false, so that a caller can return its result.
CODEC_PRINTF_LIKE(3, 4)
bool codec_error_set(CodecError *error, Collide__V1__Code code, const char *format, ...);

// Puts a name in front of the field's path. Returns false.
CODEC_PRINTF_LIKE(2, 3) bool codec_error_within(CodecError *error, const char *format, ...);
