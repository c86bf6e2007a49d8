// As tests/engine/pipe, but each request goes through the C library, to the address "local:".
#include <collide/client.h>
#include <stdio.h>
#include <stdlib.h>

static CollideError error;

static void require(bool condition) {
    if (!condition) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    CollideOptions options = {.address = "local:", .timeout_seconds = -1};
    CollideClient *client = collide_connect(&options, &error);
    require(client);
    for (uint32_t size; fread(&size, sizeof size, 1, stdin) == 1;) {
        uint8_t *bytes = malloc(size + 1);
        require(bytes && fread(bytes, 1, size, stdin) == size);
        CollideRequest *request = collide__v1__request__unpack(NULL, size, bytes);
        const CollideResponse *response = collide_call(client, request, &error);
        require(response);
        collide__v1__request__free_unpacked(request, NULL);
        free(bytes);

        size = (uint32_t)collide__v1__response__get_packed_size(response);
        require((bytes = malloc(size + 1)));
        fwrite(&size, sizeof size, 1, stdout);
        fwrite(bytes, 1, collide__v1__response__pack(response, bytes), stdout);
        free(bytes);
    }
    collide_disconnect(client);
    return EXIT_SUCCESS;
}
