#include "failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool failure_set(CollideError *error, CollideCode code, const char *format, ...) {
    *error = (CollideError){.code = code};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool failure_at(CollideError *error, const char *field) {
    (void)snprintf(error->field, sizeof error->field, "%s", field);
    return false;
}

bool failure_of_memory(CollideError *error) {
    return failure_set(error, COLLIDE_NO_MEMORY, "the client ran out of memory");
}

bool failure_from_server(CollideError *error, const Collide__V1__Error *cause) {
    // An error with no code must still not read as COLLIDE_OK.
    CollideCode code = cause->code > 0 ? (CollideCode)cause->code : COLLIDE_UNSUPPORTED;
    failure_set(error, code, "%s", cause->message);
    return failure_at(error, cause->field);
}

bool collide_check(const CollideResult *result, CollideError *error) {
    switch (result->result_case) {
    case COLLIDE__V1__RESULT__RESULT_ERROR:
        return failure_from_server(error, result->error);
    case COLLIDE__V1__RESULT__RESULT__NOT_SET:
        return failure_set(error, COLLIDE_UNSUPPORTED, "a result that this library does not know");
    default:
        return true;
    }
}

const char *collide_code_name(CollideCode code) {
    static const char *const own[] = {[COLLIDE_OK] = "OK",
                                      [COLLIDE_UNREACHABLE] = "UNREACHABLE",
                                      [COLLIDE_LOST] = "LOST",
                                      [COLLIDE_NO_MEMORY] = "NO_MEMORY"};
    if ((size_t)code < sizeof own / sizeof *own && own[code]) {
        return own[code];
    }
    const ProtobufCEnumValue *value =
        protobuf_c_enum_descriptor_get_value(&collide__v1__code__descriptor, (int)code);
    return value ? value->name + strlen("CODE_") : "UNKNOWN";
}
