#include "message/write_error.h"

#include <string.h>

// A command's arrays are its list of bodies, shapes, ids, rays or eyes, or run parallel to that
// list. These are the exceptions, in which a position says nothing of the list.
static bool is_side_list(const char *name, size_t length) {
    static const char *const names[] = {"teleported", "layers", "names", "only", "never"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strlen(names[i]) == length && memcmp(names[i], name, length) == 0) {
            return true;
        }
    }
    return false;
}

// Finds N in a path that begins "command.list[N]". Taking it from the path means that the two
// always agree, whether the fault was found by the decoder, a check or the world.
static bool find_index(const char *path, uint32_t *index) {
    const char *dot = path + strcspn(path, ".[");
    if (*dot != '.') {
        return false;
    }
    const char *list = dot + 1;
    size_t length = strcspn(list, ".[");
    if (list[length] != '[' || is_side_list(list, length)) {
        return false;
    }
    *index = 0;
    for (const char *digit = &list[length + 1]; *digit >= '0' && *digit <= '9'; digit++) {
        *index = 10 * *index + (uint32_t)(*digit - '0');
    }
    return true;
}

PbError error_message(const Error *error) {
    PbError message = PB_WITH(
        error, .code = (Collide__V1__Code)error->code, .message = protocol_text(error->message),
        .field = protocol_text(error->field), .reason = (Collide__V1__Reason)error->reason);
    if (find_index(error->field, &message.index)) {
        message.entry_case = COLLIDE__V1__ERROR__ENTRY_INDEX;
    }
    return message;
}
