// An engine between standard input and output, where each message has its length in front, in four
// bytes. The arguments are limits, such as max-bodies=3.
#include <collide/engine.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#define MOST_LIMITS 16

static bool answer_next(CollideEngine *engine) {
    uint32_t size;
    if (fread(&size, sizeof size, 1, stdin) != 1) {
        return false;
    }
    char *request = malloc(size + 1);
    if (!request || fread(request, 1, size, stdin) != size) {
        abort();
    }
    CollideEngineReply reply = size > 0 && request[0] == '{'
                                   ? collide_engine_call_json(engine, request, size)
                                   : collide_engine_call(engine, request, size);
    free(request);
    size = (uint32_t)reply.size;
    fwrite(&size, sizeof size, 1, stdout);
    return fwrite(reply.data, 1, size, stdout) == size;
}

int main(int count, char **arguments) {
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    CollideEngineLimit limits[MOST_LIMITS];
    CollideEngineOptions options = {.limits = limits};
    for (int i = 1; i < count && i <= MOST_LIMITS; i++) {
        const char *name = strtok(arguments[i], "=");
        limits[options.limit_count++] =
            (CollideEngineLimit){name, strtoull(strtok(NULL, ""), NULL, 10)};
    }
    CollideEngineError error;
    CollideEngine *engine = collide_engine_new(&options, &error);
    if (!engine) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    while (answer_next(engine)) {
    }
    collide_engine_free(engine);
    return EXIT_SUCCESS;
}
