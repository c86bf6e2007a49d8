// Each allocation of a recorded match fails in turn. The linker sends every malloc here.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "caller.h"
#include "recording/player.h"
#include "support/test.h"

static atomic_long until_failure; // 0 or less for never

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);

void *__wrap_malloc(size_t size) {
    return atomic_fetch_sub(&until_failure, 1) == 1 ? NULL : __real_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

#define SHOT "{'check_shot':{'end':{'x':9},'tag':'t'}}"

static const char *const MATCH[] = {
    "{'put_bodies':{'bodies':[{'id':1,'parts':[{'circle':{'x':5,'radius':1}}]}]}}",
    SHOT,
    "{'step':{}}",
    "{'savepoint':{}}",
    "{'set_poses':{'ids':[1],'y':[4]}}",
    SHOT,
    "{'rollback':{}}",
    "{'step':{}}",
    SHOT,
    "{'clear':{}}",
    SHOT,
    "{'step':{}}",
};

// Returns how many of the shots were judged again.
static uint32_t verify_and_remove(const char *path) {
    Work work = {0};
    RecordReader reader;
    RecordPlayer player;
    ck_assert(reader_init(&reader, path, &work) && player_init(&player, &reader));
    uint32_t shots = 0;
    for (EntryView entry; player_next(&player, &entry);) {
        if (entry.number > 0 && !entry.was_refused) {
            ck_assert_int_eq(player_judge(&player, &entry), REJUDGED_SAME);
            shots++;
        }
    }
    ck_assert_msg(work_ok(&work), "%s", work.error.message);
    player_fini(&player);
    reader_fini(&reader);
    work_fini(&work);
    unlink(path);
    return shots;
}

// Returns whether an allocation failed.
static bool play_match(const char *folder, long failing) {
    Buffer requests[COUNT_OF(MATCH)];
    for (size_t i = 0; i < COUNT_OF(MATCH); i++) {
        requests[i] = request_of("%s", MATCH[i]);
    }
    Service *service =
        test_service_new(&(ServiceOptions){.limits = DEFAULT_SERVER_LIMITS, .will_record = true});
    ck_assert(service_record(service, folder, &(Error){0}));
    Caller writer;
    caller_init(&writer, service);
    caller_run(&writer, "{'open':{'world':'w'}}");
    until_failure = failing;
    for (size_t i = 0; i < COUNT_OF(MATCH); i++) {
        writer.reply.size = 0;
        session_serve(writer.session, bytes_of(&requests[i]), ENCODING_BINARY, &writer.reply,
                      &writer.work);
        buffer_fini(&requests[i]);
    }
    caller_fini(&writer);
    service_free(service);
    return atomic_exchange(&until_failure, 0) <= 0;
}

TEST(whichever_allocation_fails_what_is_on_record_is_true) {
    char folder[] = "/tmp/collide-XXXXXX";
    char pattern[sizeof folder + 2];
    ck_assert(mkdtemp(folder));
    (void)snprintf(pattern, sizeof pattern, "%s/*", folder);
    uint32_t shots = 0;
    long failing = 0;
    for (bool has_failed = true; has_failed;) {
        has_failed = play_match(folder, ++failing);
        glob_t files = {0};
        glob(pattern, 0, NULL, &files);
        shots = 0;
        for (size_t i = 0; i < files.gl_pathc; i++) {
            shots += verify_and_remove(files.gl_pathv[i]);
        }
        globfree(&files);
    }
    ck_assert_int_gt(failing, 40);
    ck_assert_uint_eq(shots, 4);
    rmdir(folder);
}
