// A private socket, and on it either a real server or one that the test plays itself.
#pragma once

#include <collide/world.h>

#include "support/test.h"

// Fails the test with the message of the `error` in scope.
#define ASSERT_OK(call) ck_assert_msg(call, "%s: %s (%s)", #call, error.message, error.field)

#define ASSERT_FAILS(call, expected)                                                               \
    do {                                                                                           \
        ck_assert_msg(!(call), "%s succeeded", #call);                                             \
        ck_assert_msg(error.code == (expected), "%s: %s", collide_code_name(error.code),           \
                      error.message);                                                              \
    } while (0)

// Its folder is made before each test, and whatever listens there is ended afterwards.
const char *fixture_address(void);

// Runs against a server, and again with "local:", where starting and killing one do nothing.
#define TEST_IN_BOTH_HOMES(name)                                                                   \
    static void name##_here(void);                                                                 \
    LOOP_TEST(name, 2) {                                                                           \
        fixture_is_local = _i == 1;                                                                \
        name##_here();                                                                             \
    }                                                                                              \
    static void name##_here(void)

extern bool fixture_is_local;

// `token` may be NULL. Other flags can be given in the environment.
void server_start(const char *token);
void server_kill(void);

void puppet_listen(void);

// Waits for the next request, on a new connection if need be, while it lets the world's sync go on.
// Returns its commands as JSON, with no zeros, quotes or white space.
const char *puppet_take(CollideWorld *world);

// Answers each command of that request with Done.
void puppet_answer(void);

// Answers an Open.
void puppet_admit(void);
void puppet_write(const char *bytes);
void puppet_hang_up(void);
