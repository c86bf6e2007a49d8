#include "codec/scene.h"

#include "codec/request.h"

// The tags of a Request's `id` and `commands`. They are control characters that begin no text.
#define ID_TAG 0x08
#define COMMANDS_TAG 0x12

bool scene_is_binary(const uint8_t *data, size_t size) {
    return size > 0 && (data[0] == ID_TAG || data[0] == COMMANDS_TAG);
}

Collide__V1__Request *scene_decode(const uint8_t *data, size_t size, const JsonOptions *options,
                                   CodecError *error) {
    if (scene_is_binary(data, size)) {
        return request_decode(data, size, options->allocator, error);
    }
    return (Collide__V1__Request *)json_read_message(&collide__v1__request__descriptor, data, size,
                                                     options, error);
}
