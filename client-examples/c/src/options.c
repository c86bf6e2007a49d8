#include "options.h"

#include <math.h>
#include <stdlib.h>

#include "message.h"

#define DEFAULT_ADDRESS "127.0.0.1:7420"
#define DEFAULT_TIMEOUT_SECONDS 10.0

const char *options_address(const CollideOptions *options) {
    if (options && options->address) {
        return options->address;
    }
    const char *address = getenv("COLLIDE_SERVER");
    return address && *address ? address : DEFAULT_ADDRESS;
}

double options_timeout_seconds(const CollideOptions *options) {
    double given = options ? options->timeout_seconds : 0;
    return given > 0 ? given : given < 0 ? INFINITY : DEFAULT_TIMEOUT_SECONDS;
}

CollideOpen *options_new_open(const CollideOptions *options, CollideError *error) {
    CollideOptions given = options ? *options : (CollideOptions){0};
    CollideOpen open = {.world = (char *)given.world,
                        .token = (char *)given.token,
                        .copy_of = (char *)given.copy_of,
                        .read_only = given.read_only,
                        .take_over = given.take_over};
    return message_adopt(&collide__v1__open__descriptor, &open, NULL, error);
}
