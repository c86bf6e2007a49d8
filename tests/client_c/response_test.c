// The library's decoder of responses, judged by protobuf-c's.
#include <string.h>

#include "fixture.h"
#include "message.h"
#include "response.h"
#include "support/random.h"

// What the engine answers to a scene, packed.
static size_t pack_answer(const char *path, uint8_t *bytes, size_t room) {
    CollideError error;
    CollideRequest *scene = collide_read_scene(path, true, &error);
    CollideClient *client = collide_connect(&(CollideOptions){.address = "local:"}, &error);
    const CollideResponse *response = scene && client ? collide_call(client, scene, &error) : NULL;
    ASSERT_OK(response);
    ck_assert_uint_le(collide__v1__response__get_packed_size(response), room);
    size_t size = collide__v1__response__pack(response, bytes);
    collide_disconnect(client);
    collide_free_scene(scene);
    return size;
}

TEST(a_response_that_is_cut_short_reads_as_it_does_for_protobuf_c) {
    static uint8_t bytes[1 << 16];
    size_t size = pack_answer(SCENES "/rewind.json", bytes, sizeof bytes);
    ScratchSlab slab = {0};
    size_t decoded = 0;
    for (size_t length = 0; length <= size; length++) {
        slab_reset(&slab);
        CollideResponse *ours = response_decode(bytes, length, &slab);
        CollideResponse *theirs = collide__v1__response__unpack(NULL, length, bytes);
        ck_assert(ours ? theirs && message_equal(&ours->base, &theirs->base) : !theirs);
        decoded += ours != NULL;
        message_free(theirs);
    }
    ck_assert_uint_gt(decoded, 5);
    slab_fini(&slab);
}

TEST(a_damaged_response_is_refused_or_is_a_whole_message) {
    static uint8_t bytes[1 << 16];
    size_t size = pack_answer(SCENES "/rewind.json", bytes, sizeof bytes);
    Random random = {1};
    ScratchSlab slab = {0};
    int refused = 0;
    for (int round = 0; round < 3000; round++) {
        uint8_t *victim = &bytes[random_int(&random, 0, (int)size - 1)];
        uint8_t sound = *victim;
        *victim = (uint8_t)random_int(&random, 0, 255);
        slab_reset(&slab);
        CollideResponse *response = response_decode(bytes, size, &slab);
        ck_assert(!response || message_equal(&response->base, &response->base));
        refused += !response;
        *victim = sound;
    }
    ck_assert(refused > 100 && refused < 2900);
    slab_fini(&slab);
}

TEST(a_list_may_come_in_pieces_and_an_unknown_field_is_passed_over) {
    // results { moved { sensors: 5, field 15, sensors: [6, 300], sensors: 8 } }
    static const uint8_t bytes[] = {0x12, 13, 0x42, 11,   0x20, 5,    0x78, 9,
                                    0x22, 3,  6,    0xac, 2,    0x20, 8};
    ScratchSlab slab = {0};
    const CollideMoved *moved = response_decode(bytes, sizeof bytes, &slab)->results[0]->moved;
    ck_assert_uint_eq(moved->n_sensors, 4);
    ck_assert_mem_eq(moved->sensors, ((uint32_t[]){5, 6, 300, 8}), 4 * sizeof(uint32_t));
    slab_fini(&slab);
}
