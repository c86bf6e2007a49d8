// What the comparison with Google's runtime cannot see: framing, memory and stopping.
#include <jansson.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "codec/frame.h"
#include "codec/request.h"
#include "codec/scene.h"
#include "support/test.h"

static const char scene[] =
    "{\"id\": 7, \"commands\": ["
    "{\"put_bodies\": {\"bodies\": [{\"id\": 1, \"label\": \"a\", \"pose\": {\"x\": 1}, \"parts\": "
    "[{\"mask\": {\"png\": {\"data\": \"AAEC\"}}}, {\"mask\": {\"text\": {\"rows\": "
    "[\"#\"]}}}]}]}},"
    "{\"set_poses\": {\"ids\": [1, 2], \"x\": [\"0.5\", 2]}}]}";

// Refuses once `left` blocks have been given.
typedef struct Ledger {
    size_t left;
    size_t held;
    size_t largest;
} Ledger;

static void *ledger_take(void *context, size_t size) {
    Ledger *ledger = context;
    ledger->largest = size > ledger->largest ? size : ledger->largest;
    if (ledger->left == 0) {
        return NULL;
    }
    ledger->left--;
    ledger->held++;
    return malloc(size);
}

static void ledger_free(void *context, void *block) {
    ((Ledger *)context)->held--;
    free(block);
}

LOOP_TEST(a_frame_is_partial_until_its_last_byte, 6) {
    static const size_t sizes[] = {0, 1, 127, 128, 16383, 16384};
    static uint8_t stream[FRAME_MAX_PREFIX + 16384];
    size_t prefix = frame_write_prefix(stream, sizes[_i]);
    FrameSpan span;
    for (size_t have = 0; have < prefix + sizes[_i]; have++) {
        ck_assert_int_eq(frame_find(stream, have, sizes[_i], &span), FRAME_PARTIAL);
    }
    ck_assert_int_eq(frame_find(stream, prefix + sizes[_i], sizes[_i], &span), FRAME_COMPLETE);
    ck_assert_uint_eq(span.prefix_size, prefix);
    ck_assert_uint_eq(span.message_size, sizes[_i]);
}

TEST(a_bad_frame_is_known_from_its_prefix) {
    uint8_t stream[FRAME_MAX_PREFIX];
    FrameSpan span;
    ck_assert_int_eq(frame_find(stream, frame_write_prefix(stream, 1001), 1000, &span),
                     FRAME_TOO_LARGE);
    ck_assert_int_eq(frame_find(stream, frame_write_prefix(stream, SIZE_MAX), 1000, &span),
                     FRAME_TOO_LARGE);
    memset(stream, 0x80, sizeof stream);
    ck_assert_int_eq(frame_find(stream, sizeof stream - 1, 1000, &span), FRAME_PARTIAL);
    ck_assert_int_eq(frame_find(stream, sizeof stream, 1000, &span), FRAME_MALFORMED);
}

static void fail_each_allocation(const uint8_t *data, size_t size) {
    Collide__V1__Request *request = NULL;
    size_t allowed = 0;
    for (; !request; allowed++) {
        Ledger ledger = {.left = allowed};
        ProtobufCAllocator allocator = {ledger_take, ledger_free, &ledger};
        CodecError error;
        request = scene_decode(data, size, &(JsonOptions){.allocator = &allocator}, &error);
        if (request) {
            collide__v1__request__free_unpacked(request, &allocator);
        } else {
            ck_assert_int_eq(error.code, COLLIDE__V1__CODE__CODE_LIMIT);
        }
        ck_assert_uint_eq(ledger.held, 0);
    }
    ck_assert_uint_gt(allowed, 15);
}

TEST(a_refused_allocation_is_a_limit_and_leaks_nothing) {
    fail_each_allocation((const uint8_t *)scene, strlen(scene));

    CodecError error;
    Collide__V1__Request *request =
        scene_decode((const uint8_t *)scene, strlen(scene), &(JsonOptions){0}, &error);
    uint8_t binary[sizeof scene];
    fail_each_allocation(binary, collide__v1__request__pack(request, binary));
    collide__v1__request__free_unpacked(request, NULL);
}

static bool count_down(void *context) {
    return (*(int *)context)-- > 0;
}

TEST(reading_json_stops_at_any_poll) {
    Collide__V1__Request *request = NULL;
    int allowed = 0;
    for (; !request; allowed++) {
        int left = allowed;
        CodecError error;
        request = scene_decode((const uint8_t *)scene, strlen(scene),
                               &(JsonOptions){.poll = count_down, .context = &left}, &error);
        ck_assert(request ? left == 0 : error.code == COLLIDE__V1__CODE__CODE_TIMEOUT);
    }
    ck_assert_int_gt(allowed, 5);
    collide__v1__request__free_unpacked(request, NULL);
}

static size_t jansson_held;
static size_t jansson_peak;

static void *jansson_take(size_t size) {
    void *block = malloc(size);
    jansson_held += malloc_usable_size(block) + sizeof(size_t);
    jansson_peak = jansson_held > jansson_peak ? jansson_held : jansson_peak;
    return block;
}

static void jansson_free(void *block) {
    jansson_held -= malloc_usable_size(block) + sizeof(size_t);
    free(block);
}

LOOP_TEST(the_allocator_is_asked_for_all_that_jansson_takes, 8) {
    // An opening, what goes before and after each item's number, and an ending.
    static const char *const forms[][4] = {
        {"[", "", ",", "0]"},        {"[", "\"", "\",", "0]"},
        {"[", "{},[],", ",", "0]"},  {"[", "[[[", "]]],", "0]"},
        {"[", "{\"\":", "},", "0]"}, {"{", "\"", "\":0,", "\"\":0}"},
        {"[\"", "", "", "\"]"},      {"{", "\"", "\":\"\",", "\"\":0}"}};
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    ck_assert_int_ge(fputs(forms[_i][0], stream), 0);
    // Just past a power of two, where jansson's tables have the most to spare.
    for (int i = 0; i < 4100; i++) {
        ck_assert_int_gt(fprintf(stream, "%s%d%s", forms[_i][1], i, forms[_i][2]), 0);
    }
    ck_assert_int_ge(fputs(forms[_i][3], stream), 0);
    ck_assert_int_eq(fclose(stream), 0);

    Ledger ledger = {.left = SIZE_MAX};
    ProtobufCAllocator allocator = {ledger_take, ledger_free, &ledger};
    CodecError error;
    jansson_peak = 0;
    json_set_alloc_funcs(jansson_take, jansson_free);
    ck_assert_ptr_null(
        scene_decode((uint8_t *)text, size, &(JsonOptions){.allocator = &allocator}, &error));
    json_set_alloc_funcs(malloc, free);
    ck_assert_uint_gt(jansson_peak, size);
    ck_assert_uint_ge(ledger.largest, jansson_peak);
    free(text);
}
