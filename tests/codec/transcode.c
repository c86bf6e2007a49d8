// Lets a Python test drive the codec: `transcode MODE` reads frames, and prints JSON for each,
// ended by a NUL. What cannot be decoded is printed as a Response with an error.
//
//   commands        a binary Request, a command at a time: [{"kind": N, "got": Command or Error}]
//   full, scene     a scene in either form, in that style
//   response        a JSON Response
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/frame.h"
#include "codec/request.h"
#include "codec/scene.h"

static void print(const ProtobufCMessage *message, JsonStyle style) {
    if (!json_write_message(message, style, json_sink_file, stdout)) {
        abort();
    }
}

static void print_and_free(void *message, JsonStyle style, CodecError *fault) {
    if (message) {
        print(message, style);
        protobuf_c_message_free_unpacked(message, NULL);
        return;
    }
    Collide__V1__Error error = COLLIDE__V1__ERROR__INIT;
    error.code = fault->code;
    error.field = fault->field;
    error.message = fault->message;
    Collide__V1__Response response = COLLIDE__V1__RESPONSE__INIT;
    response.error = &error;
    print(&response.base, JSON_STYLE_FULL);
}

static void print_commands(const uint8_t *data, size_t size) {
    RequestReader reader;
    CodecError error;
    if (!request_open(&reader, data, size, &error)) {
        print_and_free(NULL, JSON_STYLE_FULL, &error);
        return;
    }
    printf("[");
    for (size_t i = 0; i < reader.command_count; i++) {
        Collide__V1__Command__CommandCase kind;
        Collide__V1__Command *command = request_next(&reader, NULL, &kind, &error);
        printf("%s{\"kind\": %d, \"got\": ", i > 0 ? "," : "", (int)kind);
        print_and_free(command, JSON_STYLE_FULL, &error);
        printf("}");
    }
    printf("]");
}

static void transcode(const char *mode, const uint8_t *data, size_t size) {
    CodecError error;
    const JsonOptions options = {0};
    if (strcmp(mode, "commands") == 0) {
        print_commands(data, size);
    } else if (strcmp(mode, "response") == 0) {
        void *response =
            json_read_message(&collide__v1__response__descriptor, data, size, &options, &error);
        print_and_free(response, JSON_STYLE_FULL, &error);
    } else {
        JsonStyle style = strcmp(mode, "scene") == 0 ? JSON_STYLE_SCENE : JSON_STYLE_FULL;
        print_and_free(scene_decode(data, size, &options, &error), style, &error);
    }
    putchar('\0');
}

int main(int argc, char **argv) {
    static uint8_t input[32 << 20];
    size_t size = fread(input, 1, sizeof input, stdin);
    size_t at = 0;
    FrameSpan span;
    while (argc == 2 && frame_find(input + at, size - at, size, &span) == FRAME_COMPLETE) {
        transcode(argv[1], input + at + span.prefix_size, span.message_size);
        at += span.prefix_size + span.message_size;
    }
    return at == size ? EXIT_SUCCESS : EXIT_FAILURE;
}
