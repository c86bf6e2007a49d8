#include "bench.h"
#include "peers/peers.h"

#include <unistd.h>
#include <uv.h>

static void check_uv(int status) {
    if (status < 0) {
        die("the echo failed: %s", uv_strerror(status));
    }
}

static void lend_buffer(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer) {
    (void)handle;
    (void)wanted;
    static char bytes[65536];
    *buffer = uv_buf_init(bytes, sizeof bytes);
}

// Its client never has more in flight than the socket holds, so a write is never short.
static void send_back(uv_stream_t *client, ssize_t count, const uv_buf_t *buffer) {
    if (count < 0) {
        uv_close((uv_handle_t *)client, NULL);
    } else if (count > 0) {
        uv_buf_t read = uv_buf_init(buffer->base, (unsigned)count);
        if (uv_try_write(client, &read, 1) != count) {
            die("the echo's write was short");
        }
    }
}

// It serves one client in its life.
static void accept_client(uv_stream_t *listener, int status) {
    static uv_pipe_t client;
    check_uv(status);
    check_uv(uv_pipe_init(listener->loop, &client, 0));
    check_uv(uv_accept(listener, (uv_stream_t *)&client));
    check_uv(uv_read_start((uv_stream_t *)&client, lend_buffer, send_back));
}

Server echo_start(void) {
    Server server = {.socket = path_new()};
    server.process = process_fork();
    if (server.process == 0) {
        uv_pipe_t listener;
        check_uv(uv_pipe_init(uv_default_loop(), &listener, 0));
        check_uv(uv_pipe_bind(&listener, server.socket.text));
        check_uv(uv_listen((uv_stream_t *)&listener, 1, accept_client));
        _exit(uv_run(uv_default_loop(), UV_RUN_DEFAULT));
    }
    return server;
}
