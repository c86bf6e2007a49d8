#include <stdio.h>
#include <string.h>

#include "collide/engine.h"
#include "message/writer.h"
#include "support/test.h"

static bool says(CollideEngine *engine, const char *request, const char *text) {
    CollideEngineReply reply = collide_engine_call_json(engine, request, strlen(request));
    return memmem(reply.data, reply.size, text, strlen(text)) != NULL;
}

static bool read_flag(void *flag) {
    return *(bool *)flag;
}

TEST(a_stopped_request_changes_nothing_and_the_next_one_runs) {
    bool stop = true;
    CollideEngine *engine = collide_engine_new(
        &(CollideEngineOptions){.should_stop = read_flag, .context = &stop}, NULL);
    const char *step = "{\"commands\": [{\"step\": {\"time\": 5}}]}";
    ck_assert(says(engine, step, "CODE_TIMEOUT"));
    stop = false;
    ck_assert(says(engine, step, "stepped"));
    ck_assert(says(engine, step, "CODE_CONFLICT"));
    collide_engine_free(engine);
}

TEST(a_field_of_any_number_is_written) {
    Work work = {0};
    Buffer buffer = {0};
    Writer writer = {.buffer = &buffer, .work = &work, .limit = NO_LIMIT};
    PbBodyPair pair = PB(BODY_PAIR);
    pair.a = 1;
    Nest nest = writer_open(&writer, 16);
    writer_put(&writer, 2048, &pair.base);
    writer_close(&writer, nest);
    const uint8_t expected[] = {0x82, 0x01, 6, 0x82, 0x80, 0x01, 2, 0x08, 1};
    ck_assert_uint_eq(buffer.size, sizeof expected);
    ck_assert_mem_eq(buffer.data, expected, sizeof expected);
    buffer_fini(&buffer);
}

TEST(an_array_whose_size_would_wrap_is_refused) {
    Work work = {0};
    ck_assert_ptr_null(scratch_alloc(&work, (uint64_t)SIZE_MAX / 16 + 2, 16));
    ck_assert_int_eq(work.error.code, ERROR_LIMIT);
    work_reset(&work, 0);
    ck_assert_ptr_null(result_alloc(&work, (uint64_t)SIZE_MAX / 16 + 2, 16));
    ck_assert_int_eq(work.error.code, ERROR_LIMIT);
    work_fini(&work);
}

TEST(an_engine_resumes_the_lease_that_it_gave_last) {
    CollideEngine *engine = collide_engine_new(NULL, NULL);
    const char *open = "{\"commands\": [{\"open\": {\"world\": \"w\"}}]}";
    CollideEngineReply reply = collide_engine_call_json(engine, open, strlen(open));
    const char *lease = memmem(reply.data, reply.size, "\"lease\"", strlen("\"lease\""));
    ck_assert_ptr_nonnull(lease);
    char resume[128];
    (void)snprintf(resume, sizeof resume, "{\"commands\": [{\"open\": {\"world\": \"w\", %.*s}}]}",
                   (int)strcspn(lease, ","), lease);
    ck_assert(says(engine, resume, "\"resumed\":true"));
    ck_assert(says(engine, open, "\"resumed\":false"));
    ck_assert(says(engine, resume, "REASON_REPLACED"));
    collide_engine_free(engine);
}
