// Why something failed, in the words that the client will read.
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#include "base/macros.h"

// Numbered as the protocol's Code.
typedef enum ErrorCode {
    ERROR_NONE,
    ERROR_INVALID,
    ERROR_NOT_FOUND,
    ERROR_OUT_OF_HISTORY,
    ERROR_LIMIT,
    ERROR_DENIED,
    ERROR_CONFLICT,
    ERROR_UNSUPPORTED,
    ERROR_SKIPPED,
    ERROR_TIMEOUT,
    ERROR_UNAVAILABLE,
} ErrorCode;

// Numbered as the protocol's Reason.
typedef enum ErrorReason {
    REASON_NONE,
    REASON_REPLACED,
    REASON_DROPPED,
} ErrorReason;

typedef struct Error {
    ErrorCode code;
    ErrorReason reason;
    char field[160];
    char message[480];
} Error;

// Records a cause, with no field yet. Returns false, so that a caller can return its result.
// The first cause stands: what goes wrong afterwards is its consequence.
PRINTF_LIKE(3, 4) bool error_set(Error *error, ErrorCode code, const char *format, ...);

// The same, with the field that is at fault.
PRINTF_LIKE(4, 5)
bool error_at(Error *error, ErrorCode code, const char *field, const char *format, ...);

// The same, with a reason for the client to act on. The code follows from it.
PRINTF_LIKE(4, 5)
bool error_because(Error *error, ErrorReason reason, const char *field, const char *format, ...);

// Puts a name in front of the field's path: each caller on the way out adds its own, so that no
// path is built unless something fails. Returns false.
PRINTF_LIKE(2, 3) bool error_within(Error *error, const char *format, ...);

static inline void error_clear(Error *error) {
    error->code = ERROR_NONE;
    error->reason = REASON_NONE;
    error->field[0] = '\0';
    error->message[0] = '\0';
}
