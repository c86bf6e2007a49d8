#include "picture_file.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool picture_is_svg(const char *path) {
    return has_extension(path, ".svg");
}

// Another name is likely an input's, with the picture's forgotten: it must not be overwritten.
Status picture_check_name(const char *path) {
    return !path || has_extension(path, ".png") || picture_is_svg(path)
               ? STATUS_DONE
               : complain(STATUS_MISUSE,
                          "--draw needs a name that ends in .png or .svg, not \"%s\"", path);
}

Status picture_write(const CollideResult *result, const char *path) {
    CollideError error;
    if (!collide_check(result, &error)) {
        return complain(STATUS_FAILED, "%s was not drawn: %s", path, phrase_error(&error).text);
    }
    if (result->result_case != COLLIDE__V1__RESULT__RESULT_PICTURE) {
        return complain(STATUS_FAILED, "%s was not drawn: the server sent no picture", path);
    }
    const ProtobufCBinaryData *bytes = &result->picture->data;
    FILE *file = fopen(path, "wbe");
    bool written = file && fwrite(bytes->data, 1, bytes->len, file) == bytes->len;
    if (!file || fclose(file) != 0 || !written) {
        return complain(STATUS_MISUSE, "cannot write %s: %s", path, strerror(errno));
    }
    return STATUS_DONE;
}
