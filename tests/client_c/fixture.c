#include "fixture.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "codec/frame.h"
#include "codec/json.h"
#include "codec/request.h"

bool fixture_is_local;

static char folder[32];
static char address[64];
static char token_path[64];
static pid_t server;
static int listener = -1;
static int connection = -1;
static size_t commands_taken;

static const char *socket_path(void) {
    return address + strlen("unix:");
}

static void set_up(void) {
    fixture_is_local = false;
    (void)snprintf(folder, sizeof folder, "/tmp/collide-test-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    (void)snprintf(address, sizeof address, "unix:%s/socket", folder);
    (void)snprintf(token_path, sizeof token_path, "%s/token", folder);
}

static void tear_down(void) {
    server_kill();
    puppet_hang_up();
    if (listener >= 0) {
        close(listener);
    }
    listener = -1;
    unlink(socket_path());
    unlink(token_path);
    rmdir(folder);
}

FIXTURE(set_up, tear_down)

const char *fixture_address(void) {
    return fixture_is_local ? "local:" : address;
}

void server_start(const char *token) {
    if (fixture_is_local) {
        return;
    }
    if (token) {
        FILE *file = fopen(token_path, "w");
        ck_assert(file && fputs(token, file) >= 0 && fclose(file) == 0);
    }
    server = fork();
    if (server == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execl(COLLIDED, COLLIDED, "--listen", address, "--http", "off", "--log-level", "error",
              token ? "--token-file" : NULL, token_path, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    CollideError error;
    CollideClient *probe;
    while (!(probe = collide_connect(&(CollideOptions){.address = address}, &error))) {
        ck_assert_int_eq(waitpid(server, NULL, WNOHANG), 0);
        poll(NULL, 0, 2);
    }
    collide_disconnect(probe);
}

void server_kill(void) {
    if (server > 0) {
        kill(server, SIGKILL);
        waitpid(server, NULL, 0);
    }
    server = 0;
}

void puppet_listen(void) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    memcpy(name.sun_path, socket_path(), strlen(socket_path()));
    listener = socket(AF_UNIX, SOCK_STREAM, 0);
    ck_assert(listener >= 0 && bind(listener, (struct sockaddr *)&name, sizeof name) == 0 &&
              listen(listener, 4) == 0);
}

static bool keep_words(void *text, const char *part, size_t size) {
    char *end = strchr(text, '\0');
    for (size_t i = 0; i < size; i++) {
        if (!strchr(" \n\"", part[i])) {
            *end++ = part[i];
        }
    }
    *end = '\0';
    return true;
}

const char *puppet_take(CollideWorld *world) {
    static uint8_t bytes[1024];
    static char text[8 * sizeof bytes];
    CollideError error;
    ASSERT_OK(collide_sync_continue(world, &error) == COLLIDE_PENDING);
    if (connection < 0) {
        connection = accept(listener, NULL, NULL);
    }
    ssize_t size = read(connection, bytes, sizeof bytes);
    FrameSpan span;
    ck_assert_int_gt(size, 0);
    ck_assert_int_eq(frame_find(bytes, (size_t)size, sizeof bytes, &span), FRAME_COMPLETE);
    ck_assert_uint_eq(span.prefix_size + span.message_size, (size_t)size);

    CodecError fault;
    CollideRequest *request =
        request_decode(bytes + span.prefix_size, span.message_size, NULL, &fault);
    ck_assert_ptr_nonnull(request);
    text[0] = '\0';
    commands_taken = request->n_commands;
    for (size_t i = 0; i < commands_taken; i++) {
        ck_assert(
            json_write_message(&request->commands[i]->base, JSON_STYLE_SCENE, keep_words, text));
    }
    collide_free_scene(request);
    return text;
}

void puppet_answer(void) {
    static const uint8_t done[] = {0x12, 2, 0x12, 0}; // Response.results { Result.done {} }
    uint8_t bytes[256];
    size_t size = frame_write_prefix(bytes, commands_taken * sizeof done);
    for (size_t i = 0; i < commands_taken; i++, size += sizeof done) {
        memcpy(bytes + size, done, sizeof done);
    }
    ck_assert_int_eq(write(connection, bytes, size), (ssize_t)size);
}

void puppet_admit(void) {
    puppet_write(
        "\x08\x12\x06\x52\x04\x1a\x02\x10\x01"); // results { info { world { bodies: 1 } } }
}

void puppet_write(const char *bytes) {
    ck_assert_int_eq(write(connection, bytes, strlen(bytes)), (ssize_t)strlen(bytes));
}

void puppet_hang_up(void) {
    if (connection >= 0) {
        close(connection);
    }
    connection = -1;
}
